"""Means of replays that can be added and subtracted, and still have intervals.

A mean is kept as a vector: its value, and then each replay's share of its error. Means that used common
random numbers keep those shares in the same places, so the vector of a sum or a difference is the sum or the
difference of theirs, and the length of its tail is its standard error.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Floats


def mean_of(values: Floats, *, after: int = 0) -> Floats:
    """Return the vector of replays' mean, along axis 0. Its errors come `after` so many of another stage."""
    replays, mean = len(values), values.mean(0, keepdims=True)
    errors = (values - mean) / (replays * (replays - 1)) ** 0.5
    return np.concatenate([mean, np.zeros((after, *values.shape[1:])), errors])


@lru_cache
def _quantile(replays: int, among: int) -> float:
    return float(special.stdtrit(replays - 1, 1 - 0.025 / among))


def estimate(mean: Floats, replays: int, noise: float, *, among: int = 1) -> Estimate:
    """Return a mean with its interval. `among` such intervals hold together at 95%.

    The variance gets one replay that is off by `noise`, since a few replays may all miss a rare result.
    """
    error = (float(mean[1:] @ mean[1:]) + (noise / replays) ** 2) ** 0.5
    value, margin = float(mean[0]), _quantile(replays, among) * error
    return Estimate(value, value - margin, value + margin)
