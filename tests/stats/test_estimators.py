from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from support.in_memory import analyse_frames
from valuebench import Bracket, Estimate
from valuebench.stats.accuracy import commonest_share, flip_brackets, flip_rate, held_out_share
from valuebench.stats.bootstrap import Population
from valuebench.stats.regime import candidate_regimes

odds = st.lists(st.integers(1, 20), min_size=2, max_size=4).map(lambda parts: np.array(parts) / sum(parts))


def expectation(statistic, chances, replays):
    counts = np.array(
        [row for row in product(range(replays + 1), repeat=len(chances)) if sum(row) == replays]
    )
    return stats.multinomial.pmf(counts, replays, chances) @ statistic(counts)


def frame(returns, per_game=1, **columns):
    snapshot = np.repeat(np.arange(len(returns)), returns.shape[1])
    extra = {name: np.asarray(values)[snapshot] for name, values in columns.items()}
    return pd.DataFrame(
        {"game": snapshot // per_game, "snapshot": snapshot, "return": returns.ravel(), **extra}
    )


def noisy(seed, snapshots=60, replays=5):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(snapshots, 1)) + 2 * rng.normal(size=(snapshots, replays))


@given(st.lists(st.integers(0, 3), min_size=2, max_size=12))
def test_flip_rate_is_the_share_of_pairs_that_differ(outcomes):
    expected = np.mean([one != other for one, other in combinations(outcomes, 2)])
    assert flip_rate(np.bincount(outcomes, minlength=4)[None])[0] == pytest.approx(expected)


@given(odds, st.integers(2, 6))
def test_flip_rate_is_unbiased_and_the_direct_bounds_err_each_to_its_side(chances, replays):
    assert expectation(flip_rate, chances, replays) == pytest.approx(1 - (chances**2).sum())
    assert expectation(commonest_share, chances, replays) >= chances.max() - 1e-12
    averaged = expectation(
        lambda counts: held_out_share(counts.repeat(100, 0)).reshape(-1, 100).mean(1), chances, replays
    )
    assert averaged <= chances.max() + 0.01


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_the_flip_rate_brackets_hold_for_any_mix_of_positions(seed, classes):
    chances = np.random.default_rng(seed).dirichlet(np.full(classes, 0.4), size=1 + seed % 5)
    flips = (1 - (chances**2).sum(axis=1)).mean()
    for bracket in flip_brackets(Estimate(flips, flips, flips), classes).values():
        assert bracket.low - 1e-12 <= chances.max(axis=1).mean() <= bracket.high + 1e-12


def test_the_brackets_at_the_alphamon_papers_flip_rate():
    brackets = flip_brackets(Estimate(0.207, 0.207, 0.207), 2)
    assert (brackets["alphamon"].low, brackets["alphamon"].high) == pytest.approx((0.793, 0.896), abs=6e-4)
    assert brackets["flip_rate"].high == pytest.approx(1 - (1 - np.sqrt(1 - 2 * 0.207)) / 2)


@given(st.integers(0, 10**6))
def test_the_split_is_a_one_way_analysis_of_variance(seed):
    returns = noisy(seed)
    f_ratio = stats.f_oneway(*returns).statistic
    assert analyse_frames(frame(returns)).ceiling.value == pytest.approx((f_ratio - 1) / (f_ratio + 4))


@given(st.integers(0, 10**6), st.sampled_from([-3.0, 1e-6, 1e6]), st.sampled_from([0.0, 1e7]))
def test_units_and_offsets_change_no_share(seed, scale, offset):
    returns, weight = noisy(seed), np.random.default_rng(seed).uniform(1, 5, 60)
    plain = analyse_frames(frame(returns, 3, weight=weight))
    moved = analyse_frames(frame(scale * (returns + offset), 3, weight=weight * abs(scale)))
    assert vars(moved.ceiling) == pytest.approx(vars(plain.ceiling), abs=1e-6)
    assert moved.noise_variance.value == pytest.approx(scale**2 * plain.noise_variance.value)


def test_a_weight_counts_as_that_many_snapshots():
    returns, weight = noisy(0), np.tile([1, 2, 3], 20)
    weighted = analyse_frames(frame(returns, 3, weight=weight))
    repeated = analyse_frames(frame(returns.repeat(weight, axis=0), 6))
    assert vars(weighted.ceiling) == pytest.approx(vars(repeated.ceiling))


def test_more_replays_give_a_snapshot_no_more_weight():
    quiet, loud = np.tile([-1.0, 1.0], (20, 500)), np.tile([-3.0, 3.0], (20, 1))
    table = pd.concat([frame(quiet), frame(loud).eval("game = game + 20")], ignore_index=True)
    assert analyse_frames(table).noise_variance.value == pytest.approx((1000 / 999 + 18) / 2)


def test_a_negative_estimate_is_not_clipped():
    assert analyse_frames(frame(np.tile([-1.0, 1.0], (40, 1)))).explainable_variance.value == -1


def test_an_interval_agrees_with_scipys_bootstrap():
    values = np.random.default_rng(0).exponential(size=400)
    population = Population(np.arange(400), np.ones(400))
    ours = population.interval(population.mean(values))
    theirs = stats.bootstrap((values,), np.mean, rng=0).confidence_interval
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.01)


def test_it_says_when_games_are_few_or_a_few_dominate():
    returns = noisy(0, snapshots=400)
    assert analyse_frames(frame(returns)).notes == ()
    assert "only 10 games" in analyse_frames(frame(returns, 40)).notes[0]
    returns[:3] *= 20
    assert "A few games dominate" in analyse_frames(frame(returns)).notes[0]


NONE, SOME, UNSURE = Estimate(0, 0, 0.009), Estimate(0.1, 0.011, 0.2), Estimate(0.02, 0.005, 0.03)


@pytest.mark.parametrize(
    ("chance", "gain", "expected"),
    [
        (NONE, NONE, ("deterministic",)),
        (NONE, SOME, ("concealment",)),
        (SOME, NONE, ("chance",)),
        (SOME, SOME, ("mixed",)),
        (SOME, Bracket.between(0, 0.005), ("chance",)),
        (SOME, Bracket.between(0, 0.5), ("chance", "mixed")),
        (UNSURE, SOME, ("concealment", "mixed")),
        (None, None, ("deterministic", "concealment", "chance", "mixed")),
    ],
)
def test_regimes(chance, gain, expected):
    assert candidate_regimes(chance, gain) == expected
