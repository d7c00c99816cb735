"""The types in which every estimated figure is reported."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A point estimate with its 95% confidence interval."""

    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


@dataclass(frozen=True)
class Bracket(Estimate):
    """A figure known only to lie between two bounds, each widened by its sampling error."""

    @classmethod
    def between(cls, low: float, high: float) -> "Bracket":
        high = max(low, high)
        return cls((low + high) / 2, low, high)
