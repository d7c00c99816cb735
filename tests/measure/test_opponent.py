"""`ceiling --opponent`, against enumeration."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import valuebench
from support.running import assert_close, ceiling
from support.small_games import Heap
from support.spiel_exact import exact_values
from valuebench import Bracket, ValuebenchError


def bold(observations, masks):
    """At Kuhn poker, it bets more often the higher its card is."""
    bets = observations[:, 2:5] @ [0.1, 0.4, 0.9]
    return np.stack([1 - bets, bets], axis=1)


def bold_in(seat):
    def action_probabilities(state):
        bets = (0.1, 0.4, 0.9)[state.history()[seat]] if state.current_player() == seat else 0.5
        return {0: 1 - bets, 1: bets}

    return SimpleNamespace(action_probabilities=action_probabilities)


@pytest.mark.parametrize(
    ("seat", "policy", "opponent"),
    [pytest.param(0, bold, "random", marks=pytest.mark.slow), (1, "random", bold)],
)
def test_the_figures_are_those_of_the_two_policies(seat, policy, opponent):
    options = {"games": 1500, "replays": 4, "player_replays": 4, "workers": 1}
    result = ceiling("openspiel:kuhn_poker", policy=policy, opponent=opponent, seat=seat, **options)
    assert not isinstance(result.oracle_gain, Bracket)
    for name, truth in exact_values("kuhn_poker", bold_in(0), seat).items():
        assert_close(getattr(result, name), truth)


@pytest.mark.parametrize("seat", [pytest.param(0, marks=pytest.mark.slow), 1])
def test_at_a_compiled_game_the_seat_earns_what_it_does_in_a_match(seat):
    """`random` loses to `rules` from either seat, and a first decision's return is the whole game's."""
    options = {"games": 2000, "positions": "all:1", "replays": 4, "player_replays": 0, "seat": seat}
    strong, weak = (
        ceiling("leduc", policy=own, opponent=other, **options).mean_return
        for own, other in (("rules", "random"), ("random", "rules"))
    )
    assert weak.high < 0 < strong.low


def test_an_opponent_that_plays_alike_changes_no_replay():
    alike = ceiling("leduc", policy="random", opponent=lambda seen, masks: masks, games=200, player_replays=0)
    alone = ceiling("leduc", policy="random", games=200, player_replays=0)
    pd.testing.assert_frame_equal(pd.read_parquet(alike.table), pd.read_parquet(alone.table))


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_search_can_be_the_opponent(workers):
    """From six stones, a random seat must find two right moves, and so wins at most one game in three."""
    options = {"games": 16, "replays": 4, "positions": "all:1", "workers": workers}
    result = ceiling(Heap, opponent="puct:sims=30", **options)
    assert result.mean_return.high < 0
    assert result.to_dict()["opponent"] == "puct:sims=30"
    assert "random against puct:sims=30" in str(result)


@pytest.mark.slow
def test_another_opponent_is_another_run():
    ceiling("leduc", opponent="random", games=100, out="run")
    with pytest.raises(ValuebenchError, match="opponent"):
        ceiling("leduc", games=100, out="run")


def test_a_game_of_one_seat_has_no_opponent():
    with pytest.raises(ValuebenchError, match="only one"):
        valuebench.ceiling("openspiel:catch", opponent="random")
