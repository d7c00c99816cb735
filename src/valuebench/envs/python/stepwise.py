"""Games that move one Python object at a time, as an environment."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, repeat
from operator import getitem, length_hint
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.lane import ACTOR
from valuebench.engine.random import derive, derive_keys
from valuebench.engine.traits import Flags, Ints, States
from valuebench.envs.actions import Box
from valuebench.envs.interface import Actions, Env, Forks, Policy, Standing
from valuebench.envs.policies import BatchedPolicy, choose_by_seat
from valuebench.envs.stepping import Floats, SteppedGames, Turn
from valuebench.errors import GameError, PlayError, ValuebenchError, describe

# Knuth's linear congruence. A hash for each draw would cost more than many games' whole step.
MULTIPLIER: Final = 6364136223846793005
INCREMENT: Final = 1442695040888963407
KEY_MASK: Final = 2**63 - 1


def next_key(key: Any) -> Any:
    """Return the next key of a stream, or of each of an array of streams."""
    return (key * MULTIPLIER + INCREMENT) & KEY_MASK


def pick(options: Sequence[Any], key: int) -> Any:
    return options[(key >> 31) * len(options) >> 32]


def pick_weighted(options: Sequence[tuple[int, float]], key: int) -> int:
    left = key / 2.0**63
    for option, chance in options:
        left -= chance
        if left < 0:
            return option
    return max(options, key=lambda pair: pair[1])[0]  # Rounding left the total just short of 1.


def seat_keys(policy_keys: Ints, seats: int) -> Ints:
    """Return the start of each seat's stream of keys, [games, seats]."""
    return derive_keys(policy_keys[:, None], np.arange(seats))


@dataclass(frozen=True)
class StatePolicy(Policy):
    """Chooses for one state at a time, as `decide(state, seat, legal, key)`."""

    name: str
    decide: Callable[[Any, int, Sequence[int], int], int]
    decisions_per_second: int = 2**20
    check: Callable[[], int] = lambda: 0
    source: Any = None  # The library's own policy that it was adopted from.

    def choose(self, games: "StepwiseGames", rows: Ints) -> Actions:
        if self is RANDOM:
            return games.choose_at_random(rows)
        return games.decide(self.decide, rows, games.current_player(rows).tolist(), games.decision_keys(rows))

    def preferences(self, games: "StepwiseGames", rows: Ints) -> Ints | None:
        if self is RANDOM:
            return None
        return games.decide(self.decide, rows, [games.seat] * len(rows), games.keys[rows, games.seat])

    def vet(self) -> int:
        return self.check()


RANDOM = StatePolicy("random", lambda state, seat, legal, key: legal[(key >> 31) * len(legal) >> 32])


