"""Runs a trial in a run's folder, from which it can be carried on."""

import time
from dataclasses import replace
from typing import Any, Final

import numpy as np

from valuebench.errors import RunError
from valuebench.learn.findings import Look
from valuebench.learn.ppo.trial import Trial
from valuebench.learn.school import School
from valuebench.nets.stored import BEST_FILE, save_net
from valuebench.runs.folder import RunFolder, encode_shard

_STAGE: Final = "learner"
_SLOTS: Final = 2  # They take turns, so that damage to the latest checkpoint costs only one.
_CHECKPOINT_SECONDS: Final = 20


def _carry_on(folder: RunFolder, trial: Trial) -> int:
    """Returns the slot to write next."""
    progress = {}
    for slot in filter(lambda slot: folder.has_shard(_STAGE, slot), range(_SLOTS)):
        with np.load(folder.shard_path(_STAGE, slot), allow_pickle=False) as state:
            progress[slot] = int(state["progress"])
    if not progress:
        return 0
    latest = max(progress, key=progress.__getitem__)
    with np.load(folder.shard_path(_STAGE, latest), allow_pickle=False) as state:
        trial.restore(state)
    if (begun := -(-trial.learner.updates // trial.round_updates)) > trial.task.rounds:
        raise RunError(f"{folder.path} has come to round {begun}. Give --rounds {begun} or more.")
    return (latest + 1) % _SLOTS


def run_kept(school: School, trial: Trial, recipe: dict[str, Any]) -> None:
    folder, rounds, slot = school.folder, trial.task.rounds, _carry_on(school.folder, trial)
    done, total = trial.learner.updates, rounds * trial.round_updates
    if 0 < done < total:
        school.shown.say(f"Carrying on in {folder.path}: {done:,} of {total:,} updates are done.")

    def save_champion() -> None:
        figures = {"round": trial.best_round, "games": trial.looks[trial.best_round].games}
        save_net(folder.path / BEST_FILE, replace(trial.champion, recipe=recipe | {"ppo": figures}))

    saved = time.monotonic()
    with school.shown.track(f"PPO, for {total * trial.update_games:,} games", done, total) as advance:
        for event in trial.run():
            if isinstance(event, Look):
                found = event.strength
                school.shown.say(
                    f"Round {event.round}: {found.value:.3f} [{found.low:.3f}, {found.high:.3f}]"
                )
                save_champion()
            else:
                advance()
            for name, value in (
                {"strength": event.strength.value} if isinstance(event, Look) else event
            ).items():
                school.curves.add_scalar(f"ppo/{name}", value, trial.learner.updates * trial.update_games)
            if isinstance(event, Look) or time.monotonic() > saved + _CHECKPOINT_SECONDS:
                progress = np.array(trial.learner.updates + len(trial.looks))
                folder.write_shard(_STAGE, slot, encode_shard({**trial.state(), "progress": progress}))
                folder.seconds += time.monotonic() - saved
                slot, saved = (slot + 1) % _SLOTS, time.monotonic()
    save_champion()
