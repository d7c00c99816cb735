"""Selects which of a seat's decisions are measured. A filter may use only what has happened so far."""

import re
from dataclasses import dataclass

import numpy as np

from valuebench.engine.traits import Flags, Ints, Traits
from valuebench.errors import ValuebenchError

ALL = "all"
_ENDLESS = 2**62


@dataclass(frozen=True)
class Span:
    """An inclusive range of turns or decisions, counted from 1."""

    first: int = 1
    last: int = _ENDLESS

    @classmethod
    def parse(cls, text: str) -> "Span":
        if match := re.fullmatch(r"(\d{1,9})(-(\d{0,9}))?", text.replace(" ", "")):
            span = cls(int(match[1]), int(match[3] or _ENDLESS) if match[2] else int(match[1]))
            if 1 <= span.first <= span.last:
                return span
        raise ValuebenchError(f"{text!r} is no range. Count from 1, and write it as in 2, 1-3 or 5-.")

    def holds(self, numbers: Ints) -> Flags:
        return (self.first <= numbers) & (numbers <= self.last)

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        return f"{self.first} on" if self.last == _ENDLESS else f"{self.first}-{self.last}"


@dataclass(frozen=True)
class Positions:
    """A filter on the seat's decisions, by their kind, their ordinal and their turn."""

    kind: int | None  # An index into the game's kinds of decision, or None for all of them.
    ordinals: Span  # Counted among the seat's decisions of that kind.
    turns: Span
    description: str

    @classmethod
    def parse(cls, game: Traits, positions: str = ALL, turns: str | None = None) -> "Positions":
        """Read the options. `positions` is KIND or KIND:RANGE, as in `discard:1-3`."""
        name, colon, counted = positions.lower().partition(":")
        name, kinds = name.strip(), game.decision_kinds
        name = name if name in kinds else name.removesuffix("s")
        if name not in (ALL, *kinds):
            raise ValuebenchError(
                f"{positions!r} names no positions of {game.name}. Write one of {', '.join((ALL, *kinds))}, "
                f"with a range if you like, as in {kinds[0]}:1-3."
            )
        ordinals = Span.parse(counted) if colon else Span()
        turn_span = Span() if turns is None else Span.parse(turns)
        noun = "decisions" if name == ALL else f"{name} decisions"
        description = f"all {noun}" if ordinals == Span() else f"{noun} {ordinals}"
        if turn_span != Span():
            description += f" in turns {turn_span}"
        return cls(None if name == ALL else kinds.index(name), ordinals, turn_span, description)

    def counts(self, kinds: Ints) -> Flags:
        """Say which of these decisions are of the measured kind."""
        return np.ones(len(kinds), np.bool_) if self.kind is None else np.equal(kinds, self.kind)
