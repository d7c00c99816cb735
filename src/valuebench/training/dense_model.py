"""A dense critic, which may be a transformer, as a PyTorch module over the layers that NumPy runs."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from valuebench.nets.arithmetic import EPSILON, Arithmetic
from valuebench.nets.dense.layers import Layers, weight_sizes
from valuebench.nets.dense.network import DenseNetwork
from valuebench.nets.dense.reading import Reading, Shorts
from valuebench.nets.shape import Shape
from valuebench.training.embedding import Inputs
from valuebench.training.models import Model

_LEAST_SIZE: Final = 0.3  # Added to each input's, so that a rare one is not blown up.


class _Tensors(Arithmetic):
    def __init__(self, device: torch.device) -> None:
        self.device = device

    def array(self, values: NDArray[Any]) -> Any:
        return torch.from_numpy(values).to(self.device)

    def linear(self, inputs: Any, weights: Any, bias: Any) -> Any:
        return functional.linear(inputs, weights.T, bias)

    def relu(self, inputs: Any) -> Any:
        return inputs.relu()

    def join(self, parts: Sequence[Any], axis: int) -> Any:
        return torch.cat(list(parts), axis)

    def numbers(self, records: Any, columns: NDArray[Any]) -> Any:
        return records[:, self.array(columns)].float()

    def ids(self, records: Any, columns: NDArray[Any]) -> Any:
        return records[:, self.array(columns)].long()

    def bag(self, table: Any, ids: Any) -> Any:
        found = table.index_select(0, ids.movedim(-1, 0).flatten()).reshape(
            -1, *ids.shape[:-1], table.shape[1]
        )
        return found.sum(0) if len(found) > 1 else found.squeeze(0)

    def normalize(self, inputs: Any) -> Any:
        return functional.rms_norm(inputs, inputs.shape[-1:], eps=EPSILON)

    def attend(self, queries: Any, keys: Any, values: Any) -> Any:
        return functional.scaled_dot_product_attention(queries, keys, values)


class DenseModel(Model):
    start: DenseNetwork

    def __init__(self, start: DenseNetwork) -> None:
        super().__init__(start)
        arrays = start.weights.items()
        self.weights = nn.ParameterList(
            nn.Parameter(torch.tensor(each), not name.endswith(".scale")) for name, each in arrays
        )

    def named_weights(self) -> dict[str, Tensor]:
        return dict(zip(self.start.weights, self.weights, strict=True))

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        layers = Layers(self.start.reading, self.start.shape, self.named_weights(), _Tensors(self.device))
        positions: Any = inputs.positions
        return torch.zeros(len(inputs.moves), device=self.device), layers.values(positions)


def new_critic(
    reading: Reading, shape: Shape, key: int, unit: float, sight: int, sample: Shorts
) -> DenseNetwork:
    """Inputs are scaled by their size in the sample. Tables start at 0, so an ID never seen adds nothing."""
    rng, weights = np.random.default_rng(key), {}
    for name, size in weight_sizes(reading, shape, False):
        is_drawn = name.endswith(".weight") and not name.endswith(".out.weight")
        weights[name] = rng.standard_normal(size) / max(size[0], 1) ** 0.5 if is_drawn else np.zeros(size)
    for family in reading.families:
        numbers = sample.take(family.numbers, 1).astype(np.float64)
        weights[f"read.{family.name}.scale"] = 1 / (np.sqrt((numbers**2).mean((0, 1))) + _LEAST_SIZE)
    return DenseNetwork(
        reading, shape, {name: each.astype(np.float32) for name, each in weights.items()}, sight, unit
    )
