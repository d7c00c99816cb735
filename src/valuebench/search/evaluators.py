"""The sources of a search's priors and values. Each evaluates many positions at once."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np

from valuebench.engine.contract import BLIND, RULED_OUT
from valuebench.engine.lane import ACTOR
from valuebench.engine.traits import Ints
from valuebench.envs.calling import call_batched
from valuebench.envs.interface import Games
from valuebench.envs.policies import checked_probabilities
from valuebench.errors import GameError, describe
from valuebench.nets.net import Net
from valuebench.nets.sparse import SparseNetwork
from valuebench.search.moves import Moves, options_of
from valuebench.stats.snapshots import Floats

_LEAST_PRIOR: Final = 1e-12


class Evaluator(ABC):
    @property
    def horizons(self) -> range:
        """The numbers of turns after the root at which `values` is asked. A leaf gets their mean."""
        return range(1)

    @property
    def is_blind(self) -> bool:
        """Whether `values` reads only the acting seat's view, and is to be asked at the searcher's turn."""
        return False

    @abstractmethod
    def logits(self, games: Games, rows: Ints, moves: Moves) -> Floats:
        """Return the prior's logits, [rows, width]. Padding may get any number."""

    @abstractmethod
    def values(self, games: Games, rows: Ints) -> Floats:
        """Return each seat's expected return-to-go, [rows, seats], in games that are not over."""


class UniformEvaluator(Evaluator):
    """Gives a uniform prior, and values of zero."""

    def logits(self, games: Games, rows: Ints, moves: Moves) -> Floats:
        return np.zeros(moves.actions.shape)

    def values(self, games: Games, rows: Ints) -> Floats:
        return np.zeros((len(rows), games.traits.seats))


@dataclass(frozen=True)
class RulesEvaluator(UniformEvaluator):
    """Takes the game's ratings as the prior. The expert's move gets the best rating plus `trust`."""

    trust: float

    def logits(self, games: Games, rows: Ints, moves: Moves) -> Floats:
        rivals = np.where(moves.are_real, moves.ratings, -np.inf).max(1, keepdims=True)
        return np.where(moves.is_experts, rivals + self.trust, moves.ratings)


@dataclass(frozen=True)
class NetworkEvaluator(UniformEvaluator):
    """Asks one of our networks. Its critic may see hidden cards, since a search has only sampled them."""

    net: Net
    horizon: int = 0

    @property
    def horizons(self) -> range:
        """The turns from the second to `horizon`, or `horizon` alone if it is below 2."""
        return range(min(2, self.horizon), self.horizon + 1)

    @property
    def is_blind(self) -> bool:
        return self.net.critic is not None and self.net.critic.sight == BLIND

    def logits(self, games: Games, rows: Ints, moves: Moves) -> Floats:
        logits, policy = super().logits(games, rows, moves), self.net.policy
        if isinstance(policy, SparseNetwork):
            (owners, actions, columns), logits = moves.members, logits + RULED_OUT / 100
            np.maximum.at(logits, (owners, columns), policy.action_logits(games, rows)[owners, actions])
        elif policy:
            logits[moves.are_real] = policy.logits(
                games.summarize(rows, BLIND), options_of(games, rows, moves)
            )
        return np.where(moves.ratings * 100 <= RULED_OUT, moves.ratings, logits)

    def values(self, games: Games, rows: Ints) -> Floats:
        assert self.net.critic
        return self.net.critic.values(games, rows)


@dataclass(frozen=True)
class FunctionEvaluator(Evaluator):
    """Asks a user's `function(observations, masks)` for probabilities and the viewer's return-to-go."""

    name: str
    function: Callable[..., Any]
    lock: threading.Lock = field(default_factory=threading.Lock, compare=False)  # It need not be thread-safe.

    def _ask(self, games: Games, rows: Ints, seat: int = ACTOR) -> tuple[Any, Any, Floats]:
        observations, masks = games.observe(rows, seat=seat)
        try:
            with self.lock:
                answer = call_batched(self.function, observations, masks)
        except Exception as error:
            raise GameError(f"The evaluator {self.name} raised {describe(error)}.") from error
        if not isinstance(answer, tuple) or len(answer) != 2 or np.size(answer[1]) != len(rows):
            raise GameError(
                f"The evaluator {self.name} must return a pair: probabilities, and a value for each position."
            )
        values = np.asarray(answer[1], np.float64).reshape(-1)
        if not np.isfinite(values).all():
            raise GameError(f"The evaluator {self.name} returned an infinite or NaN value.")
        return answer[0], masks, values

    def logits(self, games: Games, rows: Ints, moves: Moves) -> Floats:
        given, masks, _ = self._ask(games, rows)
        shares, (owners, actions, columns) = checked_probabilities(self.name, given, masks), moves.members
        merged = np.full(moves.actions.shape, _LEAST_PRIOR)
        np.add.at(merged, (owners, columns), shares[owners, actions])
        logits: Floats = np.log(merged)
        return logits

    def values(self, games: Games, rows: Ints) -> Floats:
        """Ask for each seat's value. Two seats are taken to be zero-sum, so only the acting one is asked."""
        seats = games.traits.seats
        if seats != 2:
            return np.stack([self._ask(games, rows, seat)[2] for seat in range(seats)], axis=1)
        signs = np.where(games.current_player(rows)[:, None] == (0, 1), 1.0, -1.0)
        values: Floats = self._ask(games, rows)[2][:, None] * signs
        return values
