"""What a compiled game provides. docs/architecture.md explains it; `games/leduc` is the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from valuebench.engine.layout import I8, I16, I32, I64, Array, Record, Records, as_attributes, dtype_of, zeros
from valuebench.engine.traits import Traits

GAME_OVER: Final = -1
MAX_SEATS: Final = 8
MAX_ACTIONS: Final = 32_767
RULED_OUT: Final = -30_000  # As a rating: no prior of ours is to choose the action.
NEEDED_RULES: Final = ("start", "legal", "step", "returns", "turn", "observe")

# A sight is how much a network is shown. Each includes those before it.
BLIND: Final = 0  # What the acting seat has seen.
ORACLE: Final = 1  # All present cards.
ORDER: Final = 2  # The order of those still to be drawn.


class State(Record):
    """The fields that every game's state begins with. A state is copied by copying its bytes."""

    chance_key: I64
    rolls: I32
    seat: I8  # Who acts, or GAME_OVER.
    mid_prompt: I8  # 1 while the seat continues a prompt that takes several picks.
    error: I8  # Rules cannot raise. A code other than 0 stops the run.
    # 1 in a search's worlds. A game may then deal and draw in ways that suit a search: see docs/search.md.
    is_imagined: I8


class Option(Record):
    """The field that the features of every legal action begin with. A game adds I16 fields only."""

    action: I16


class Rules(Protocol):
    """A module of `@compiled` functions over the game's state and its read-only tables.

    Only NEEDED_RULES must be there; `engine/defaults.py` stands in for the others.
    """

    def start(self, state: Any, tables: Any, /) -> None:
        """Plays up to the first decision, from a blank state (by default all zero) with a chance key."""

    def legal(self, state: Any, tables: Any, actions: Array[int], /) -> int:
        """Writes the legal actions in ascending order, and returns their number."""

    def step(self, state: Any, tables: Any, action: int, /) -> None:
        """Applies a legal action, then any chance, up to the next decision."""

    def returns(self, state: Any, seat: int, /) -> int:
        """The seat's rewards so far."""

    def outcome(self, state: Any, seat: int, /) -> int:
        """For a finished game, an index into `Game.outcomes`."""

    def turn(self, state: Any, /) -> int:
        """How far the game has come, from 1, by public facts of the past."""

    def decision_kind(self, state: Any, /) -> int:
        """An index into `Game.decision_kinds`."""

    def observe(self, state: Any, tables: Any, seat: int, oracle: bool, view: Any, /) -> None:
        """Fills a zeroed view with what the seat has seen; for an oracle, with all present cards too."""

    def describe(self, state: Any, tables: Any, action: int, option: Any, /) -> None:
        """Fills a zeroed option with features of a legal action, by the acting seat's view alone."""

    def move_key(self, state: Any, tables: Any, action: int, /) -> int:
        """A number that legal actions share if they are the same move, such as two copies of one card."""

    def rate(self, state: Any, tables: Any, action: int, /) -> int:
        """How good a legal action looks from the acting seat's view: log-odds, in hundredths."""

    def summarize(self, state: Any, tables: Any, sight: int, summary: Any, /) -> None:
        """Fills a zeroed `Senses.summary` from the acting seat's side, with no more than that sight."""

    def redraw(self, state: Any, tables: Any, /) -> None:
        """Draws anew whatever the state has settled of the future, such as the order of a deck."""

    def resample(self, state: Any, tables: Any, /) -> None:
        """Deals anew whatever the acting seat has not seen, without reading it."""

    def perturb(self, origin: Any, present: Any, tables: Any, key: int, /) -> None:
        """Changes, in a game just started, cards that the seat acting in `present` has not seen.

        The change must be as likely as its reverse, and read only that seat's view of `present`.
        """

    def expert(self, state: Any, tables: Any, actions: Array[int], count: int, key: int, /) -> int:
        """The `rules` policy: one of the legal actions, by the acting seat's view and `key` alone."""

    def plain(self, state: Any, tables: Any, actions: Array[int], count: int, key: int, /) -> int:
        """The `plain` policy: a simple one, between `random` and `rules`."""

    def random(self, state: Any, tables: Any, actions: Array[int], count: int, key: int, /) -> int:
        """The `random` policy, where the game's custom is other than uniform."""


@dataclass(frozen=True, kw_only=True)
class Senses:
    """How our networks read a game. docs/training.md explains it."""

    summary: type[Record] | None = None  # I16 fields only. Without one, they read the view.
    # The fields of a summary or an option that hold IDs, by name, and how many IDs there are.
    vocabularies: Mapping[str, int] = field(default_factory=dict)
    unordered: tuple[str, ...] = ()  # The summary's arrays of records whose order means nothing.
    best_sight: int = ORACLE
    horizon: int = 0  # The turns that a search plays on before it asks a critic.


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(Traits):
    """A compiled game: its rules and layouts, beside what every game declares."""

    rules: Any  # A module with the functions of `Rules`.
    state: type[State]
    view: type[Record]  # I16 fields only, so that it flattens to a vector.
    option: type[Option] = Option
    senses: Senses = field(default_factory=Senses)
    weights: Path | None = None  # The network that its searches use by default.
    # Whether `perturb` deals the hidden cards without reading them. Then the posterior is sampled exactly.
    independent_proposals: bool = False
    tables: type[Record] | None = None
    fill_tables: Callable[[Any], None] | None = None
    cache_tables: bool = True  # Only a game of ours is cached, and only if they are slow to fill.
    # States, one of which each game starts from: they hold what players bring, such as decks.
    blanks: Callable[[], Records] | None = None
    decisions_per_second: int = 2**20  # Roughly, under its usual policy. It sizes shards and default runs.
    compile_seconds: int = 30  # Roughly, to show progress.

    def __post_init__(self) -> None:
        if not 1 <= self.seats <= MAX_SEATS:
            raise ValueError(f"A game has 1 to {MAX_SEATS} seats, and {self.name} declares {self.seats}.")
        if self.actions > MAX_ACTIONS:
            raise ValueError(f"A game has at most {MAX_ACTIONS:,} actions, and {self.name} has more.")
        needed: tuple[str, ...] = (*NEEDED_RULES, "outcome") if self.outcomes else NEEDED_RULES
        needed += ("summarize",) * bool(self.senses.summary)
        if missing := [name for name in needed if not self.defines(name)]:
            raise ValueError(f"The rules of {self.name} lack {', '.join(missing)}.")

    def defines(self, rule: str) -> bool:
        return hasattr(self.rules, rule)

    def blank_states(self) -> Records:
        return self.blanks() if self.blanks else zeros(self.state, 1)

    @property
    def summary(self) -> type[Record]:
        return self.senses.summary or self.view

    @property
    def observation_size(self) -> int:
        return dtype_of(self.view).itemsize // np.dtype(np.int16).itemsize

    @property
    def option_fields(self) -> tuple[str, ...]:
        return dtype_of(self.option).names or ()

    @property
    def option_size(self) -> int:
        return dtype_of(self.option).itemsize // np.dtype(np.int16).itemsize

    def unpack(self, observations: ArrayLike) -> Any:
        """Names the columns of [positions, observation_size] observations, as in `unpack(x).card`."""
        flat: NDArray[np.int16] = np.ascontiguousarray(observations, np.int16)
        return as_attributes(flat.view(dtype_of(self.view))[..., 0])
