"""`crossvalidate` and `ablate` train critics, and compare them with the ceiling on its own positions."""

from dataclasses import dataclass
from pathlib import Path

from valuebench.api.ceiling import ceiling
from valuebench.api.config.base import command
from valuebench.api.config.shared import ComputeOptions
from valuebench.api.config.training import AblateConfig, CriticOptions, CrossvalidateConfig
from valuebench.api.decks import as_sources
from valuebench.api.result import Reported
from valuebench.api.training_run import TrainingRun, need_pytorch
from valuebench.api.weights import load_critic, weights_name
from valuebench.report.critics import critics_page
from valuebench.report.page import Page
from valuebench.training.results import Critics


@dataclass(frozen=True, repr=False)
class CriticsResult(Reported, Critics):
    """Each critic's accuracy, beside the ceiling."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return critics_page(self)


@command(CrossvalidateConfig)
def crossvalidate(config: CrossvalidateConfig) -> CriticsResult:
    """Train an oracle transformer critic and a blind one, and audit them on the ceiling's positions."""
    return _examine(config)


@command(AblateConfig)
def ablate(config: AblateConfig) -> CriticsResult:
    """Vary a critic's data, capacity, information, targets and lookahead, on the ceiling's positions."""
    return _examine(config)


def _examine(config: CriticOptions) -> CriticsResult:
    need_pytorch()
    run, size = TrainingRun(config, config.policy), config.size
    from valuebench.experiments import critic_arms
    from valuebench.experiments.eval_set import EvalSet

    others = {weights_name(each): load_critic(run.game, each) for each in as_sources(config.weights)}
    # A folder of 0.1.0's does not compare optimizers, and must refuse another number of epochs.
    given = {"epochs": config.epochs} if config.epochs and run.released else {}
    with run.open(size._asdict() | given) as context:
        options = config.keywords(ComputeOptions, decks=config.decks, out=context.folder.path / "ceiling")
        measured = ceiling(
            config.game, policy=config.policy, games=size.exam_games, save_snapshots=True, **options
        )
        experiment = critic_arms.ablate if isinstance(config, AblateConfig) else critic_arms.cross_validate
        found = experiment(context, EvalSet(context, measured.table), size, others, run.decks)
        seconds = context.folder.seconds + measured.seconds
        return CriticsResult(**vars(found), seconds=seconds, out=context.folder.path).write_files()
