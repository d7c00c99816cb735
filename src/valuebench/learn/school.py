"""A run folder in which datasets are made, towers are fitted and agents are tested."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from valuebench.arena.summary import MatchAccumulator, MatchSummary
from valuebench.engine.contract import Game
from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.envs.interface import Policy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.learn.course import Course
from valuebench.learn.curves import Curves, open_curves
from valuebench.learn.duels import duel
from valuebench.learn.fitting import Fitted, fit
from valuebench.learn.threads import Crew, crew_of
from valuebench.runs.cluster import Cluster
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, Shard
from valuebench.runs.progress import Progress


class Source(Protocol):
    @property
    def shards(self) -> int: ...

    def play_shard(self, index: int) -> Shard: ...


@dataclass(frozen=True)
class School:
    simulator: CompiledSimulator
    blanks: Records
    seed: int
    folder: RunFolder
    workers: int
    device: str  # PyTorch's.
    shown: Progress
    curves: Curves
    crew: Crew
    cluster: Cluster | None

    @property
    def game(self) -> Game:
        return self.simulator.engine.game

    def key(self, *path: int) -> int:
        return int(derive_keys(self.seed, *path)[0])

    def dataset(self, stage: str, title: str, source: Source, *, in_python: bool) -> list[Path]:
        """`in_python` says that the work holds the GIL."""
        on_cpu = not self.simulator.env.is_on_gpu
        executor = Executor(self.folder, self.workers, self.shown, in_python and on_cpu, cluster=self.cluster)
        executor.complete(stage, title, source.shards, source.play_shard)
        return [self.folder.shard_path(stage, index) for index in range(source.shards)]

    def notes(self) -> tuple[str, ...]:
        unended = 0
        for path in self.folder.whole_shards("*"):
            with np.load(path) as shard:
                unended += int(shard["capped"]) if "format" in shard else 0  # Only a dataset has one.
        return (f"{unended:,} games did not come to their end, and so taught no value.",) * bool(unended)

    def checkpoint(self, name: str) -> Path:
        return self.folder.path / f"fitting-{name.replace('/', '-')}.safetensors"

    def fit(self, title: str, courses: Mapping[str, Course]) -> dict[str, Fitted]:
        """Each has one thread. Names label the curves."""
        windows = {name: len(course.windows()) for name, course in courses.items()}
        started, spent = time.monotonic(), self.folder.seconds
        with self.shown.track(title, 0, sum(windows.values())) as advance:

            def fit_one(name: str) -> tuple[str, Fitted]:
                def log(curve: str, value: float, step: int) -> None:
                    self.curves.add_scalar(f"{name}/{curve}", value, step)

                return name, fit(
                    courses[name], self.checkpoint(name), self.device, log, advance, self.crew.check
                )

            found = dict(self.crew.map(fit_one, sorted(courses, key=lambda name: -windows[name])))
        self.folder.seconds = spent + time.monotonic() - started
        return {name: found[name] for name in courses}

    def test(
        self, stage: str, title: str, agent: Policy, rival: Policy, games: int, key: int, *, sequential: bool
    ) -> MatchSummary:
        planned = duel(self.simulator, self.blanks, agent, rival, games, key)
        accumulator = MatchAccumulator(by_score=self.game.only_wins_count, sequential=sequential)

        Executor(self.folder, self.workers, self.shown, True, cluster=self.cluster).read_until(
            stage, title, planned.shards, planned.play_shard, accumulator.has_enough_with
        )
        return accumulator.summary()


@contextmanager
def open_school(
    simulator: CompiledSimulator,
    blanks: Records,
    seed: int,
    folder: RunFolder,
    workers: int,
    device: str,
    shown: Progress,
    cluster: Cluster | None,
) -> Iterator[School]:
    with (
        open_curves(folder.path / "tensorboard") as curves,
        crew_of(workers) as crew,
    ):
        yield School(simulator, blanks, seed, folder, workers, device, shown, curves, crew, cluster)
