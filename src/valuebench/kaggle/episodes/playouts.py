"""Replays from an episode's positions, with `rules` in both seats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Final, NamedTuple
from zlib import crc32

import numpy as np

from valuebench.engine.compiler import Engine
from valuebench.engine.lane import CAPPED
from valuebench.engine.layout import Records, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.runs.executor import Executor
from valuebench.runs.folder import Shard
from valuebench.stats.snapshots import Floats

POLICY: Final = RULES
_SHARD_REPLAYS: Final = 4096


class Trial(NamedTuple):
    """A position, and the actions that its replays begin with."""

    state: Records  # One record.
    actions: tuple[int, ...] = ()


# It takes a stage's name, its trials and the replays of each, and returns seat 0's scores.
Play = Callable[[str, Sequence[Trial], int], Floats]


def open_trials(
    engine: Engine, trials: Sequence[Trial], owner: Ints, keys: Ints, *, resample: bool = False
) -> CompiledGames:
    """Start a game for each trial index in `owner`, with a new future, and take the trial's actions."""
    states = np.frombuffer(b"".join(trial.state.tobytes() for trial in trials), trials[0].state.dtype)
    batch = CompiledGames.reopen(engine, take(states, owner), keys, keys, resample=resample)
    lengths = np.array([len(trial.actions) for trial in trials])
    for place in range(lengths.max()):
        actions = np.array([trial.actions[place] if place < len(trial.actions) else 0 for trial in trials])
        rows = np.flatnonzero(lengths[owner] > place)
        batch.step(rows, actions[owner[rows]])
    return batch


@dataclass
class Playouts:
    """Plays and scores replays, at 1 for a win and a half for a draw.

    Within a stage, the trials' replays of one number use common random numbers, which steadies their
    differences. Replays of different numbers, and of different stages, are independent.
    """

    engine: Engine
    executor: Executor
    seed: int
    replays: int = 0  # So far, like the next.
    capped: int = 0

    def with_true_cards(self, stage: str, trials: Sequence[Trial], replays: int) -> Floats:
        return self._play(stage, trials, replays, resample=False)

    def from_the_players_view(self, stage: str, trials: Sequence[Trial], replays: int) -> Floats:
        """Score the trials with the cards that the acting seat has not seen resampled for each replay."""
        return self._play(stage, trials, replays, resample=True)

    def _play(self, stage: str, trials: Sequence[Trial], replays: int, *, resample: bool) -> Floats:
        total, name = len(trials) * replays, stage.lower().replace(" ", "-")
        shards, key = ceil(total / _SHARD_REPLAYS), int(derive_keys(self.seed, crc32(name.encode()))[0])
        self.executor.complete(name, stage, shards, partial(self._shard, trials, replays, key, resample))
        returns = [np.zeros(0)]
        for shard in self.executor.folder.read_shards(name, shards):
            returns.append(shard["return"])
            self.capped += int(shard["capped"])
        self.replays += total
        scores: Floats = (np.concatenate(returns).reshape(len(trials), replays) + 1) / 2
        return scores

    def _shard(self, trials: Sequence[Trial], replays: int, key: int, resample: bool, index: int) -> Shard:
        first = index * _SHARD_REPLAYS
        owner, number = np.divmod(
            np.arange(first, min(first + _SHARD_REPLAYS, len(trials) * replays)), replays
        )
        own = trials[owner[0] : owner[-1] + 1]
        batch = open_trials(self.engine, own, owner - owner[0], derive_keys(key, number), resample=resample)
        POLICY.play(batch)
        # A lane counts from where it was opened, which may be the game's end.
        returns = batch.lanes["settled"].astype(np.int8)
        return {"return": returns, "capped": np.array((batch.lanes["status"] == CAPPED).sum())}
