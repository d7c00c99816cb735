"""`bench` runs the benchmarks. They report ratios taken in one run, since a machine's speed drifts."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Group

from valuebench.api.config.base import command
from valuebench.api.config.machines import BenchConfig
from valuebench.api.decks import as_sources
from valuebench.api.names import load_engine, load_game
from valuebench.benchmarks import commands, loops, peers
from valuebench.benchmarks.ptcg import ptcg_figures
from valuebench.benchmarks.selfplay import gpu_learner_figures, learner_figures, self_play_figures
from valuebench.benchmarks.streams import cpu_figures, gpu_figures, tuning_figures
from valuebench.benchmarks.timing import Figure
from valuebench.engine.cuda import driver
from valuebench.errors import ValuebenchError
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.report import terminal
from valuebench.runs.executor import available_cores


@dataclass(frozen=True, repr=False)
class BenchResult:
    """The figures of each part that was run, and the machine that gave them."""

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


@command(BenchConfig)
def bench(config: BenchConfig) -> BenchResult:
    """Measure speed and memory on this machine. docs/reference/results.md says what each part measures."""
    parts, decks, shown, figures = config.parts, config.decks, config.shown, list[Figure]()
    known = [*_PARTS, *_PARTS_WITH_DECKS]
    for part in parts:
        if part not in known:
            raise ValuebenchError(f"There is no benchmark {part!r}. Choose from {', '.join(known)}.")
    gpu = f", {driver.find_gpu().name}" if _GPU_PARTS & set(parts) else ""
    load_decks(as_sources(decks))
    if not parts or set(parts) - {"loops", "ptcg", "learner", "selfplay"}:
        load_engine(load_game("mahjong"), shown)
    for part in parts or [each for each in known if each not in _GPU_PARTS]:
        shown.say(f"Benchmarking: {part}...")
        with TemporaryDirectory() as scratch:
            made = _PARTS[part](Path(scratch)) if part in _PARTS else _PARTS_WITH_DECKS[part](decks, shown)
            for figure in made:
                figures.append(figure)
                shown.say(f"  {figure.key}: {_shown(figure.value)}")  # A run that is cut off keeps these.
    system = f"{platform.machine()}, {platform.system()}, Python {platform.python_version()}"
    machine = f"{available_cores()} cores, {system}{gpu}"
    return BenchResult(machine, tuple(figures))


_PARTS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "speed": peers.speed_figures,
    "mahjax": peers.mahjax_figures,
    "cores": commands.cores_figures,
    "adapter": peers.adapter_figures,
    "loops": loops.loop_figures,
    "start": commands.start_figures,
    "protocol": commands.protocol_figures,
    "memory": commands.memory_figures,
}
_PARTS_WITH_DECKS = {
    "ptcg": ptcg_figures,
    "streams": cpu_figures,
    "learner": learner_figures,
    "selfplay": self_play_figures,
    "cuda": gpu_figures,
    "tunings": tuning_figures,
    "cuda-learner": gpu_learner_figures,
}
_GPU_PARTS = {"cuda", "tunings", "cuda-learner"}
