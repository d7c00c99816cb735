"""A tower in training: its losses, and a step on them."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
from torch.nn import functional

from valuebench.engine.simulator import Ints
from valuebench.errors import ValuebenchError
from valuebench.learn.course import Course
from valuebench.learn.lessons import Choices, Positions, Teaching
from valuebench.learn.tensors import Tensors, new_tower
from valuebench.nets.layers import Layers
from valuebench.nets.net import Tower, in_returns
from valuebench.nets.reading import Shorts, reading_of
from valuebench.stats.snapshots import Floats

_WARM_UP: Final = 0.03
_DECAY_FROM: Final = 0.4
_PREDICTED_AT_ONCE: Final = 8192
_PADDING: Final = -1e4


class Pupil:
    def __init__(self, course: Course, tower: Tower, device: str) -> None:
        self.course, self._by, self._tower = course, Tensors(device), tower
        self.weights = {name: self._by.array(array.copy()) for name, array in tower.weights.items()}
        self.trained = {
            name: each.requires_grad_() for name, each in self.weights.items() if not name.endswith(".scale")
        }
        groups = [
            {
                "params": [
                    each for name, each in self.trained.items() if name.endswith(".table") == is_table
                ],
                "boost": boost,
            }
            for is_table, boost in ((False, 1.0), (True, course.pace.table_boost))
        ]
        self.optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.99), weight_decay=course.pace.weight_decay, fused=True
        )
        self._layers = Layers(tower.reading, tower.design.shape, self.weights, self._by)

    def tower(self) -> Tower:
        return replace(
            self._tower,
            weights={name: each.detach().cpu().numpy().copy() for name, each in self.weights.items()},
        )

    def _predict(self, summaries: Shorts, actors: Ints) -> Floats:
        if self._by.device == "cpu":  # NumPy is the quicker there.
            return self.tower().values(summaries, actors)
        with torch.no_grad():
            parts = np.split(summaries, range(_PREDICTED_AT_ONCE, len(summaries), _PREDICTED_AT_ONCE))
            outputs = torch.cat([self._layers.values(part) for part in parts])
        return in_returns(self._tower.design, outputs.cpu().numpy(), actors)

    def read(self, paths: list[Path], teaching: Teaching) -> Positions | Choices | None:
        return self.course.read(paths, teaching, self._predict)

    def _padded(self, choices: Choices, values: Any) -> Any:
        real = self._by.array(np.arange(choices.counts.max()) < choices.counts[:, None])
        return torch.full(real.shape, _PADDING, device=self._by.device).masked_scatter(real, values)

    def _log_shares(self, choices: Choices) -> tuple[Any, Any]:
        """The policy's, and the target's."""
        logits = self._layers.logits(choices.summaries, choices.options)
        logits = logits / (self.course.teaching.sharpness if choices.are_searched else 1)
        ours, theirs = (
            self._padded(choices, each).log_softmax(1) for each in (logits, self._by.array(choices.targets))
        )
        return ours, theirs

    def loss(self, examples: Positions | Choices, rows: Ints) -> Any:
        if isinstance(examples, Choices):
            ours, theirs = self._log_shares(examples.only(rows))
            # This way round, a search's noise averages out in the logits, and favours no risky move.
            first, second = (ours, theirs) if examples.are_searched else (theirs, ours)
            return (first.exp() * (first - second)).sum(1).mean()
        outputs, targets = (
            self._layers.values(examples.summaries[rows]),
            self._by.array(examples.targets[rows]),
        )
        if unit := self._tower.design.unit:
            return functional.mse_loss(outputs, targets / unit)
        return functional.binary_cross_entropy_with_logits(outputs, (targets + 1) / 2)

    def learn(self, examples: Positions | Choices, rows: Ints, progress: float) -> float:
        share = min(1, 0.02 + progress / _WARM_UP, (1 - progress) / (1 - _DECAY_FROM))
        for group in self.optimizer.param_groups:
            group["lr"] = self.course.pace.rate * share * group["boost"]
        self.optimizer.zero_grad()
        (loss := self.loss(examples, rows)).backward()
        torch.nn.utils.clip_grad_norm_(self.trained.values(), 1.0, foreach=True)
        self.optimizer.step()
        return float(loss.detach())

    def score(self) -> float | None:
        """On held-out games: a critic's R² on outcomes, or how often a policy's favourite is the target's."""
        examples = self.read(self.course.held_out, self.course.teaching._replace(target="outcome"))
        if not examples:
            return None
        if isinstance(examples, Positions):
            said, returns = (
                self._predict(examples.summaries, np.zeros(len(examples), np.int64)),
                examples.targets,
            )
            return 1 - float(((said - returns)[:, 0] ** 2).mean()) / (float(returns[:, 0].var()) or 1.0)
        with torch.no_grad():
            parts = np.array_split(np.arange(len(examples)), -(-len(examples) // _PREDICTED_AT_ONCE))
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
