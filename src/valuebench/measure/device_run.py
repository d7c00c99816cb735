"""Compares a GPU with the CPU over a whole run of games, shard by shard."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Final

import numpy as np

from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.layout import Records
from valuebench.measure.devices import SHARD_GAMES, Comparison, full_check
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, Shard
from valuebench.runs.progress import Progress

_MOST_DIFFERENCES: Final = 10
_MOST_WORKERS: Final = 8  # Each holds a shard's states and features on both devices.


@dataclass(frozen=True, repr=False)
class DeviceCertificate:
    """The result of playing the same games on a GPU and on the CPU."""

    game: str
    passed: bool
    games: int
    decisions: int
    playouts: int
    divergences: int
    differences: list[str]  # The first few.


def certify_device(
    gpu: CudaEngine,
    blanks_of: Callable[[int], Records],
    games: int,
    seed: int,
    folder: RunFolder,
    workers: int,
    shown: Progress,
) -> DeviceCertificate:
    """Play the games on both devices. `blanks_of` gives the states that a shard's games start from."""

    def check_shard(index: int) -> Shard:
        numbers = np.arange(index * SHARD_GAMES, min((index + 1) * SHARD_GAMES, games))
        return full_check(gpu, blanks_of(index), numbers, seed).as_shard()

    shards, executor = ceil(games / SHARD_GAMES), Executor(folder, min(workers, _MOST_WORKERS), shown)
    executor.complete("games", f"Comparing {games:,} games", shards, check_shard)
    found = Comparison.total(folder.read_shards("games", shards))
    return DeviceCertificate(
        gpu.game.name,
        found.decisions > 0 and not found.divergences,
        found.games,
        found.decisions,
        found.playouts,
        len(found.divergences),
        found.divergences[:_MOST_DIFFERENCES],
    )
