"""Makes a run's missing shards on several threads."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool

from valuebench.runs.folder import RunFolder, Shard, encode_shard
from valuebench.runs.progress import Progress


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Executor:
    folder: RunFolder
    workers: int
    progress: Progress

    def complete(self, stage: str, title: str, count: int, make: Callable[[int], Shard]) -> None:
        """`make(index)` must depend on its index alone: that is why workers and restarts change nothing."""
        missing = [index for index in range(count) if not self.folder.has_shard(stage, index)]
        if not missing:
            return
        done = count - len(missing)
        if done:
            self.progress.say(f"Carrying on in {self.folder.path}: {done:,} of {count:,} shards are done.")
        origin = time.monotonic() - self.folder.seconds
        # Only this thread writes. So on Ctrl-C the pool can drop its workers at once, in mid-shard.
        with (
            ThreadPool(min(self.workers, len(missing))) as pool,
            self.progress.track(title, done, count) as advance,
        ):
            for index, encoded in pool.imap_unordered(
                lambda index: (index, encode_shard(make(index))), missing
            ):
                self.folder.write_shard(stage, index, encoded)
                self.folder.seconds = time.monotonic() - origin
                advance()
