"""Runs PPO in a run's folder, with its checkpoints, its curves and its best weights."""

import json
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Final

import numpy as np

from valuebench.errors import RunError
from valuebench.nets.dense.network import DenseNetwork
from valuebench.nets.net import Net, deserialize, under
from valuebench.nets.stored import BEST_FILE, save_net
from valuebench.training.checkpoint import Checkpoint
from valuebench.training.context import Context
from valuebench.training.ppo_loop import History, PpoLoop, looks_from
from valuebench.training.results import Look

_CHECKPOINT: Final = "checkpoint"
_STEPS: Final = 100  # Of the progress bar.
_BAR: Final = 32  # The characters of a score of 1.


def history_of_format_1(context: Context) -> tuple[History, Net] | None:
    """Return the history and the latest policy of a checkpoint of format 1, unless there is a later one."""
    shards = [dict(np.load(path, allow_pickle=False)) for path in context.folder.whole_shards("learner")]
    if not shards or Checkpoint(context.folder.path, _CHECKPOINT).load():
        return None
    state = max(shards, key=lambda shard: int(shard["progress"]))
    description, best_round, capped, seconds, stored = json.loads(str(state["notes"]))
    champion, looks = (
        deserialize(context.game, "of this run", description, under("champion/", state)),
        looks_from(stored),
    )
    assert isinstance(champion.policy, DenseNetwork)
    average = {name: state[f"average/{name}"] for name in champion.policy.weights}
    games = looks[-1].games if looks else 0  # An unfinished round is played again, from the latest weights.
    latest = replace(champion, policy=replace(champion.policy, weights=average))
    return History(champion, best_round, looks, games, games, capped, seconds), latest


def save_champion(context: Context, history: History, recipe: dict[str, Any]) -> None:
    figures = {"round": history.best_round, "games": history.looks[history.best_round].games}
    save_net(context.folder.path / BEST_FILE, replace(history.champion, recipe=recipe | {"ppo": figures}))


def _curve_line(look: Look, looks: list[Look], by_score: bool) -> str:
    """Return a round's strength beside a bar, so that the lines of a run draw its curve."""
    found, first = look.strength, looks[0].strength
    share = found.value if by_score else 0.5 + found.value / (4 * (abs(first.value) + first.half_width) or 1)
    bar = "█" * round(_BAR * min(1, max(0, share)))
    figure = f"{found.value: .3f} [{found.low: .3f}, {found.high: .3f}]"
    return f"Round {look.round:>2}, {look.games:>10,} games: {figure} {bar}"


def run_in_folder(context: Context, loop: PpoLoop, recipe: dict[str, Any]) -> None:
    """Run the loop to its end, from the folder's checkpoint if there is one."""
    folder, checkpoint, task = context.folder, Checkpoint(context.folder.path, _CHECKPOINT), loop.task
    if stored := checkpoint.load():
        loop.restore(*stored)
    history = loop.history
    if not task.seconds and loop.done > loop.total:
        begun = -int(-loop.done * task.rounds // loop.total)
        raise RunError(f"{folder.path} has come to round {begun}. Give --rounds {begun} or more.")
    length = f"{loop.total / 60:g} minutes" if task.seconds else f"{loop.total:,} games"
    shown = int(_STEPS * min(1, loop.done / loop.total))
    if loop.done and shown < _STEPS:
        context.shown.say(f"Carrying on in {folder.path}: {history.games:,} games are done.")
    with ExitStack() as stack:
        advance = stack.enter_context(context.shown.track(f"PPO, for {length}", shown, _STEPS))
        if context.cluster and shown < _STEPS:
            service = stack.enter_context(context.cluster.serving(loop.actor))
            loop.actors, loop.workers = service.start, service.cores
        if task.seconds:
            loop.scale_up(context.threads.count)
        for event in loop.run():
            if isinstance(event, Look):
                context.shown.say(_curve_line(event, history.looks, context.game.only_wins_count))
                save_champion(context, history, recipe)
            for name, value in (
                {"strength": event.strength.value} if isinstance(event, Look) else event
            ).items():
                context.curves.add_scalar(f"ppo/{name}", value, history.games)
            if isinstance(event, Look) or checkpoint.is_due:
                checkpoint.save(*loop.state())
            while shown < int(_STEPS * min(1, loop.done / loop.total)):
                shown += 1
                advance()
    save_champion(context, history, recipe)
