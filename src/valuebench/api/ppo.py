"""`ppo` trains a policy by proximal policy optimization."""

from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Final

from valuebench.api.config.base import command
from valuebench.api.config.ppo import PpoConfig
from valuebench.api.ppo_run import PpoRun
from valuebench.api.result import WithWeights
from valuebench.api.training_run import check_variety, need_pytorch
from valuebench.report.page import Page
from valuebench.report.reinforcement import ppo_page
from valuebench.training.keys import Stream
from valuebench.training.results import Reinforced

_TIMED_ROUNDS: Final = (4, 40)  # There is one every two minutes, within these limits.


@dataclass(frozen=True, repr=False)
class PpoResult(WithWeights, Reinforced):
    """The policy's strength after each round. `weights` is the file of the best."""

    seconds: float  # Of training, without the evaluations.
    out: Path

    def _page(self) -> Page:
        return ppo_page(self)


@command(PpoConfig)
def ppo(config: PpoConfig) -> PpoResult:
    """Train a policy by PPO, from the weights `start`, those that we ship, or a new clone of `rules`.

    The same call resumes an interrupted run, and one with more `minutes` or `rounds` extends a finished one.
    docs/guides/ppo.md describes the method.
    """
    minutes = config.minutes
    config.hyperparameters(config.critic_mode)  # This refuses a bad one before any work.
    check_variety(config.game, config.variety)
    need_pytorch()
    run = PpoRun(config, against=config.against, prefers_shipped=True)
    chosen = run.defaults._replace(**config.hyperparameters(config.critic_mode or run.defaults.critic_mode))
    settings = {"genes": chosen.genes(), "is_timed": minutes is not None} | config.widths
    from valuebench.training.ppo_folder import history_of_format_1, run_in_folder
    from valuebench.training.ppo_loop import PpoLoop

    with run.open(run.task_settings | settings) as context:
        history, latest = history_of_format_1(context) or (None, None)
        if not (history and len(history.looks) > config.size.rounds):
            task = run.task(context, latest, config.widths)
            if minutes is not None:
                rounds = config.rounds or min(max(ceil(minutes / 2), _TIMED_ROUNDS[0]), _TIMED_ROUNDS[1])
                task = replace(task, seconds=60 * minutes, rounds=rounds)
            keys = context.key(Stream.TRIALS), context.key(Stream.TESTS)
            loop = PpoLoop(task, chosen, *keys, context.device, context.threads)
            loop.history = history or loop.history
            run_in_folder(context, loop, run.recipe(settings, task.start))
            history = loop.history
        capped = f"{history.capped:,} games reached the length cap, and were lost by the seat that stalled."
        return PpoResult(
            **vars(run.setting),
            genes=run.released["genes"] if run.released else chosen.genes(),
            best_round=history.best_round,
            rounds=tuple(history.looks),
            games=history.games,
            notes=(capped,) * bool(history.capped),
            seconds=history.seconds + (0 if latest else context.folder.seconds),
            out=context.folder.path,
        ).write_files()
