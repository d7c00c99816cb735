"""Bounds on a mean from a fixed number of results, which allow for extremes too rare to have come up.

A t interval does not. If a fair bet pays one time in 5,000, it usually calls 1,000 such bets a sure loss.
"""

from math import ceil, exp, log, sqrt
from typing import Final

import numpy as np
from scipy.optimize import brentq
from scipy.stats import norm

from valuebench.stats.snapshots import Floats

_Z: Final = float(norm.ppf(0.975))
_Z_POWER: Final = float(norm.ppf(0.8))
_LOG_SHIFTS: Final = (-60.0, 30.0)
_NEAR_THE_MEAN: Final = 0.5  # In standard errors. Any nearer, the approximation divides zero by zero.


def lower_bound(results: Floats) -> float:
    """Return Gaffke's 97.5% lower bound on the mean of results from 0 to 1.

    It is a quantile of the Bayesian bootstrap's mean, after one result of 0 is added. For results of 0 and 1
    that is Clopper and Pearson's bound, and with many results it nears the t interval's. The quantile comes
    from the saddlepoint approximation r*.
    """
    values, counts = np.unique(np.append(results, 0).round(12), return_counts=True)
    if len(values) == 1:
        return 0.0

    def tilted(log_shift: float) -> tuple[float, float, float]:
        """Return the mean with the weights tilted toward 0, and its likelihood root and Wald statistic."""
        shifted = values + exp(log_shift)
        mean = float(np.average(values, weights=counts / shifted))
        root = sqrt(max(0, 2 * counts @ np.log(shifted / (mean + shifted[0]))))
        return mean, root, sqrt(counts @ ((values - mean) / shifted) ** 2)

    def excess(log_shift: float) -> float:
        _, root, wald = tilted(log_shift)
        return root + log(wald / root) / root - _Z

    nearest = brentq(lambda log_shift: tilted(log_shift)[1] - _NEAR_THE_MEAN, *_LOG_SHIFTS)
    return tilted(brentq(excess, _LOG_SHIFTS[0], nearest))[0]


def results_to_show(edge: float, variance: float, reach: float) -> int:
    """Return about how many results it takes for `lower_bound` to find an edge four times in five.

    `reach` is how far the worst possible result lies below the mean.
    """

    def shortfall(count: float) -> float:
        # The added result's weight is exponential: 1 on average, and log(40) at its 97.5% quantile.
        error, added = sqrt(variance / count), reach / count
        return added + sqrt((_Z * error) ** 2 + ((log(40) - 1) * added) ** 2) + _Z_POWER * error - edge

    return ceil(exp(brentq(lambda log_count: shortfall(exp(log_count)), -100, 200)))
