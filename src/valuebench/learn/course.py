"""What one tower is to be trained on, and how."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.engine.contract import Game
from valuebench.learn.lessons import Choices, Positions, Teaching, read_choices, read_positions
from valuebench.learn.presets import Pace
from valuebench.nets.net import Design, Tower

_SHARDS_AT_ONCE: Final = 6


@dataclass(frozen=True)
class Course:
    game: Game
    design: Design
    shards: list[Path]
    held_out: list[Path]
    pace: Pace
    teaching: Teaching
    key: int
    start: Tower | None = None

    def windows(self) -> list[list[Path]]:
        rng, found = np.random.default_rng(self.key), []
        for _ in range(self.pace.epochs):
            order = rng.permutation(len(self.shards))
            for part in np.array_split(order, -(-len(order) // _SHARDS_AT_ONCE)):
                found.append([self.shards[index] for index in part])
        return found

    def read(self, paths: list[Path], teaching: Teaching, predict: Any = None) -> Positions | Choices | None:
        """`predict` is for TD(lambda)."""
        if self.design.is_policy:
            return read_choices(paths, teaching)
        return read_positions(paths, self.design, teaching, predict)
