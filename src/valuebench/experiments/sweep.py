"""Many runs of PPO at equal cost, a shard each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
import torch

from valuebench.experiments.variance import variance_left
from valuebench.nets.net import Net, deserialize, under
from valuebench.runs.cluster import has_assigned_gpu
from valuebench.runs.executor import Executor
from valuebench.runs.folder import Shard
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import mean_estimate
from valuebench.training.checkpoint import Checkpoint
from valuebench.training.context import Context
from valuebench.training.hyperparameters import PPOConfig
from valuebench.training.ppo_loop import PpoLoop, Task
from valuebench.training.ppo_start import without_values
from valuebench.training.threads import open_threads
from valuebench.training.trainer import Diverged
from valuebench.training.trajectories import joined

_VARIANCE_GAMES: Final = 1024


class Entry(NamedTuple):
    config: PPOConfig
    key: int
    test_key: int
    inherits_critic: bool = True
    measures_variance: bool = False
    keeps_weights: bool = False


@dataclass(frozen=True)
class Outcome:
    strengths: tuple[float, ...]  # From round 0 on. They stop short if it diverged.
    has_diverged: bool
    games: int
    seconds: float  # Of training alone.
    variances: tuple[float, ...]  # Of `variance_left`, if any.
    net: Net | None


class _Home(NamedTuple):
    folder: Path
    name: str  # Of the checkpoints, before each run's number.
    device: str


def _run(task: Task, entries: Sequence[Entry], home: _Home | None, index: int) -> Shard:
    """Without a `home`, it is on a cluster: it has no checkpoints, and takes any GPU that it is lent."""
    entry, has_diverged, variances = entries[index], False, None
    if not entry.inherits_critic:
        task = replace(task, start=without_values(task.start))
    device = home.device if home else "cuda" if has_assigned_gpu() and torch.cuda.is_available() else "cpu"
    with open_threads(1) as threads:
        loop = PpoLoop(
            task.at_equal_cost(entry.config), entry.config, entry.key, entry.test_key, device, threads
        )
        checkpoint = home and Checkpoint(home.folder, f"{home.name}{index}")
        if stored := checkpoint and checkpoint.load():
            loop.restore(*stored)
        try:
            for _ in loop.run():
                if checkpoint and checkpoint.is_due:
                    checkpoint.save(*loop.state())
        except Diverged:
            has_diverged = True
        history, group = loop.history, entry.config.games_per_deal
        if entry.measures_variance and not has_diverged:
            played = loop.start_playing(
                loop.ppo.behaviour(), history.games, _VARIANCE_GAMES // group * group
            )()
            variances = variance_left(loop.ppo, joined(played))
    shard = {
        "strengths": np.array([look.strength.value for look in history.looks]),
        "has_diverged": np.array(has_diverged),
        "games": np.array(history.games),
        "seconds": np.array(history.seconds),
        "variances": np.array(variances or ()),
    }
    if entry.keeps_weights:
        description, arrays = history.champion.serialize()
        shard |= {"description": np.array(description)} | {
            f"net/{name}": each for name, each in arrays.items()
        }
    return shard


def run_sweep(
    context: Context, task: Task, stage: str, title: str, entries: Sequence[Entry]
) -> list[Outcome]:
    executor = Executor(context.folder, context.threads.count, context.shown, True, cluster=context.cluster)
    home = _Home(context.folder.path, f"under-way-{stage}-", context.device)
    executor.complete(
        stage, title, len(entries), partial(_run, task, entries, None if context.cluster else home)
    )
    for index in range(len(entries)):
        Checkpoint(home.folder, f"{home.name}{index}").discard()
    return [
        Outcome(
            tuple(shard["strengths"].tolist()),
            bool(shard["has_diverged"]),
            int(shard["games"]),
            float(shard["seconds"]),
            tuple(shard["variances"].tolist()),
            deserialize(context.game, "of this run", str(shard["description"]), under("net/", shard))
            if "description" in shard
            else None,
        )
        for shard in context.folder.read_shards(stage, len(entries))
    ]


def over_seeds(values: Sequence[float]) -> Estimate:
    found = mean_estimate(np.array(values), np.ones(len(values)))
    assert found
    return found
