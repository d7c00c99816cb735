"""Action spaces, and how a policy's answer is checked and sampled in each."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.distributions import Floats, Normal, as_floats, quantiles, standard_normal
from valuebench.errors import GameError

# A masked softmax in single precision leaves less than this on illegal actions.
_ILLEGAL_MASS_TOLERANCE = 1e-6


def draw(cumulative: Floats, keys: Ints) -> Ints:
    """Sample an index for each key, from cumulative weights."""
    drawn: Ints = (cumulative <= (uniforms(keys) * cumulative[..., -1])[:, None]).sum(axis=-1)
    return drawn


def _numbers(name: str, answer: Any) -> Floats:
    try:
        return as_floats(answer)
    except (TypeError, ValueError):
        raise GameError(
            f"The policy {name} returned a {type(answer).__name__}, where these discrete actions need an "
            "array of probabilities."
        ) from None


def checked_probabilities(name: str, answer: ArrayLike, masks: Flags) -> Floats:
    given = _numbers(name, answer)
    if given.shape != masks.shape:
        raise GameError(f"The policy {name} returned shape {given.shape}, not {masks.shape}.")
    if not np.isfinite(given).all() or (given < 0).any():
        raise GameError(
            f"The policy {name} returned a negative, infinite or NaN value. "
            "It must return probabilities, not logits."
        )
    legal = given * masks
    legal_mass = legal.sum(axis=1)
    if (given.sum(axis=1) > legal_mass * (1 + _ILLEGAL_MASS_TOLERANCE)).any():
        raise GameError(f"The policy {name} gave probability to an illegal action. Multiply by the masks.")
    if not legal_mass.all():
        raise GameError(f"The policy {name} gave every legal action probability 0.")
    shares: Floats = legal / legal_mass[:, None]
    return shares


class ActionSpace(ABC):
    """One seat's actions, where they are more than an index. Samples are [n, *shape]."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of columns in a mask."""

    @abstractmethod
    def sample(self, name: str, answer: Any, masks: Flags, keys: Ints) -> NDArray[Any]:
        """Sample an action for each key, from what the policy of that name returned."""

    @abstractmethod
    def sample_uniformly(self, masks: Flags, keys: Ints) -> NDArray[Any]: ...

    @abstractmethod
    def summarize(self, name: str, answer: Any, masks: Flags) -> Floats:
        """Return numbers, a row for each position, by which two answers can be compared."""


@dataclass(frozen=True)
class Choices(ActionSpace):
    """Independent choices, as in `MultiDiscrete`. Masks and weights hold their options side by side."""

    sizes: tuple[int, ...]
    starts: NDArray[Any]  # The first option of each, in the shape and type of an action.
    is_binary: bool = False  # Then a policy may give just the chance of each 1.

    @property
    def width(self) -> int:
        return sum(self.sizes)

    def _parts(self, name: str, answer: Any, masks: Flags) -> list[Floats]:
        if isinstance(answer, list | tuple) and all(np.ndim(_numbers(name, each)) == 2 for each in answer):
            answer = np.hstack([*map(as_floats, answer)])
        weights, count = _numbers(name, answer), len(masks)
        if self.is_binary and weights.shape[:1] == (count,) and weights.size == count * len(self.sizes):
            weights = np.stack([1 - weights, weights], axis=-1).reshape(masks.shape)
        if weights.shape != masks.shape:
            wanted = (count, len(self.sizes)) if self.is_binary else masks.shape
            raise GameError(f"The policy {name} returned shape {weights.shape}, not {wanted}.")
        return [
            checked_probabilities(name, weights[:, first:last], masks[:, first:last])
            for first, last in pairwise(accumulate(self.sizes, initial=0))
        ]

    def sample(self, name: str, answer: Any, masks: Flags, keys: Ints) -> NDArray[Any]:
        parts = self._parts(name, answer, masks)
        drawn = [draw(part.cumsum(axis=1), derive_keys(keys, place)) for place, part in enumerate(parts)]
        actions: NDArray[Any] = np.stack(drawn, axis=1).reshape(-1, *self.starts.shape) + self.starts
        return actions.astype(self.starts.dtype)

    def sample_uniformly(self, masks: Flags, keys: Ints) -> NDArray[Any]:
        return self.sample("random", masks, masks, keys)

    def summarize(self, name: str, answer: Any, masks: Flags) -> Floats:
        return np.hstack(self._parts(name, answer, masks))


@dataclass(frozen=True)
class Box(ActionSpace):
    """Numbers between bounds, which have the shape and type of an action. A mask rules nothing out."""

    low: NDArray[Any]
    high: NDArray[Any]

    @property
    def width(self) -> int:
        return self.low.size

    def _levels(self, keys: Ints) -> Floats:
        """Return uniform numbers that lie strictly between 0 and 1, so that every quantile is finite."""
        levels = uniforms(derive_keys(keys[:, None], np.arange(self.width))) + 2.0**-33
        return levels.reshape(len(keys), *self.low.shape)

    def _typed(self, actions: Floats) -> NDArray[Any]:
        rounded = actions if self.low.dtype.kind == "f" else actions.round()
        clipped: NDArray[Any] = np.minimum(np.maximum(rounded, self.low), self.high)
        return clipped.astype(self.low.dtype)

    def _quantiles(self, name: str, answer: Any, levels: Floats) -> Floats:
        try:
            actions = quantiles(answer, levels)
        except (TypeError, ValueError, RuntimeError) as error:
            raise GameError(
                f"The policy {name} must return actions in a Box, or a distribution over them, but {error}."
            ) from None
        if not np.isfinite(actions).all():
            raise GameError(f"The policy {name} returned an infinite or NaN value.")
        if isinstance(answer, Normal) and answer.squash:
            if not np.isfinite([self.low, self.high]).all():
                raise GameError(f"The policy {name} squashes its actions into a Box that has no bounds.")
            actions = self.low + (np.tanh(actions) + 1) / 2 * (self.high.astype(np.float64) - self.low)
        return actions

    def sample(self, name: str, answer: Any, masks: Flags, keys: Ints) -> NDArray[Any]:
        return self._typed(self._quantiles(name, answer, self._levels(keys)))

    def sample_uniformly(self, masks: Flags, keys: Ints) -> NDArray[Any]:
        """As in Gymnasium, a number with one bound is exponential, and one with none is standard normal."""
        levels, has_low, has_high = self._levels(keys), np.isfinite(self.low), np.isfinite(self.high)
        margin = 0.0 if self.low.dtype.kind == "f" else 0.5  # So that rounding slights neither end.
        low = np.where(has_low, self.low, 0).astype(np.float64) - margin
        high = np.where(has_high, self.high, 0).astype(np.float64) + margin
        actions = low + levels * (high - low)
        if not (has_low & has_high).all():
            actions = np.select(
                [has_low & has_high, has_low, has_high],
                [actions, low - np.log(levels), high + np.log(levels)],
                standard_normal(levels),
            )
        return self._typed(actions)

    def summarize(self, name: str, answer: Any, masks: Flags) -> Floats:
        shape = len(masks), *self.low.shape
        quartiles = [self._quantiles(name, answer, np.full(shape, level)) for level in (0.25, 0.75)]
        return np.stack(quartiles, axis=1).reshape(len(masks), -1)
