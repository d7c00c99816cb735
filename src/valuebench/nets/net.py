"""A network: a policy tower, a critic tower, or both."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND, Game
from valuebench.engine.traits import Ints
from valuebench.errors import WeightsError
from valuebench.nets.arithmetic import Arithmetic
from valuebench.nets.layers import HEAD_SIZE, Layers, weight_sizes
from valuebench.nets.reading import Options, Reading, Shorts, reading_of
from valuebench.nets.shape import Shape
from valuebench.stats.snapshots import Floats

FORMAT: Final = 1
TOWERS: Final = ("policy", "critic")
_AT_ONCE: Final = 128  # Positions, so that their layers stay in the cache.
_MOST_LAYERS: Final = 256

Arrays = Mapping[str, NDArray[Any]]


class Design(NamedTuple):
    shape: Shape
    is_policy: bool
    sight: int = BLIND
    hints: bool = False  # Whether a policy is told what `rules` makes of each move.
    unit: float = 0.0  # Of a critic's output, in return. 0 stands for the log-odds of a win.


@dataclass(frozen=True)
class Tower:
    design: Design
    reading: Reading
    weights: Arrays

    @property
    def parameters(self) -> int:
        return sum(each.size for each in self.weights.values())

    @property
    def _layers(self) -> Layers:
        return Layers(self.reading, self.design.shape, self.weights, Arithmetic())

    def values(self, summaries: Shorts, actors: Ints) -> Floats:
        """Each seat's rewards to come, [positions, seats]."""
        parts = np.split(summaries, range(_AT_ONCE, len(summaries), _AT_ONCE))
        return in_returns(self.design, np.concatenate([self._layers.values(part) for part in parts]), actors)

    def logits(self, summaries: Shorts, options: Options) -> Floats:
        return np.concatenate(
            [self._layers.logits(*part) for part in _parts(summaries, options)], dtype=np.float64
        )

    def logits_and_values(self, summaries: Shorts, options: Options, actors: Ints) -> tuple[Floats, Floats]:
        found = [self._layers.logits_and_values(*part) for part in _parts(summaries, options)]
        logits, outputs = (np.concatenate(each, dtype=np.float64) for each in zip(*found, strict=True))
        return logits, in_returns(self.design, outputs, actors)


def _parts(summaries: Shorts, options: Options) -> Iterator[tuple[Shorts, Options]]:
    for first in range(0, len(summaries), _AT_ONCE):
        part = slice(*np.searchsorted(options.owners, (first, first + _AT_ONCE)))
        yield (
            summaries[first : first + _AT_ONCE],
            Options(options.features[part], options.owners[part] - first),
        )


def in_returns(design: Design, outputs: NDArray[Any], actors: Ints) -> Floats:
    """A critic's outputs start at the acting seat, and these at seat 0."""
    outputs, seats = outputs.astype(np.float64), outputs.shape[1]
    values = outputs * design.unit if design.unit else np.tanh(outputs / 2)
    return np.take_along_axis(values, (np.arange(seats) - actors[:, None]) % seats, 1)


def from_the_actor(values: Floats, actors: Ints) -> Floats:
    """Each seat's, in the order of a critic's outputs."""
    seats = values.shape[1]
    return np.take_along_axis(values, (actors[:, None] + np.arange(seats)) % seats, 1)


@dataclass(frozen=True)
class Net:
    game: str
    policy: Tower | None = None
    critic: Tower | None = None
    recipe: Mapping[str, Any] = field(default_factory=dict)  # How it was trained.

    def _towers(self) -> Iterator[tuple[str, Tower]]:
        return ((name, tower) for name in TOWERS if (tower := getattr(self, name)))

    def serialize(self) -> tuple[str, Arrays]:
        """Its description as JSON, and its arrays in half precision."""
        about = {
            name: tower.design._asdict()
            | {"shape": tower.design.shape._asdict(), "reads": tower.reading.digest}
            for name, tower in self._towers()
        }
        arrays = {
            f"{name}.{part}": array.astype(np.float16)
            for name, tower in self._towers()
            for part, array in tower.weights.items()
        }
        return json.dumps({"format": FORMAT, "game": self.game, **about, "recipe": self.recipe}), arrays

    @property
    def digest(self) -> str:
        arrays = self.serialize()[1]
        return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()[:16]


def _tower(game: Game, name: str, about: dict[str, Any], arrays: Arrays) -> Tower:
    shape, is_policy = Shape(**about["shape"]), name == "policy"
    sight = BLIND if is_policy else range(game.senses.best_sight + 1).index(about["sight"])
    design = Design(shape, is_policy, sight, bool(about["hints"]), float(about["unit"]))
    reading = reading_of(game, design.hints)
    if about["reads"] != reading.digest:
        raise WeightsError(f"were trained on other features than {game.name} has now")
    if max(shape.layers, shape.blocks) > _MOST_LAYERS or shape.width % HEAD_SIZE:
        raise ValueError(shape)
    sizes = dict(weight_sizes(reading, shape, is_policy))
    weights = {part: arrays[f"{name}.{part}"].astype(np.float32) for part in sizes}
    if any(weights[part].shape != size for part, size in sizes.items()):
        raise ValueError(sizes)
    if not all(np.isfinite(each).all() for each in (*weights.values(), np.array(design.unit))):
        raise WeightsError("hold a NaN or an infinite number")
    return Tower(design, reading, weights)


def deserialize(game: Game, name: str, description: str, arrays: Arrays) -> Net:
    """The inverse of `Net.serialize`. `name` is for errors."""
    try:
        about = json.loads(description)
        if about["format"] > FORMAT:
            raise WeightsError("were written by a newer valuebench. Upgrade")
        if about["game"] != game.name:
            raise WeightsError(f"are for {about['game']}, not {game.name}")
        towers = {each: _tower(game, each, about[each], arrays) for each in TOWERS if each in about}
        return Net(game.name, **towers, recipe=dict(about["recipe"]))
    except WeightsError as error:
        raise WeightsError(f"The weights {name} {error}.") from None
    except (KeyError, TypeError, ValueError):
        raise WeightsError(f"The weights {name} are damaged, or not from `valuebench train`.") from None
