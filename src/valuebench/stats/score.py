"""Means and intervals for games that were played in groups with common random numbers."""

from math import ceil
from typing import Any

from numpy.typing import NDArray
from scipy import stats

from valuebench.stats.estimate import Estimate


def grouped_mean(sums: NDArray[Any], counts: NDArray[Any]) -> tuple[float, float]:
    """Return the mean and its cluster-robust variance, from the sums and sizes of two or more groups."""
    groups, mean = len(counts), sums.sum() / counts.sum()
    variance = ((sums - mean * counts) ** 2).sum() / counts.sum() ** 2 * groups / (groups - 1)
    return float(mean), float(variance)


def mean_estimate(sums: NDArray[Any], counts: NDArray[Any]) -> Estimate | None:
    """Return the mean with Student's t interval, or None if there is only one group."""
    if len(counts) < 2:
        return None
    mean, variance = grouped_mean(sums, counts)
    margin = float(stats.t.ppf(0.975, len(counts) - 1)) * variance**0.5
    return Estimate(mean, mean - margin, mean + margin)


def effective_games(sums: NDArray[Any], counts: NDArray[Any]) -> float:
    """Return the effective sample size of results from 0 to 1, in independent games that are won or lost.

    The variance gets one pseudo-group of the largest variance, so that a few groups that happen to agree do
    not give an interval of no width.
    """
    groups, mean = len(counts), float(sums.sum() / counts.sum())
    if groups == 1 or not 0 < mean < 1:
        return float(groups)
    spread = mean * (1 - mean)
    return spread / ((grouped_mean(sums, counts)[1] * (groups - 1) + spread / groups) / groups)


def games_to_show(edge: float, variance: float) -> int:
    """Return the games that a two-sided 5% test needs for 80% power. `variance` is per game."""
    return ceil(float(stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) ** 2 * variance / edge**2)


def score_estimate(sums: NDArray[Any], counts: NDArray[Any]) -> Estimate:
    """Return the mean of results from 0 to 1, with Wilson's interval at the effective sample size."""
    return wilson_estimate(float(sums.sum() / counts.sum()), effective_games(sums, counts))


def wilson_estimate(mean: float, size: float) -> Estimate:
    """Return a score with Wilson's interval, for so many independent games."""
    value, mean = mean, min(max(mean, 0), 1)  # A score with the luck taken out may lie beyond its range.
    pull = float(stats.norm.ppf(0.975)) ** 2 / size
    centre = (mean + pull / 2) / (1 + pull)
    margin = (pull * mean * (1 - mean) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Estimate(value, min(value, max(0.0, centre - margin)), max(value, min(1.0, centre + margin)))


def difference_estimate(differences: NDArray[Any], *, among: int = 1) -> Estimate:
    """Return the mean of paired differences of scores. `among` such intervals hold together at 95%.

    The variance gets one pseudo-pair won each way, so that pairs that seldom differ do not give an interval
    that is too narrow.
    """
    pairs, mean = len(differences), float(differences.mean())
    variance = (float(((differences - mean) ** 2).sum()) + 2) / (pairs - 1) / pairs
    margin = float(stats.t.ppf(1 - 0.025 / among, pairs - 1)) * variance**0.5
    return Estimate(mean, mean - margin, mean + margin)
