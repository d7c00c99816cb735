"""A sparse network, which is small enough to play inside a game's kernel. See `compiled/forward.py`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND, Game
from valuebench.engine.layout import VECTOR_SIZE
from valuebench.engine.traits import Ints
from valuebench.errors import WeightsError
from valuebench.nets.compiled.records import Weights
from valuebench.nets.features import FeatureMap, Floats32, feature_map
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.shape import SparseShape
from valuebench.nets.values import in_returns
from valuebench.stats.snapshots import Floats

_CACHE_LINE: Final = 64
_MOST_WIDTH, _MOST_LAYERS = 1024, 64

Arrays = Mapping[str, NDArray[Any]]


def layer_sizes(features: FeatureMap, shape: SparseShape) -> Iterator[tuple[str, int, int]]:
    """Yield each dense layer's name, inputs and outputs. The heads are a context, a query and the values."""
    for layer in range(shape.layers):
        yield f"trunk.{layer}", shape.trunk if layer else features.groups * shape.width, shape.trunk
    yield "heads", shape.trunk, 2 * shape.width + features.seats


def _aligned(floats: Floats32) -> Floats32:
    """Return a flat copy that begins a cache line, so that no vector straddles two."""
    spare = np.empty(floats.size + _CACHE_LINE // floats.itemsize, np.float32)
    aligned = spare[-spare.ctypes.data % _CACHE_LINE // floats.itemsize :][: floats.size]
    aligned[:] = floats.ravel()
    return aligned


@dataclass(frozen=True, eq=False)
class SparseNetwork:
    """A policy with a value head. As a critic, it may have more sight, and its logits mean nothing."""

    features: FeatureMap
    shape: SparseShape
    weights: Arrays  # `table`, and each layer's `weight` and `bias`, as PyTorch names and shapes them.
    sight: int = BLIND
    unit: float = 0.0  # Of a value's output, in return. 0 stands for the log-odds of a win.

    @property
    def parameters(self) -> int:
        """The number of weights, less the table's rows for what the network has never met."""
        unmet = int((~self.weights["table"].any(1)).sum()) * self.shape.width
        return sum(each.size for each in self.weights.values()) - unmet

    def compile(self, table: Floats32) -> CompiledNetwork:
        """Return the network for the kernels, given its table with the attributes folded in."""
        layers = []
        for name, _, outputs in layer_sizes(self.features, self.shape):
            layer = np.vstack([self.weights[f"{name}.bias"], self.weights[f"{name}.weight"].T])
            layers.append(np.pad(layer, ((0, 0), (0, -outputs % VECTOR_SIZE))).ravel())
        weights = Weights(_aligned(table), _aligned(np.concatenate(layers)), *self.shape)
        return CompiledNetwork(self.features.reads_summary, self.features.layout, self.sight, weights)

    @cached_property
    def compiled(self) -> CompiledNetwork:
        return self.compile(self.features.fold.apply(self.weights["table"]))

    def values(self, games: Any, rows: Ints) -> Floats:
        """Return each seat's expected return-to-go, [rows, seats], in compiled games that are not over."""
        return in_returns(self.unit, self.compiled.value_outputs(games, rows), games.current_player(rows))

    def action_logits(self, games: Any, rows: Ints) -> Floats:
        """Return [rows, actions]: each move's logit at the first of its actions, and else minus infinity."""
        found = self.compiled.evaluate(games.engine, games.states, rows)
        logits = np.full((len(rows), games.traits.actions), -np.inf)
        logits[np.arange(len(rows)).repeat(found.decisions["count"]), found.moves["action"]] = found.logits
        return logits

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "compiled"}

    def serialize(self) -> tuple[dict[str, Any], Arrays]:
        """Return its description, and its arrays in half precision. The table keeps no row of zeros."""
        arrays = {name: each.astype(np.float16) for name, each in self.weights.items()}
        rows = np.flatnonzero(arrays["table"].any(1)).astype(np.int32)
        about = {"kind": "sparse", "shape": self.shape._asdict(), "sight": self.sight, "unit": self.unit}
        about |= {"reads_summary": self.features.reads_summary, "reads": self.features.blocks}
        return about, {**arrays, "table": arrays["table"][rows], "rows": rows}

    @classmethod
    def deserialize(cls, game: Game, about: dict[str, Any], arrays: Arrays) -> "SparseNetwork":
        features, shape = (
            feature_map(game, reads_summary=about["reads_summary"]),
            SparseShape(**about["shape"]),
        )
        # Fields that the game has gained since then get rows of zeros, and so change nothing until trained.
        places = features.places_of(about["reads"]) if isinstance(about["reads"], dict) else None
        if places is None:
            raise WeightsError(f"were trained on other features than {game.name} has now")
        widths = range(VECTOR_SIZE, _MOST_WIDTH + 1, VECTOR_SIZE)
        if (
            shape.width not in widths
            or shape.trunk not in widths
            or shape.layers not in range(1, _MOST_LAYERS)
        ):
            raise ValueError(shape)
        shape = SparseShape(*map(int, shape))
        weights = {"table": np.zeros((len(features.fold.is_special), shape.width), np.float32)}
        weights["table"][places[arrays["rows"]]] = arrays["table"].reshape(len(arrays["rows"]), shape.width)
        for name, inputs, outputs in layer_sizes(features, shape):
            for part, size in ((f"{name}.weight", (outputs, inputs)), (f"{name}.bias", (outputs,))):
                weights[part] = arrays[part].astype(np.float32)
                if weights[part].shape != size:
                    raise ValueError(part)
        sight = range(game.senses.best_sight + 1).index(about["sight"])
        return cls(features, shape, weights, sight, float(about["unit"]))
