"""The two usual kinds of policy: one of a compiled game's own, and a user's batched function."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.actions import checked_probabilities as checked_probabilities
from valuebench.envs.actions import draw as draw
from valuebench.envs.calling import call_batched, takes_two_arguments, wants_raw
from valuebench.envs.interface import Actions, Games, Policy
from valuebench.errors import GameError, describe

PolicyFunction = Callable[..., Any]


@dataclass(frozen=True)
class CompiledPolicy(Policy):
    """A policy that is compiled into the game's kernel, which so plays whole games by itself."""

    name: str
    chooser: int
    cost = 1

    def choose(self, games: Any, rows: Ints) -> Ints:
        actions: Ints = games.actions_of(self, rows)
        return actions


def choose_by_seat(games: Games, rows: Ints, choose: Callable[[Ints, int], NDArray[Any]]) -> Actions:
    """Join what `choose(rows, seat)` gives for each seat that is to act, since their spaces may differ."""
    actions: Actions = np.empty(len(rows), games.action_dtype)
    players = games.current_player(rows)
    for seat in range(games.traits.seats):
        if len(own := np.flatnonzero(players == seat)):
            actions[own] = np.fromiter(choose(rows[own], seat), actions.dtype, len(own))
    return actions


@dataclass(frozen=True)
class BatchedPolicy(Policy):
    """`function(observations, masks)` gives a distribution over actions. It never sees a state."""

    name: str
    function: PolicyFunction
    # Users' code need not be thread-safe.
    lock: threading.Lock = field(default_factory=threading.Lock, compare=False)
    offers_likelihoods = True

    def choose(self, games: Games, rows: Ints) -> Actions:
        if games.action_spaces is None and not wants_raw(self.function):
            return draw(games.ask(self._cumulative, rows), games.decision_keys(rows))
        return choose_by_seat(games, rows, partial(self._choose_for, games))

    def _choose_for(self, games: Games, rows: Ints, seat: int) -> NDArray[Any]:
        keys = games.decision_keys(rows)
        if games.action_spaces is None:
            return draw(games.ask(self._cumulative, rows, raw=True), keys)
        observations, masks = self._inputs(games, rows, seat)
        return games.action_spaces[seat].sample(self.name, self._call(observations, masks), masks, keys)

    def likelihoods(self, games: Games, rows: Ints, actions: Ints) -> NDArray[np.float64]:
        return games.ask(self.probabilities, rows)[np.arange(len(rows)), actions]

    def preferences(self, games: Games, rows: Ints) -> NDArray[np.float64]:
        observations, masks = self._inputs(games, rows, games.seat)
        if games.action_spaces is None:
            return self.probabilities(observations, masks)
        return games.action_spaces[games.seat].summarize(self.name, self._call(observations, masks), masks)

    def probabilities(self, observations: Any, masks: Flags) -> NDArray[np.float64]:
        return checked_probabilities(self.name, self._call(observations, masks), masks)

    def _inputs(self, games: Games, rows: Ints, seat: int) -> tuple[Any, Flags]:
        is_raw = wants_raw(self.function)
        observations, masks = games.observe_raw(rows, seat=seat) if is_raw else games.observe(rows, seat=seat)
        return observations, masks[:, : games.action_spaces[seat].width] if games.action_spaces else masks

    @cached_property
    def _takes_masks(self) -> bool:
        return takes_two_arguments(self.function)

    def _call(self, observations: Any, masks: Flags) -> Any:
        try:
            with self.lock:
                answer = call_batched(self.function, observations, *[masks] * self._takes_masks)
                # The function may write its next answer, for another thread, into the same array.
                return answer.copy() if isinstance(answer, np.ndarray) else answer
        except Exception as error:
            raise GameError(f"The policy {self.name} raised {describe(error)}.") from error

    def _cumulative(self, observations: Any, masks: Flags) -> NDArray[np.float64]:
        return self.probabilities(observations, masks).cumsum(axis=1)


UNIFORM = BatchedPolicy("random", lambda observations, masks: masks)  # For games that are not compiled.
RANDOM = CompiledPolicy("random", lane.RANDOM)
PLAIN = CompiledPolicy("plain", lane.PLAIN)
RULES = CompiledPolicy("rules", lane.EXPERT)
