"""Makes a run's missing shards on several workers."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from valuebench.runs.folder import RunFolder, Shard, encode_shard
from valuebench.runs.progress import Progress
from valuebench.runs.workers import on_fresh_processes, on_processes, on_threads


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Executor:
    folder: RunFolder
    workers: int
    progress: Progress
    holds_the_gil: bool = False
    # For code that may leak or abort: it always runs in workers, and they are replaced after so many shards.
    worker_lifetime: int | None = None

    def complete(self, stage: str, title: str, count: int, make: Callable[[int], Shard]) -> None:
        """`make(index)` must depend on its index alone: that is why workers and restarts change nothing."""
        missing = [index for index in range(count) if not self.folder.has_shard(stage, index)]
        if not missing:
            return
        done = count - len(missing)
        if done:
            self.progress.say(f"Carrying on in {self.folder.path}: {done:,} of {count:,} shards are done.")
        noted = self.folder.seconds
        origin = time.monotonic() - noted
        workers = min(self.workers, len(missing))
        if self.worker_lifetime:
            made = on_fresh_processes(partial(_encoded, make), missing, workers, self.worker_lifetime)
        elif self.holds_the_gil and workers > 1:
            made = on_processes(partial(_encoded, make), missing, workers)
        else:
            made = on_threads(partial(_encoded, make), missing, workers)
        # Only this thread writes, so workers can be dropped at any moment.
        with closing(made), self.progress.track(title, done, count) as advance:
            for finished, (index, encoded) in enumerate(made, 1):
                self.folder.write_shard(stage, index, encoded)
                if (seconds := time.monotonic() - origin) > noted + 1 or finished == len(missing):
                    self.folder.seconds = noted = seconds
                advance()


def _encoded(make: Callable[[int], Shard], index: int) -> tuple[int, bytes]:
    return index, encode_shard(make(index))
