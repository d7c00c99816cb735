"""What a measurement needs of a game and its policy, whoever implements them: batches of games in play."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import take

if TYPE_CHECKING:
    from valuebench.provenance.inputs import Source

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
States = NDArray[Any]  # Records, or objects: a snapshot each.

SIGN_OUTCOMES = ("loss", "draw", "win")
# For games that declare no phases. There, a turn is a decision of the measured seat.
DOUBLING_PHASES = (
    (1, "decision 1"),
    (2, "decision 2"),
    *((2**power + 1, f"decisions {2**power + 1}-{2 ** (power + 1)}") for power in range(1, 8)),
    (257, "decisions 257+"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Traits:
    """What a game declares about itself."""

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
    # The least and the most that one seat's return can be. A sequential match needs it.
    return_range: tuple[float, float] | None = None
    # False declares that nothing waits to be drawn: all that the game samples at its start is present state.
    future_chance: bool = True
    # Whether `resample` draws from the true posterior when every seat plays uniformly at random.
    exact_under_random_play: bool = False


class Standing(NamedTuple):
    """A row a game."""

    running: Flags
    at_prompt: Flags  # The watched seat is about to begin a prompt.
    capped: Flags
    total: NDArray[np.float64]  # Its discounted reward since the batch began.
    outcome: NDArray[Any]
    prompts: NDArray[Any]  # Of all seats.
    truncated: Flags | None = None  # It has reached its time limit. None for a game that can have none.


class Games(ABC):
    """Games in play, watched on behalf of one seat. `rows` must be at that seat's prompt."""

    @abstractmethod
    def standing(self) -> Standing: ...

    @abstractmethod
    def play(self, *, pause: bool = False) -> None:
        """Plays every running game to its end or, with `pause`, to the seat's next prompt."""

    @abstractmethod
    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        """The turn, and the kind of decision."""

    @abstractmethod
    def snapshots(self, rows: Ints) -> States: ...

    @abstractmethod
    def observe(self, rows: Ints, *, oracle: bool = False) -> tuple[NDArray[Any], Flags]:
        """Observations [rows, size] and legal-action masks [rows, actions]."""

    @abstractmethod
    def choices(self, rows: Ints) -> NDArray[Any] | None:
        """What the policy would do, as numbers to compare; None if it cannot have a memory."""

    @abstractmethod
    def clone(self) -> "Games":
        """Copies that have the very same future, dice and policy seeds included."""

    def views(self, rows: Ints, *, oracle: bool = False) -> list[Hashable]:
        """All that the seat, or an oracle, can tell of each game."""
        return [
            seen.tobytes() + mask.tobytes()
            for seen, mask in zip(*self.observe(rows, oracle=oracle), strict=True)
        ]


class Simulator(ABC):
    traits: Traits
    policy_name: str
    can_resample: bool
    decks: str | None = None  # In words, for a game that has them.
    exact_posterior: bool = False  # Whether `reopen` resamples from the true posterior.
    enumerated: bool = False  # Then the resampler is ours, and may rightly return the true world.
    has_redraw: bool = True  # False for a user's game that relies on reseeding alone.
    oracle_sees_all: bool = True  # Whether the oracle's observation holds the whole present state.
    holds_the_gil: bool = False  # Then workers are processes.
    # About a second's work. It sizes shards and default runs, and is a constant so that seeds carry over.
    decisions_per_second: int
    batch_size: int = 4096
    source: "Source"  # What it takes from the user's code.
    recipe: Callable[[], "Simulator"]  # Builds it again in a worker process.

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe, ()

    @abstractmethod
    def start(self, chance_keys: Ints, policy_keys: Ints, *, seat: int) -> Games:
        """New games, one for each pair of keys."""

    @abstractmethod
    def reopen(
        self,
        snapshots: States,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool = False,
        discount: float = 1.0,
    ) -> Games:
        """Copies of the snapshots, each with a new future; with `resample`, with new hidden cards too."""

    def replay(
        self,
        snapshots: States,
        owners: Ints,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool,
        discount: float,
    ) -> Standing:
        """Reopens the snapshot of each of `owners`, and plays it out."""
        games = self.reopen(
            take(snapshots, owners), chance_keys, policy_keys, seat=seat, resample=resample, discount=discount
        )
        games.play()
        return games.standing()

    def run_past_time_limits(self, horizon: int) -> None:  # noqa: B027
        """Let games run `horizon` decisions past any time limit, and end replays after as many."""

    @property
    def hides_the_clock(self) -> bool:
        """Whether a time limit ends the return, while the seat is known not to see the time."""
        return False

    def check_chance(self) -> int:
        """Raise if chance is settled ahead and would not be redrawn. Return how many states were tested."""
        return 0

    def vet(self, *, thorough: bool) -> int:
        """Raises for a fault that only this kind of game can have. Returns how many items it checked."""
        return 0
