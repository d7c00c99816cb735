"""A benchmark's figures, and how two rates are compared on a machine whose speed drifts."""

from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 7


@dataclass(frozen=True)
class Figure:
    key: str
    label: str
    value: float | None
    unit: str


def median_round(one: Callable[[int], float], other: Callable[[int], float]) -> tuple[float, float]:
    """Measure the two in turns, and return the pair whose ratio is the median."""
    rounds = sorted(
        ((one(index), other(index)) for index in range(ROUNDS)), key=lambda pair: pair[0] / pair[1]
    )
    return rounds[ROUNDS // 2]
