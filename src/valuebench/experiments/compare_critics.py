"""`compare_critics` trains by PPO with each kind of critic, beside what the ceiling predicts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.ceiling import ceiling
from valuebench.api.config.base import command
from valuebench.api.config.ppo import CompareCriticsConfig
from valuebench.api.config.shared import ClusterOptions, ComputeOptions
from valuebench.api.ppo_run import PpoRun
from valuebench.api.result import Reported
from valuebench.api.training_run import need_pytorch
from valuebench.report.page import Page
from valuebench.report.reinforcement import comparison_page
from valuebench.training.hyperparameters import PPOConfig, as_genes
from valuebench.training.results import CriticComparison

_CEILING_GAMES = 1000


@dataclass(frozen=True, repr=False)
class ComparisonResult(Reported, CriticComparison):
    """The strength and the gradient's variance under each kind of critic."""

    training_seconds: dict[str, float]  # Of one run of each arm. They show how equal the costs were.
    seconds: float
    out: Path

    def _page(self) -> Page:
        return comparison_page(self)

    def _fields(self) -> dict[str, Any]:
        return {name: value for name, value in super()._fields().items() if name != "training_seconds"}

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"training_seconds": self.training_seconds}


@command(CompareCriticsConfig)
def compare_critics(config: CompareCriticsConfig) -> ComparisonResult:
    """Run `ppo` under each `critic_mode` at equal cost, on several seeds. See docs/guides/ppo.md."""
    size, given = config.size, config.hyperparameters(None)
    need_pytorch()
    run = PpoRun(config)
    from valuebench.experiments.comparison import compare

    settings = {
        "genes": as_genes(PPOConfig(**given)._asdict()),
        "rounds": size.rounds,
    }  # More seeds extend it.
    if stored := run.finished_by_release(ComparisonResult, run.task_settings | settings):
        return stored
    with run.open_task(settings) as (context, task, _):
        options = config.keywords(ComputeOptions, ClusterOptions, decks=config.decks)
        measured = ceiling(config.game, games=_CEILING_GAMES, out=context.folder.path / "ceiling", **options)
        first, arms, seconds = compare(context, task, given, size.seeds, measured)
        return ComparisonResult(
            **vars(run.setting),
            seeds=size.seeds,
            first_strength=first,
            ceiling=measured.ceiling,
            arms=tuple(arms),
            training_seconds=seconds,
            seconds=context.folder.seconds + measured.seconds,
            out=context.folder.path,
        ).write_files()
