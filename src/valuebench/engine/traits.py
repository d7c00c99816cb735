"""What every game declares about itself, whoever implements it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
States = NDArray[Any]  # Records, or objects: a snapshot each.

SIGN_OUTCOMES = ("loss", "draw", "win")
# These are the phases of a game that declares none. There, a turn is a decision of the measured seat.
DOUBLING_PHASES = (
    (1, "decision 1"),
    (2, "decision 2"),
    *((2**power + 1, f"decisions {2**power + 1}-{2 ** (power + 1)}") for power in range(1, 8)),
    (257, "decisions 257+"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Traits:
    """A game's name and sizes, and the properties that measurements and matches may rely on."""

    name: str
    seats: int
    actions: int
    version: int | str = 1  # It must change when the rules do.
    max_steps: int = 10_000  # A game that takes more actions is stopped, and counted as capped.
    outcomes: tuple[str, ...] = ()  # Empty where results do not fall into classes.
    decision_kinds: tuple[str, ...] = ("move",)
    phases: tuple[tuple[int, str], ...] = DOUBLING_PHASES  # Each phase's first turn, and its name.
    perfect_information: bool = False
    only_wins_count: bool = False  # Two seats, and returns of 1, 0 or -1. A match goes by its score.
    # The least and the most that one seat's return can be. A match's verdict needs it.
    return_range: tuple[float, float] | None = None
    # False declares that nothing waits to be drawn: all that the game samples at its start is present state.
    future_chance: bool = True
    # Whether `resample` draws from the true posterior when every seat plays uniformly at random.
    exact_under_random_play: bool = False
