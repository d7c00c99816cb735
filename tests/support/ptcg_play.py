"""Pokémon TCG positions and decks for tests."""

import numpy as np
import pytest

from support.positions import keys
from valuebench.engine.layout import take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.decks.deck import blanks_for, load_deck
from valuebench.kaggle.official.library import INSTALL, is_installed

needs_official = pytest.mark.skipif(not is_installed(), reason=f"needs the official engine: {INSTALL}")


def deck_of(copies, energy):
    """Those cards, by ID, filled up with one Basic Energy."""
    cards = [card for card, count in copies.items() for _ in range(count)]
    return load_deck(cards + [energy] * (60 - len(cards)))


def every_state(engine, chooser, games, pairings=None):
    """The state before every action of either seat, with picks in mid-prompt."""
    blanks = blanks_for(pairings) if pairings else None
    batch, found = CompiledGames.start(engine, keys(0, games), keys(1, games), blanks=blanks), []
    while len(rows := batch.running()):
        found.append(take(batch.states, rows))
        batch.advance_for(rows, chooser, 1)
    return np.concatenate(found)


def pile(state, seat, area):
    found = state["players"][seat]["piles"][area]
    return found["cards"][: found["count"]].tolist()
