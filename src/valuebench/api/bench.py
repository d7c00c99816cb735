"""Speed and memory, as ratios taken in one run."""

import json
import os
import platform
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rich.console import Group

from valuebench.api.benchmarks.ptcg import ptcg_figures
from valuebench.api.benchmarks.selfplay import self_play_figures
from valuebench.api.benchmarks.streams import cpu_figures, gpu_figures, tuning_figures
from valuebench.api.benchmarks.timing import Figure, median_round
from valuebench.api.ceiling import ceiling
from valuebench.api.decks import as_sources
from valuebench.api.names import load_engine, load_game
from valuebench.engine.batch import Batch
from valuebench.engine.cuda import driver
from valuebench.engine.policy import RULES
from valuebench.engine.random import derive_keys
from valuebench.errors import ValuebenchError
from valuebench.files import CACHE_VARIABLE
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.report import terminal
from valuebench.runs.executor import available_cores
from valuebench.runs.progress import Progress

_PAPER_GAMES = 5000
_ADAPTER_REPLAYS = 16
# A child inherits its parent's peak memory, so a small process stands between us and the one measured.
_PEAK_MEMORY = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True, repr=False)
class BenchResult:
    machine: str
    figures: tuple[Figure, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"machine": self.machine} | {figure.key: figure.value for figure in self.figures}

    def __rich__(self) -> Group:
        rows = [(figure.label, _shown(figure.value), figure.unit) for figure in self.figures]
        return Group(terminal.plain(self.machine), terminal.table(("Benchmark", "Value", ""), [*rows]))

    def __repr__(self) -> str:
        return terminal.as_text(self)


def _shown(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.2f}"


def bench(parts: Sequence[str] = (), *, decks: Any = (), progress: bool = True) -> BenchResult:
    """Runs the named parts, or all that need no GPU. docs/usage.md lists them."""
    shown, figures = Progress(shown=progress), list[Figure]()
    known = [*_PARTS, *_PARTS_WITH_DECKS]
    for part in parts:
        if part not in known:
            raise ValuebenchError(f"There is no benchmark {part!r}. Choose from {', '.join(known)}.")
    gpu = f", {driver.find_gpu().name}" if _GPU_PARTS & set(parts) else ""
    load_decks(as_sources(decks))
    if not parts or set(parts) - {"ptcg", "selfplay"}:
        load_engine(load_game("mahjong"), shown)
    for part in parts or [each for each in known if each not in _GPU_PARTS]:
        shown.say(f"Benchmarking: {part}...")
        with TemporaryDirectory() as scratch:
            figures += (
                _PARTS[part](Path(scratch)) if part in _PARTS else _PARTS_WITH_DECKS[part](decks, shown)
            )
    system = f"{platform.machine()}, {platform.system()}, Python {platform.python_version()}"
    machine = f"{available_cores()} cores, {system}{gpu}"
    return BenchResult(machine, tuple(figures))


def _expert_rate(seed: int) -> float:
    engine, games = load_engine(load_game("mahjong"), Progress()), np.arange(15_000)
    started = time.perf_counter()
    batch = Batch.start(engine, derive_keys(seed, 0, games), derive_keys(seed, 1, games))
    RULES.play(batch)
    return int(batch.lanes["prompts"].sum()) / (time.perf_counter() - started)


def _riichienv_rate(seed: int) -> float:
    """Its own documented loop, with its logging off."""
    from riichienv import RiichiEnv

    choose, decisions = random.Random(seed).choice, 0
    env = RiichiEnv(seed=seed, skip_mjai_logging=True)
    started = time.perf_counter()
    for _ in range(500):
        observations = env.reset()
        while not env.done():
            decisions += len(observations)
            observations = env.step(
                {seat: choose(seen.legal_actions()) for seat, seen in observations.items()}
            )
    return decisions / (time.perf_counter() - started)


