"""The two usual kinds of policy: one of a compiled game's own, and a user's batched function."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from valuebench.engine import lane
from valuebench.engine.random import uniforms
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.calling import call_batched
from valuebench.envs.interface import Games, Policy
from valuebench.errors import GameError, describe

PolicyFunction = Callable[[NDArray[np.float32], Flags], ArrayLike]

# A masked softmax in single precision leaves less than this on illegal actions.
_ILLEGAL_MASS_TOLERANCE = 1e-6


@dataclass(frozen=True)
class CompiledPolicy(Policy):
    """A policy that is compiled into the game's kernel, which so plays whole games by itself."""

    name: str
    chooser: int
    cost = 1

    def choose(self, games: Any, rows: Ints) -> Ints:
        actions: Ints = games.actions_of(self, rows)
        return actions


def draw(cumulative: NDArray[np.float64], keys: Ints) -> Ints:
    """Sample an index for each key, from cumulative weights."""
    drawn: Ints = (cumulative <= (uniforms(keys) * cumulative[..., -1])[:, None]).sum(axis=-1)
    return drawn


def checked_probabilities(name: str, answer: ArrayLike, masks: Flags) -> NDArray[np.float64]:
    given = np.asarray(answer, np.float64)
    if given.shape != masks.shape:
        raise GameError(f"The policy {name} returned shape {given.shape}, not {masks.shape}.")
    if not np.isfinite(given).all() or (given < 0).any():
        raise GameError(
            f"The policy {name} returned a negative, infinite or NaN value. "
            "It must return probabilities, not logits."
        )
    legal = given * masks
    legal_mass = legal.sum(axis=1)
    if (given.sum(axis=1) > legal_mass * (1 + _ILLEGAL_MASS_TOLERANCE)).any():
        raise GameError(f"The policy {name} gave probability to an illegal action. Multiply by the masks.")
    if not legal_mass.all():
        raise GameError(f"The policy {name} gave every legal action probability 0.")
    shares: NDArray[np.float64] = legal / legal_mass[:, None]
    return shares


@dataclass(frozen=True)
class BatchedPolicy(Policy):
    """`function(observations, masks)` gives action probabilities. It never sees a state."""

    name: str
    function: PolicyFunction
    # Users' code need not be thread-safe.
    lock: threading.Lock = field(default_factory=threading.Lock, compare=False)

    def choose(self, games: Games, rows: Ints) -> Ints:
        return draw(games.ask(self._cumulative, rows), games.decision_keys(rows))

    def preferences(self, games: Games, rows: Ints) -> NDArray[np.float64]:
        return self.probabilities(*games.observe(rows, seat=games.seat))

    def probabilities(self, observations: NDArray[Any], masks: Flags) -> NDArray[np.float64]:
        try:
            with self.lock:
                given = np.asarray(call_batched(self.function, observations, masks), np.float64)
        except Exception as error:
            raise GameError(f"The policy {self.name} raised {describe(error)}.") from error
        return checked_probabilities(self.name, given, masks)

    def _cumulative(self, observations: NDArray[Any], masks: Flags) -> NDArray[np.float64]:
        return self.probabilities(observations, masks).cumsum(axis=1)


UNIFORM = BatchedPolicy("random", lambda observations, masks: masks)  # For games that are not compiled.
RANDOM = CompiledPolicy("random", lane.RANDOM)
PLAIN = CompiledPolicy("plain", lane.PLAIN)
RULES = CompiledPolicy("rules", lane.EXPERT)
