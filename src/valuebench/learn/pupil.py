"""A tower that is fitted to a dataset: its losses, and its score."""

from pathlib import Path
from typing import Any, Final

import numpy as np
import torch

from valuebench.engine.traits import Ints
from valuebench.errors import ValuebenchError
from valuebench.learn.course import Course
from valuebench.learn.lessons import Choices, Positions, Teaching
from valuebench.learn.tensors import new_tower
from valuebench.learn.trainee import PREDICTED_AT_ONCE, Trainee
from valuebench.nets.net import Tower
from valuebench.nets.reading import reading_of

_WARM_UP: Final = 0.03
_DECAY_FROM: Final = 0.4


class Pupil(Trainee):
    def __init__(self, course: Course, tower: Tower, device: str) -> None:
        super().__init__(tower, course.pace, device)
        self.course = course

    def read(self, paths: list[Path], teaching: Teaching) -> Positions | Choices | None:
        return self.course.read(paths, teaching, self.predict)

    def _log_shares(self, choices: Choices) -> tuple[Any, Any]:
        """The policy's, and the target's."""
        logits = self.layers.logits(choices.summaries, choices.options)
        logits = logits / (self.course.teaching.sharpness if choices.are_searched else 1)
        return self.log_shares(logits, choices.counts), self.log_shares(
            self.by.array(choices.targets), choices.counts
        )

    def loss(self, examples: Positions | Choices, rows: Ints) -> Any:
        if isinstance(examples, Positions):
            return self.value_loss(self.layers.values(examples.summaries[rows]), examples.targets[rows])
        ours, theirs = self._log_shares(examples.only(rows))
        # This way round, a search's noise averages out in the logits, and favours no risky move.
        first, second = (ours, theirs) if examples.are_searched else (theirs, ours)
        return (first.exp() * (first - second)).sum(1).mean()

    def learn(self, examples: Positions | Choices, rows: Ints, progress: float) -> float:
        share = min(1, 0.02 + progress / _WARM_UP, (1 - progress) / (1 - _DECAY_FROM))
        return self.descend(self.loss(examples, rows), share)

    def score(self) -> float | None:
        """On held-out games: a critic's R² on outcomes, or how often a policy's favourite is the target's."""
        examples = self.read(self.course.held_out, self.course.teaching._replace(target="outcome"))
        if not examples:
            return None
        if isinstance(examples, Positions):
            said, returns = (
                self.predict(examples.summaries, np.zeros(len(examples), np.int64)),
                examples.targets,
            )
            return 1 - float(((said - returns)[:, 0] ** 2).mean()) / (float(returns[:, 0].var()) or 1.0)
        with torch.no_grad():
            parts = np.array_split(np.arange(len(examples)), -(-len(examples) // PREDICTED_AT_ONCE))
            pairs = (self._log_shares(examples.only(part)) for part in parts)
            return sum(int((ours.argmax(1) == theirs.argmax(1)).sum()) for ours, theirs in pairs) / len(
                examples
            )


def first_tower(course: Course) -> Tower:
    design, plain = course.design, course.teaching._replace(target="outcome")
    sample = next(filter(None, (course.read(window, plain) for window in course.windows())), None)
    if sample is None:
        raise ValuebenchError(
            f"The games hold no {'choice' if design.is_policy else 'position with an outcome'} to learn from."
        )
    if isinstance(sample, Positions) and not course.game.only_wins_count:
        design = design._replace(unit=float(sample.targets.std()) or 1.0)
    options = sample.features if isinstance(sample, Choices) else None
    return new_tower(design, reading_of(course.game, design.hints), course.key, sample.summaries, options)
