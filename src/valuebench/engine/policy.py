"""The two kinds of policy: compiled into the playout, or batched and driven by a wave loop."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from valuebench.engine import lane
from valuebench.engine.batch import Batch
from valuebench.engine.calling import call_batched
from valuebench.engine.random import uniforms
from valuebench.engine.simulator import Flags, Ints
from valuebench.errors import GameError, describe

PolicyFunction = Callable[[NDArray[np.float32], Flags], ArrayLike]

# A masked softmax in single precision leaves less than this on illegal actions.
_ILLEGAL_MASS_TOLERANCE = 1e-6


@dataclass(frozen=True)
class CompiledPolicy:
    name: str
    chooser: int
    cost = 1

    def play(self, batch: Batch, *, pause: bool = False) -> None:
        """Plays every running game to its end or, with `pause`, to the watched seat's next prompt."""
        batch.advance(batch.running(), self.chooser, pause=pause)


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


class WavePolicy(ABC):
    """Chooses in Python, for many games at once."""

    name: str
    cost = 8  # Roughly, of one decision, in those of a compiled policy.
    holds_the_gil = False

    @abstractmethod
    def choose(self, batch: Batch, rows: Ints) -> Ints:
        """An action for the seat that is to act in each of those games."""

    def play(self, batch: Batch, *, pause: bool = False) -> None:
        rows = batch.running()
        while len(rows):
            batch.step(rows, self.choose(batch, rows))
            moving = batch.lanes["status"][rows] == lane.RUNNING
            if pause:
                moving &= batch.lanes["at_prompt"][rows] == 0
            rows = rows[moving]


@dataclass(frozen=True)
class BatchedPolicy(WavePolicy):
    """`function(observations, masks)` gives action probabilities. It never sees a state."""

    name: str
    function: PolicyFunction
    # Users' code need not be thread-safe.
    lock: threading.Lock = field(default_factory=threading.Lock, compare=False)

    def choose(self, batch: Batch, rows: Ints) -> Ints:
        return self.sample(*batch.observe(rows), batch.decision_keys(rows))

    def probabilities(self, observations: NDArray[Any], masks: Flags) -> NDArray[np.float64]:
        try:
            with self.lock:
                given = np.asarray(call_batched(self.function, observations, masks), np.float64)
        except Exception as error:
            raise GameError(f"The policy {self.name} raised {describe(error)}.") from error
        return checked_probabilities(self.name, given, masks)

    def sample(self, observations: NDArray[Any], masks: Flags, keys: Ints) -> Ints:
        cumulative = self.probabilities(observations, masks).cumsum(axis=1)
        actions: Ints = (cumulative <= (uniforms(keys) * cumulative[:, -1])[:, None]).sum(axis=1)
        return actions


Policy = CompiledPolicy | WavePolicy


def play_lineup(batch: Batch, lineup: Sequence[Policy]) -> None:
    """Plays every game to its end, with a policy for each seat."""
    if all(policy is lineup[0] for policy in lineup):
        lineup[0].play(batch)
    choosers = [policy.chooser if isinstance(policy, CompiledPolicy) else lane.WAIT for policy in lineup]
    while len(batch.running()):
        batch.advance(batch.running(), choosers)
        for seat, policy in enumerate(lineup):
            rows = batch.running()
            rows = rows[batch.lanes["actor"][rows] == seat]
            if isinstance(policy, WavePolicy) and len(rows):
                batch.step(rows, policy.choose(batch, rows))


UNIFORM = BatchedPolicy("random", lambda observations, masks: masks)  # For games that are not compiled.
RANDOM = CompiledPolicy("random", lane.RANDOM)
PLAIN = CompiledPolicy("plain", lane.PLAIN)
RULES = CompiledPolicy("rules", lane.EXPERT)
