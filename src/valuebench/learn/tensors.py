"""The layers' operations in PyTorch, and a new tower's weights."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from valuebench.nets.arithmetic import EPSILON, Arithmetic
from valuebench.nets.layers import weight_sizes
from valuebench.nets.net import Design, Tower
from valuebench.nets.reading import Reading, Shorts

_LEAST_SIZE: Final = 0.3  # Added to each input's, so that a rare one is not blown up.


class Tensors(Arithmetic):
    def __init__(self, device: str) -> None:
        self.device = device

    def array(self, values: NDArray[Any]) -> Any:
        return torch.from_numpy(values).to(self.device)

    def linear(self, inputs: Any, weights: Any, bias: Any) -> Any:
        return functional.linear(inputs, weights.T, bias)

    def relu(self, inputs: Any) -> Any:
        return inputs.relu()

    def join(self, parts: Sequence[Any], axis: int) -> Any:
        return torch.cat(list(parts), axis)

    def rows(self, table: Any, indices: NDArray[Any]) -> Any:
        return table.index_select(0, self.array(indices))

    def bag(self, table: Any, ids: NDArray[Any]) -> Any:
        found = self.rows(table, np.moveaxis(ids, -1, 0).ravel()).reshape(-1, *ids.shape[:-1], table.shape[1])
        return found.sum(0) if len(found) > 1 else found.squeeze(0)

    def normalize(self, inputs: Any) -> Any:
        return functional.rms_norm(inputs, inputs.shape[-1:], eps=EPSILON)

    def attend(self, queries: Any, keys: Any, values: Any) -> Any:
        return functional.scaled_dot_product_attention(queries, keys, values)


def new_tower(design: Design, reading: Reading, key: int, summaries: Shorts, options: Shorts | None) -> Tower:
    """Inputs are scaled by their size in the sample. Tables start at 0, so an ID never seen adds nothing."""
    rng, weights = np.random.default_rng(key), {}
    for name, size in weight_sizes(reading, design.shape, design.is_policy):
        is_drawn = name.endswith(".weight") and not name.endswith(".out.weight")
        weights[name] = rng.standard_normal(size) / max(size[0], 1) ** 0.5 if is_drawn else np.zeros(size)
    for family in (*reading.families, *[reading.option] * design.is_policy):
        sample = options if family is reading.option else summaries
        assert sample is not None
        numbers = sample.take(family.numbers, 1).astype(np.float64)
        weights[f"read.{family.name}.scale"] = 1 / (np.sqrt((numbers**2).mean((0, 1))) + _LEAST_SIZE)
    return Tower(design, reading, {name: array.astype(np.float32) for name, array in weights.items()})
