"""The ceiling's own positions, on which critics are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.layout import Records, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.simulator import CompiledSimulator
from valuebench.experiments.lookahead import TURNS, values_ahead
from valuebench.measure.critics import critic_from_tower, critic_from_values, saved_states
from valuebench.measure.export import load_snapshots
from valuebench.measure.measurement import measure_table
from valuebench.nets.net import Network
from valuebench.runs.folder import Shard
from valuebench.stats.analysis import Analysis, analyze_snapshots
from valuebench.stats.audit import Critic, audit_critic, compare_critics
from valuebench.stats.snapshots import Replays, Snapshots
from valuebench.training.context import Context
from valuebench.training.keys import Stream
from valuebench.training.results import Arm, Limit

_SHARD_SNAPSHOTS: Final = 128


def limit_of(analysis: Analysis) -> Limit:
    return Limit(analysis.ceiling, analysis.accuracy_brackets.get("direct"), analysis.flip_rate)


@dataclass(frozen=True)
class _FixedOrder:
    """Replays in which the undrawn cards lie as they did. Later shuffles and coins are still chance."""

    simulator: CompiledSimulator
    states: Records
    counts: Ints
    key: int

    @property
    def shards(self) -> int:
        return ceil(len(self.counts) / _SHARD_SNAPSHOTS)

    @property
    def holds_the_gil(self) -> bool:
        return self.simulator.holds_the_gil

    def play_shard(self, index: int) -> Shard:
        rows = np.arange(len(self.counts))[index * _SHARD_SNAPSHOTS :][:_SHARD_SNAPSHOTS]
        owners = rows.repeat(self.counts[rows])
        keys = (derive_keys(self.key, index, stream, np.arange(len(owners))) for stream in range(2))
        batch = CompiledGames.resume(self.simulator.engine, take(self.states, owners), *keys)
        self.simulator.policy.play(batch)
        ended = batch.lanes["status"] == lane.FINISHED
        return {
            "owner": owners[ended],
            "return": batch.lanes["total"][ended],
            "outcome": batch.lanes["outcome"][ended],
        }


class EvalSet:
    def __init__(self, context: Context, table: Path) -> None:
        self._context, self._saved = context, load_snapshots(table.parent)
        self.measured, self._summary = measure_table(table)
        self.snapshots = self._summary.snapshots

    def answers(self, network: Network) -> Critic:
        return critic_from_tower(self._summary, self._saved, self._context.simulator.engine, network)

    def answers_ahead(self, stage: str, networks: Sequence[Network]) -> list[dict[str, Critic]]:
        """Return each critic's answers by the turns that are played first, from the true cards."""
        context, positions = self._context, (self._summary, self._saved)
        values = values_ahead(context, stage, saved_states(*positions, context.simulator.engine), networks)
        as_critic = partial(critic_from_values, *positions, context.game, sees_all=True)
        return [dict(zip(TURNS, map(as_critic, each), strict=True)) for each in values]

    def with_order_fixed(self) -> tuple[Snapshots, Limit]:
        """The same positions, with as many replays each, for a critic that sees the order."""
        context, given = self._context, self.snapshots
        states = saved_states(self._summary, self._saved, context.simulator.engine)
        source = _FixedOrder(context.simulator, states, given.oracle.count, context.key(Stream.FIXED_ORDER))
        context.dataset("order", "Replaying with the order fixed", source)
        shards = [dict(shard) for shard in context.folder.read_shards("order", source.shards)]
        owners, returns, outcomes = (np.concatenate([each[name] for each in shards]) for name in shards[0])
        count = np.bincount(owners, minlength=len(states))
        mean = np.bincount(owners, returns, len(states)) / np.maximum(count, 1)
        variance = np.bincount(owners, (returns - mean[owners]) ** 2, len(states)) / np.maximum(count - 1, 1)
        names = (*given.outcomes, *(name for name in context.game.outcomes if name not in given.outcomes))
        classes = np.zeros((len(states), len(names)), np.int64)
        if names:
            np.add.at(
                classes,
                (owners, np.array([names.index(name) for name in context.game.outcomes])[outcomes]),
                1,
            )
        none = Replays(0 * count, 0 * mean, 0 * mean, 0 * classes)
        fixed = replace(
            given,
            oracle=Replays(count, mean, variance, classes),
            player=none,
            chance=none,
            twin=none,
            outcomes=names,
        )
        return fixed, limit_of(analyze_snapshots(fixed))


def score_arm(snapshots: Snapshots, answers: Critic, control: Critic | None, **about: object) -> Arm:
    audit = audit_critic(snapshots, answers)
    r2_gain, accuracy_gain = (None, None) if control is None else compare_critics(snapshots, answers, control)
    return Arm(
        **about,  # type: ignore[arg-type]
        r2=audit.r2,
        share_of_ceiling=audit.share_of_ceiling,
        is_above_ceiling=audit.learnable_error.high < 0,
        leaks=audit.leaks,
        accuracy=audit.accuracy,
        r2_gain=r2_gain,
        accuracy_gain=accuracy_gain,
    )
