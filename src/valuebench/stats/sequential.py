"""Tests that may be looked at after every round, and intervals that hold wherever they stop."""

from abc import ABC, abstractmethod
from math import log
from typing import Final

import numpy as np
from scipy.optimize import brentq

from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Flags, Floats

_ERROR: Final = 0.05
_STAKES: Final = 0.9 * 0.6 ** np.arange(12)  # Shares of a gambler's wealth, for edges large and small.
_RICH: Final = log(2 / _ERROR * len(_STAKES))
_LEAST_ROUNDS: Final = 100
_BEST_AT: Final = 50  # The normal mixture is tightest at about ten times so many rounds.


class SequentialTest(ABC):
    """Whether two agents differ. Between equals it ever says so at most one time in twenty."""

    has_stopped = False

    def add(self, results: Floats) -> int:
        """Takes the rounds in order, up to the one that decides. Returns how many it took."""
        if len(results) and (decisive := self._decisive(results)).any():
            self.has_stopped = True
            return int(decisive.argmax()) + 1
        return len(results)

    @abstractmethod
    def _decisive(self, results: Floats) -> Flags: ...


class ScoreTest(SequentialTest):
    """For results from 0 to 1, against a mean of a half. It bets on each side (Waudby-Smith and Ramdas 2024).

    Fair bets multiply a fortune by 40 with a chance of at most 1 in 40, by Ville's inequality.
    """

    def __init__(self) -> None:
        self._wealth = np.zeros((2, len(_STAKES)))

    def _decisive(self, results: Floats) -> Flags:
        gains = np.stack([2 * results - 1, 1 - 2 * results], 1)
        wealth = self._wealth + np.log1p(gains[..., None] * _STAKES).cumsum(0)
        self._wealth = wealth[-1]
        decisive: Flags = np.logaddexp.reduce(wealth, axis=2).max(1) >= _RICH
        return decisive


def anytime_score(results: Floats) -> Estimate:
    """Every mean that betting against has not paid."""
    distinct, counts = np.unique(results, return_counts=True)

    def lowest(values: Floats) -> float:
        def surplus(mean: float) -> float:
            return float(np.logaddexp.reduce(counts @ np.log1p(np.outer(values / mean - 1, _STAKES)))) - _RICH

        return float(brentq(surplus, 1e-9, 1)) if surplus(1e-9) > 0 else 0.0

    return Estimate(float(results.mean()), lowest(distinct), 1 - lowest(1 - distinct))


def _margin(rounds: Floats, variance: Floats) -> Floats:
    width = rounds + _BEST_AT
    return np.sqrt(np.maximum(variance, 0) * width * np.log(width / _BEST_AT / _ERROR**2)) / rounds


class ReturnTest(SequentialTest):
    """For unbounded results, against a mean of zero: Robbins's normal mixture, at the variance so far.

    It leans on the central limit theorem, and so waits for a hundred rounds.
    """

    def __init__(self) -> None:
        self._sums = np.zeros(3)

    def _decisive(self, results: Floats) -> Flags:
        sums = self._sums + (results[:, None] ** np.arange(3)).cumsum(0)
        self._sums, rounds = sums[-1], sums[:, 0]
        mean, square = sums[:, 1:].T / rounds
        decisive: Flags = (rounds >= _LEAST_ROUNDS) & (np.abs(mean) > _margin(rounds, square - mean**2))
        return decisive


def anytime_mean(results: Floats) -> Estimate | None:
    if len(results) < _LEAST_ROUNDS:
        return None
    mean, margin = float(results.mean()), float(_margin(np.array(len(results)), np.array(results.var())))
    return Estimate(mean, mean - margin, mean + margin)
