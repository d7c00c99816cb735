"""Many runs of PPO at equal cost, a shard each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Final, NamedTuple

import numpy as np
import torch

from valuebench.learn.ppo.genes import Genes
from valuebench.learn.ppo.keeping import Checkpoints
from valuebench.learn.ppo.learner import Diverged, under
from valuebench.learn.ppo.trial import Task, Trial
from valuebench.learn.ppo.variance import variance_left
from valuebench.learn.school import School
from valuebench.learn.threads import crew_of
from valuebench.nets.net import Net, deserialize
from valuebench.runs.cluster import has_assigned_gpu
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, Shard
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import mean_estimate

_VARIANCE_GAMES: Final = 1024


class Entry(NamedTuple):
    genes: Genes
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
    folder: RunFolder
    stage: str  # Of the checkpoints, before each run's number.
    device: str


def _run(task: Task, entries: Sequence[Entry], home: _Home | None, index: int) -> Shard:
    """Without a `home`, it is on a cluster: it has no checkpoints, and takes any GPU that it is lent."""
    entry, has_diverged = entries[index], False
    if not entry.inherits_critic:
        task = replace(task, start=replace(task.start, critic=None))
    device = home.device if home else "cuda" if has_assigned_gpu() and torch.cuda.is_available() else "cpu"
    with crew_of(1) as crew:
        trial = Trial(task.at_equal_cost(entry.genes), entry.genes, entry.key, entry.test_key, device, crew)
        checkpoints = home and Checkpoints(home.folder, f"{home.stage}{index}", trial)
        try:
            for _ in trial.run():
                if checkpoints and checkpoints.are_due:
                    checkpoints.write()
        except Diverged:
            has_diverged = True
        variances = None
        if entry.measures_variance and not has_diverged:
            games = _VARIANCE_GAMES // entry.genes.copies * entry.genes.copies
            variances = variance_left(trial.learner, trial.play(games, trial.learner.updates))
    shard = {
        "strengths": np.array([look.strength.value for look in trial.looks]),
        "has_diverged": np.array(has_diverged),
        "games": np.array(trial.learner.updates * trial.update_games),
        "seconds": np.array(trial.seconds),
        "variances": np.array(variances or ()),
    }
    if entry.keeps_weights:
        description, arrays = trial.champion.serialize()
        shard |= {"description": np.array(description)} | {
            f"net/{name}": each for name, each in arrays.items()
        }
    return shard


def run_field(school: School, task: Task, stage: str, title: str, entries: Sequence[Entry]) -> list[Outcome]:
    executor = Executor(school.folder, school.workers, school.shown, True, cluster=school.cluster)
    home = _Home(school.folder, f"under-way-{stage}-", school.device)
    executor.complete(
        stage, title, len(entries), partial(_run, task, entries, None if school.cluster else home)
    )
    school.folder.discard(f"{home.stage}*")
    return [
        Outcome(
            tuple(shard["strengths"].tolist()),
            bool(shard["has_diverged"]),
            int(shard["games"]),
            float(shard["seconds"]),
            tuple(shard["variances"].tolist()),
            deserialize(school.game, "of this run", str(shard["description"]), under("net", shard))
            if "description" in shard
            else None,
        )
        for shard in school.folder.read_shards(stage, len(entries))
    ]


def over_seeds(values: Sequence[float]) -> Estimate:
    found = mean_estimate(np.array(values), np.ones(len(values)))
    assert found
    return found
