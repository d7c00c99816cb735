"""Makes a run's missing shards on several workers."""

import os
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from valuebench.runs.cluster import Cluster
from valuebench.runs.folder import RunFolder, Shard, encode_shard
from valuebench.runs.progress import Progress
from valuebench.runs.workers import on_fresh_processes, on_processes, on_threads

Maker = Callable[[int], Shard]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Executor:
    """Makes a run folder's missing shards, on threads, on processes or on a cluster."""

    folder: RunFolder
    workers: int
    progress: Progress
    holds_the_gil: bool = False
    # For code that may leak or abort: it always runs in workers, and they are replaced after so many shards.
    worker_lifetime: int | None = None
    cluster: Cluster | None = None  # If there is one, it takes the place of the local workers.

    def complete(self, stage: str, title: str, count: int, make: Maker) -> None:
        """Make the missing shards. `make` depends only on its index, so workers and restarts change none."""
        self.complete_in_rounds(stage, title, count, count, lambda _: make)

    def read_until(
        self, stage: str, title: str, count: int, make: Maker, take: Callable[[Shard], bool]
    ) -> None:
        """Pass the shards to `take` in order, as they are made, until it returns True."""
        taken = 0

        def has_enough() -> bool:
            nonlocal taken
            while taken < count and self.folder.has_shard(stage, taken):
                taken += 1
                if any(map(take, self.folder.read_shards(stage, taken, taken - 1))):
                    return True
            return False

        if not has_enough():
            self.complete_in_rounds(stage, title, count, count, lambda _: make, has_enough)

    def complete_in_rounds(
        self,
        stage: str,
        title: str,
        count: int,
        size: int,
        maker_after: Callable[[int], Maker],
        has_enough: Callable[[], bool] = bool,
    ) -> None:
        """Make the missing shards in rounds of `size`. `maker_after(n)` may read the first n shards."""
        missing = [index for index in range(count) if not self.folder.has_shard(stage, index)]
        if not missing:
            return
        done = count - len(missing)
        if done:
            self.progress.say(f"Carrying on: {done:,} of {count:,} shards are done.")
        noted = self.folder.seconds
        origin = time.monotonic() - noted

        def rounds() -> Generator[tuple[int, bytes]]:
            for number, indices in groupby(missing, lambda index: index // size):
                yield from self._make(maker_after(number * size), list(indices))

        # Only this thread writes, so workers can be dropped at any moment.
        with closing(rounds()) as made, self.progress.track(title, done, count) as advance:
            for finished, (index, encoded) in enumerate(made, 1):
                self.folder.write_shard(stage, index, encoded)
                is_over = has_enough() or finished == len(missing)
                if (seconds := time.monotonic() - origin) > noted + 1 or is_over:
                    self.folder.seconds = noted = seconds
                advance()
                if is_over:
                    return

    def _make(self, make: Maker, indices: list[int]) -> Generator[tuple[int, bytes]]:
        job, workers = partial(_encoded, make), min(self.workers, len(indices))
        if self.cluster:
            return self.cluster.run(job, indices, self.worker_lifetime)
        if self.worker_lifetime:
            return on_fresh_processes(job, indices, workers, self.worker_lifetime)
        return (on_processes if self.holds_the_gil and workers > 1 else on_threads)(job, indices, workers)


def _encoded(make: Maker, index: int) -> tuple[int, bytes]:
    return index, encode_shard(make(index))
