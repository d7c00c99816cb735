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
    # A table may lack each of the next four. Labels are numbered from 0 without gaps.
    group: Ints | None = None
    observation: Ints | None = None  # It is equal where the seat sees the same.
    player_value: Floats | None = None  # The exact expected return, given the seat's observation.
    player_prediction: Floats | None = None  # From the seat's observation, by a fit to other games.
    resamples_groups: bool = False  # Whether the groups, and not the games, were drawn independently.

    @property
    def cluster(self) -> Ints:
        """The independent unit that each snapshot belongs to, which intervals resample."""
        return self.group if self.resamples_groups and self.group is not None else self.game