class StepwiseGame(Env):
    """A state is any object. It carries its own chance, which only `start`, `redraw` and `resample` seed."""

    policies: dict[str, Policy] = {"random": RANDOM}  # noqa: RUF012
    decisions_per_second = 2**16
    batch_size = 512
    holds_the_gil = True
    has_time_limit = False

    @abstractmethod
    def start(self, key: int) -> Any: ...

    @abstractmethod
    def copy(self, state: Any) -> Any: ...

    @abstractmethod
    def redraw(self, state: Any, key: int) -> None: ...

    def resample(self, state: Any, seat: int, key: int) -> None:
        raise NotImplementedError

    @abstractmethod
    def movers(self, state: Any) -> Sequence[int]:
        """The seats that act now, all at once. Empty when the game is over."""

    @abstractmethod
    def legal(self, state: Any, seat: int) -> Sequence[int]:
        """The legal actions in order, or with `action_spaces` the columns of the mask that are set."""

    @abstractmethod
    def step(self, state: Any, actions: Sequence[Any]) -> None:
        """An action for each mover."""

    @abstractmethod
    def returns(self, state: Any, seat: int) -> float:
        """The seat's rewards so far."""

    @abstractmethod
    def observe(self, state: Any, seat: int) -> NDArray[np.float32]: ...

    # A game whose steps take about a microsecond overrides these four, to spare a call for each state.
    def step_all(self, states: Iterator[Any], joints: Iterable[Sequence[Any]]) -> list[Sequence[int]]:
        """Step each state, and return its next movers."""
        movers = []
        for state, joint in zip(states, joints, strict=True):
            self.step(state, joint)
            movers.append(self.movers(state))
        return movers

    def legal_all(self, states: Iterator[Any], seats: list[int], is_ordered: bool) -> list[Sequence[int]]:
        return [self.legal(state, seat) for state, seat in zip(states, seats, strict=True)]

    def returns_all(self, states: Iterator[Any], seat: int) -> list[float]:
        return [self.returns(state, seat) for state in states]

    def observe_all(self, states: list[Any], seats: list[int]) -> NDArray[np.float32] | None:
        """Return what `observe` gives for each, where that is quicker together than one at a time."""
        return None

    def observe_raw(self, states: list[Any], seat: int) -> Any:
        return np.array([self.observe(state, seat) for state in states])

    def snapshot(self, state: Any) -> Any:
        """Return a copy of which only branches will be played."""
        return self.copy(state)

    def branch(self, snapshot: Any) -> Any:
        """Return a copy that is about to be reseeded. A snapshot never changes, and has many branches."""
        return self.copy(snapshot)

    def random_action(self, state: Any, seat: int, key: int) -> Any:
        legal = self.legal(state, seat)
        if self.action_spaces is None:
            return pick(legal, key)
        space = self.action_spaces[seat]
        return space.sample_uniformly(np.isin(np.arange(space.width), legal)[None], np.array([key]))[0]

    def random_actions(self, state: Any, key: int) -> list[Any]:
        return [self.random_action(state, seat, derive(key, seat)) for seat in self.movers(state)]

    def reveal(self, state: Any) -> NDArray[np.float32]:
        return np.concatenate([self.observe(state, seat) for seat in range(self.traits.seats)])

    def view(self, state: Any, seat: int) -> Hashable:
        return self.observe(state, seat).tobytes()

    def oracle_view(self, state: Any) -> Hashable:
        return self.reveal(state).tobytes()

    def outcome(self, state: Any, seat: int) -> int:
        returns = self.returns(state, seat)
        return 1 + (returns > 0) - (returns < 0)

    def discard(self, state: Any) -> None:
        """Take back a state that is no longer needed, where making one is costly."""

    def forget(self, state: Any) -> None:
        """Stop recording what only a copy would need, in a state that will never be copied."""

    def is_truncated(self, state: Any) -> bool:
        return False

    def check_own_faults(self) -> int:
        """Do the work of `vet`, whose wrapper names an exception as the game's."""
        return 0

    def check_own_chance(self) -> int:
        """Do the work of `check_chance`, likewise."""
        return 0

    def reset(self, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0) -> "StepwiseGames":
        return StepwiseGames(self, self.start, [chance_keys.tolist()], policy_keys, seat, 1.0)

    def fork(self, forks: Forks) -> "StepwiseGames":
        snapshots, owners, chance_keys, policy_keys, seat, resample, discount = forks

        def fork_one(snapshot: Any, future_key: int, hidden_key: int) -> Any:
            state = self.branch(snapshot)
            if resample:
                movers = self.movers(state)
                self.resample(state, seat if seat in movers else movers[0], hidden_key)
            self.redraw(state, future_key)
            return state

        sources = [snapshots[owners], chance_keys.tolist(), derive_keys(chance_keys, 0).tolist()]
        return StepwiseGames(self, fork_one, sources, policy_keys, seat, discount)

    def replay(self, policy: Policy, forks: Forks) -> Standing:
        try:
            standing = self.replay_at_random(forks) if policy is RANDOM and forks.discount == 1 else None
        except Exception:
            super().replay(policy, forks)  # If the fault is the game's, this says in which game and step.
            raise
        if standing:
            return standing
        games = self.fork(forks)
        if policy is RANDOM or isinstance(policy, BatchedPolicy):  # A search, for one, would take snapshots.
            games.forget()
        policy.play(games)
        return games.standing()

    def replay_at_random(self, forks: Forks) -> Standing | None:
        """Return the general loop's undiscounted replays, from a bare loop if the game has one."""
        return None

    def check_chance(self) -> int:
        with _blaming_the_game():
            return self.check_own_chance()

    def vet(self, policy: Policy, *, thorough: bool) -> int:
        with _blaming_the_game():
            return self.check_own_faults() + policy.vet()


