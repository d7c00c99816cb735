"""Asks critics a few turns after a position, to show how much of their error is about the next moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Final

import numpy as np

from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.simulator import CompiledSimulator
from valuebench.nets.net import Network
from valuebench.runs.folder import Shard
from valuebench.stats.snapshots import Floats
from valuebench.training.context import Context
from valuebench.training.keys import Stream

TURNS: Final = {"1 turn": 1, "2 turns": 2}  # The first is the rest of the position's own.
FUTURES: Final = 32
_SHARD_POSITIONS: Final = 64


@dataclass(frozen=True)
class _Lookahead:
    simulator: CompiledSimulator
    states: Records
    critics: Sequence[Network]
    key: int

    @property
    def shards(self) -> int:
        return ceil(len(self.states) / _SHARD_POSITIONS)

    @property
    def holds_the_gil(self) -> bool:
        return self.simulator.holds_the_gil

    def play_shard(self, index: int) -> Shard:
        owners = np.arange(len(self.states))[index * _SHARD_POSITIONS :][:_SHARD_POSITIONS].repeat(FUTURES)
        rows = np.arange(len(owners))
        keys = (derive_keys(self.key, owners, rows % FUTURES, stream) for stream in range(2))
        games = CompiledGames.reopen(self.simulator.engine, self.states, *keys, owners=owners)
        seats, turns, earned = games.current_player(rows), games.locate(rows)[0], games.returns()
        values = np.zeros((len(self.critics), len(TURNS), len(rows)))
        counts = np.zeros((len(TURNS), len(rows)), np.bool_)
        for place, ahead in enumerate(TURNS.values()):
            games.play_through(self.simulator.policy, turns + ahead - 1)
            values[:, place] = (games.returns() - earned)[rows, seats]
            counts[place] = ~games.standing().capped  # The ceiling leaves out such a future too.
            if len(running := games.running()):
                to_go = np.array([critic.values(games, running) for critic in self.critics])
                values[:, place, running] += to_go[:, np.arange(len(running)), seats[running]]
        totals, futures = (
            np.add.reduceat(each, rows[::FUTURES], -1) for each in (values * counts, 1 * counts)
        )
        return {"values": totals / np.maximum(futures, 1)}


def values_ahead(context: Context, stage: str, states: Records, critics: Sequence[Network]) -> Floats:
    """Return each critic's mean value to the acting seat over fresh futures, [critics, TURNS, states]."""
    source = _Lookahead(context.simulator, states, critics, context.key(Stream.LOOKAHEAD))
    context.dataset(stage, "Looking ahead", source)
    return np.concatenate([shard["values"] for shard in context.folder.read_shards(stage, source.shards)], 2)
