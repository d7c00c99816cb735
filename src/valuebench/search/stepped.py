"""Search at a game that is not compiled: a plain class, or a game of another library.

Such a game differs in three ways. Its states are slow to copy, its expert is a policy like any other, and
several of its seats may move at once.
"""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Ints, States
from valuebench.envs.interface import Env, Forks, Games
from valuebench.search.evaluators import FunctionEvaluator, RulesEvaluator
from valuebench.search.moves import Moves
from valuebench.search.policy import Search
from valuebench.search.simulations import Roots, Simulations
from valuebench.stats.snapshots import Floats

_FIRST_MOVER: Final = -1
_ORDER: Final = -3  # A stream under a decision's key.
_TIE_BREAK: Final = 1e-9


class GeneralSumEvaluator(FunctionEvaluator):
    """Asks a user's function about every seat, since one seat's value does not give the other's."""

    def values(self, games: Games, rows: Ints) -> Floats:
        return np.stack([self._ask(games, rows, seat)[2] for seat in range(games.traits.seats)], axis=1)


@dataclass(frozen=True)
class SteppedSimulations(Simulations):
    """Simulates for one of the seats that are to move, and lets the rollout choose for those before it."""

    seat: int = _FIRST_MOVER

    def _determinize(self, env: Env, states: States, owners: Ints, keys: Ints) -> Games:
        forks = Forks(states, owners, keys, keys, max(self.seat, 0), self.resamples)
        return self._at_own_move(env.fork(forks))

    def _worlds(self, roots: Roots, owners: Ints, visits: Ints) -> tuple[States, Ints]:
        return super()._worlds(roots, owners, visits) if self.resamples else (roots.states, owners)

    def open(self, roots: Roots, owners: Ints, visits: Ints, copies: Ints | None = None) -> Games:
        return self._at_own_move(super().open(roots, owners, visits, copies))

    def leaf_values(self, games: Games, turns: Ints, seats: Ints) -> Floats:
        return games.roll_out(self.rollout) if self.mix == 1 else super().leaf_values(games, turns, seats)

    def _at_own_move(self, games: Games) -> Games:
        """Draw the earlier seats' choices. A snapshot never holds the true ones."""
        if self.seat != _FIRST_MOVER:
            rows = games.running()
            while len(rows := rows[games.current_player(rows) != self.seat]):
                games.step(rows, self.rollout.choose(games, rows))
        return games

    def moves(self, games: Games, rows: Ints, keys: Ints) -> tuple[Moves, Floats]:
        """Break the prior's ties at random, or a small budget would reach only the first actions."""
        moves, logits = super().moves(games, rows, keys)
        return moves, logits + _TIE_BREAK * uniforms(derive_keys(keys[:, None], _ORDER, moves.actions))

    def _list_moves(self, games: Games, rows: Ints, keys: Ints) -> Moves:
        moves = super()._list_moves(games, rows, keys)
        if not isinstance(self.evaluator, RulesEvaluator):
            return moves
        experts = self.env.policies["rules"].choose(games, rows)
        return moves._replace(is_experts=moves.actions == experts[:, None])


@dataclass(frozen=True)
class SteppedSearch(Search):
    """A search that keeps apart the seats that move at once, so that each sees only its own cards."""

    simulations: SteppedSimulations

    @property
    def decisions_per_second(self) -> int:  # type: ignore[override]
        return max(1, self.simulations.env.rate_under(self.simulations.rollout) // self.cost)

    def vet(self) -> int:
        return self.simulations.rollout.vet()

    def choose(self, games: Games, rows: Ints) -> Ints:
        seats = np.where(games.is_mid_move(rows), games.current_player(rows), _FIRST_MOVER)
        actions = np.empty_like(rows)
        for seat in np.unique(seats).tolist():
            search = Search(self.name, self.method, replace(self.simulations, seat=seat))
            actions[seats == seat] = search.choose(games, rows[seats == seat])
        return actions
