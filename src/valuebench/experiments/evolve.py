"""`evolve` searches genetically for PPO's best critic and hyperparameters."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from valuebench.api.config.base import command
from valuebench.api.config.ppo import EvolveConfig
from valuebench.api.ppo_run import PpoRun
from valuebench.api.result import WithWeights
from valuebench.api.training_run import check_variety
from valuebench.errors import need_extra
from valuebench.nets.stored import BEST_FILE, save_net
from valuebench.report.page import Page
from valuebench.report.reinforcement import evolution_page
from valuebench.training.hyperparameters import EVOLVED, PPOConfig, as_genes
from valuebench.training.results import Evolved


@dataclass(frozen=True, repr=False)
class EvolveResult(WithWeights, Evolved):
    """Every run of the search, and the winner's fitness on fresh seeds."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return evolution_page(self)


@command(EvolveConfig)
def evolve(config: EvolveConfig) -> EvolveResult:
    """Find the hyperparameters whose worst late evaluation is best, and score them on fresh seeds.

    Those that are given stay fixed. The same call resumes an interrupted run, and one with more
    `generations` extends a finished one. docs/guides/ppo.md describes the method.
    """
    size, pinned = config.size, config.hyperparameters(config.critic_mode)
    check_variety(config.game, config.variety)
    need_extra("evolve", "optuna", "torch", "tensorboard")
    run = PpoRun(config)
    settings = {name: getattr(size, name) for name in ("rounds", "seeds", "population", "tail")}
    settings |= {"pinned": as_genes(pinned), "defaults": PPOConfig(), "evolved": EVOLVED}
    settings["optuna"] = version("optuna")  # Another might breed other children from the same parents.
    from valuebench.experiments import evolution

    if stored := run.finished_by_release(EvolveResult, run.task_settings | settings):
        return stored
    with run.open_task(settings) as (context, task, recipe):
        verdict, net = evolution.evolve(context, task, size, pinned)
        save_net(context.folder.path / BEST_FILE, replace(net, recipe=recipe | {"genes": verdict.genes}))
        return EvolveResult(
            **vars(run.setting),
            **verdict._asdict(),
            tail=size.tail,
            seeds=size.seeds,
            seconds=context.folder.seconds,
            out=context.folder.path,
        ).write_files()
