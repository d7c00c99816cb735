"""`ppo` trains a policy by proximal policy optimization."""

from dataclasses import dataclass
from pathlib import Path

from valuebench.api.config.base import command
from valuebench.api.config.ppo import PpoConfig
from valuebench.api.ppo_run import PpoRun
from valuebench.api.result import WithWeights
from valuebench.api.training_run import check_variety, need_pytorch
from valuebench.learn.findings import Reinforced
from valuebench.learn.ppo.genes import STANDALONE, Genes, spelt
from valuebench.report.page import Page
from valuebench.report.reinforcement import ppo_page


@dataclass(frozen=True, repr=False)
class PpoResult(WithWeights, Reinforced):
    """The policy's strength after each round. `weights` is the file of the best."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return ppo_page(self)


@command(PpoConfig)
def ppo(config: PpoConfig) -> PpoResult:
    """Train a policy by PPO, from the weights `start` or else from a new clone of `rules`.

    The same call resumes an interrupted run, and one with more `rounds` extends a finished one.
    docs/guides/ppo.md describes the method.
    """
    chosen = Genes(**config.genes(config.critic_mode or STANDALONE))
    check_variety(config.game, config.variety)
    need_pytorch()
    run = PpoRun(config)
    settings = {"genes": spelt(chosen), "variety": run.vary_decks(config.variety)}
    from valuebench.learn.ppo.keeping import run_kept
    from valuebench.learn.ppo.trial import Trial
    from valuebench.learn.watching import Stream

    with run.open_task(settings) as (school, task, recipe):
        trial = Trial(
            task, chosen, school.key(Stream.TRIALS), school.key(Stream.TESTS), school.device, school.crew
        )
        run_kept(school, trial, recipe)
        return PpoResult(
            **vars(run.setting),
            genes=spelt(chosen),
            best_round=trial.best_round,
            rounds=tuple(trial.looks),
            notes=(f"{trial.capped:,} games reached the length cap, and counted as ended there.",)
            * bool(trial.capped),
            seconds=school.folder.seconds,
            out=school.folder.path,
        ).write_files()
