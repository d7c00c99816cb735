"""A game as it was played, in the form that a review takes from any source."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from valuebench.engine.layout import Records

Actions = tuple[int, ...]  # The engine's actions that together answer one prompt.
Board = dict[str, Any]  # A position, as the page's table for that game draws it.


class Move(NamedTuple):
    actions: Actions
    words: str
    identity: Hashable  # Equal for moves that come to the same, such as two copies of a card.


class Trial(NamedTuple):
    """A position, and the actions that its replays begin with."""

    state: Records  # One record.
    actions: Actions = ()


@dataclass(frozen=True, eq=False)
class Decision(ABC):
    """One prompt of a game, and the player's answer."""

    step: int
    turn: int
    seat: int
    state: Records  # One record.
    actions: Actions
    chance: str | None  # What was drawn or flipped next, if anything.

    @abstractmethod
    def move(self, actions: Actions) -> Move: ...

    @abstractmethod
    def other_answers(self) -> Iterator[Actions]:
        """Yield the answers that are worth trying in place of the player's. They may repeat."""

    @property
    def played(self) -> Move:
        return self.move(self.actions)

    def trial(self, move: Move) -> Trial:
        return Trial(self.state, move.actions)


@dataclass(frozen=True)
class Forfeit:
    seat: int
    cause: str


@dataclass(frozen=True)
class Departure:
    """The first step at which the recorded position differs from ours."""

    step: int
    differences: list[str]


@dataclass(frozen=True)
class PlayedGame:
    """The decisions of one game, as far as our engine can follow them."""

    decisions: Sequence[Decision]
    last_state: Records  # The one after them. It is empty if even the first position is not ours.
    boards: list[Board]  # One for each decision, and one for the last state.
    winner: int | None  # A seat, the number of seats for a draw, or None if the record stops short.
    returns: tuple[float, ...] | None  # None unless the review reaches the result.
    forfeit: Forfeit | None = None
    departure: Departure | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Subject:
    """What is reviewed: an episode, or one game of a match."""

    game: str  # ptcg or mahjong.
    episode: str  # Its name.
    version: int | None  # Of the official engine, if that played it.
    teams: tuple[str, ...]
    decks: tuple[str, ...] = ()  # Their names, where they are known.
    winner: int | None


@dataclass(frozen=True)
class Recording:
    subject: Subject
    games: list[PlayedGame]
    cards: Sequence[int] = ()  # The IDs of both deck lists.
    seat: int = 0  # The side from which the page first shows it.
