"""Games that move one Python object at a time, and the loop that plays batches of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.policy import BatchedPolicy
from valuebench.engine.random import derive_keys
from valuebench.engine.simulator import Flags, Games, Ints, Simulator, Standing, States, Traits
from valuebench.errors import GameError, PlayError, ValuebenchError, describe

# Knuth's linear congruence. A hash for each draw would cost more than many games' whole step.
MULTIPLIER: Final = 6364136223846793005
INCREMENT: Final = 1442695040888963407
KEY_MASK: Final = 2**63 - 1


def next_key(key: int) -> int:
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


class StepwiseGame(ABC):
    """A state is any object. It carries its own chance, which only `start`, `redraw` and `resample` seed."""

    traits: Traits
    can_resample = has_time_limit = hides_the_clock = False
    has_redraw = oracle_sees_all = True
    decisions_per_second = 2**16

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
    def legal(self, state: Any, seat: int) -> Sequence[int]: ...

    @abstractmethod
    def step(self, state: Any, actions: Sequence[int]) -> None:
        """An action for each mover."""

    @abstractmethod
    def returns(self, state: Any, seat: int) -> float:
        """The seat's rewards so far."""

    @abstractmethod
    def observe(self, state: Any, seat: int) -> NDArray[np.float32]: ...

    def reveal(self, state: Any) -> NDArray[np.float32]:
        return np.concatenate([self.observe(state, seat) for seat in range(self.traits.seats)])

    def view(self, state: Any, seat: int) -> Hashable:
        return self.observe(state, seat).tobytes()

    def oracle_view(self, state: Any) -> Hashable:
        return self.reveal(state).tobytes()

    def outcome(self, state: Any, seat: int) -> int:
        returns = self.returns(state, seat)
        return 1 + (returns > 0) - (returns < 0)

    def discard(self, state: Any) -> None:  # noqa: B027
        """Take back a state that is no longer needed, where making one is costly."""

    def is_truncated(self, state: Any) -> bool:
        return False

    def run_past_time_limits(self, horizon: int) -> None:  # noqa: B027
        """As `Simulator` has it, like the next two."""

    def check_chance(self) -> int:
        return 0

    def vet(self) -> int:
        return 0


@dataclass(frozen=True)
class StatePolicy:
    """Chooses for one state at a time: `choose(state, seat, legal, key)`."""

    name: str
    choose: Callable[[Any, int, Sequence[int], int], int]
    decisions_per_second: int = 2**20
    vet: Callable[[], int] = lambda: 0


RANDOM = StatePolicy("random", lambda state, seat, legal, key: pick(legal, key))

StepwisePolicy = StatePolicy | BatchedPolicy


class _Lane:
    __slots__ = (
        "factor",
        "keys",
        "made",
        "movers",
        "outcome",
        "prompts",
        "settled",
        "state",
        "steps",
        "total",
        "truncated",
    )

    def __init__(self, keys: list[int]) -> None:
        self.keys = keys  # The policy's stream for each seat.
        self.state: Any = None
        self.movers: Sequence[int] = ()
        self.steps = self.prompts = self.made = self.outcome = 0
        self.total, self.settled, self.factor = 0.0, 0.0, 1.0
        self.truncated = False


