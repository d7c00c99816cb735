"""A machine's speed drifts, so the two sides of a ratio take turns, and the median round is reported."""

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
    rounds = sorted(
        ((one(index), other(index)) for index in range(ROUNDS)), key=lambda pair: pair[0] / pair[1]
    )
    return rounds[ROUNDS // 2]
