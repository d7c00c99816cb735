"""Environments deal anew through `redraw` and `resample`: their own, or ours for known card games."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces
from scipy import stats

import valuebench
from support.running import assert_close, ceiling
from valuebench.api.names import load_simulator
from valuebench.engine.random import derive_keys
from valuebench.envs.farama import poker
from valuebench.envs.farama.game import EnvironmentGame
from valuebench.envs.interface import Forks
from valuebench.envs.python.stepwise import RANDOM
from valuebench.envs.simulator import Simulator
from valuebench.measure.check import probe

KEYS = derive_keys(3, np.arange(2000))


def forks_of(env, games, row, count, **options):
    snapshots = games.snapshots(np.array([row]))
    return env.fork(Forks(snapshots, np.zeros(count, int), KEYS[:count], KEYS[-count:], **options))


def calls(observations, masks):
    return masks * [1, 0, 0, 1]


@pytest.mark.parametrize(("resample", "mean"), [(False, 0.5), (True, 0.4)])
def test_a_king_called_down_in_leduc_earns_its_exact_value(resample, mean):
    """A lower card pairs 1 time in 4. Unseen, the other card is the second king 1 time in 5."""
    pytest.importorskip("rlcard")
    simulator = load_simulator("pettingzoo:leduc_holdem_v4", calls)
    games, rows = simulator.env.reset(KEYS[:20], KEYS[:20]), np.arange(20)
    kings = games.observe(rows, oracle=True)[0].reshape(20, 2, -1)[:, :, 6]  # After 4 flags of the mask.
    row = np.flatnonzero(games.prompted(rows) & (kings[:, 0] == 1) & (kings[:, 1] == 0))[0]
    simulator.policy.play(worlds := forks_of(simulator.env, games, row, 400, resample=resample))
    returns = worlds.standing().total
    assert abs(returns.mean() - mean) < 4 * stats.sem(returns)
    assert np.mean(returns == 0) == pytest.approx(0.2 * resample, abs=0.07)


@pytest.mark.parametrize("name", ["texas_holdem_v4", "texas_holdem_no_limit_v6"])
def test_holdem_deals_the_others_any_two_unseen_cards(name):
    pytest.importorskip("rlcard")
    env = load_simulator(f"pettingzoo:{name}(num_players=3)").env
    games, rows = env.reset(KEYS[:1], KEYS[:1]), np.arange(150)
    (seat,) = games.current_player(rows[:1])
    worlds = forks_of(env, games, 0, 150, seat=seat, resample=True)
    first = env.traits.actions
    hands = worlds.observe(rows, oracle=True)[0].reshape(150, 3, -1)[:, :, first : first + 52]
    own = games.observe(rows[:1])[0][0, first : first + 52]
    assert (hands[:, seat] == own).all()
    assert (hands.sum(axis=2) == 2).all()
    assert hands.sum(axis=1).max() == 1
    assert stats.chisquare(hands.sum(axis=(0, 1))[own == 0]).pvalue > 0.001


def test_the_check_sees_a_dealer_that_changes_the_seats_own_card(monkeypatch):
    pytest.importorskip("rlcard")
    fair = poker.Dealer.resample
    monkeypatch.setattr(poker.Dealer, "resample", lambda self, seat, rng: fair(self, 1 - seat, rng))
    with pytest.raises(valuebench.GameError, match="changes what the seat has seen"):
        ceiling("pettingzoo:leduc_holdem_v4", games=4, workers=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        "pettingzoo:leduc_holdem_v4",
        "pettingzoo:texas_holdem_v4",
        "pettingzoo:texas_holdem_no_limit_v6",
        "pgx:sparrow_mahjong",
    ],
)
def test_the_card_games_pass_the_check(game):
    assert probe(load_simulator(game), 0).passed


@pytest.mark.slow
def test_sparrow_mahjong_draws_any_tile_that_is_left_and_keeps_the_rest():
    env = load_simulator("pgx:sparrow_mahjong").env
    games = env.reset(KEYS[:1], KEYS[:1])
    (state,) = games.snapshots(np.arange(1))
    walls, drawn = forks_of(env, games, 0, 2000).snapshots(np.arange(2000))["_wall"], state["_draw_ix"]
    assert (walls[:, :drawn] == state["_wall"][:drawn]).all()
    assert (walls[:, -1] // 4 == state["_dora"]).all()
    assert (np.sort(walls) == np.arange(44)).all()
    assert (
        stats.chisquare(np.bincount(walls[:, drawn], minlength=44)[state["_wall"][drawn:-1]]).pvalue > 0.001
    )


class ThreeBits(gymnasium.Env):
    """It pays the sum of a bit that is shown, one that is hidden, and one that waits to be drawn."""

    action_space = observation_space = spaces.Discrete(2)
    exact_under_random_play = True

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown, self.hidden, self.waiting = self.np_random.integers(2, size=3).tolist()
        return self.shown, {}

    def step(self, action):
        return 0, self.shown + self.hidden + self.waiting, True, False, {}

    def redraw(self, rng):
        self.waiting = rng.randrange(2)

    def resample(self, seat, rng):
        self.hidden = rng.randrange(2)


class KeepsItsSecret(ThreeBits):
    def resample(self, seat, rng):
        pass


def test_an_environments_own_hooks_give_the_exact_gain():
    result = ceiling(f"gymnasium:{__file__}:ThreeBits", games=300, replays=4, workers=1)
    assert_close(result.ceiling, 2 / 3)
    assert_close(result.oracle_gain, 1 / 3)
    assert not isinstance(result.oracle_gain, valuebench.Bracket)


def fault_of(make):
    return probe(Simulator(EnvironmentGame("Case", make), RANDOM), 0).findings[-1].message


def test_a_resampler_that_does_nothing_is_refused():
    assert "returns the true world" in fault_of(KeepsItsSecret)


def test_a_method_that_only_shares_the_name_is_left_alone():
    assert not EnvironmentGame("Case", type("Goals", (ThreeBits,), {"resample": lambda self: 0})).can_resample


class Blindfold(pettingzoo.ParallelEnv):
    """Each agent holds a bit, and is paid the other's action."""

    possible_agents = (0, 1)
    future_chance = False

    def observation_space(self, agent):
        return spaces.Discrete(2)

    action_space = observation_space

    def reset(self, seed=None, options=None):
        self.agents, self.bits = [0, 1], [seed % 2, seed // 2 % 2]
        return dict(enumerate(self.bits)), {}

    def step(self, actions):
        self.agents = []
        return {}, {0: actions[1], 1: actions[0]}, {}, {}, {}

    def resample(self, seat, rng):
        self.bits[1 - seat] = rng.randrange(2)


class Observable(Blindfold):
    def observe(self, agent):
        return self.bits[agent]


def test_seats_that_move_at_once_act_on_what_they_are_dealt_anew():
    assert "needs a method `observe(agent)`" in fault_of(Blindfold)
    env = EnvironmentGame("Case", Observable)
    worlds, rows = forks_of(env, env.reset(KEYS[:1], KEYS[:1]), 0, 200, resample=True), np.arange(200)
    for _ in range(2):
        worlds.step(rows, worlds.observe(rows)[0].argmax(axis=1))
    assert worlds.returns().var(axis=0) == pytest.approx([0.25, 0], abs=0.02)
