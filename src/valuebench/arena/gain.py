"""Estimates an agent's gain over its rival move by move, by the performance difference lemma.

An agent's expected return, less what the rival would earn in its seat, equals the expected sum of its moves'
advantages, each with the rival playing on in every seat (Kakade and Langford 2002). A move that the rival
would also make adds nothing. Any other is replayed beside the rival's, with the true cards.
"""

from typing import Final

import numpy as np

from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.interface import Env, Games, Policy
from valuebench.search.evaluators import UniformEvaluator
from valuebench.search.simulations import Simulations

_STREAM: Final = -7  # A stream of its own, since the agent's would repeat the luck that it chose by.
_REPLAYS_AT_ONCE: Final = 2**18


class GainRecorder(Policy):
    """Plays as `agent` does, in one batch of games, and adds up the `gains` of each."""

    def __init__(self, env: Env, agent: Policy, rival: Policy, games: int, replays: int) -> None:
        self.name, self.gains = agent.name, np.zeros(games)
        self._agent, self._rival, self._replays = agent, rival, replays
        self._simulations = Simulations(env, env, UniformEvaluator(), 1.0, rival, resamples=False)

    def choose(self, games: Games, rows: Ints) -> Ints:
        actions = np.stack([each.choose(games, rows) for each in (self._agent, self._rival)], 1)
        differing, size = np.flatnonzero(actions[:, 0] != actions[:, 1]), _REPLAYS_AT_ONCE // self._replays
        for part in (differing[first : first + size] for first in range(0, len(differing), size)):
            keys = derive_keys(games.decision_keys(rows[part]), _STREAM)
            roots = self._simulations.roots(games.snapshots(rows[part]), keys)
            owners, visits = np.divmod(np.arange(len(part) * self._replays), self._replays)
            values = self._simulations.try_moves(roots, owners, visits, actions[part][owners])
            self.gains[rows[part]] += np.bincount(owners, values[:, 0] - values[:, 1]) / self._replays
        return actions[:, 0].copy()
