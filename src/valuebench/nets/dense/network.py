"""A dense network: a critic that reads a summary or, from weights of format 1, a policy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from valuebench.engine.contract import BLIND, Game
from valuebench.engine.traits import Ints
from valuebench.envs.interface import Games
from valuebench.errors import WeightsError
from valuebench.nets.arithmetic import Arithmetic
from valuebench.nets.dense.layers import HEAD_SIZE, Layers, weight_sizes
from valuebench.nets.dense.reading import Options, Reading, Shorts, reading_of
from valuebench.nets.shape import Shape
from valuebench.nets.sparse import Arrays
from valuebench.nets.values import in_returns
from valuebench.stats.snapshots import Floats

_AT_ONCE: Final = 128  # Positions, so that their layers stay in the cache.
_MOST_LAYERS: Final = 256


@dataclass(frozen=True, eq=False)
class DenseNetwork:
    reading: Reading
    shape: Shape
    weights: Arrays
    sight: int = BLIND
    unit: float = 0.0  # Of a critic's output, in return. 0 stands for the log-odds of a win.
    hints: bool = False  # Whether a policy is told what `rules` makes of each move.

    @property
    def parameters(self) -> int:
        return sum(each.size for each in self.weights.values())

    @property
    def _layers(self) -> Layers:
        return Layers(self.reading, self.shape, self.weights, Arithmetic())

    def values(self, games: Games, rows: Ints) -> Floats:
        """Return each seat's expected return-to-go, [rows, seats], in games that are not over."""
        parts = np.split(games.summarize(rows, self.sight), range(_AT_ONCE, len(rows), _AT_ONCE))
        outputs = np.concatenate([self._layers.values(part) for part in parts])
        return in_returns(self.unit, outputs, games.current_player(rows))

    def logits(self, summaries: Shorts, options: Options) -> Floats:
        parts = [self._layers.logits(*part) for part in _parts(summaries, options)]
        return np.concatenate(parts, dtype=np.float64)

    def serialize(self) -> tuple[dict[str, Any], Arrays]:
        """Return its description, and its arrays in half precision."""
        about = {"shape": self.shape._asdict(), "sight": self.sight, "hints": self.hints, "unit": self.unit}
        arrays = {name: each.astype(np.float16) for name, each in self.weights.items()}
        return about | {"reads": self.reading.digest}, arrays

    @classmethod
    def deserialize(
        cls, game: Game, about: dict[str, Any], arrays: Arrays, is_policy: bool
    ) -> "DenseNetwork":
        shape, reading = Shape(**about["shape"]), reading_of(game, bool(about["hints"]))
        if about["reads"] != reading.digest:
            raise WeightsError(f"were trained on other features than {game.name} has now")
        if max(shape.layers, shape.blocks) > _MOST_LAYERS or shape.width % HEAD_SIZE:
            raise ValueError(shape)
        sizes = dict(weight_sizes(reading, shape, is_policy))
        weights = {part: arrays[part].astype(np.float32) for part in sizes}
        if any(weights[part].shape != size for part, size in sizes.items()):
            raise ValueError(sizes)
        sight = range(game.senses.best_sight + 1).index(about["sight"])
        return cls(reading, shape, weights, sight, float(about["unit"]), bool(about["hints"]))


def _parts(summaries: Shorts, options: Options) -> Iterator[tuple[Shorts, Options]]:
    for first in range(0, len(summaries), _AT_ONCE):
        part = slice(*np.searchsorted(options.owners, (first, first + _AT_ONCE)))
        yield (
            summaries[first : first + _AT_ONCE],
            Options(options.features[part], options.owners[part] - first),
        )