class StepwiseGames(SteppedGames):
    def __init__(
        self,
        game: StepwiseGame,
        make_state: Callable[..., Any],
        sources: list[Any],
        policy_keys: Ints,
        seat: int,
        discount: float,
    ) -> None:
        """Each state is `make_state` of one item from each of `sources`."""
        rows, self.steps = np.arange(len(policy_keys)), np.zeros_like(policy_keys)
        self._game, self.keys = game, seat_keys(policy_keys, game.traits.seats)
        self.action_spaces = game.action_spaces
        self._states = np.fromiter(self._each(rows, make_state, *sources), object, len(rows))
        self._movers = np.empty(len(rows), object)
        self._chosen: dict[int, Sequence[Any]] = {}  # By row, those of the first seats that move at once.
        self._is_sequential = True  # No two seats have yet moved at once.
        self._note_movers(rows, self._each(rows, game.movers, self._states))
        super().__init__(game.traits, policy_keys, seat, discount)

    def _each(self, rows: Ints, work: Callable[..., Any], first: Any, *others: Iterable[Any]) -> list[Any]:
        """Call `work` for each row, with an item of each of the columns."""
        return self._over(rows, [*first], lambda items: [*map(work, items, *others)])

    def _all(self, rows: Ints, work: Callable[..., list[Any]], *arguments: Any) -> list[Any]:
        """Call `work` once, with the states of the rows."""
        return self._over(rows, self._states[rows].tolist(), lambda states: work(states, *arguments))

    def _over(self, rows: Ints, items: list[Any], work: Callable[[Iterator[Any]], list[Any]]) -> list[Any]:
        """Let `work` go through the rows' items, and say in which game and at which step it fails."""
        try:
            return work(rest := iter(items))
        except Exception as error:
            if isinstance(error, ValuebenchError) and not isinstance(error, PlayError):
                raise
            cause = (
                error.cause
                if isinstance(error, PlayError)
                else f"the game or policy raised {describe(error)}"
            )
            row = int(rows[-1 - length_hint(rest)])
            raise PlayError(row, int(self.steps[row]), cause) from error

    def _note_movers(self, rows: Ints, movers: list[Sequence[int]]) -> None:
        self._movers[rows] = np.fromiter(movers, object, len(rows))
        self._is_sequential = self._is_sequential and max(map(len, movers), default=0) < 2

    def _apply(self, rows: Ints, actions: Actions) -> None:
        players = self.current_player(rows)
        self.keys[rows, players] = next_key(self.keys[rows, players])
        joints: Iterable[Sequence[Any]] = zip(actions.tolist())
        if not self._is_sequential:
            for row, joint in zip(listed := rows.tolist(), joints, strict=True):
                self._chosen[row] = (*self._chosen.get(row, ()), *joint)
            rows = rows[[len(self._chosen[row]) == len(self._movers[row]) for row in listed]]
            joints = [*map(self._chosen.pop, rows.tolist())]
        self._note_movers(rows, self._all(rows, self._game.step_all, joints))

    def _turn(self, rows: Ints) -> Turn:
        movers = self._movers[rows].tolist()
        if self._is_sequential:
            players = np.array([each[0] if each else GAME_OVER for each in movers], np.int64)
            return Turn(players, players == self.seat)
        counts = [len(self._chosen.get(row, ())) for row in rows.tolist()]
        pending = [each[count] if each else GAME_OVER for each, count in zip(movers, counts, strict=True)]
        is_under_way = np.array(counts, np.bool_)
        is_prompted = np.array([self.seat in each for each in movers], np.bool_) & ~is_under_way
        return Turn(np.array(pending, np.int64), is_prompted, is_under_way)

    def _earned(self, rows: Ints, seat: int) -> Floats:
        return np.fromiter(self._all(rows, self._game.returns_all, seat), np.float64, len(rows))

    def _outcome(self, rows: Ints) -> Ints:
        return np.array(self._each(rows, self._game.outcome, self._states[rows], repeat(self.seat)), np.int64)

    def _truncated(self) -> Flags | None:
        return (
            np.array([*map(self._game.is_truncated, self._states)], np.bool_)
            if self._game.has_time_limit
            else None
        )

    def decision_keys(self, rows: Ints) -> Ints:
        keys: Ints = next_key(self.keys[rows, self.current_player(rows)])
        return keys

    def decide(self, decide: Callable[..., int], rows: Ints, seats: list[int], keys: Ints) -> Ints:
        """Return a `StatePolicy`'s action in each of the games."""
        legal_of = self._game.legal

        def decide_one(state: Any, seat: int, key: int) -> int:
            if len(legal := legal_of(state, seat)) == 0:
                raise _no_action(seat)
            if (action := decide(state, seat, legal, key)) not in legal:
                raise PlayError(0, 0, f"seat {seat} chose the illegal action {action}")
            return action

        return np.array(self._each(rows, decide_one, self._states[rows], seats, keys.tolist()), np.int64)

    def choose_at_random(self, rows: Ints) -> Actions:
        """Return what `decide` would for the policy `random`, with the arithmetic done on arrays."""
        if spaces := self.action_spaces:
            return choose_by_seat(
                self,
                rows,
                lambda own, seat: spaces[seat].sample_uniformly(
                    self.legal(own)[:, : spaces[seat].width], self.decision_keys(own)
                ),
            )
        legal, counts = self._legal_lists(rows, self.current_player(rows), is_ordered=True)
        places = (self.decision_keys(rows) >> 31) * counts >> 32
        return np.fromiter(map(getitem, legal, places.tolist()), np.int64, len(rows))

    def roll_out(self, policy: Policy) -> Floats:
        """Play random games one by one, since a search's batches are too small to pay for array work."""
        if policy is not RANDOM or self.action_spaces or self._chosen:
            return super().roll_out(policy)
        movers_of, legal_of, step = self._game.movers, self._game.legal, self._game.step

        def play(state: Any, keys: list[int], steps_left: int) -> None:
            while steps_left and (movers := movers_of(state)):
                actions = []
                for seat in movers:
                    key = keys[seat] = (keys[seat] * MULTIPLIER + INCREMENT) & KEY_MASK
                    legal = legal_of(state, seat)
                    actions.append(legal[(key >> 31) * len(legal) >> 32])
                step(state, actions)
                steps_left -= 1

        rows = self.running()
        steps_left = (self.traits.max_steps - self.steps[rows]).tolist()
        self._each(rows, play, self._states[rows].tolist(), self.keys[rows].tolist(), steps_left)
        return self.returns()

    def _legal_lists(
        self, rows: Ints, seats: Ints, *, is_ordered: bool = False
    ) -> tuple[list[Sequence[int]], Ints]:
        """Return the legal actions of seats that are to act, and how many each has."""
        legal = self._all(rows, self._game.legal_all, seats.tolist(), is_ordered)
        counts = np.fromiter(map(len, legal), np.int64, len(rows))
        if not counts.all():
            row, seat = rows[counts.argmin()], seats[counts.argmin()]
            raise PlayError(int(row), int(self.steps[row]), _no_action(seat).cause)
        return legal, counts

    def _masks(self, rows: Ints, seat: int) -> Flags:
        """A seat that is not to act has no legal action."""
        masks, places = np.zeros((len(rows), self.traits.actions), np.bool_), np.arange(len(rows))
        if self.action_spaces and self.traits.seats == 1 and isinstance(self.action_spaces[0], Box):
            return ~masks
        if seat != ACTOR:
            places = places[[seat in movers for movers in self._movers[rows].tolist()]]
        rows = rows[places]
        legal, counts = self._legal_lists(rows, self._seats(rows, seat))
        owners, actions = (
            places.repeat(counts),
            np.fromiter(chain.from_iterable(legal), np.int64, counts.sum()),
        )
        if (is_unknown := (actions < 0) | (actions >= self.traits.actions)).any():
            row, action = int(rows.repeat(counts)[is_unknown][0]), actions[is_unknown][0]
            cause = f"{action} is given as legal, but actions go from 0 to {self.traits.actions - 1}"
            raise PlayError(row, int(self.steps[row]), cause)
        masks[owners, actions] = True
        return masks

    def _seats(self, rows: Ints, seat: int) -> Ints:
        return self.current_player(rows) if seat == ACTOR else np.full(len(rows), seat)

    def legal(self, rows: Ints) -> Flags:
        return self._masks(rows, ACTOR)

    def observe(self, rows: Ints, *, oracle: bool = False, seat: int = ACTOR) -> tuple[NDArray[Any], Flags]:
        game, states, seats = self._game, self._states[rows].tolist(), self._seats(rows, seat).tolist()
        together = None
        with suppress(Exception):  # One at a time, a fault is traced to its game.
            together = None if oracle or not states else game.observe_all(states, seats)
        if together is not None:
            return together, self._masks(rows, seat)
        seen = (
            self._each(rows, game.reveal, states) if oracle else self._each(rows, game.observe, states, seats)
        )
        if len(sizes := {*map(len, seen)}) > 1:
            raise GameError(
                f"Observations must all have one length, but have {min(sizes)} to {max(sizes)} numbers."
            )
        return np.array(seen, np.float32).reshape(len(rows), max(sizes, default=0)), self._masks(rows, seat)

    def observe_raw(self, rows: Ints, *, seat: int = ACTOR) -> tuple[Any, Flags]:
        try:
            seen = self._game.observe_raw(self._states[rows].tolist(), int(self._seats(rows, seat)[0]))
        except Exception:
            self.observe(rows, seat=seat)  # If the fault is the game's, this says in which game and step.
            raise
        return seen, self._masks(rows, seat)

    def views(self, rows: Ints, *, oracle: bool = False) -> list[Hashable]:
        game, seat = self._game, self.seat

        def view(state: Any, mask: Flags) -> Hashable:
            movers = tuple(game.movers(state))
            legal = mask.tobytes() if seat in movers else None
            return (game.oracle_view(state), movers, legal) if oracle else (game.view(state, seat), legal)

        return self._each(rows, view, self._states[rows], self._masks(rows, seat))

    def forget(self) -> None:
        """Promise that none of the games will be copied."""
        for state in self._states:
            self._game.forget(state)

    def snapshots(self, rows: Ints) -> States:
        return np.fromiter(self._each(rows, self._game.snapshot, self._states[rows]), object, len(rows))

    def clone(self) -> Self:
        twin, rows = super().clone(), np.flatnonzero([*map(len, self._movers)])
        copies = self._each(rows, self._game.copy, self._states[rows])
        twin._states[rows], twin._chosen = np.fromiter(copies, object, len(rows)), self._chosen.copy()
        return twin


def ended(totals: Floats, outcomes: NDArray[Any], prompts: NDArray[Any], capped: Flags) -> Standing:
    """Return the standing of games that a bare loop has played out."""
    if not np.isfinite(totals).all():
        raise FloatingPointError
    nowhere = np.zeros(len(totals), np.bool_)
    return Standing(nowhere, nowhere, capped, totals, outcomes.astype(np.int64), prompts.astype(np.int64))


def _no_action(seat: int) -> PlayError:
    return PlayError(0, 0, f"seat {seat} is to act but has no legal action")


@contextmanager
def _blaming_the_game() -> Iterator[None]:
    try:
        yield
    except ValuebenchError:
        raise
    except Exception as error:
        raise GameError(f"In a probe game, the game or policy raised {describe(error)}.") from error
