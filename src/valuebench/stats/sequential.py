"""An anytime-valid test and confidence bound, which may be looked at after every round.

Both bet against a mean (Waudby-Smith and Ramdas 2024), and hold for any results from 0 to 1, however skewed.
By Ville's inequality, fair bets ever multiply a fortune by 40 with a chance of at most 1 in 40.
"""

from math import log
from typing import Final

import numpy as np
from scipy.optimize import brentq

from valuebench.stats.snapshots import Floats

_LOG_THRESHOLD: Final = log(40)
# The fortune is split among gamblers, who each risk a fixed share of theirs on every round. The bold ones get
# most of it: where results are far inside their range, only they can win soon.
_STAKES: Final = 0.98 * 0.6 ** np.arange(20)
_LOG_SHARES: Final = np.log(_STAKES**0.4 / (_STAKES**0.4).sum())
_NEAR_ZERO: Final = 1e-12


def _log_growth(results: Floats, mean: float) -> Floats:
    """Return [results, stakes]: what each result does to a gambler who bets that the mean is higher."""
    return np.log1p(np.outer(results / mean - 1, _STAKES))


class BettingTest:
    """Tests whether the mean of results from 0 to 1 is above or below `even`.

    Where the mean is `even`, it ever says otherwise at most one time in twenty.
    """

    def __init__(self, even: float) -> None:
        self.has_stopped, self._even = False, even
        self._log_wealth = np.stack([_LOG_SHARES, _LOG_SHARES])

    def add(self, least: Floats, most: Floats) -> int:
        """Take the rounds in order, up to the one that decides, and return how many that is.

        A round's result is known to lie from `least` to `most`. Each side's bet is settled at its worst.
        """
        growth = np.stack([_log_growth(least, self._even), _log_growth(1 - most, 1 - self._even)], 1)
        log_wealth = self._log_wealth + growth.cumsum(0)
        self._log_wealth = log_wealth[-1]
        decisive = np.logaddexp.reduce(log_wealth, axis=2).max(1) >= _LOG_THRESHOLD
        self.has_stopped = bool(decisive.any())
        return int(decisive.argmax()) + 1 if self.has_stopped else len(least)


def anytime_lower_bound(results: Floats) -> float:
    """Return the least mean that the bets do not reject. It is a 97.5% bound at any stopping time."""
    distinct, counts = np.unique(results, return_counts=True)

    def surplus(mean: float) -> float:
        return float(np.logaddexp.reduce(_LOG_SHARES + counts @ _log_growth(distinct, mean))) - _LOG_THRESHOLD

    return float(brentq(surplus, _NEAR_ZERO, 1)) if surplus(_NEAR_ZERO) > 0 else 0.0