@dataclass(frozen=True)
class StepwiseGames(Games):
    game: StepwiseGame
    policy: StepwisePolicy
    lanes: list[_Lane]
    seat: int
    discount: float = 1.0

    def _each(self, rows: Any, work: Callable[[_Lane], Any]) -> list[Any]:
        results = []
        for row in rows:
            try:
                results.append(work(self.lanes[row]))
            except PlayError as error:
                raise PlayError(int(row), self.lanes[row].steps, error.cause) from None
            except ValuebenchError:
                raise
            except Exception as error:
                raise PlayError(
                    int(row), self.lanes[row].steps, f"the game or policy raised {describe(error)}"
                ) from error
        return results

    def open(self, make_state: Callable[[], Any]) -> "StepwiseGames":
        def open_lane(lane: _Lane) -> None:
            lane.state = make_state()
            lane.movers = self.game.movers(lane.state)
            lane.settled = self.game.returns(lane.state, self.seat)

        self._each(range(len(self.lanes)), open_lane)
        return self

    def _is_running(self, lane: _Lane) -> bool:
        return bool(lane.movers) and lane.steps < self.game.traits.max_steps

    def standing(self) -> Standing:
        over, steps, at_prompt, total, outcome, prompts = (
            np.array(
                [
                    (
                        not lane.movers,
                        lane.steps,
                        self.seat in lane.movers,
                        lane.total,
                        lane.outcome,
                        lane.prompts,
                    )
                    for lane in self.lanes
                ]
            )
            .reshape(-1, 6)
            .T
        )
        capped = (over == 0) & (steps >= self.game.traits.max_steps)
        return Standing(
            (over == 0) & ~capped,
            at_prompt == 1,
            capped,
            total,
            outcome.astype(np.int64),
            prompts.astype(np.int64),
            np.array([lane.truncated for lane in self.lanes], np.bool_) if self.game.has_time_limit else None,
        )

    def _legal(self, lane: _Lane, seat: int) -> Sequence[int]:
        if len(legal := self.game.legal(lane.state, seat)) == 0:
            raise PlayError(0, 0, f"seat {seat} is to act but has no legal action")
        return legal

    def _settle(self, lane: _Lane) -> None:
        returns = self.game.returns(lane.state, self.seat)
        if not math.isfinite(returns):
            raise PlayError(
                0, 0, f"seat {self.seat}'s return is {'NaN' if math.isnan(returns) else 'infinite'}"
            )
        lane.total += lane.factor * (returns - lane.settled)
        lane.settled, lane.factor = returns, lane.factor * self.discount
        lane.truncated = self.game.is_truncated(lane.state)
        if not lane.movers and self.game.traits.outcomes:
            lane.outcome = self.game.outcome(lane.state, self.seat)

    def _step(self, lane: _Lane, actions: Sequence[int]) -> None:
        lane.made += self.seat in lane.movers
        self.game.step(lane.state, actions)
        lane.steps, lane.prompts = lane.steps + 1, lane.prompts + len(actions)
        lane.movers = self.game.movers(lane.state)
        if not lane.movers or self.seat in lane.movers:
            self._settle(lane)

    def play(self, *, pause: bool = False) -> None:
        rows = [row for row, lane in enumerate(self.lanes) if self._is_running(lane)]
        if isinstance(self.policy, BatchedPolicy):
            while rows:
                self._wave(self.policy, rows)
                rows = [row for row in rows if self._goes_on(self.lanes[row], pause)]
            return
        choose = self.policy.choose

        def play_lane(lane: _Lane) -> None:
            while True:
                actions = []
                for seat in lane.movers:
                    key = lane.keys[seat] = next_key(lane.keys[seat])
                    actions.append(choose(lane.state, seat, legal := self._legal(lane, seat), key))
                    if actions[-1] not in legal:
                        raise PlayError(0, 0, f"seat {seat} chose the illegal action {actions[-1]}")
                self._step(lane, actions)
                if not self._goes_on(lane, pause):
                    return

        self._each(rows, play_lane)

    def _goes_on(self, lane: _Lane, pause: bool) -> bool:
        return self._is_running(lane) and not (pause and self.seat in lane.movers)

    def _wave(self, policy: BatchedPolicy, rows: list[int]) -> None:
        def ask(lane: _Lane) -> list[tuple[NDArray[np.float32], Flags, int]]:
            for seat in lane.movers:
                lane.keys[seat] = next_key(lane.keys[seat])
            return [
                (self.game.observe(lane.state, seat), self._mask(lane, seat), lane.keys[seat])
                for seat in lane.movers
            ]

        seen, masks, keys = zip(
            *(question for asked in self._each(rows, ask) for question in asked), strict=True
        )
        answers = iter(policy.sample(_stacked(seen), np.array(masks), np.array(keys)).tolist())
        self._each(rows, lambda lane: self._step(lane, [next(answers) for _ in lane.movers]))

    def _mask(self, lane: _Lane, seat: int) -> Flags:
        mask = np.zeros(self.game.traits.actions, np.bool_)
        mask[list(self._legal(lane, seat))] = True
        return mask

    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        return np.array([self.lanes[row].made + 1 for row in rows], np.int64), np.zeros_like(rows)

    def snapshots(self, rows: Ints) -> States:
        return np.fromiter(self._each(rows, lambda lane: self.game.copy(lane.state)), object, len(rows))

    def observe(self, rows: Ints, *, oracle: bool = False) -> tuple[NDArray[Any], Flags]:
        game, seat = self.game, self.seat
        seen = self._each(
            rows, lambda lane: game.reveal(lane.state) if oracle else game.observe(lane.state, seat)
        )
        masks = self._each(rows, lambda lane: self._mask(lane, seat))
        return _stacked(seen), np.array(masks, np.bool_).reshape(len(rows), game.traits.actions)

    def views(self, rows: Ints, *, oracle: bool = False) -> list[Hashable]:
        def view(lane: _Lane) -> Hashable:
            movers = tuple(self.game.movers(lane.state))
            legal = self._mask(lane, self.seat).tobytes() if self.seat in movers else None
            return (
                (self.game.oracle_view(lane.state), movers, legal)
                if oracle
                else (self.game.view(lane.state, self.seat), legal)
            )

        return self._each(rows, view)

    def choices(self, rows: Ints) -> NDArray[Any] | None:
        policy, seat = self.policy, self.seat
        if isinstance(policy, BatchedPolicy):
            return policy.probabilities(*self.observe(rows))
        if policy is RANDOM:
            return None
        return np.array(
            self._each(
                rows, lambda lane: policy.choose(lane.state, seat, self._legal(lane, seat), lane.keys[seat])
            )
        )

    def clone(self) -> "StepwiseGames":
        def clone_lane(lane: _Lane) -> _Lane:
            twin = copy(lane)
            twin.keys, twin.state = list(lane.keys), self.game.copy(lane.state) if lane.movers else None
            return twin

        return replace(self, lanes=self._each(range(len(self.lanes)), clone_lane))


