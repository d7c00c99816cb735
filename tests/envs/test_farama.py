import sys

import gymnasium
import numpy as np
import pytest

from support import environments
from support.running import assert_agree, assert_close, ceiling
from valuebench import ValuebenchError


def own(name):
    return f"gymnasium:{environments.__file__}:{name}"


@pytest.mark.parametrize(
    "name", ["Rolls", "CopiesAsNew", "OwnGenerator", "GlobalGenerator", "IgnoresItsSeed"]
)
def test_each_way_of_keeping_chance_gives_the_right_number(name):
    result = ceiling(own(name), games=150, replays=6, discount=0.5, workers=1)
    factors = [0.5 ** np.arange(left) for left in (3, 2, 1)]
    assert_close(result.mean_return, np.mean([2.5 * each.sum() for each in factors]))
    assert_close(result.noise_variance, np.mean([35 / 12 * (each**2).sum() for each in factors]))
    assert_close(result.oracle_gain, 0)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("RollsAhead", "dealt in advance"),
        ("ReadsTheSystems", "same seed gave different"),
    ],
)
def test_an_environment_that_cannot_be_replayed_is_refused(name, message):
    with pytest.raises(ValuebenchError, match=message):
        ceiling(own(name))


def test_frozen_lake_matches_its_transition_table():
    options = {"desc": ["SFF", "FHF", "FFG"], "max_episode_steps": 500}
    table = gymnasium.make("FrozenLake-v1", **options).unwrapped.P
    moves, goal = np.zeros((9, 9)), np.zeros(9)
    for cell in (0, 1, 2, 3, 5, 6, 7):
        for chance, target, reward, done in (each for action in range(4) for each in table[cell][action]):
            moves[cell, target] += chance / 4 * (not done)
            goal[cell] += chance / 4 * reward
    visits = np.linalg.inv(np.eye(9) - moves)
    value, weight = visits @ goal, visits[0] / visits[0].sum()
    written = ", ".join(f"{name}={option}" for name, option in options.items())
    result = ceiling(f"gymnasium:FrozenLake-v1({written})", games=400, replays=4)
    assert_close(result.noise_variance, weight @ (value * (1 - value)))
    assert_close(result.explainable_variance, weight @ value**2 - (weight @ value) ** 2)


def test_long_episodes_are_copied():
    assert ceiling("gymnasium:MountainCar-v0", games=6, replays=2, workers=1).ceiling.value == 1


def test_tic_tac_toe_agrees_with_openspiels():
    result = ceiling("pettingzoo:tictactoe_v3", games=150, replays=4, positions="move:4-")
    assert result.regime == "deterministic"
    assert_agree(
        result.ceiling, ceiling("openspiel:tic_tac_toe", games=3000, positions="move:4-", workers=1).ceiling
    )


def test_connect_four_whose_copies_come_back_empty_is_replayed():
    result = ceiling("pettingzoo:classic/connect_four_v3", games=12, replays=2, workers=1)
    assert result.regime == "deterministic"


@pytest.mark.parametrize("form", ["max_cycles=2", "max_cycles=2, parallel=True"])
def test_rock_paper_scissors_is_all_noise_in_turn_and_in_parallel(form):
    result = ceiling(f"pettingzoo:rps_v2({form})", games=150, replays=4, workers=1)
    assert_close(result.ceiling, 0)
    assert_close(result.total_variance, 1.5 * 2 / 3)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("gymnasium:Nothing-v0", "doesn't exist"),
        ("gymnasium:CartPole-v1(print(1))", "Write the options"),
        ("pgx:nothing", "pgx has no game"),
        ("openspiel:nothing", "Unknown game"),
    ],
)
def test_a_wrong_name_is_explained(game, message):
    with pytest.raises(ValuebenchError, match=message):
        ceiling(game)


def test_a_missing_library_of_environments_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "minigrid", None)
    with pytest.raises(ValuebenchError, match="needs the module minigrid, which is not installed"):
        ceiling("gymnasium:MiniGrid-Empty-5x5-v0")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ValuebenchError, match=r'pip install "valuebench\[pettingzoo\]"'):
        ceiling("pettingzoo:rps_v2")
