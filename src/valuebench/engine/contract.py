"""The contract that a compiled game keeps. docs/guides/your-game.md builds one, like `games/leduc`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from valuebench.engine.encoding import Encoding
from valuebench.engine.layout import I8, I16, I32, I64, Array, Record, Records, as_attributes, dtype_of, zeros
from valuebench.engine.traits import Traits

GAME_OVER: Final = -1
MAX_SEATS: Final = 8
MAX_ACTIONS: Final = 32_767
RULED_OUT: Final = -30_000  # An action with this rating is one that none of our priors may choose.
NEEDED_RULES: Final = ("start", "legal", "step", "returns", "turn", "observe")

# A sight is a level of information that a network is shown. Each includes those before it.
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
    # 1 in a search's determinizations, where a game may deal and draw in ways that suit a search.
    is_imagined: I8


class Option(Record):
    """The field that the features of every legal action begin with. A game adds I16 fields only."""

    action: I16


class Rules(Protocol):
    """A module of `@compiled` functions over the game's state and its read-only tables.

    Only NEEDED_RULES must be there; `engine/defaults.py` stands in for the others.
    """

    def start(self, state: Any, tables: Any, /) -> None:
        """Play up to the first decision, from a blank state (by default all zero) with a chance key."""

    def legal(self, state: Any, tables: Any, actions: Array[int], /) -> int:
        """Write the legal actions in ascending order, and return their number."""

    def step(self, state: Any, tables: Any, action: int, /) -> None:
        """Apply a legal action, and then any chance, up to the next decision."""

    def returns(self, state: Any, seat: int, /) -> int:
        """Return the sum of the seat's rewards so far."""

    def outcome(self, state: Any, seat: int, /) -> int:
        """Return the seat's outcome in a finished game, as an index into `Game.outcomes`."""

    def turn(self, state: Any, /) -> int:
        """Return the number of the turn, from 1. It may depend only on public facts of the past."""

    def decision_kind(self, state: Any, /) -> int:
        """Return the kind of the present decision, as an index into `Game.decision_kinds`."""

    def observe(self, state: Any, tables: Any, seat: int, oracle: bool, view: Any, /) -> None:
        """Fill a zeroed view with what the seat has seen, and for an oracle with all present cards too."""

    def describe(self, state: Any, tables: Any, action: int, option: Any, /) -> None:
        """Fill a zeroed option with the features of a legal action, from the acting seat's view alone."""

    def move_key(self, state: Any, tables: Any, action: int, /) -> int:
        """Return a number that actions share if they are the same move, such as two copies of a card."""

    def rate(self, state: Any, tables: Any, action: int, /) -> int:
        """Return a legal action's prior, from the acting seat's view, in hundredths of log-odds."""

    def summarize(self, state: Any, tables: Any, sight: int, summary: Any, /) -> None:
        """Fill a zeroed `Senses.summary` from the acting seat's side, with no more than that sight."""

    def redraw(self, state: Any, tables: Any, /) -> None:
        """Draw anew whatever the state has settled of the future, such as the order of a deck."""

    def resample(self, state: Any, tables: Any, /) -> None:
        """Determinize the state: deal anew whatever the acting seat has not seen, without reading it."""

    def perturb(self, origin: Any, present: Any, tables: Any, key: int, /) -> None:
        """Change, in a game just started, cards that the seat acting in `present` has not seen.

        The change must be as likely as its reverse. It reads only that seat's view of `present`, unless it
        swaps two cards that `present` and `key` alone choose.
        """

    def expert(self, state: Any, tables: Any, actions: Array[int], count: int, key: int, /) -> int:
        """Return the `rules` policy's action, chosen from the acting seat's view and `key` alone."""

    def plain(self, state: Any, tables: Any, actions: Array[int], count: int, key: int, /) -> int:
        """Return the `plain` policy's action. It is a simple policy, between `random` and `rules`."""

    def random(self, state: Any, tables: Any, actions: Array[int], count: int, key: int, /) -> int:
        """Return the `random` policy's action, in a game whose random play is not uniform."""


@dataclass(frozen=True, kw_only=True)
class Senses:
    """How our networks read a game. docs/guides/training.md explains it."""

    summary: type[Record] | None = None  # I16 fields only. Without one, they read the view.
    # The fields of a summary or an option that hold IDs, by name, and how many IDs there are.
    vocabularies: Mapping[str, int] = field(default_factory=dict)
    unordered: tuple[str, ...] = ()  # The summary's arrays of records whose order means nothing.
    best_sight: int = ORACLE
    horizon: int = 0  # The turns that a search plays on before it asks a critic.
    encoding: Encoding | None = None  # Without one, sparse networks read the summary and the options.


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
    # States, one of which each game starts from: they hold what players bring, such as decks.
    blanks: Callable[[], Records] | None = None
    decisions_per_second: int = 2**20  # A rough speed under its usual policy, which sizes shards and runs.
    compile_seconds: int = 30  # A rough time, which is only shown to the user.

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
        """Name the columns of observations, [positions, observation_size], as in `unpack(x).card`."""
        flat: NDArray[np.int16] = np.ascontiguousarray(observations, np.int16)
        return as_attributes(flat.view(dtype_of(self.view))[..., 0])
