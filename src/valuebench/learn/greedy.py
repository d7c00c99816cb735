"""A prior's favourite move, with no world dealt: for games that are played for training."""

from dataclasses import dataclass

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Policy
from valuebench.search.evaluators import Evaluator
from valuebench.search.moves import list_moves


@dataclass(frozen=True)
class Greedy(Policy):
    evaluator: Evaluator
    name: str = "argmax"
    holds_the_gil = True

    def choose(self, batch: CompiledGames, rows: Ints) -> Ints:
        moves = list_moves(batch, rows, batch.decision_keys(rows))
        logits = np.where(moves.are_real, self.evaluator.logits(batch, rows, moves), -np.inf)
        actions: Ints = moves.actions[np.arange(len(rows)), logits.argmax(1)]
        return actions
