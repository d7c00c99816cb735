"""What every stage of a training run works with: the game, the run's folder and the machine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from valuebench.engine.contract import Game
from valuebench.engine.layout import Records
from valuebench.envs.simulator import CompiledSimulator
from valuebench.nets.features import FeatureMap, feature_map
from valuebench.runs.cluster import Cluster
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, Shard
from valuebench.runs.progress import Progress
from valuebench.training.curves import Curves
from valuebench.training.keys import key_at
from valuebench.training.threads import Threads


class Source(Protocol):
    """Makes a stage's shards."""

    @property
    def shards(self) -> int: ...

    @property
    def holds_the_gil(self) -> bool: ...

    def play_shard(self, index: int) -> Shard: ...


@dataclass(frozen=True)
class Context:
    simulator: CompiledSimulator
    blanks: Records
    seed: int
    folder: RunFolder
    device: str  # PyTorch's.
    shown: Progress
    curves: Curves
    threads: Threads
    cluster: Cluster | None
    reads_summary: bool  # Whether new networks must, since the folder's datasets hold summaries.

    @property
    def game(self) -> Game:
        return self.simulator.engine.game

    @property
    def features(self) -> FeatureMap:
        return feature_map(self.game, reads_summary=self.reads_summary)

    def key(self, *path: int) -> int:
        return key_at(self.seed, *path)

    def dataset(self, stage: str, title: str, source: Source) -> list[Path]:
        """Make the stage's missing shards, and return the paths of all."""
        in_processes = source.holds_the_gil and not self.simulator.env.is_on_gpu
        executor = Executor(self.folder, self.threads.count, self.shown, in_processes, cluster=self.cluster)
        executor.complete(stage, title, source.shards, source.play_shard)
        return [self.folder.shard_path(stage, index) for index in range(source.shards)]

    def notes(self) -> tuple[str, ...]:
        unended = 0
        for path in self.folder.whole_shards("*"):
            with np.load(path) as shard:
                unended += int(shard["capped"].sum()) if "format" in shard else 0  # Only a dataset has one.
        return (f"{unended:,} games did not come to their end, and so taught no value.",) * bool(unended)
