"""The matches in which a network in training is evaluated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from valuebench.arena.match import Match
from valuebench.arena.returns import declared_range, range_seen
from valuebench.arena.summary import MatchAccumulator, MatchSummary
from valuebench.engine.layout import Records
from valuebench.engine.runner import Runner
from valuebench.envs.interface import Policy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.nets.net import Net
from valuebench.runs.folder import RunFolder, Shard, encode_shard
from valuebench.search.config import Agent
from valuebench.training.keys import key_at
from valuebench.training.threads import Threads

_SHARD_ROUNDS: Final = 256


class _Duel(Match):
    """A match in which a capped game is the network's worst loss, so that it gains nothing by stalling."""

    usual_rounds = _SHARD_ROUNDS

    def play_shard(self, index: int) -> Shard:
        shard = dict(super().play_shard(index))
        returns, capped = shard["return"], shard["capped"]
        worst = (declared_range(self.agent.traits) or range_seen(returns)).low
        return shard | {"return": np.where(capped, worst, returns), "capped": np.zeros_like(capped)}


def argmax_of(engine: Runner, net: Net) -> Policy:
    """Return the policy that plays the network's most likely move, as `argmax` does in a match."""
    # It looks only at its own seat's features, so there is nothing for a determinization to hide.
    return Agent("argmax", {"evaluator": net, "sees": "all"}).build(
        "argmax", engine, lambda given: given, None
    )


@dataclass(frozen=True)
class Evaluation:
    simulator: CompiledSimulator
    blanks: Sequence[Records]  # For each seat of the network's, the states that its games start from.
    threads: Threads

    def play(
        self,
        net: Net,
        rivals: Sequence[Policy],
        games: int,
        key: int,
        *,
        sequential: bool = False,
        kept: tuple[RunFolder, str] | None = None,
    ) -> MatchSummary:
        """Play the network against the rivals, which share the games. `kept` is a stage to store them in."""
        engine = self.simulator.engine
        agent, each = CompiledSimulator(engine, argmax_of(engine, net)), -(-games // len(rivals))
        duels = [
            _Duel(each, key_at(key, number), agent, CompiledSimulator(engine, rival), [*self.blanks])
            for number, rival in enumerate(rivals)
        ]
        shards = [(duel, index) for duel in duels for index in range(duel.shards)]

        def played(number: int) -> Shard:
            if kept and kept[0].has_shard(kept[1], number):
                return next(map(dict, kept[0].read_shards(kept[1], number + 1, number)))
            shard = shards[number][0].play_shard(shards[number][1])
            if kept:
                kept[0].write_shard(kept[1], number, encode_shard(shard))
            return shard

        accumulator = MatchAccumulator(by_score=engine.game.only_wins_count, sequential=sequential)
        for first in range(0, len(shards), self.threads.count):
            wave = range(len(shards))[first : first + self.threads.count]
            if any(map(accumulator.has_enough_with, self.threads.map(played, wave))):
                break
        return accumulator.summary()
