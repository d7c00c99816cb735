"""Compares PPO's three kinds of critic, beside what the ceiling predicts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.ceiling import ceiling
from valuebench.api.clusters import cluster_at
from valuebench.api.genes import Given, given_genes
from valuebench.api.practice import Practice, sizes_of
from valuebench.api.result import Reported
from valuebench.api.schooling import MAX_SEEDS, Campus, need_pytorch, sized
from valuebench.errors import ValuebenchError
from valuebench.learn.findings import CriticComparison
from valuebench.learn.ppo.genes import Genes
from valuebench.learn.presets import COMPARISON
from valuebench.report.page import Page
from valuebench.report.reinforcement import comparison_page

_CEILING_GAMES = 1000


@dataclass(frozen=True, repr=False)
class ComparisonResult(Reported, CriticComparison):
    training_seconds: dict[str, float]  # Of one run of each arm. They show how equal the costs were.
    seconds: float
    out: Path

    def _page(self) -> Page:
        return comparison_page(self)

    def _fields(self) -> dict[str, Any]:
        return {name: value for name, value in super()._fields().items() if name != "training_seconds"}

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"training_seconds": self.training_seconds}


def compare_critics(
    game: Any,
    *,
    genes: Given = (),
    preset: str = "quick",
    start: str | Path | None = None,
    clone_games: int | None = None,
    opponents: Any = (),
    yardsticks: Any = (),
    rounds: int | None = None,
    round_games: int | None = None,
    test_games: int | None = None,
    seeds: int | None = None,
    decks: Any = (),
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    carry: Any = (),
    out: str | Path | None = None,
    progress: bool = True,
) -> ComparisonResult:
    """Runs `ppo` under each `critic_mode` at equal cost, on several `seeds`. docs/ppo.md has every option."""
    sizes = sizes_of(start, clone_games, rounds, round_games, test_games)
    size, given = sized(COMPARISON, preset, seeds=(seeds, 2, MAX_SEEDS), **sizes), given_genes(None, genes)
    if "critic_mode" in given:
        raise ValuebenchError("Every critic_mode is compared. Leave out that gene.")
    need_pytorch()
    campus = Campus(game, None, decks, seed, workers, device, progress, cluster_at(ray, carry, device))
    practice = Practice(campus, game, preset, size, start, opponents, yardsticks)
    from valuebench.learn.ppo.comparison import compare

    settings = {"genes": Genes(**given)._asdict(), "rounds": size.rounds}  # More seeds extend it.
    with practice.open("compare-critics", settings, out) as (school, task, _):
        placed: dict[str, Any] = {
            "workers": workers,
            "device": device,
            "ray": ray,
            "carry": carry,
            "progress": progress,
        }
        measured = ceiling(
            game, games=_CEILING_GAMES, decks=decks, seed=seed, out=school.folder.path / "ceiling", **placed
        )
        first, arms, seconds = compare(school, task, given, size.seeds, measured)
        return ComparisonResult(
            **vars(practice.setting),
            seeds=size.seeds,
            first_strength=first,
            ceiling=measured.ceiling,
            arms=tuple(arms),
            training_seconds=seconds,
            seconds=school.folder.seconds + measured.seconds,
            out=school.folder.path,
        ).write_files()
