"""A cluster bootstrap. It resamples whole games, since the snapshots of one game are correlated.

A statistic is carried as `Draws`: its value on the data, on every resample, and with each game left
out. Formulas are then plain arithmetic on those arrays, and `interval` reads off the result.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Flags, Floats, Ints

RESAMPLES = 2000
# Beyond this many, games are resampled in fixed blocks. Blocks are as independent as games are.
MAX_BLOCKS = 1000

Draws = Floats


@lru_cache(maxsize=4)
def _multiplicities(blocks: int) -> Floats:
    """Return how often each resample draws each block, [RESAMPLES, blocks]."""
    picks = np.random.default_rng(0).integers(blocks, size=(RESAMPLES, blocks))
    picks += blocks * np.arange(RESAMPLES)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(np.float64)


def ratio(numerator: Draws, denominator: Draws) -> Draws:
    """Divide, giving NaN on the resamples where the denominator vanishes. `interval` skips those."""
    quotient = np.full_like(numerator, np.nan)
    np.divide(numerator, denominator, out=quotient, where=denominator > 0)
    return quotient


class Population:
    """Takes weighted means over the `chosen` snapshots, or all. Subsets of one table share resamples."""

    def __init__(self, game: Ints, weight: Floats, chosen: Flags | None = None) -> None:
        self._game, self._all_weight = game, weight
        self._games = int(game.max()) + 1
        self._blocks = min(self._games, MAX_BLOCKS)
        self._block_of_game = np.arange(self._games) % self._blocks
        self._chosen = np.ones(len(game), np.bool_) if chosen is None else chosen
        self._rows = slice(None) if chosen is None else np.flatnonzero(chosen)  # A slice copies nothing.
        self._weight = weight[self._rows] / weight[self._rows].mean()
        self._game_weight = self.game_sums(np.ones_like(weight))
        self._total_weight = self._resum(self._game_weight)
        self.games = int(np.count_nonzero(self._game_weight))

    def within(self, chosen: Flags) -> "Population":
        return Population(self._game, self._all_weight, self._chosen & chosen)

    def games_in(self, chosen: Flags) -> int:
        return int(np.count_nonzero(np.bincount(self._game[self._chosen & chosen])))

    def game_sums(self, values: Floats) -> Floats:
        weighted = self._weight * values[self._rows]
        return np.bincount(self._game[self._rows], weighted, self._games).astype(np.float64)

    def _resum(self, by_game: Floats) -> Draws:
        by_block = np.bincount(self._block_of_game, by_game)
        total = by_block.sum()
        # einsum, unlike BLAS, adds in the same order on any number of cores.
        resampled = np.einsum("rb,b->r", _multiplicities(self._blocks), by_block)
        return np.concatenate([[total], resampled, total - by_block])

    def mean(self, values: Floats) -> Draws:
        return ratio(self._resum(self.game_sums(values)), self._total_weight)

    def variance(self, values: Floats) -> Draws:
        """Return the variance, corrected for the fitted mean. For one snapshot a game, that is Bessel's."""
        centred = values - np.average(values[self._rows], weights=self._weight)
        centre, sums, weights = self.mean(centred), self.game_sums(centred), self._game_weight
        between_games = (
            self._resum(sums**2)
            - 2 * centre * self._resum(sums * weights)
            + centre**2 * self._resum(weights**2)
        )
        of_centre = ratio(between_games, self._total_weight**2) * self.games / (self.games - 1)
        return self.mean(centred**2) - centre**2 + of_centre

    def interval(self, draws: Draws) -> Estimate:
        """Return the BCa interval (Efron 1987), widened by Student's t where games are few."""
        value = float(draws[0])
        resampled, left_out = (part[np.isfinite(part)] for part in np.split(draws[1:], [RESAMPLES]))
        if np.ptp(resampled) <= 1e-12 * abs(value):
            return Estimate(value, value, value)
        bias = ndtri(np.clip((np.mean(resampled < value) + np.mean(resampled <= value)) / 2, 0.1, 0.9))
        influence = left_out.mean() - left_out
        skew = np.sum((influence / np.linalg.norm(influence)) ** 3) / 6 if influence.any() else 0.0
        reach = min(stdtrit(self.games - 1, 0.975) * np.sqrt(self.games / (self.games - 1)), 4.0)
        ends = bias + np.array([-reach, reach])
        low, high = np.quantile(resampled, ndtr(bias + ends / (1 - skew * ends)))
        return Estimate(value, min(float(low), value), max(float(high), value))
