"""A prior's favourite move, with no world dealt: for games that are played for training."""

from dataclasses import dataclass

import numpy as np

from valuebench.agents.evaluators import Evaluator
from valuebench.agents.moves import list_moves
from valuebench.engine.batch import Batch
from valuebench.engine.policy import WavePolicy
from valuebench.engine.simulator import Ints


@dataclass(frozen=True)
class Greedy(WavePolicy):
    evaluator: Evaluator
    name: str = "argmax"
    holds_the_gil = True

    def choose(self, batch: Batch, rows: Ints) -> Ints:
        moves = list_moves(batch.engine, batch.states, rows, batch.decision_keys(rows))
        logits = np.where(moves.are_real, self.evaluator.logits(batch, rows, moves), -np.inf)
        actions: Ints = moves.actions[np.arange(len(rows)), logits.argmax(1)]
        return actions
