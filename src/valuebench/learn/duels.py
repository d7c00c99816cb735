"""The matches in which a network in training is tested."""

from functools import partial
from typing import Final

import numpy as np

from valuebench.arena.match import Match
from valuebench.arena.returns import declared_range, range_seen
from valuebench.engine.layout import Records
from valuebench.envs.interface import Policy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.runs.folder import Shard

_SHARD_ROUNDS: Final = 256


class _Duel(Match):
    """A match in which a capped game is the network's worst loss.

    Networks are ranked by these results, and one that is losing must gain nothing by stalling.
    """

    usual_rounds = _SHARD_ROUNDS

    def play_shard(self, index: int) -> Shard:
        shard = dict(super().play_shard(index))
        returns, capped = shard["return"], shard["capped"]
        worst = (declared_range(self.agent.traits) or range_seen(returns)).low
        return shard | {"return": np.where(capped, worst, returns), "capped": np.zeros_like(capped)}


def playing(simulator: CompiledSimulator, policy: Policy) -> CompiledSimulator:
    other = CompiledSimulator(simulator.engine, policy)
    other.recipe = partial(playing, simulator, policy)
    return other


def duel(
    simulator: CompiledSimulator, blanks: Records, agent: Policy, rival: Policy, games: int, key: int
) -> Match:
    sides = playing(simulator, agent), playing(simulator, rival)
    return _Duel(games, key, *sides, [blanks] * simulator.traits.seats)
