"""The three kinds of critic, at equal cost and over several seeds."""

from typing import Any, Final

from valuebench.experiments.sweep import Entry, Outcome, over_seeds, run_sweep
from valuebench.stats.analysis import Analysis
from valuebench.stats.estimate import Estimate
from valuebench.training.context import Context
from valuebench.training.hyperparameters import CRITIC_FREE, SHARED, STANDALONE, PPOConfig
from valuebench.training.keys import Stream
from valuebench.training.ppo_loop import Task
from valuebench.training.results import CriticArm
from valuebench.training.trainer import Diverged

_INHERITED: Final = "pretrained"


def _left_by(ceiling: Estimate | None) -> Estimate | None:
    return ceiling and Estimate(1 - ceiling.value, 1 - ceiling.high, 1 - ceiling.low)


def compare(
    context: Context, task: Task, given: dict[str, Any], seeds: int, measured: Analysis
) -> tuple[Estimate, list[CriticArm], dict[str, float]]:
    """The strength at the start, the arms, and each arm's mean seconds of training."""
    arms = {mode: PPOConfig(mode, **given) for mode in (CRITIC_FREE, SHARED, STANDALONE)}
    if task.start.critic:
        arms[_INHERITED] = arms[STANDALONE]
    entries = [
        Entry(
            config,
            context.key(Stream.TRIALS, seed),
            context.key(Stream.TESTS, seed),
            name == _INHERITED,
            measures_variance=True,
        )
        for seed in range(seeds)
        for name, config in arms.items()
    ]
    outcomes = run_sweep(context, task, "runs", f"Training {len(entries)} times", entries)
    by_arm = {name: outcomes[number :: len(arms)] for number, name in enumerate(arms)}
    if failed := [name for name, runs in by_arm.items() if any(each.has_diverged for each in runs)]:
        raise Diverged(f"Training has diverged under {failed[0]}. Lower --learning-rate.")

    def arm(name: str, runs: list[Outcome]) -> CriticArm:
        leads = [
            one.strengths[-1] - free.strengths[-1]
            for one, free in zip(runs, by_arm[CRITIC_FREE], strict=True)
        ]
        are_measured = all(each.variances for each in runs)
        trained, baseline = (
            over_seeds([each.variances[kind] for each in runs]) if are_measured else None for kind in range(2)
        )
        sees_all = (name != SHARED and arms[name].oracle_critic) or context.game.perfect_information
        limit = None if name == CRITIC_FREE else measured.ceiling if sees_all else measured.player_ceiling
        strength = over_seeds([each.strengths[-1] for each in runs])
        return CriticArm(
            name,
            runs[0].games,
            strength,
            None if name == CRITIC_FREE else over_seeds(leads),
            trained,
            baseline,
            _left_by(limit),
        )

    seconds = {name: sum(each.seconds for each in runs) / seeds for name, runs in by_arm.items()}
    return (
        over_seeds([each.strengths[0] for each in by_arm[CRITIC_FREE]]),
        [arm(*each) for each in by_arm.items()],
        seconds,
    )
