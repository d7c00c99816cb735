"""The sufficient statistics of a replay table: a few numbers for each snapshot."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Replays:
    """The statistics of one kind of replay. Every array has a row for each snapshot."""

    count: Ints
    mean: Floats
    variance: Floats  # Unbiased; 0 below two replays.
    outcomes: Ints  # [snapshots, classes], with no column where the game has no classes.

    @property
    def usable(self) -> Flags:
        return self.count >= 2

    @property
    def mean_noise(self) -> Floats:
        """The variance of `mean` around the snapshot's true value."""
        return self.variance / np.maximum(self.count, 1)


@dataclass(frozen=True)
class Snapshots:
    """A table's snapshots. Each has two or more oracle replays, and may lack the other kinds."""

    game: Ints  # Numbered from 0 without gaps.
    weight: Floats
    phase: Ints  # An index into `phases`.
    deep: Flags  # Whether it is in the random subsample that was given many replays.
    oracle: Replays
    player: Replays
    chance: Replays
    twin: Replays  # Oracle replays of one other world, reached from the true one by a reversible chain.
    phases: tuple[str, ...]
    outcomes: tuple[str, ...]
    exact_posterior: bool  # Whether the player replays' hidden worlds come from the true posterior.
