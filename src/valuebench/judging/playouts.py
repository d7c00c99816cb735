"""Replays from a game's positions under the judge, kept as a run's shards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Final
from zlib import crc32

import numpy as np

from valuebench.engine.lane import CAPPED
from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.judging.judge import Judge
from valuebench.judging.record import Actions, Decision, Trial
from valuebench.runs.executor import Executor
from valuebench.runs.folder import Shard
from valuebench.stats.snapshots import Floats

_SHARD_REPLAYS: Final = 512  # Their states then stay in the CPU's cache.
_SHARD_DECISIONS: Final = 64
_FEWEST_REPLAYS: Final = 4
_NO_ACTION: Final = -1

# It takes a stage's name, its trials and the replays of each, and returns [trials, replays, seats] values.
Play = Callable[[str, Sequence[Trial], int], Floats]


def replays_each(budget: int, trials: int, most: int) -> int:
    """Share a stage's replays among its trials, so that a long match takes little longer than one game."""
    return max(_FEWEST_REPLAYS, min(most, budget // max(1, trials)))


def states_of(positions: Sequence[Trial] | Sequence[Decision]) -> Records:
    joined = bytearray().join(each.state.tobytes() for each in positions)
    return np.frombuffer(joined, positions[0].state.dtype)


def take_actions(games: CompiledGames, trials: Sequence[Trial], owners: Ints) -> None:
    """Take, in each game, the actions of the trial that it was opened from."""
    actions = _padded([trial.actions for trial in trials])[owners]
    for column in actions.T:
        rows = np.flatnonzero(column != _NO_ACTION)
        games.step(rows, column[rows])


def _padded(answers: Sequence[Sequence[int]]) -> Ints:
    width = max(map(len, answers))
    return np.array([[*each, *[_NO_ACTION] * (width - len(each))] for each in answers], np.int64)


@dataclass
class Playouts:
    """Plays and values replays.

    Within a stage, the trials' replays of one number use common random numbers, which steadies their
    differences. Replays of different numbers, and of different stages, are independent.
    """

    judge: Judge
    executor: Executor
    seed: int
    replays: int = 0  # So far, like the next.
    capped: int = 0

    def with_true_cards(self, stage: str, trials: Sequence[Trial], replays: int) -> Floats:
        return self._play(stage, trials, replays, resample=False)

    def from_the_players_view(self, stage: str, trials: Sequence[Trial], replays: int) -> Floats:
        """Value the trials with the cards that the acting seat has not seen resampled for each replay."""
        return self._play(stage, trials, replays, resample=True)

    def own_answers(self, decisions: Sequence[Decision]) -> list[Actions]:
        """Return what the judge would have done at each decision."""
        shards = self._run(
            "Asking the judge", len(decisions) / _SHARD_DECISIONS, partial(self._answers, decisions)
        )
        return [tuple(row[row != _NO_ACTION].tolist()) for shard in shards for row in shard["actions"]]

    def _run(self, stage: str, shards: float, make: Callable[[int, int], Shard]) -> list[Shard]:
        name = stage.lower().replace(" ", "-")
        key = int(derive_keys(self.seed, crc32(name.encode()))[0])
        self.executor.complete(name, stage, ceil(shards), partial(make, key))
        return [dict(shard) for shard in self.executor.folder.read_shards(name, ceil(shards))]

    def _answers(self, decisions: Sequence[Decision], key: int, index: int) -> Shard:
        own = decisions[index * _SHARD_DECISIONS :][:_SHARD_DECISIONS]
        rows, answers = np.arange(len(own)), [list[int]() for _ in own]
        keys = derive_keys(key, index, rows)
        games = CompiledGames.reopen(self.judge.env.engine, states_of(own), keys, keys)
        while len(rows):
            actions = self.judge.player.choose(games, rows)
            for row, action in zip(rows, actions, strict=True):
                answers[row].append(action)
            games.step(rows, actions)
            rows = games.running(rows[games.states["mid_prompt"][rows] != 0])
        return {"actions": _padded(answers)}

    def _play(self, stage: str, trials: Sequence[Trial], replays: int, *, resample: bool) -> Floats:
        total, seats = len(trials) * replays, self.judge.env.traits.seats
        shards = self._run(stage, total / _SHARD_REPLAYS, partial(self._values, trials, replays, resample))
        self.replays += total
        self.capped += sum(int(shard["capped"]) for shard in shards)
        values = np.concatenate([np.zeros((0, seats)), *(shard["values"] for shard in shards)])
        return values.reshape(len(trials), replays, seats)

    def _values(self, trials: Sequence[Trial], replays: int, resample: bool, key: int, index: int) -> Shard:
        first = index * _SHARD_REPLAYS
        places = np.arange(first, min(first + _SHARD_REPLAYS, len(trials) * replays))
        owners, numbers = np.divmod(places, replays)
        own, owners = trials[owners[0] : owners[-1] + 1], owners - owners[0]
        games = self.judge.env.determinize(
            states_of(own), owners, derive_keys(key, numbers), resample=resample, is_imagined=True
        )
        turns = games.locate(np.arange(len(owners)))[0]
        take_actions(games, own, owners)
        values = self.judge.values(games, turns)
        return {"values": values, "capped": np.array((games.lanes["status"] == CAPPED).sum())}
