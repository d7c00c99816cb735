"""The oracle gain's bound from above, on a Gaussian model whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valuebench import Bracket, Estimate
from valuebench.stats.analysis import analyze_snapshots
from valuebench.stats.blind_fit import unexplained_squares
from valuebench.stats.regime import dominant_uncertainty
from valuebench.stats.snapshots import Replays, Snapshots

CONCEALED = 0.25


def model(seed, size, player_replays=4, noise=1.0):
    """The seat's value has two parts, each of variance 1/2. Its replays show one, and a critic the other."""
    rng, classes = np.random.default_rng(seed), np.zeros((size, 0), np.int64)

    def replays(value, count):
        returns = value[:, None] + rng.normal(0, noise**0.5, (size, count))
        return Replays(np.full(size, count), returns.mean(axis=1), returns.var(axis=1, ddof=1), classes)

    shown, inferred = rng.normal(0, 0.5**0.5, (2, size))
    oracle = replays(shown + inferred + rng.normal(0, CONCEALED**0.5, size), 8)
    none, game = Replays(0 * oracle.count, 0 * shown, 0 * shown, classes), np.arange(size) // 2
    return Snapshots(
        game,
        rng.uniform(1, 3, size),
        np.arange(size) % 2,
        game < 0,
        oracle,
        replays(3 + shown, player_replays),
        none,
        none,
        ("early", "late"),
        (),
        False,
        player_prediction=7 - 2 * inferred,
    )


def bound(snapshots):
    return np.average(unexplained_squares(snapshots), weights=snapshots.weight)


def test_the_bound_is_the_error_of_the_best_line_without_any_replay_noise():
    snapshots = model(0, 100_000)
    assert bound(snapshots) == pytest.approx(CONCEALED, abs=0.012)
    assert bound(replace(snapshots, player_prediction=None)) == pytest.approx(CONCEALED + 0.5, abs=0.02)


@pytest.mark.parametrize(("size", "replays", "noise"), [(120, 4, 1.0), (400, 2, 8.0)])
def test_it_holds_with_few_snapshots_and_with_very_noisy_replays(size, replays, noise):
    bounds = np.array([bound(model(seed, size, replays, noise)) for seed in range(150)])
    assert CONCEALED < bounds.mean() < CONCEALED + 0.5


def test_a_critic_that_peeks_or_noise_that_is_overstated_would_break_it():
    snapshots = model(1, 20_000)
    overstated = replace(snapshots.player, variance=2 * snapshots.player.variance)
    assert bound(replace(snapshots, player=overstated)) < CONCEALED - 0.1
    assert bound(replace(snapshots, player_prediction=snapshots.oracle.mean)) < CONCEALED - 0.1


@settings(max_examples=15)
@given(st.integers(0, 99), st.sampled_from([-1e9, -1.0, 1e-9, 40.0]), st.floats(-100, 100))
def test_the_critics_scale_does_not_matter_and_a_constant_or_a_copy_does_no_harm(seed, scale, shift):
    snapshots = model(seed, 400)
    scaled = scale * (snapshots.player_prediction + shift)
    assert bound(replace(snapshots, player_prediction=scaled)) == pytest.approx(bound(snapshots))
    alone = bound(replace(snapshots, player_prediction=None))
    assert bound(replace(snapshots, player_prediction=np.full(400, shift))) == pytest.approx(alone)
    assert bound(replace(snapshots, player_prediction=snapshots.player.mean)) < alone + 0.5


@pytest.mark.parametrize(("noise", "dominant"), [(1.0, "luck"), (0.1, "undecided")])
def test_a_bound_from_above_can_show_only_that_luck_dominates(noise, dominant):
    result = analyze_snapshots(model(2, 8000, noise=noise))
    assert result.hidden_share.low == 0
    assert result.hidden_share.high == pytest.approx(CONCEALED / (CONCEALED + noise), abs=0.04)
    assert result.dominant_uncertainty == dominant


def test_where_nothing_measures_the_gain_the_ceiling_bounds_the_hidden_share():
    snapshots = model(3, 2000, noise=4.0)
    result = analyze_snapshots(replace(snapshots, player=snapshots.twin, player_prediction=None))
    assert result.oracle_gain is None
    assert result.hidden_share == Bracket.between(0, result.ceiling.high)
    assert result.dominant_uncertainty == "luck"


@given(st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted))
def test_a_side_dominates_only_if_the_whole_interval_says_so(ends):
    verdict = dominant_uncertainty(Estimate(sum(ends) / 2, *ends))
    assert (verdict == "luck") == all(end < 0.5 for end in ends)
    assert (verdict == "hidden_information") == all(end > 0.5 for end in ends)
