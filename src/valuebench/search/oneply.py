"""One-ply search, which tries every move in the same determinizations."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import Method, SearchResult
from valuebench.search.simulations import Roots, Simulations

_USUAL_MOVES: Final = 6
_TIE: Final = 1e-6


@dataclass(frozen=True)
class OnePly(Method):
    visits: int  # Per move.
    runs_on_gpu = True

    @property
    def sims(self) -> int:
        return _USUAL_MOVES * self.visits

    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        """Pick the move of the best mean value. The prior only breaks ties."""
        count, are_real = len(roots.keys), roots.actions != NO_MOVE
        owners, visits = np.divmod(np.arange(count * self.visits), self.visits)
        tried = simulations.try_moves(roots, owners, visits, roots.actions[owners])
        values = np.where(are_real, tried.reshape(count, self.visits, -1).mean(1), np.nan)
        are_best = values >= np.nanmax(values, 1, keepdims=True) - _TIE
        columns = np.where(are_best, roots.logits, -np.inf).argmax(1)
        policy = np.eye(values.shape[1])[columns]
        return SearchResult(columns, policy, values, are_real * self.visits, np.zeros(values.shape))
