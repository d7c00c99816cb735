"""Records games that an agent plays against itself, as a dataset's shards, and reads them back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from valuebench.engine import lane
from valuebench.engine.layout import Records, dtype_of, take
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RANDOM, RULES, CompiledPolicy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import naming_games
from valuebench.nets.features import feature_map
from valuebench.nets.inference import CompiledNetwork
from valuebench.runs.folder import Shard
from valuebench.training.collector import Collector, seen_by, start_games
from valuebench.training.presets import OptimizerConfig
from valuebench.training.trajectories import Trajectories, from_shard, joined

REPLAYS: Final = 4  # Of a position, for the target `replayed`.
_REPLAYS_AT_ONCE: Final = 4096
_REPLAY: Final = 4  # The stream under a game's key.
_PILOT_GAMES: Final = 64
_LEAST_STEPS, _MOST_EPOCHS, _SAMPLED_SHARDS = 100, 32, 4
_SHARD_BYTES, _SHARD_WORK = 2**21, 2**17
_FEWEST_SHARD_GAMES, _MOST_SHARD_GAMES, _FEWEST_SHARDS = 16, 2048, 4

Datasets = tuple[list[Path], list[Path]]  # To train on, and held out.


@dataclass(frozen=True)
class Demonstrations:
    simulator: CompiledSimulator
    blanks: Records
    key: int
    games: int
    shard_games: int
    reads_summary: bool
    sights: tuple[int, ...]
    rate: float  # The chance that a decision is recorded.
    only_prompts: bool = False  # Whether to leave out the later picks of a prompt, as a ceiling does.
    replays: int = 0  # Of each position, for `replayed`.

    @property
    def shards(self) -> int:
        return ceil(self.games / self.shard_games)

    @property
    def holds_the_gil(self) -> bool:
        return self.simulator.holds_the_gil

    def play_shard(self, index: int) -> Shard:
        numbers, engine = (
            np.arange(self.games)[index * self.shard_games :][: self.shard_games],
            self.simulator.engine,
        )
        features, keys = (
            feature_map(engine.game, reads_summary=self.reads_summary),
            derive_keys(self.key, numbers),
        )
        first, *others = (CompiledNetwork.recorder(features, sight) for sight in self.sights)
        with naming_games(lambda row: f"game {numbers[row]}"):
            games = start_games(engine, self.blanks, keys)
            collector = Collector(games, first, self.rate, with_forced=True, keeps_states=True)
            collector.play([self.simulator.policy] * engine.game.seats, np.arange(len(keys)))
        played = without_unended(collector.trajectories())
        if self.only_prompts:
            played = played.take(np.flatnonzero(played.states_of(engine.game)["mid_prompt"] == 0))
        for recorder in others:
            played = seen_by(recorder, engine, played)
        if self.replays:
            played = self._with_replays(
                played, derive_keys(keys[played.games], _REPLAY, np.arange(len(played)))
            )
        return replace(played, states=None).to_shard()

    def _with_replays(self, played: Trajectories, keys: Records) -> Trajectories:
        """Add each position's mean return-to-go over fresh futures, and count the actions that those take."""
        engine, replayed, actions = self.simulator.engine, played.return_to_go.copy(), played.actions.copy()
        for rows in np.array_split(
            np.arange(len(played)), 1 + len(played) * self.replays // _REPLAYS_AT_ONCE
        ):
            owners, shape = rows.repeat(self.replays), (len(rows), self.replays)
            own = derive_keys(keys[owners], np.arange(len(owners)) % self.replays)
            again = CompiledGames.reopen(
                engine, take(played.states_of(engine.game), owners), own, derive_keys(own, -1)
            )
            earned = again.returns()
            self.simulator.policy.play(again)
            ended = (again.lanes["status"] == lane.FINISHED).reshape(*shape, 1)
            returns = (again.returns() - earned).reshape(*shape, engine.game.seats)
            replayed[rows] = (returns * ended).sum(1) / np.where(ended.any(1), ended.sum(1), np.nan)
            np.add.at(actions, played.games[owners], again.lanes["steps"])
        return replace(played, replayed=replayed, actions=actions)


def without_unended(played: Trajectories) -> Trajectories:
    """Leave a capped game its choices, but no outcome."""
    return replace(
        played, return_to_go=np.where(played.capped[played.games, None], np.nan, played.return_to_go)
    )


def read_dataset(paths: Sequence[Path]) -> Trajectories | None:
    """Return the decisions of the shards, or None if they have none."""
    parts = []
    for path in paths:
        with np.load(path, allow_pickle=False) as shard:
            parts.append(replace(from_shard(shard), states=None))
    return joined(parts) if (parts := [*filter(len, parts)]) else None


class Totals(NamedTuple):
    games: int
    actions: int  # That simulating them took.
    choices: int  # The recorded decisions that have two or more moves.


def totals(paths: Sequence[Path]) -> Totals:
    games = actions = choices = 0
    for path in paths:
        with np.load(path, allow_pickle=False) as shard:
            played = from_shard(shard)
        games, actions = games + len(played.returns), actions + int(played.actions.sum())
        choices += int((played.counts > 1).sum())
    return Totals(games, actions, choices)


def epochs_for(paths: Sequence[Path], optimizer: OptimizerConfig) -> int:
    """Return the optimizer's epochs, or more if the dataset is too small to give it enough steps."""
    sample = paths[:_SAMPLED_SHARDS]
    steps = totals(sample).choices * len(paths) / len(sample) / optimizer.minibatch_size
    return max(optimizer.epochs, min(_MOST_EPOCHS, ceil(_LEAST_STEPS / max(steps, 1))))


def pilot_games(engine: Runner, blanks: Records, policy: object = None) -> CompiledGames:
    """Return a few finished games, under the policy if it is compiled, or else under the usual one."""
    games = start_games(engine, blanks, derive_keys(0, np.arange(_PILOT_GAMES)))
    usual = RULES if engine.game.defines("expert") else RANDOM
    (policy if isinstance(policy, CompiledPolicy) else usual).play(games)
    return games


def typical_actions(simulator: CompiledSimulator, blanks: Records) -> float:
    return max(1.0, float(np.median(pilot_games(simulator.engine, blanks, simulator.policy).lanes["steps"])))


def value_unit(engine: Runner, blanks: Records) -> float:
    """Return the unit of a new network's values: the returns' spread, or 0 where only wins count."""
    return 0.0 if engine.game.only_wins_count else float(pilot_games(engine, blanks).returns().std()) or 1.0


def shard_games_for(simulator: CompiledSimulator, games: int) -> int:
    """Return a shard's games. Their states fit a CPU's cache, and even a small run has a few shards."""
    fitting = _SHARD_BYTES // dtype_of(simulator.engine.game.state).itemsize
    most = min(_MOST_SHARD_GAMES, max(_FEWEST_SHARD_GAMES, _SHARD_WORK // simulator.policy.cost))
    return max(1, min(fitting, most, ceil(games / _FEWEST_SHARDS)))