def _stacked(observations: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    if len(sizes := {len(observation) for observation in observations}) > 1:
        raise GameError(
            f"Observations must all have one length, but have {min(sizes)} to {max(sizes)} numbers."
        )
    return np.array(observations, np.float32).reshape(len(observations), max(sizes, default=0))


class StepwiseSimulator(Simulator):
    holds_the_gil = True
    batch_size = 512

    def __init__(self, game: StepwiseGame, policy: StepwisePolicy, *, exact_posterior: bool = False) -> None:
        self.game, self.policy = game, policy
        self.policy_name, self.can_resample = policy.name, game.can_resample
        self.has_redraw, self.oracle_sees_all = game.has_redraw, game.oracle_sees_all
        self._ends_at_the_limit = True
        self.exact_posterior = exact_posterior or (game.traits.exact_under_random_play and policy is RANDOM)
        policy_rate = 2**15 if isinstance(policy, BatchedPolicy) else policy.decisions_per_second
        self.decisions_per_second = min(game.decisions_per_second, policy_rate)

    @property
    def traits(self) -> Traits:
        return self.game.traits

    @traits.setter
    def traits(self, traits: Traits) -> None:
        self.game.traits = traits

    def run_past_time_limits(self, horizon: int) -> None:
        self._ends_at_the_limit = False
        self.game.run_past_time_limits(horizon)

    @property
    def hides_the_clock(self) -> bool:
        return self._ends_at_the_limit and self.game.hides_the_clock

    def _games(self, policy_keys: Ints, seat: int, discount: float = 1.0) -> StepwiseGames:
        return StepwiseGames(
            self.game, self.policy, [*map(_Lane, self.seat_keys(policy_keys).tolist())], seat, discount
        )

    def seat_keys(self, policy_keys: Ints) -> Ints:
        return derive_keys(policy_keys[:, None], np.arange(self.traits.seats))

    def start(self, chance_keys: Ints, policy_keys: Ints, *, seat: int) -> StepwiseGames:
        keys = iter(chance_keys.tolist())
        return self._games(policy_keys, seat).open(lambda: self.game.start(next(keys)))

    def reopen(
        self,
        snapshots: States,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool = False,
        discount: float = 1.0,
    ) -> StepwiseGames:
        sources = zip(snapshots, chance_keys.tolist(), derive_keys(chance_keys, 0).tolist(), strict=True)

        def fork() -> Any:
            snapshot, future_key, hidden_key = next(sources)
            state = self.game.copy(snapshot)
            if resample:
                self.game.resample(state, seat, hidden_key)
            self.game.redraw(state, future_key)
            return state

        return self._games(policy_keys, seat, discount).open(fork)

    def check_chance(self) -> int:
        with _blaming_the_game():
            return self.game.check_chance()

    def vet(self, *, thorough: bool) -> int:
        with _blaming_the_game():
            return self.game.vet() + (self.policy.vet() if isinstance(self.policy, StatePolicy) else 0)


@contextmanager
def _blaming_the_game() -> Iterator[None]:
    try:
        yield
    except ValuebenchError:
        raise
    except Exception as error:
        raise GameError(f"In a probe game, the game or policy raised {describe(error)}.") from error
