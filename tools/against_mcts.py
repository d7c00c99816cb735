"""Plays `puct` against OpenSpiel's MCTS bot at equal simulations, and prints the score and the speed of both.

    python tools/against_mcts.py GAME SIMS GAMES

The bot is the C++ one, with the settings of OpenSpiel's own example: UCT with c = 2, one random rollout for
each leaf, and the solver. Ours has its defaults. A speed is CPU time for each decision with a choice.
"""

import sys
from collections.abc import Callable
from time import process_time
from typing import Any

import numpy as np
import pyspiel

from valuebench.api.names import load_simulator
from valuebench.arena.match import Match
from valuebench.arena.returns import WINS
from valuebench.arena.summary import MatchAccumulator
from valuebench.engine.traits import Ints
from valuebench.envs.interface import Games, Policy
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import mean_estimate

UCT_C = 2
MEMORY_MB = 1000


def timed(policy: Policy, laps: list[list[float]]) -> None:
    """Make the policy add its CPU time and its decisions to the last of `laps`."""
    choose = policy.choose

    def timed_choose(games: Games, rows: Ints) -> Ints:
        laps[-1][1] += (games.legal(rows).sum(1) > 1).sum()
        started = process_time()
        actions: Ints = choose(games, rows)
        laps[-1][0] += 1000 * (process_time() - started)
        return actions

    object.__setattr__(policy, "choose", timed_choose)  # A policy is frozen.


def mcts_bot(sims: int) -> Callable[[Any, int, int], Any]:
    def make(game: Any, seat: int, seed: int) -> Any:
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(game, evaluator, UCT_C, sims, MEMORY_MB, True, seed, False)

    return make


def shown(estimate: Estimate | None) -> str:
    return f"{estimate.value:.3f} [{estimate.low:.3f}, {estimate.high:.3f}]" if estimate else "too few games"


def main(game: str, sims: int, games: int) -> None:
    sides = [load_simulator(f"openspiel:{game}", each) for each in (f"puct:sims={sims}", mcts_bot(sims))]
    laps: dict[str, list[list[float]]] = {"puct": [], "MCTSBot": []}  # One for each shard.
    for side, own in zip(sides, laps.values(), strict=True):
        timed(side.policy, own)
    match, results = Match(games, 0, sides[0], sides[1]), MatchAccumulator(by_score=True, return_range=WINS)
    for index in range(match.shards):
        for own in laps.values():
            own.append([0, 0])
        results.add(match.play_shard(index))
    print(
        f"{game}, {sims} simulations, {games} games: puct scores {shown(results.summary(None, None).score)}"
    )
    for name, own in laps.items():
        print(f"{name}: {shown(mean_estimate(*np.array(own).T))} ms a decision")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