def _speed(scratch: Path) -> Iterator[Figure]:
    installed = find_spec("riichienv") is not None
    ours, theirs = median_round(_expert_rate, _riichienv_rate if installed else lambda _: 1.0)
    yield Figure("expert_decisions_per_second", "Mahjong, expert play, one core", ours, "decisions/s")
    unit = "decisions/s" if installed else "needs: pip install riichienv"
    yield Figure(
        "riichienv_decisions_per_second", "riichienv, random play", theirs if installed else None, unit
    )
    yield Figure("speed_ratio", "Ours over riichienv's", ours / theirs if installed else None, "times")


def _cores(scratch: Path) -> Iterator[Figure]:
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
    """Runs `valuebench` in a new process, as a user would."""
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


def _start(scratch: Path) -> Iterator[Figure]:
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
    """Of a `ceiling` run: its seconds in all, its JSON, and its peak megabytes."""
    timed = _run_command(
        "ceiling", *arguments, "--json", "--out", out, wrapper=(sys.executable, "-c", _PEAK_MEMORY)
    )
    *_, result, peak = timed.lines
    return timed.seconds, json.loads(result), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def _memory(scratch: Path) -> Iterator[Figure]:
    for name, label, games, more in (
        ("usual", "Leduc", 660_000, ()),
        ("oracle", "Leduc with no player replays", 2_400_000, ("--player-replays", 0)),
    ):
        _, result, peak = _weighed(scratch / name, "leduc", "--games", games, *more)
        yield Figure(f"{name}_replays", label, result["replays"], "replays")
        yield Figure(f"{name}_snapshots", "Of so many", result["snapshots"], "snapshots")
        yield Figure(f"{name}_peak_megabytes", "Its peak memory", peak, "MB")


def _protocol(scratch: Path) -> Iterator[Figure]:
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


def _bare_rate(game: Any, seed: int) -> float:
    """The loop that anyone would write: clone a position, and play it out at random."""
    rng, decisions, started = random.Random(seed), 0, time.perf_counter()

    def play(state: Any, positions: list[Any] | None) -> int:
        count = 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, chances = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(outcomes, chances)[0])
                continue
            if positions is not None and state.current_player() == 0:
                positions.append(state.clone())
            state.apply_action(rng.choice(state.legal_actions()))
            count += 1
        state.returns()
        return count

    while time.perf_counter() < started + 1:
        positions: list[Any] = []
        decisions += play(game.new_initial_state(), positions)
        for position in rng.sample(positions, min(3, len(positions))):
            decisions += sum(play(position.clone(), None) for _ in range(_ADAPTER_REPLAYS))
    return decisions / (time.perf_counter() - started)


def _adapter(scratch: Path) -> Iterator[Figure]:
    def our_rate(name: str, games: int, seed: int) -> float:
        size: dict[str, Any] = {
            "games": games,
            "replays": _ADAPTER_REPLAYS,
            "player_replays": 0,
            "seed": seed,
        }
        run = ceiling(
            f"openspiel:{name}",
            policy="random",
            workers=1,
            out=scratch / f"{name}-{seed}",
            progress=False,
            **size,
        )
        return (run.decisions or 0) / run.seconds

    for name, games in (("leduc_poker", 1000), ("connect_four", 300), ("backgammon", 10)):
        label, ratio, unit = (
            f"OpenSpiel {name}, time over a bare loop's",
            None,
            "needs: pip install open_spiel",
        )
        if find_spec("pyspiel"):
            import pyspiel

            bare, ours = median_round(
                partial(_bare_rate, pyspiel.load_game(name)), partial(our_rate, name, games)
            )
            ratio, unit = bare / ours, "times"
        yield Figure(f"{name}_time_ratio", label, ratio, unit)


_PARTS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "speed": _speed,
    "cores": _cores,
    "adapter": _adapter,
    "start": _start,
    "protocol": _protocol,
    "memory": _memory,
}
_PARTS_WITH_DECKS = {
    "ptcg": ptcg_figures,
    "streams": cpu_figures,
    "selfplay": self_play_figures,
    "cuda": gpu_figures,
    "tunings": tuning_figures,
}
_GPU_PARTS = {"cuda", "tunings"}
