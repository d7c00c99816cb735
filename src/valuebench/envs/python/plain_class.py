"""A game written as a plain Python class. docs/guides/your-game.md lists its methods."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.random import derive, derive_keys
from valuebench.engine.traits import Traits
from valuebench.envs.interface import Forks, Standing
from valuebench.envs.python.contents import attribute_names
from valuebench.envs.python.generators import generators_in, is_idle
from valuebench.envs.python.settled import ChanceCheck
from valuebench.envs.python.stepwise import (
    INCREMENT,
    KEY_MASK,
    MULTIPLIER,
    StepwiseGame,
    ended,
    pick,
    seat_keys,
)
from valuebench.envs.python.templates import Template, copier
from valuebench.errors import GameError, PlayError, ValuebenchError

_NEEDED = ("seats", "actions", "to_move", "legal", "step", "returns", "observe")
_DECLARED = {field.name for field in fields(Traits)} - {"name", "version", "decision_kinds", "phases"}
_VETTED_STEPS = 50
_VETTED_STARTS = 8


@dataclass(slots=True)
class _State:
    game: Any
    rng: random.Random
    copy_game: Callable[[], Any] | None = None  # A snapshot keeps it for its branches.


class ClassGame(StepwiseGame):
    decisions_per_second = 2**17
    batch_size, shard_seconds = 4096, 8

    def __init__(self, rules: type) -> None:
        needed = (*_NEEDED, "outcome") if getattr(rules, "outcomes", ()) else _NEEDED
        if missing := [name for name in needed if not hasattr(rules, name)]:
            raise ValuebenchError(
                f"The class {rules.__name__} lacks {', '.join(missing)}. See docs/guides/your-game.md."
            )
        self.rules = rules
        self.traits = Traits(
            name=rules.__name__, **{name: getattr(rules, name) for name in _DECLARED if hasattr(rules, name)}
        )
        self.can_resample, self.has_redraw = hasattr(rules, "resample"), hasattr(rules, "redraw")
        self.oracle_sees_all = self.traits.seats > 1 or hasattr(rules, "reveal")
        self._movers: dict[int | None, Sequence[int]] = {seat: (seat,) for seat in range(self.traits.seats)}
        self._movers[None] = ()

    def start(self, key: int) -> _State:
        rng = random.Random(key)
        return _State(self.rules(rng), rng)

    def _copier(self, game: Any) -> Callable[[], Any]:
        return partial(type(game).copy, game) if hasattr(self.rules, "copy") else copier(game)

    def copy(self, state: _State) -> _State:
        twin = _State(self._copier(state.game)(), _unseeded())
        twin.rng.setstate(state.rng.getstate())
        return twin

    def snapshot(self, state: _State) -> _State:
        """Every branch is reseeded, so the generator need not be copied."""
        copy_game = self._copier(state.game)
        return _State(copy_game(), _unseeded(), copy_game if isinstance(copy_game, Template) else None)

    def branch(self, snapshot: _State) -> _State:
        snapshot.copy_game = snapshot.copy_game or self._copier(snapshot.game)
        return _State(snapshot.copy_game(), _unseeded())

    def replay_at_random(self, forks: Forks) -> Standing:
        """A decision may take only a microsecond, so games are played one after another, on one generator."""
        traits, seat, ends = self.traits, forks.seat, list[float]()
        state, cap = _State(None, rng := _unseeded()), traits.max_steps
        for snapshot, keys, chance_key, hidden_key in zip(
            forks.snapshots[forks.owners].tolist(),
            seat_keys(forks.policy_keys, traits.seats).tolist(),
            forks.chance_keys.tolist(),
            derive_keys(forks.chance_keys, 0).tolist(),
            strict=True,
        ):
            state.game = game = (snapshot.copy_game or self._copier(snapshot.game))()
            if forks.resample:
                self.resample(state, game.to_move(), hidden_key)
            self.redraw(state, chance_key)
            before, made = float(game.returns(seat)), 0
            while (mover := game.to_move()) is not None and made < cap:
                key = keys[mover] = (keys[mover] * MULTIPLIER + INCREMENT) & KEY_MASK
                if len(legal := [*game.legal()]) == 1:
                    game.step(legal[0], rng)
                else:
                    legal.sort()
                    game.step(legal[(key >> 31) * len(legal) >> 32], rng)
                made += 1
            outcome = self.outcome(state, seat) if traits.outcomes and mover is None else 0
            ends += (float(game.returns(seat)) - before, outcome, made, mover is not None)
        totals, outcomes, prompts, capped = np.array(ends, np.float64).reshape(-1, 4).T
        return ended(totals, outcomes, prompts, capped > 0)

    def redraw(self, state: _State, key: int) -> None:
        state.rng.seed(key)
        if self.has_redraw:
            state.game.redraw(state.rng)

    def resample(self, state: _State, seat: int, key: int) -> None:
        state.rng.seed(key)
        state.game.resample(seat, state.rng)

    def movers(self, state: _State) -> Sequence[int]:
        seat = state.game.to_move()
        try:
            return self._movers[seat]
        except (KeyError, TypeError):
            raise PlayError(0, 0, f"to_move() gave {seat!r}, which is neither a seat nor None") from None

    def legal(self, state: _State, seat: int) -> Sequence[int]:
        return sorted(state.game.legal())

    def step(self, state: _State, actions: Sequence[int]) -> None:
        state.game.step(actions[0], state.rng)

    def returns(self, state: _State, seat: int) -> float:
        return float(state.game.returns(seat))

    def outcome(self, state: _State, seat: int) -> int:
        if (name := state.game.outcome(seat)) not in self.traits.outcomes:
            raise PlayError(0, 0, f"outcome() gave {name!r}, which is not among `outcomes`")
        return self.traits.outcomes.index(name)

    def observe(self, state: _State, seat: int) -> NDArray[np.float32]:
        return np.array(state.game.observe(seat), np.float32).ravel()

    def step_all(self, states: Iterator[_State], joints: Iterable[Sequence[int]]) -> list[Sequence[int]]:
        movers, known = [], self._movers
        for state, (action,) in zip(states, joints, strict=True):
            state.game.step(action, state.rng)
            try:
                movers.append(known[state.game.to_move()])
            except (KeyError, TypeError):
                movers.append(self.movers(state))  # This explains the fault.
        return movers

    def legal_all(self, states: Iterator[_State], seats: list[int], is_ordered: bool) -> list[Sequence[int]]:
        if is_ordered:
            return [sorted(state.game.legal()) for state in states]
        return [tuple(state.game.legal()) for state in states]

    def returns_all(self, states: Iterator[_State], seat: int) -> list[float]:
        return [float(state.game.returns(seat)) for state in states]

    def observe_all(self, states: list[_State], seats: list[int]) -> NDArray[np.float32] | None:
        """Each is read at once, since a game may write them all into one buffer."""
        first = states[0].game.observe(seats[0])
        if not isinstance(first, list | tuple) or np.ndim(first) != 1:
            return None
        numbers: list[Any] = []
        size = length = len(first)
        for state, seat in zip(states, seats, strict=True):
            numbers.extend(state.game.observe(seat))
            if len(numbers) != length:
                return None
            length += size
        return np.array(numbers, np.float32).reshape(len(states), size)

    def observe_raw(self, states: list[_State], seat: int) -> NDArray[np.float32]:
        return np.array([np.array(state.game.observe(seat), np.float32) for state in states])

    def unflatten(self, observations: NDArray[Any], seat: int) -> NDArray[Any]:
        return observations.reshape(len(observations), *self.observe_raw([self.start(0)], seat).shape[1:])

    def reveal(self, state: _State) -> NDArray[np.float32]:
        if hasattr(state.game, "reveal"):
            return np.array(state.game.reveal(), np.float32).ravel()
        return super().reveal(state)

    def check_own_faults(self) -> int:
        _refuse_a_kept_generator(self.start(0).game)
        return 1

    def check_own_chance(self) -> int:
        state = self.start(0)
        for step in range(_VETTED_STEPS):
            _refuse_a_kept_generator(state.game)
            if not self.movers(state):
                break
            self.step(state, [pick(self.legal(state, 0), derive(0, step))])
        if self.has_redraw or not self.traits.future_chance:
            return 1
        check = ChanceCheck(self, lambda state: [state.game])
        if any(
            self.start(key).rng.getstate() != random.Random(key).getstate() for key in range(_VETTED_STARTS)
        ):
            raise check.refusal_at_setup()
        return check.check_play()


def _unseeded() -> random.Random:
    return random.Random.__new__(random.Random)  # This skips seeding it from the system.


def _refuse_a_kept_generator(game: Any) -> None:
    for name in attribute_names(game):
        if not all(map(is_idle, generators_in(getattr(game, name), (game,)))):
            raise GameError(
                f"The state keeps a random generator (self.{name}). It would be copied with the state, so "
                "that every replay is the same. Draw from the `rng` that each method is given, and do not "
                "store it."
            )
