"""The player ceiling from observations, and the ceiling within groups, on models with known answers."""

from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valuebench import Bracket
from valuebench.stats.analysis import analyze_snapshots
from valuebench.stats.audit import Critic, audit_critic
from valuebench.stats.bootstrap import Population
from valuebench.stats.gain import concealed_by_observation, gain_by_observation
from valuebench.stats.groups import estimate_groups, groups_are_a_sample
from valuebench.stats.regression import CrossFittedRegression
from valuebench.stats.repeats import within_labels
from valuebench.stats.snapshots import Replays, Snapshots


def replayed(rng, game, value, weight=None, **columns):
    """Snapshots of those true values, with 2 to 8 replays each and a noise of 1."""
    count, classes = rng.integers(2, 9, len(game)), np.zeros((len(game), 0), np.int64)
    mean, variance = (
        value + rng.normal(size=len(game)) / np.sqrt(count),
        rng.chisquare(count - 1) / (count - 1),
    )
    oracle, none = Replays(count, mean, variance, classes), Replays(0 * count, 0 * mean, 0 * mean, classes)
    weight = np.ones(len(game)) if weight is None else weight
    return Snapshots(game, weight, 0 * game, count < 0, oracle, none, none, none, (), (), False, **columns)


class HiddenType:
    """A game's hidden type shifts its values and its observations, and makes it four times as long."""

    def __init__(self, observations):
        rng, rank = np.random.default_rng(5), np.arange(1, observations + 1)
        self.seen = np.array([rank**-1.0, rank**-0.7])
        self.seen /= self.seen.sum(axis=1, keepdims=True)
        self.value = 0.6 * rng.normal(size=observations) + np.outer([0, 1], rng.uniform(0.5, 2, observations))
        mass = self.seen * np.array([[0.7 * 1], [0.3 * 4]])
        self.critic, mean = np.average(self.value, 0, mass), np.average(self.value, weights=mass)
        explainable = np.average((self.value - mean) ** 2, weights=mass)
        self.player = np.average((self.critic - mean) ** 2, weights=mass.sum(axis=0)) / (explainable + 1)
        self.gain = explainable / (explainable + 1) - self.player

    def sample(self, rng, games):
        """Two snapshots a game, which half of the time have the same observation."""
        kind, game = np.repeat(rng.random(games) < 0.3, 2).astype(int), np.repeat(np.arange(games), 2)
        seen = np.choose(kind, [rng.choice(len(each), len(game), p=each) for each in self.seen])
        seen[1::2] = np.where(rng.random(games) < 0.5, seen[::2], seen[1::2])
        labels = np.unique(seen, return_inverse=True)[1]
        return replayed(rng, game, self.value[kind, seen], 1.0 + 3 * kind, observation=labels), seen


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def player_coverage(observations, games, runs, fault=None):
    model, rng, hits = HiddenType(observations), np.random.default_rng(0), defaultdict(list)
    for _ in range(runs):
        snapshots, _ = model.sample(rng, games)
        population = Population(snapshots.game, snapshots.weight)
        if fault == "no weights":
            snapshots = replace(snapshots, weight=np.ones(len(snapshots.game)))
        found = gain_by_observation(population, snapshots, concealed_by_observation(snapshots, None))
        hits["player_ceiling"].append(covers(found.player_ceiling, model.player))
        hits["oracle_gain"].append(covers(found.oracle_gain, model.gain))
        hits["is_bracket"].append(isinstance(found.oracle_gain, Bracket))
    return {name: float(np.mean(each)) for name, each in hits.items()}


def group_coverage(groups, games_each, runs, fault=None):
    """With 30 groups or more, each run has new ones. With fewer, each game draws one of a fixed set."""
    rng, hits, games = np.random.default_rng(0), defaultdict(list), groups * games_each
    game, fixed = np.repeat(np.arange(games), 2), np.linspace(-1, 1, groups)
    for _ in range(runs):
        group, effect = game // games_each, rng.normal(size=groups)
        if groups < 30:
            group, effect = rng.integers(groups, size=games)[game], fixed / fixed.std()
        value = effect[group] + np.sqrt(0.4) * rng.normal(size=games)[game]
        value += np.sqrt(0.1) * rng.normal(size=len(game))
        is_sample = groups_are_a_sample(game, group) and fault is None
        snapshots = replayed(rng, game, value, group=group, resamples_groups=is_sample)
        found = estimate_groups(Population(snapshots.cluster, snapshots.weight), snapshots, group)
        hits["ceiling_within_groups"].append(covers(found.ceiling, 0.5 / 1.5))
        hits["group_share"].append(covers(found.share, 1 / 2.5))
    return {name: float(np.mean(each)) for name, each in hits.items()}


@pytest.mark.parametrize(("observations", "is_bracket", "runs"), [(8, 0, 100), (300, 1, 20)])
def test_the_player_ceiling_and_the_gain_cover_the_exact_values(observations, is_bracket, runs):
    coverage = player_coverage(observations, 150, runs)
    assert coverage.pop("is_bracket") == is_bracket
    assert min(coverage.values()) >= 0.9


