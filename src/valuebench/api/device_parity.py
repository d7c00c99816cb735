"""A compiled game on the GPU against the same on the CPU."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from math import ceil
from pathlib import Path
from typing import Any, Final

import numpy as np

import valuebench
from valuebench.api.result import Reported
from valuebench.certify.devices import SHARD_GAMES, Comparison, full_check
from valuebench.engine.compiler import Engine
from valuebench.engine.cuda.building import cuda_digest
from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.layout import Records
from valuebench.engine.sources import source_digest
from valuebench.files import slug
from valuebench.report.data import FORMAT
from valuebench.report.devices import device_page
from valuebench.report.page import Page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import Shard, open_run
from valuebench.runs.progress import Progress

_MOST_DIFFERENCES: Final = 10
_MOST_WORKERS: Final = 8  # Each holds a shard's states and features on both devices.


@dataclass(frozen=True, repr=False)
class DeviceParityResult(Reported):
    game: str
    passed: bool
    games: int
    decisions: int
    playouts: int
    divergences: int
    differences: list[str]  # The first few.
    versions: dict[str, str]
    seconds: float
    out: Path

    def _page(self) -> Page:
        counts = {
            "Games": self.games,
            "Decisions compared": self.decisions,
            "Whole playouts compared": self.playouts,
            "Divergences": self.divergences,
        }
        about = [", ".join(f"{name} {value}" for name, value in self.versions.items())]
        return device_page(self.game, about, self.passed, counts, self.differences)

    def _fields(self) -> dict[str, Any]:
        return {"format": FORMAT} | {
            name: value for name, value in asdict(self).items() if name not in ("seconds", "out")
        }


def device_parity(
    host: Engine,
    blanks_of: Callable[[int], Records],
    settings: dict[str, Any],
    workers: int,
    out: Path | None,
    shown: Progress,
) -> DeviceParityResult:
    """`blanks_of` gives each shard's decks. `settings` has `games` and `seed`, among others."""
    gpu, game, games = CudaEngine(host), host.game, settings["games"]
    versions = {
        "gpu": gpu.gpu.name,
        "valuebench": valuebench.__version__,
        "numba-cuda": version("numba-cuda"),
        "build": f"{source_digest(game)}-{cuda_digest()}",
    }

    def check_shard(index: int) -> Shard:
        numbers = np.arange(index * SHARD_GAMES, min((index + 1) * SHARD_GAMES, games))
        return full_check(gpu, blanks_of(index), numbers, settings["seed"]).as_shard()

    shown.say(f"Compiling {game.name} for {gpu.gpu.name}. The first time, that takes minutes.")
    with shown.waiting("Compiling"):
        gpu.kernel("play")
    with open_run(out, "parity", f"{slug(game.name)}-cuda", settings | versions) as folder:
        shards, executor = ceil(games / SHARD_GAMES), Executor(folder, min(workers, _MOST_WORKERS), shown)
        executor.complete("games", f"Comparing {games:,} games", shards, check_shard)
        found = Comparison.total(folder.read_shards("games", shards))
        return DeviceParityResult(
            game.name,
            found.decisions > 0 and not found.divergences,
            found.games,
            found.decisions,
            found.playouts,
            len(found.divergences),
            found.divergences[:_MOST_DIFFERENCES],
            versions,
            folder.seconds,
            folder.path,
        ).write_files()
