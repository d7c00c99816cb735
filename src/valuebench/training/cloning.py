"""Behaviour cloning (Pomerleau 1988): a policy imitates a teacher, and a critic predicts its games."""

from collections.abc import Callable, Mapping
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, Final

from torch import Tensor

from valuebench.engine.contract import BLIND, ORACLE
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.nets.net import Net
from valuebench.nets.sparse import SparseNetwork
from valuebench.training.context import Context
from valuebench.training.dataset import (
    REPLAYS,
    Datasets,
    Demonstrations,
    epochs_for,
    shard_games_for,
    typical_actions,
    value_unit,
)
from valuebench.training.evaluation import argmax_of
from valuebench.training.keys import Stream
from valuebench.training.models import Model, new_network
from valuebench.training.presets import Training
from valuebench.training.stages import fit_stage
from valuebench.training.supervised import Fit
from valuebench.training.trajectories import Trajectories

_SMOOTHING: Final = 0.1  # The share of a choice that is spread over all moves, so that a search tries them.
_DECISIONS_A_GAME: Final = 24  # Those that are recorded, where the teacher's games are cheap.
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 2000
_DISTILLED_GAMES: Final = 3000


def cloning_loss(batch: Trajectories, log_probs: Tensor, first: Model) -> Tensor:
    """Return the cross-entropy of the teacher's moves, with label smoothing."""
    targets = _SMOOTHING / batch.counts.repeat(batch.counts)
    targets[batch.firsts + batch.chosen] += 1 - _SMOOTHING
    return -(first.tensor(targets) @ log_probs) / len(batch)


def demonstrate(
    context: Context, teacher: CompiledSimulator, games: int, target: str = "td", prefix: str = ""
) -> Datasets:
    """Record the teacher's games, and a tenth as many to hold out."""
    is_cheap = isinstance(teacher.policy, CompiledPolicy)
    rate = min(1.0, _DECISIONS_A_GAME / typical_actions(teacher, context.blanks)) if is_cheap else 1.0

    def recorded(stage: str, title: str, stream: Stream, count: int, replays: int) -> list[Path]:
        sizes = context.key(stream), count, shard_games_for(teacher, count)
        source = Demonstrations(
            teacher, context.blanks, *sizes, context.reads_summary, (BLIND, ORACLE), rate, replays=replays
        )
        return context.dataset(prefix + stage, title, source)

    held_out, replays = min(_MOST_HELD_OUT, ceil(games * _HELD_OUT_SHARE)), REPLAYS * (target == "replayed")
    return (
        recorded(
            "teacher",
            f"Watching {games:,} games of {teacher.policy_name}",
            Stream.DEMONSTRATIONS,
            games,
            replays,
        ),
        recorded("held-out", f"And {held_out:,} to hold out", Stream.HELD_OUT, held_out, 0),
    )


def clone(
    context: Context,
    datasets: Callable[[], Datasets],
    size: Training,
    recipe: Mapping[str, Any],
    *,
    target: str = "td",
    with_oracle: bool = True,
    name: str = "cloned",
) -> Net:
    """Fit a new policy with its value head and, if asked, a critic that sees the hidden cards."""

    def plan() -> dict[str, Fit]:
        key, unit = context.key(Stream.FITTING), value_unit(context.simulator.engine, context.blanks)
        new, shards = partial(new_network, context.features, size.shape, key, unit), datasets()
        optimizer = size.optimizer._replace(epochs=epochs_for(shards[0], size.optimizer))
        fits = {"policy": Fit(new(BLIND), *shards, optimizer, key, target, cloning_loss)}
        return fits | ({"critic": Fit(new(ORACLE), *shards, optimizer, key, target)} if with_oracle else {})

    return fit_stage(context, name, "Cloning", plan, recipe)


def _playing(simulator: CompiledSimulator, net: Net) -> CompiledSimulator:
    teacher = CompiledSimulator(simulator.engine, argmax_of(simulator.engine, net))
    teacher.recipe = partial(_playing, simulator, net)
    return teacher


def made_sparse(context: Context, net: Net, size: Training) -> Net:
    """Return the weights as they are or, if their policy is a dense one of format 1, a clone of it."""
    if net.policy is None or isinstance(net.policy, SparseNetwork):
        return net
    context.shown.say("These weights are of format 1, so their policy is first cloned into a sparse network.")
    datasets = partial(
        demonstrate, context, _playing(context.simulator, net), _DISTILLED_GAMES, prefix="distilled-"
    )
    return clone(context, datasets, size, {"teacher": net.recipe}, name="distilled")
