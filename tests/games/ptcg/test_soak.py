"""Play on the whole pool without the official engine, and the faults that its checks must catch."""

import copy as shallow
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from support.positions import keys
from support.ptcg_play import deck_of, every_state
from valuebench.engine import lane
from valuebench.engine.layout import copy, take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.interpreter.opcodes import FOR_GOOD, Code
from valuebench.games.ptcg.rules.terms import NONE, Area, Context
from valuebench.kaggle.parity.soak import _choices_of_rules, misplaced_cards, soak_round


def test_games_on_the_whole_pool_keep_every_invariant(ptcg):
    """Forty rounds have each card leading a deck, and one has `rules` in a seat."""
    total = sum((soak_round(ptcg, 0, index, games=200) for index in range(40)), Counter())
    assert total == {"games": 8000}


def test_the_order_of_triggers_that_rules_picks_depends_on_no_hidden_card(ptcg):
    """The trigger of Special Conditions has no card, and the policy once read the last card in its place."""
    deck = deck_of({860: 4, 104: 4, 935: 4}, energy=2)
    states = every_state(ptcg, lane.PLAIN, 60, [(deck, deck)])
    states = take(states, np.flatnonzero(states["prompt"]["context"] == Context.SKILL_ORDER))
    assert (states["prompt"]["options"]["cards"][:, :3] == NONE).any(axis=1).sum() > 20
    dealt = CompiledGames.reopen(
        ptcg, copy(states), keys(2, len(states)), keys(3, len(states)), resample=True
    ).states
    assert np.array_equal(_choices_of_rules(ptcg, states), _choices_of_rules(ptcg, dealt))


def test_a_field_that_overflows_is_a_fault(ptcg):
    tables = copy(ptcg.tables)
    ops = tables["ops"][0]
    ops["detail"][ops["code"] == Code.DRAW] = FOR_GOOD
    ops["code"][ops["code"] == Code.DRAW], ops["target"][ops["code"] == Code.LINGER] = Code.LINGER, 1
    assert soak_round(ptcg.with_tables(tables), 0, 1, games=200)["faults"] > 0


def test_a_game_without_end_is_seen(ptcg):
    hasty = shallow.copy(ptcg)
    hasty.game = replace(ptcg.game, max_steps=60)
    assert soak_round(hasty, 0, 1, games=200)["games without end"] > 0


def test_a_deal_that_changes_the_players_own_hand_is_seen(ptcg, monkeypatch):
    reopen = CompiledGames.reopen

    def turn_hands_round(engine, states, *keys, resample):
        piles = states["players"]["piles"]
        for row, seat in np.ndindex(len(states), 2):
            hand = piles["cards"][row, seat, Area.HAND, : piles["count"][row, seat, Area.HAND]]
            hand[:] = hand[::-1].copy()
        return reopen(engine, states, *keys, resample=resample)

    monkeypatch.setattr(CompiledGames, "reopen", turn_hands_round)
    tally = soak_round(ptcg, 0, 1, games=200)
    assert tally["views changed by resampling"] > 0
    assert tally["choices of rules changed by resampling"] > 0


@pytest.mark.parametrize("field", ["count", "cards"])
def test_a_lost_or_doubled_card_is_seen(ptcg, field):
    states = every_state(ptcg, lane.RANDOM, 1)[5:10]
    deck = states["players"]["piles"][field][:, 0, Area.DECK]
    deck[...] = deck - 1 if field == "count" else deck[:, :1]
    assert np.all(misplaced_cards(states))
