"""Estimates how noisy a live ladder's ratings are, and how well anything could predict them."""

from dataclasses import dataclass
from math import factorial, sqrt
from typing import Final

import numpy as np
from scipy import stats

from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Flags, Floats, Ints

_PERMUTATIONS: Final = 50_000
_CELLS_AT_ONCE: Final = 2**22
LEAST_HISTORY: Final = 8
_TREND: Final = 3.0  # A slope of this many standard errors counts as a trend.


@dataclass(frozen=True)
class AgentRatings:
    """A one-way analysis of variance of ratings by agent. Some agent was submitted more than once."""

    means: Floats
    counts: Ints
    noise: Estimate  # The standard deviation of one submission's rating.
    dof: int  # The degrees of freedom of `noise`.

    @classmethod
    def of(cls, agents: Ints, ratings: Floats) -> "AgentRatings":
        counts = np.bincount(agents)
        means, dof = np.bincount(agents, ratings) / counts, len(agents) - len(counts)
        squares = float(((ratings - means[agents]) ** 2).sum())
        spans = (dof, *(float(stats.chi2.ppf(share, dof)) for share in (0.975, 0.025)))
        return cls(means, counts, Estimate(*(sqrt(squares / span) for span in spans)), dof)

    def mean_estimates(self) -> list[Estimate]:
        margins = stats.t.ppf(0.975, self.dof) * self.noise.value / np.sqrt(self.counts)
        return [
            Estimate(mean, mean - margin, mean + margin)
            for mean, margin in zip(self.means.tolist(), margins.tolist(), strict=True)
        ]

    def least_gap(self) -> float:
        """Return the gap that separates two agents with one submission each, by Tukey's test at 5%."""
        return float(stats.studentized_range.ppf(0.95, len(self.means), self.dof)) * self.noise.value

    def is_above(self) -> Flags:
        """Say whether the row's agent is significantly better than the column's, [agents, agents]."""
        needed = self.least_gap() * np.sqrt(np.add.outer(1 / self.counts, 1 / self.counts) / 2)
        above: Flags = np.subtract.outer(self.means, self.means) > needed
        return above

    def best_correlation(self) -> Estimate:
        """Return the correlation of true strength with the mean ratings: the root of their reliability."""
        between, within = float(self.means.var(ddof=1)), self.noise.value**2 * float((1 / self.counts).mean())
        quantiles = (float(stats.f.ppf(share, len(self.means) - 1, self.dof)) for share in (0.975, 0.025))
        factors = (1, *quantiles)
        return Estimate(*(sqrt(max(0, 1 - within * each / between)) if between else 0.0 for each in factors))


@dataclass(frozen=True)
class Correlation:
    """How closely an offline metric follows the agents' mean ratings."""

    agents: int
    spearman: float
    p: float  # Two-sided, by permutation: exact for up to eight agents.
    r_squared: float


def correlate(metric: Floats, ratings: Floats) -> Correlation | None:
    """Correlate a metric with ratings. Return None for under three agents, or if one side is constant."""
    if len(metric) < 3 or np.ptp(metric) == 0 or np.ptp(ratings) == 0:
        return None
    ours, theirs = (stats.zscore(stats.rankdata(each)) for each in (metric, ratings))
    test = stats.permutation_test(
        (ours,),
        lambda ranks, axis: np.abs((ranks * theirs).mean(axis)).round(12),
        permutation_type="pairings",
        vectorized=True,
        n_resamples=min(_PERMUTATIONS, factorial(min(len(metric), 9))),
        batch=_CELLS_AT_ONCE // len(metric),
        alternative="greater",
        rng=np.random.default_rng(0),
    )
    linear = float(np.corrcoef(metric, ratings)[0, 1])
    return Correlation(len(metric), float((ours * theirs).mean()), float(test.pvalue), linear**2)


def unsettled_because(history: Floats, noise: float) -> str | None:
    """Say why a rating has not settled, or return None. `noise` is the noise between resubmissions."""
    if len(history) < LEAST_HISTORY:
        return f"it has only {len(history)} of the {LEAST_HISTORY} points that it takes to tell"
    half, quarter = history[len(history) // 2 - 1 :], history[-max(3, len(history) // 4) :]
    line = stats.linregress(np.linspace(0, 1, len(half)), half)
    if abs(line.slope) > max(noise / 2, _TREND * line.stderr):
        direction = "risen" if line.slope > 0 else "fallen"
        return f"it has {direction} by {abs(line.slope):.3g} over its second half"
    if np.ptp(quarter) > 2 * noise:
        return f"it has ranged over {np.ptp(quarter):.3g} in its last quarter"
    return None
