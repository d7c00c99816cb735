"""A game written as a plain Python class. docs/guides/your-game.md lists its methods."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.random import derive
from valuebench.engine.traits import Traits
from valuebench.envs.python.contents import attribute_names
from valuebench.envs.python.generators import generators_in, is_idle
from valuebench.envs.python.settled import ChanceCheck
from valuebench.envs.python.stepwise import StepwiseGame, pick
from valuebench.envs.python.templates import copier
from valuebench.errors import GameError, PlayError, ValuebenchError

_NEEDED = ("seats", "actions", "to_move", "legal", "step", "returns", "observe")
_DECLARED = {field.name for field in fields(Traits)} - {"name", "version", "decision_kinds", "phases"}
_VETTED_STEPS = 50
_VETTED_STARTS = 8


@dataclass(slots=True)
class _State:
    game: Any
    rng: random.Random
    copy_game: Callable[[], Any] | None = None  # A snapshot's, from its first branch on.


class ClassGame(StepwiseGame):
    decisions_per_second = 2**17
    batch_size = 2048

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

    def branch(self, snapshot: _State) -> _State:
        snapshot.copy_game = snapshot.copy_game or self._copier(snapshot.game)
        return _State(snapshot.copy_game(), _unseeded())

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

    def observe_all(self, states: list[_State], seats: list[int]) -> NDArray[np.float32] | None:
        seen = [state.game.observe(seat) for state, seat in zip(states, seats, strict=False)]
        if len({*map(id, seen)}) < len(seen):  # Each call may have overwritten the one before.
            return None
        return np.array(seen, np.float32).reshape(len(states), -1)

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
