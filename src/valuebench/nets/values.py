"""Converts between a value head's outputs, which start at the acting seat, and each seat's return."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.traits import Ints
from valuebench.stats.snapshots import Floats


def in_returns(unit: float, outputs: NDArray[Any], actors: Ints) -> Floats:
    """Return each seat's return-to-go. An output is in that unit or, if it is 0, the log-odds of a win."""
    outputs, seats = outputs.astype(np.float64), outputs.shape[1]
    values = outputs * unit if unit else np.tanh(outputs / 2)
    return np.take_along_axis(values, (np.arange(seats) - actors[:, None]) % seats, 1)


def from_the_actor(values: Floats, actors: Ints) -> Floats:
    """Return each seat's values in the order of a value head's outputs."""
    seats = values.shape[1]
    return np.take_along_axis(values, (actors[:, None] + np.arange(seats)) % seats, 1)
