"""Trains one tower on shards that stream from disk, a few at a time."""

import json
import time
from collections.abc import Callable
from math import isfinite
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from valuebench.errors import ValuebenchError, WeightsError
from valuebench.learn.course import Course
from valuebench.learn.pupil import Pupil, first_tower
from valuebench.nets.net import Tower
from valuebench.nets.stored import read_arrays, write_arrays

_CHECKPOINT_SECONDS: Final = 20
_LOOKS: Final = 8  # At the held-out games, in one fit.

Log = Callable[[str, float, int], None]


class Fitted(NamedTuple):
    tower: Tower
    examples: int  # With repeats.
    held_out: float | None  # See `Pupil.score`.


class _Checkpoint:
    """All that a fit needs to go on as if it had never stopped. A damaged one counts as none."""

    def __init__(self, path: Path, pupil: Pupil) -> None:
        self.path, self.pupil = path, pupil
        self.windows, self.examples, self.score = 0, 0, None
        try:
            description, arrays = read_arrays(path)
        except WeightsError:
            return
        self.windows, self.examples, self.score = json.loads(description)
        pupil.restore(arrays)

    def save(self) -> None:
        write_arrays(self.path, json.dumps([self.windows, self.examples, self.score]), self.pupil.state())


def fit(
    course: Course,
    checkpoint: Path,
    device: str,
    log: Log,
    advance: Callable[[], None],
    check: Callable[[], None],
) -> Fitted:
    """`advance` is called after each window, and `check` before each step. The checkpoint stays."""
    pupil, windows = Pupil(course, course.start or first_tower(course), device), course.windows()
    done, saved = _Checkpoint(checkpoint, pupil), time.monotonic()
    for _ in range(done.windows):
        advance()
    for number in range(done.windows, len(windows)):
        if examples := pupil.read(windows[number], course.teaching):
            order = np.random.default_rng([course.key, number]).permutation(len(examples))
            steps = np.array_split(order, -(-len(order) // course.pace.batch))
            losses = []
            for step, rows in enumerate(steps):
                check()
                losses.append(pupil.learn(examples, rows, (number + step / len(steps)) / len(windows)))
            if not isfinite(sum(losses)):
                raise ValuebenchError("Training has diverged: its loss is no longer a number.")
            done.examples += len(examples)
            log("loss", float(np.mean(losses)), done.examples)
        done.windows = number + 1
        if done.windows * _LOOKS // len(windows) > number * _LOOKS // len(windows):
            done.score = pupil.score()
            if done.score is not None:
                log("held_out", done.score, done.examples)
        if done.windows == len(windows) or time.monotonic() > saved + _CHECKPOINT_SECONDS:
            done.save()
            saved = time.monotonic()
        advance()
    return Fitted(pupil.tower(), done.examples, done.score)
