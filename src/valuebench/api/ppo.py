"""Trains a policy by PPO."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.genes import Given, given_genes
from valuebench.api.practice import Practice, sizes_of
from valuebench.api.result import WithWeights
from valuebench.api.schooling import Campus, check_variety, need_pytorch, sized
from valuebench.learn.findings import Reinforced
from valuebench.learn.ppo.genes import Genes, spelt
from valuebench.learn.presets import PPO
from valuebench.report.page import Page
from valuebench.report.reinforcement import ppo_page


@dataclass(frozen=True, repr=False)
class PpoResult(WithWeights, Reinforced):
    seconds: float
    out: Path

    def _page(self) -> Page:
        return ppo_page(self)


def ppo(
    game: Any,
    *,
    critic_mode: str | None = None,
    genes: Given = (),
    preset: str = "quick",
    start: str | Path | None = None,
    clone_games: int | None = None,
    opponents: Any = (),
    yardsticks: Any = (),
    rounds: int | None = None,
    round_games: int | None = None,
    test_games: int | None = None,
    decks: Any = (),
    variety: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> PpoResult:
    """From the weights `start`, or else a new clone of `rules`. `critic_mode` is by default `standalone`.

    The same call carries on an interrupted run, and one with more `rounds` extends a finished one.
    docs/ppo.md has every option.
    """
    size = sized(PPO, preset, **sizes_of(start, clone_games, rounds, round_games, test_games))
    chosen = Genes(
        **given_genes(None, {"critic_mode": Genes().critic_mode} | given_genes(critic_mode, genes))
    )
    check_variety(game, variety)
    need_pytorch()
    campus = Campus(game, None, decks, seed, workers, device, progress)
    settings = {"genes": spelt(chosen), "variety": campus.vary_decks(variety)}
    practice = Practice(campus, game, preset, size, start, opponents, yardsticks)
    from valuebench.learn.ppo.keeping import run_kept
    from valuebench.learn.ppo.trial import Trial
    from valuebench.learn.watching import Stream

    with practice.open("ppo", settings, out) as (school, task, recipe):
        trial = Trial(
            task, chosen, school.key(Stream.TRIALS), school.key(Stream.TESTS), school.device, school.crew
        )
        run_kept(school, trial, recipe)
        return PpoResult(
            **vars(practice.setting),
            genes=spelt(chosen),
            best_round=trial.best_round,
            rounds=tuple(trial.looks),
            notes=(f"{trial.capped:,} games reached the length cap, and counted as ended there.",)
            * bool(trial.capped),
            seconds=school.folder.seconds,
            out=school.folder.path,
        ).write_files()
