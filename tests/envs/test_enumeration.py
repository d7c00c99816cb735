"""A small plain class gets the exact value of each observation, and so its exact oracle gain."""

import copy
import random
from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import valuebench
from support import spiel_exact
from support.running import assert_close, ceiling
from valuebench import Bracket
from valuebench.api.names import load_simulator
from valuebench.envs.python.branching import NotEnumerableError, outcomes
from valuebench.envs.python.enumeration import exact_values


class Kuhn:
    seats, actions, future_chance = 2, 2, False

    def __init__(self, rng):
        self.cards, self.bets = rng.sample(range(3), 2), ""

    def to_move(self):
        return len(self.bets) % 2 if self.bets in ("", "p", "b", "pb") else None

    def legal(self):
        return [0, 1]

    def step(self, action, rng):
        self.bets += "pb"[action]

    def returns(self, seat):
        showdown = 1 if self.cards[0] > self.cards[1] else -1
        first = {"pp": showdown, "bp": 1, "pbp": -1, "bb": 2 * showdown, "pbb": 2 * showdown}
        return first.get(self.bets, 0) * (1 - 2 * seat)

    def observe(self, seat):
        return [self.cards[seat], len(self.bets), self.bets.count("b")]


class ResampledKuhn(Kuhn):
    def resample(self, seat, rng):
        self.cards[1 - seat] = rng.choice([card for card in range(3) if card != self.cards[seat]])


BETS = np.array([0.1, 0.3, 0.95])  # By card, so that a bet gives the card away.


def honest(observations, masks):
    bets = BETS[observations[:, 0].astype(int)]
    return np.stack([1 - bets, bets], axis=1)


class SpielHonest:
    def __init__(self, seats=(0, 1)):
        self.seats = seats

    def action_probabilities(self, state):
        bets = BETS[state.history()[state.current_player()]] if state.current_player() in self.seats else 0.5
        return {0: 1 - bets, 1: bets}


def values_of(game, policy=None, discount=1.0, is_measured=lambda decision: True):
    simulator = load_simulator(game, policy)
    found = exact_values(simulator.env, simulator.policy, 0, discount, is_measured)
    return found and dict(zip(map(tuple, found.observations.tolist()), found.values, strict=True))


@pytest.mark.parametrize(
    ("game", "options", "honest_seats"),
    [
        (Kuhn, {"policy": honest}, (0, 1)),
        (ResampledKuhn, {"policy": honest, "seat": 1, "player_replays": 2}, (0, 1)),
        (Kuhn, {"policy": "random", "opponent": honest, "seat": 1}, (0,)),
    ],
)
def test_kuhn_poker_as_a_plain_class_has_openspiels_figures(game, options, honest_seats):
    exact = spiel_exact.exact_values("kuhn_poker", SpielHonest(honest_seats), options.get("seat", 0))
    result = ceiling(game, games=300, replays=3, workers=1, **options)
    assert result.player_ceiling_from == "player_values"
    assert not isinstance(result.oracle_gain, Bracket)
    assert_close(result.player_ceiling, exact["player_ceiling"])
    assert_close(result.oracle_gain, exact["ceiling"] - exact["player_ceiling"])
    assert "player_value" in pd.read_parquet(result.table)


def test_the_values_are_those_of_openspiels_tree():
    def value(state):
        if state.is_terminal():
            return state.returns()[0]
        return sum(p * value(state.child(a)) for a, p in SpielHonest().action_probabilities(state).items())

    found, game = values_of(Kuhn, honest), pyspiel.load_game("kuhn_poker")
    for card in range(3):
        others = [other for other in range(3) if other != card]
        dealt = [game.new_initial_state().child(card).child(other) for other in others]
        assert found[card, 0, 0] == pytest.approx(np.mean([value(each) for each in dealt]))
        raised = [value(each.child(0).child(1)) for each in dealt]
        assert found[card, 2, 1] == pytest.approx(np.average(raised, weights=BETS[others]))


def test_a_policy_may_ask_for_raw_observations():
    def raw(observations, masks):
        return honest(observations[:, :, 0], masks)

    raw.raw_observations = True
    nested = type("Nested", (Kuhn,), {"observe": lambda self, seat: np.c_[Kuhn.observe(self, seat)]})
    assert values_of(nested, raw) == values_of(Kuhn, honest)


