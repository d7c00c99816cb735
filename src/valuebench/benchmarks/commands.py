"""Whole runs of `ceiling`: their start-up time, their use of a second core, and their peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from valuebench.api.ceiling import ceiling
from valuebench.benchmarks.timing import Figure, median_round
from valuebench.errors import ValuebenchError
from valuebench.files import CACHE_VARIABLE
from valuebench.runs.executor import available_cores

_PAPER_GAMES = 5000
# A child inherits its parent's peak memory, so a small process stands between us and the one measured.
_PEAK_MEMORY = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def cores_figures(scratch: Path) -> Iterator[Figure]:
    def seconds(workers: int) -> Callable[[int], float]:
        return lambda seed: (
            ceiling(
                "mahjong",
                games=1000,
                seed=seed,
                workers=workers,
                out=scratch / f"{workers}-{seed}",
                progress=False,
            ).seconds
        )

    ratio = None
    if available_cores() >= 2:
        one, two = median_round(seconds(1), seconds(2))
        ratio = one / two
    yield Figure("two_core_ratio", "A `ceiling` run, two cores over one", ratio, "times")


@dataclass(frozen=True)
class _Timed:
    seconds: float
    seconds_to_play: float
    lines: list[str]


def _run_command(
    *arguments: str | int | Path, cache: Path | None = None, wrapper: Sequence[str] = ()
) -> _Timed:
    """Run `valuebench` in a new process, as a user would."""
    command = [*wrapper, sys.executable, "-m", "valuebench", *map(str, arguments)]
    environment = os.environ | ({CACHE_VARIABLE: str(cache)} if cache else {})
    started = playing = time.perf_counter()
    lines = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment, text=True
    ) as child:
        for line in child.stdout or ():
            lines.append(line)
            if playing == started and "Replaying" in line:
                playing = time.perf_counter()
    if child.returncode:
        raise ValuebenchError(
            f"The benchmark's `valuebench {arguments[0]}` failed: {''.join(lines[-2:]).strip()}"
        )
    return _Timed(time.perf_counter() - started, playing - started, lines)


def start_figures(scratch: Path) -> Iterator[Figure]:
    first, *later = (
        _run_command(
            "ceiling", "mahjong", "--games", 20, "--out", scratch / str(index), cache=scratch / "cache"
        )
        for index in range(4)
    )
    yield Figure("first_start_seconds", "First run, until play begins", first.seconds_to_play, "s")
    yield Figure(
        "later_start_seconds", "Later runs", float(np.median([run.seconds_to_play for run in later])), "s"
    )
    yield Figure(
        "help_seconds", "--help", float(np.median([_run_command("--help").seconds for _ in range(3)])), "s"
    )


def _weighed(out: Path, *arguments: str | int) -> tuple[float, dict[str, Any], float]:
    """Run `ceiling`, and return its seconds in all, its JSON, and its peak megabytes."""
    timed = _run_command(
        "ceiling", *arguments, "--json", "--out", out, wrapper=(sys.executable, "-c", _PEAK_MEMORY)
    )
    *_, result, peak = timed.lines
    return timed.seconds, json.loads(result), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def memory_figures(scratch: Path) -> Iterator[Figure]:
    for name, label, games, more in (
        ("usual", "Leduc", 660_000, ()),
        ("oracle", "Leduc with no player replays", 2_400_000, ("--player-replays", 0)),
    ):
        _, result, peak = _weighed(scratch / name, "leduc", "--games", games, *more)
        yield Figure(f"{name}_replays", label, result["replays"], "replays")
        yield Figure(f"{name}_snapshots", "Of so many", result["snapshots"], "snapshots")
        yield Figure(f"{name}_peak_megabytes", "Its peak memory", peak, "MB")


def protocol_figures(scratch: Path) -> Iterator[Figure]:
    size = ("mahjong", "--positions", "discard", "--snapshots", 3, "--replays", 200)
    (_, small, small_peak), (seconds, whole, peak) = (
        _weighed(scratch / str(games), *size, "--games", games)
        for games in (_PAPER_GAMES // 10, _PAPER_GAMES)
    )
    yield Figure("protocol_seconds", "The paper's protocol, all cores", seconds, "s")
    yield Figure("protocol_peak_megabytes", "Its peak memory", peak, "MB")
    yield Figure(
        "time_ratio", "Its playing time over a tenth's", whole["seconds"] / small["seconds"], "times"
    )
    yield Figure("memory_ratio", "Its peak memory over a tenth's", peak / small_peak, "times")
