"""Estimates how much the snapshots' values vary among those that share a label.

A label is an observation or a group. Two snapshots from different games are independent given their label,
so half their squared gap, less their replay noise, estimates the variance within it. A label that only one
game has gives no such pair, and its part of the variance is only bounded.
"""

from dataclasses import dataclass

import numpy as np

from valuebench.stats.bootstrap import Draws, Population
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.snapshots import Floats, Ints, Snapshots

# With this share of the weight paired, the two bounds are as good as one, and are reported as an estimate.
NEARLY_ALL = 0.99


@dataclass(frozen=True)
class WithinLabels:
    """Terms, [snapshots], whose means bound the variance of the values about their labels' means."""

    least: Floats
    most: Floats
    paired_share: float  # Of the weight, whose label another game has too. There the two terms are equal.

    @property
    def is_exact(self) -> bool:
        return self.paired_share >= NEARLY_ALL

    def span(self, population: Population, lower: Draws, upper: Draws) -> Estimate:
        """Join the two bounds on a figure, which cannot be negative, into its estimate or its bracket."""
        low, high = population.interval(lower), population.interval(upper)
        if self.is_exact:
            return Estimate((low.value + high.value) / 2, min(low.low, high.low), max(low.high, high.high))
        return Bracket.between(max(0.0, low.low), high.high)


def within_labels(
    snapshots: Snapshots, label: Ints, game: Ints, prediction: Floats | None = None
) -> WithinLabels:
    """Pair the snapshots of each label across games. Both are numbered from 0 without gaps.

    `prediction` depends only on the label and on other games. Its error bounds the part of a label that has
    no pair, and the default is the other games' mean.
    """
    weight, oracle = snapshots.weight / snapshots.weight.mean(), snapshots.oracle
    _, first, visit = np.unique(label * (game.max() + 1) + game, return_index=True, return_inverse=True)
    paired = np.bincount(label[first])[label] >= 2

    # About one of the label's own values, equal values have gaps of exactly 0.
    gap = oracle.mean - oracle.mean[np.unique(label, return_index=True)[1]][label]
    gap -= _sums(label, weight * gap) / _sums(label, weight)
    squares = gap**2 - oracle.mean_noise
    mass, gaps, own = (np.bincount(visit, weight * each).astype(np.float64) for each in (1, gap, squares))
    # A game's part is spread over its snapshots by their own squares, so that phases can be told apart.
    least = paired * (squares + ((_pseudovalues(label[first], mass, gaps, own) - own) / mass)[visit])

    if prediction is None:
        prediction = _mean_of_other_games(oracle.mean, weight, game)
    most = np.where(paired, least, squared_errors(snapshots, prediction))
    return WithinLabels(least, most, float(np.average(paired, weights=weight)))


def squared_errors(snapshots: Snapshots, prediction: Floats) -> Floats:
    """Return terms whose mean is the prediction's squared error against the snapshots' true values."""
    return (prediction - snapshots.oracle.mean) ** 2 - snapshots.oracle.mean_noise


def depends_only_on(label: Ints, values: Floats) -> bool:
    """Say whether snapshots with one label have one value, but for rounding."""
    gaps = values - _sums(label, values) / np.bincount(label)[label]
    return bool(np.mean(gaps**2) <= 1e-6 * values.var() + 1e-12 * np.mean(values**2))


def _pseudovalues(label: Ints, mass: Floats, gaps: Floats, squares: Floats) -> Floats:
    """Return what each game adds to its label's weight times variance, from the game's sums in that label.

    The variance is a weighted mean over pairs, which is biased where a label's games are few and their
    weights unequal. These jackknife pseudovalues remove that bias to first order, and show the sum's spread.
    """
    other_mass, other_gaps, other_squares = (_sums(label, each) - each for each in (mass, gaps, squares))
    own_pairs = 2 * mass * other_mass
    own_halves = squares * other_mass + mass * other_squares - 2 * gaps * other_gaps
    pairs, halves = _sums(label, own_pairs) / 2, _sums(label, own_halves) / 2
    variance = np.divide(halves, pairs, out=np.zeros_like(pairs), where=pairs > 0)
    has_other_pairs = pairs - own_pairs > 1e-6 * pairs
    without = np.divide(halves - own_halves, pairs - own_pairs, out=variance.copy(), where=has_other_pairs)
    added: Floats = (mass + other_mass) * variance - other_mass * without
    return added


def _sums(label: Ints, values: Floats) -> Floats:
    """Return, for each entry, the sum over all that have its label."""
    return np.bincount(label, values).astype(np.float64)[label]


def _mean_of_other_games(values: Floats, weight: Floats, game: Ints) -> Floats:
    centre = np.average(values, weights=weight)
    rest = weight.sum() - _sums(game, weight)
    pull = np.divide(_sums(game, weight * (values - centre)), rest, out=np.zeros_like(rest), where=rest > 0)
    others: Floats = centre - pull
    return others
