"""Finds decks that are likely to reach what a run has not, by trying them on our own engine."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import copy, zeros
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.errors import PlayError
from valuebench.games.ptcg.decks.generator import Pairing, pairing_led_by
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.kaggle.parity.coverage import Marks, needed_marks, unfinished_cards

_CANDIDATES: Final = 150
_FINALISTS: Final = 15
_SIMULATED_GAMES: Final = 8
_RETRIES: Final = 6  # A finalist is tried this many more times.
_NEEDED_WEIGHT: Final = 10  # A mark that coverage counts weighs this much more than a corner case's.
# Like the drivers, this builds up a board and yet tries everything.
_STRETCHES: Final = ((lane.PLAIN, 25), (lane.RANDOM, 20)) * 6


def simulate(engine: Engine, pairing: Pairing, key: int) -> Marks:
    """Play a few games, and return the marks that they leave. The engine's tables must be its own."""
    journal, blanks = engine.tables["journal"], zeros(Ptcg, _SIMULATED_GAMES)
    journal["is_on"], journal["marks"], journal["event_count"] = 1, 0, 0
    blanks["cards"]["id"] = [*pairing[0], *pairing[1]]
    keys = derive_keys(key, np.arange(2 * _SIMULATED_GAMES))
    batch = CompiledGames.start_from(engine, blanks, keys[::2].copy(), keys[1::2].copy())
    with suppress(PlayError):  # The comparison will show it.
        for chooser, actions in _STRETCHES:
            batch.advance_for(batch.running(), chooser, actions)
    marks: Marks = journal["marks"][0].copy()
    return marks


def promising_pairings(engine: Engine, met: Marks, cards: Sequence[int], rng: Random) -> list[Pairing]:
    """Return pairings led by the cards, those likeliest to leave new marks first."""
    engine, unfinished = engine.with_tables(copy(engine.tables)), sorted(unfinished_cards(met) & set(cards))

    def novelty(pairing: Pairing) -> int:
        new = simulate(engine, pairing, rng.getrandbits(32)) & ~met
        return int(np.count_nonzero(new) + _NEEDED_WEIGHT * np.count_nonzero(new & needed_marks()))

    leads = rng.choices(unfinished or cards, k=_CANDIDATES // 2) + rng.choices(cards, k=_CANDIDATES // 2)
    finalists = sorted((pairing_led_by(lead, rng) for lead in leads), key=novelty, reverse=True)[:_FINALISTS]
    return sorted(finalists, key=lambda pairing: sum(novelty(pairing) for _ in range(_RETRIES)), reverse=True)
