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


class Checkpoints:
    """Making one takes the trial to the latest that the stage holds."""

    def __init__(self, folder: RunFolder, stage: str, trial: Trial) -> None:
        self._folder, self._stage, self._trial = folder, stage, trial
        self._slot, self._saved, progress = 0, time.monotonic(), {}
        for slot in filter(lambda slot: folder.has_shard(stage, slot), range(_SLOTS)):
            with np.load(folder.shard_path(stage, slot), allow_pickle=False) as state:
                progress[slot] = int(state["progress"])
        if progress:
            latest = max(progress, key=progress.__getitem__)
            with np.load(folder.shard_path(stage, latest), allow_pickle=False) as state:
                trial.restore(state)
            self._slot = (latest + 1) % _SLOTS

    @property
    def are_due(self) -> bool:
        return time.monotonic() > self._saved + _CHECKPOINT_SECONDS

    def write(self) -> float:
        """Returns the seconds since the last."""
        trial, before = self._trial, self._saved
        progress = np.array(trial.learner.updates + len(trial.looks))
        self._folder.write_shard(
            self._stage, self._slot, encode_shard({**trial.state(), "progress": progress})
        )
        self._slot, self._saved = (self._slot + 1) % _SLOTS, time.monotonic()
        return self._saved - before


def run_kept(school: School, trial: Trial, recipe: dict[str, Any]) -> None:
    folder, rounds, checkpoints = school.folder, trial.task.rounds, Checkpoints(school.folder, _STAGE, trial)
    if (begun := -(-trial.learner.updates // trial.round_updates)) > rounds:
        raise RunError(f"{folder.path} has come to round {begun}. Give --rounds {begun} or more.")
    done, total = trial.learner.updates, rounds * trial.round_updates
    if 0 < done < total:
        school.shown.say(f"Carrying on in {folder.path}: {done:,} of {total:,} updates are done.")

    def save_champion() -> None:
        figures = {"round": trial.best_round, "games": trial.looks[trial.best_round].games}
        save_net(folder.path / BEST_FILE, replace(trial.champion, recipe=recipe | {"ppo": figures}))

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
            if isinstance(event, Look) or checkpoints.are_due:
                folder.seconds += checkpoints.write()
    save_champion()
