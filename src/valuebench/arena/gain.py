"""What an agent gains over its rival, move by move, with most of the luck left out.

An agent's expected return, less what the rival would earn in its seat, equals the expected sum of its moves'
advantages, each with the rival playing on in every seat (Kakade and Langford 2002). A move that the rival
would also make adds nothing. Any other is replayed beside the rival's, with the true cards.
"""

from typing import Final

import numpy as np

from valuebench.agents.evaluators import Uniform
from valuebench.agents.simulations import Simulations
from valuebench.engine.batch import Batch
from valuebench.engine.layout import take
from valuebench.engine.policy import CompiledPolicy, Policy, WavePolicy
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.engine.simulator import Ints

_STREAM: Final = -7  # Under a decision's key. The agent's own streams would share the luck that it chose by.
_REPLAYS_AT_ONCE: Final = 2**18


class Scrutinized(WavePolicy):
    """Plays as `agent` does, in one batch of games, and adds up the `gains` of each."""

    def __init__(
        self, engine: Runner, agent: Policy, rival: CompiledPolicy, games: int, replays: int
    ) -> None:
        self.name, self.gains = agent.name, np.zeros(games)
        self._agent, self._rival, self._replays = agent, rival, replays
        self._simulations = Simulations(engine, engine, Uniform(), 1.0, rival.chooser, resamples=False)

    def _action_of(self, policy: Policy, batch: Batch, rows: Ints) -> Ints:
        if isinstance(policy, WavePolicy):
            return policy.choose(batch, rows)
        aside = Batch(self._simulations.engine, batch.snapshots(rows), take(batch.lanes, rows), batch.seat)
        aside.advance_for(np.arange(len(rows)), policy.chooser, 1)
        return aside.lanes["action"].astype(np.int64)

    def choose(self, batch: Batch, rows: Ints) -> Ints:
        actions = np.stack([self._action_of(each, batch, rows) for each in (self._agent, self._rival)], 1)
        differing, size = np.flatnonzero(actions[:, 0] != actions[:, 1]), _REPLAYS_AT_ONCE // self._replays
        for part in (differing[first : first + size] for first in range(0, len(differing), size)):
            keys = derive_keys(batch.decision_keys(rows[part]), _STREAM)
            roots = self._simulations.roots(batch.snapshots(rows[part]), keys)
            owners, visits = np.divmod(np.arange(len(part) * self._replays), self._replays)
            values = self._simulations.try_moves(roots, owners, visits, actions[part][owners])
            self.gains[rows[part]] += np.bincount(owners, values[:, 0] - values[:, 1]) / self._replays
        return actions[:, 0].copy()