@pytest.mark.parametrize(("groups", "games_each"), [(100, 2), (8, 15)])
def test_the_figures_on_groups_cover_the_exact_values(groups, games_each):
    assert min(group_coverage(groups, games_each, 100).values()) >= 0.9


def test_the_coverage_checks_catch_planted_faults():
    assert player_coverage(8, 500, 15, "no weights")["oracle_gain"] < 0.9
    assert group_coverage(40, 8, 20, "games resampled")["group_share"] < 0.9


@pytest.mark.slow
@pytest.mark.parametrize("observations", [8, 60, 300])
def test_over_many_runs_the_player_ceiling_covers_93_percent(observations):
    coverage = player_coverage(observations, 500, 1000)
    assert min(coverage["player_ceiling"], coverage["oracle_gain"]) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "games_each"), [(200, 2), (100, 4), (8, 50)])
def test_over_many_runs_the_figures_on_groups_cover_93_percent(groups, games_each):
    assert min(group_coverage(groups, games_each, 1000).values()) >= 0.93


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(1, 12), st.floats(-1e6, 1e6))
def test_the_terms_add_up_to_the_jackknife_of_a_loop_over_all_pairs(seed, labels, offset):
    rng = np.random.default_rng(seed)
    game, label = (np.unique(rng.integers(top, size=24), return_inverse=True)[1] for top in (9, labels))
    snapshots = replayed(rng, game, offset + rng.normal(size=24), rng.uniform(0.1, 9, 24))
    w, mean, noise = snapshots.weight, snapshots.oracle.mean, snapshots.oracle.mean_noise
    found = within_labels(snapshots, label, game)

    def variance(rows):
        pairs = [(i, j) for i, j in product(rows, rows) if game[i] != game[j]]
        halves = [((mean[i] - mean[j]) ** 2 - noise[i] - noise[j]) / 2 for i, j in pairs]
        return np.average(halves, weights=[w[i] * w[j] for i, j in pairs])

    for rows in (np.flatnonzero(label == each) for each in range(label.max() + 1)):
        rests = [rows[game[rows] != each] for each in {*game[rows]}]
        expected = w[rows].sum() * variance(rows) if len(rests) > 1 else 0
        if len(rests) > 2:
            expected = sum(expected - w[rest].sum() * variance(rest) for rest in rests)
        assert found.least[rows] @ w[rows] == pytest.approx(expected, abs=1e-5)
        assert (found.least[rows] == found.most[rows]).all() == (len(rests) > 1)


def test_an_audit_tells_the_exact_critic_from_a_timid_one_and_from_one_that_sees_more():
    model = HiddenType(20)
    snapshots, seen = model.sample(np.random.default_rng(1), 3000)

    def audited(values):
        return audit_critic(snapshots, Critic(values, None, None, sees_hidden_cards=False))

    assert audited(model.critic[seen]).training_can_pay is False
    timid = audited((model.critic[seen] + np.average(snapshots.oracle.mean, weights=snapshots.weight)) / 2)
    assert timid.training_can_pay
    assert timid.left_to_gain.value == pytest.approx(model.player / 4, abs=2 * timid.left_to_gain.half_width)
    # It sees the hidden type and makes little of it, so it is far from its own limit.
    nosy = audited(model.critic[seen] + 0.1 * (snapshots.weight > 1))
    assert nosy.training_can_pay is None
    assert nosy.left_to_gain.high > model.gain / 2


def test_a_group_that_settles_the_return_leaves_nothing_within():
    game = np.arange(40)
    snapshots = replayed(np.random.default_rng(0), game, 0 * game, group=game % 4)
    snapshots = replace(snapshots, oracle=replace(snapshots.oracle, mean=game % 4 * 0.1, variance=game * 0.0))
    found = analyze_snapshots(snapshots)
    assert found.group_share.value == pytest.approx(1)
    assert found.ceiling_within_groups.high == 0


def fitted(observations, values, game):
    return CrossFittedRegression(observations, values, np.ones(len(game)), game).predict(observations, game)


def test_the_regression_learns_a_curved_function_at_any_scale():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 3))
    truth = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2]
    seen = np.column_stack([x * [1e-4, 1, 1e6] + [0, 500, 0], np.full(2000, np.inf)])
    predictions = fitted(seen, 1e6 + truth + 0.5 * rng.normal(size=2000), np.arange(2000)) - 1e6
    assert np.mean((predictions - truth) ** 2) < 0.1 * truth.var()


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(2, 40), st.sampled_from([1, 5, 900]))
def test_a_games_predictions_do_not_depend_on_its_own_values(seed, games, width):
    rng, game = np.random.default_rng(seed), np.repeat(np.arange(games), 3)
    observations, values = rng.integers(3, size=(len(game), width)), rng.normal(size=len(game))
    own = game == rng.integers(games)
    before, after = (fitted(observations, values + shift * own, game) for shift in (0, 50))
    assert after[own] == pytest.approx(before[own], abs=1e-4)