def test_a_bracket_is_given_on_request():
    assert isinstance(ceiling(Kuhn, games=50, replays=2, gain="bracket", workers=1).oracle_gain, Bracket)


def test_the_exact_critic_has_nothing_left_to_gain():
    table = values_of(Kuhn, honest)

    def critic(observations):
        return np.array([table[tuple(row)] for row in observations.tolist()])

    options = {"policy": honest, "games": 200, "replays": 2, "workers": 1, "progress": False}
    assert valuebench.audit(Kuhn, critic, **options).training_can_pay is False


class Coins:
    """It pays a hidden coin at each of three steps, and shows nothing."""

    seats, actions, future_chance = 1, 1, False

    def __init__(self, rng):
        self.coin, self.steps = self.toss(rng), 0

    def toss(self, rng):
        return rng.random() < 0.3

    def to_move(self):
        return 0 if self.steps < 3 else None

    def legal(self):
        return [0]

    def step(self, action, rng):
        self.steps += 1

    def returns(self, seat):
        return self.steps * (self.coin > 0.5)

    def observe(self, seat):
        return [0]


def test_the_discount_and_the_chosen_positions_count():
    assert values_of(Coins, discount=0.5) == {(0,): pytest.approx(0.3 * (1.75 + 1.5 + 1) / 3)}
    assert values_of(Coins, is_measured=lambda decision: decision >= 2) == {(0,): pytest.approx(0.3 * 1.5)}
    table = pd.read_parquet(ceiling(Coins, games=20, replays=2, turns="3", workers=1).table)
    assert table["player_value"].to_numpy() == pytest.approx(0.3)


def until_heads(self, rng):
    while rng.randrange(2) == 0:
        pass
    return 1


@pytest.mark.parametrize(
    "changes",
    [
        {"toss": lambda self, rng: rng.gauss(0, 1)},
        {"toss": lambda self, rng: rng.random(), "copy": lambda self: copy.copy(self)},
        {"toss": lambda self, rng: rng.sample(range(52), 52)[0]},
        {"toss": lambda self, rng: np.random.default_rng(rng.getrandbits(32)).random()},
        {"toss": until_heads},
        {"to_move": lambda self: 0 if self.steps < 1000 else None},
    ],
    ids=["continuous", "a kept draw", "a large deck", "a seed", "an endless loop", "a long game"],
)
def test_a_game_that_cannot_be_enumerated_is_left_alone(changes):
    assert values_of(type("Other", (Coins,), changes)) is None


def chances_of(function):
    found = Counter()
    for result, chance in outcomes(function, 10_000):
        found[result] += chance
    return found


def shuffled(rng):
    rng.shuffle(cards := [0, 1, 2, 3])
    return tuple(cards)


def test_every_kind_of_draw_has_its_distribution():
    assert chances_of(shuffled) == pytest.approx(dict.fromkeys(permutations(range(4)), 1 / 24))
    assert chances_of(lambda rng: sum(rng.sample(range(30), 2)))[1] == pytest.approx(2 / 30 / 29)
    assert chances_of(lambda rng: "".join(rng.sample("ab", 2, counts=[2, 1])))["aa"] == pytest.approx(1 / 3)
    assert chances_of(lambda rng: rng.randint(1, 6) + rng.randint(1, 6))[7] == pytest.approx(1 / 6)
    assert chances_of(lambda rng: rng.choices("abc", [1, 0, 3])[0]) == {"a": 0.25, "c": 0.75}
    with pytest.raises(NotEnumerableError):
        chances_of(lambda rng: rng.sample(range(52), 5)[0])


@settings(max_examples=15)
@given(st.lists(st.floats(-0.5, 1.5), max_size=4), st.integers(1, 4))
def test_the_branches_agree_with_a_real_generator(bounds, sides):
    def play(rng):
        drawn = rng.random()
        return (*(drawn >= bound for bound in bounds), rng.choices(range(sides), cum_weights=squares)[0])

    squares, rng = [side**2 for side in range(1, sides + 1)], random.Random(0)
    exact, sampled = chances_of(play), Counter(play(rng) for _ in range(2000))
    assert sum(exact.values()) == pytest.approx(1)
    assert all(abs(exact[key] - sampled[key] / 2000) < 0.05 for key in exact | sampled)
