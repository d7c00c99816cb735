"""Our networks as PyTorch modules. `nets/compiled/forward.py` describes the sparse one."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache
from typing import Any, Final

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn
from torch.nn import functional

from valuebench.engine.contract import BLIND
from valuebench.nets.compiled.forward import EPSILON
from valuebench.nets.features import FeatureMap
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.net import Network
from valuebench.nets.shape import SparseShape
from valuebench.nets.sparse import Arrays, SparseNetwork, layer_sizes
from valuebench.training.embedding import CompiledEmbedding, Inputs, TorchEmbedding
from valuebench.training.resident import Resident
from valuebench.training.trajectories import Trajectories

_ROW_SIZE: Final = 0.25  # The standard deviation of a new row of the table.
# In bfloat16, PyTorch compiles a product for each size of matrix, so minibatches are padded to few.
_ROWS_IN_A_BLOCK: Final = 128


@cache
def _quickest_dtype(device: str) -> torch.dtype:
    """Return bfloat16 where the hardware multiplies in it, which is up to five times as fast."""
    if device == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_it = bool(get_host_cpu_features().get("avx512bf16"))
    return torch.bfloat16 if has_it else torch.float32


class Model(nn.Module, ABC):
    """Maps `Inputs` to a logit for each move, and to the value head's outputs, [decisions, seats]."""

    def __init__(self, start: Network) -> None:
        super().__init__()
        self.start = start

    @abstractmethod
    def named_weights(self) -> dict[str, Tensor]:
        """Return the weights under the names by which they are stored."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: np.ndarray | Resident) -> Tensor:
        """Return the array on the model's device, with floats in single precision. The host does not wait."""
        if isinstance(array, Resident):
            return array.tensor
        narrowed = array.astype(np.float32) if array.dtype == np.float64 else array
        return torch.from_numpy(narrowed).to(self.device, non_blocking=True)

    def quickly(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the outputs for a gradient step, which may be less precise."""
        found: tuple[Tensor, Tensor] = self(inputs)
        return found

    def inputs(self, played: Trajectories) -> Inputs:
        positions = played.positions(self.start.sight)
        return Inputs(self.tensor(positions), self.tensor(played.moves), self.tensor(played.owners))

    def arrays(self) -> Arrays:
        return {name: each.detach().cpu().numpy().copy() for name, each in self.named_weights().items()}

    def network(self) -> Network:
        return replace(self.start, weights=self.arrays())


class SparseModel(Model):
    start: SparseNetwork

    def __init__(self, start: SparseNetwork, *, is_compiled: bool) -> None:
        super().__init__(start)
        features, width = start.features, start.shape.width
        self.embedding = CompiledEmbedding(features, width) if is_compiled else TorchEmbedding(features)
        self.table = nn.Parameter(torch.empty(start.weights["table"].shape))
        *trunk, heads = (
            nn.Linear(inputs, outputs) for _, inputs, outputs in layer_sizes(features, start.shape)
        )
        self.trunk, self.heads = nn.ModuleList(trunk), heads
        self.load_state_dict({name: torch.from_numpy(each) for name, each in start.weights.items()})

    def named_weights(self) -> dict[str, Tensor]:
        return dict(self.named_parameters())

    def forward(self, inputs: Inputs, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
        """The dense layers multiply their matrices in `dtype`."""

        def apply(layer: Any, rows: Tensor) -> Tensor:
            return functional.linear(rows.to(dtype), layer.weight.to(dtype), layer.bias.to(dtype)).float()

        (pooled, moves), shape = self.embedding(self.table, inputs), self.start.shape
        hidden = pooled.to(dtype)
        if dtype == torch.bfloat16:
            hidden = functional.pad(hidden, (0, 0, 0, -len(pooled) % _ROWS_IN_A_BLOCK))
        for layer in self.trunk:
            hidden = functional.rms_norm(apply(layer, hidden), (shape.trunk,), eps=EPSILON).relu()
        heads = apply(self.heads, hidden)[: len(pooled)]
        return self.embedding.logits(moves, heads, inputs.owners), heads[:, 2 * shape.width :]

    def quickly(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return self.forward(inputs, _quickest_dtype(self.device.type))

    def compiled(self) -> CompiledNetwork:
        """Return the present weights for the kernels."""
        weights = {
            name: each.detach().cpu().numpy() for name, each in self.named_parameters() if name != "table"
        }
        table = self.embedding.folded(self.table.detach()).cpu().numpy()
        return replace(self.start, weights=weights).compile(table)


def new_network(
    features: FeatureMap, shape: SparseShape, key: int, unit: float, sight: int = BLIND
) -> SparseNetwork:
    """Return a network with random weights, whose policy is uniform and whose values are 0."""
    rng, is_special = np.random.default_rng(key), features.fold.is_special
    weights: dict[str, Any] = {"table": np.zeros((len(is_special), shape.width))}
    weights["table"][~is_special] = _ROW_SIZE * rng.standard_normal(((~is_special).sum(), shape.width))
    for name, inputs, outputs in layer_sizes(features, shape):
        weights[f"{name}.weight"] = rng.standard_normal((outputs, inputs)) / np.sqrt(inputs)
        weights[f"{name}.bias"] = np.zeros(outputs)
    weights["heads.weight"][shape.width :] = 0
    return SparseNetwork(
        features, shape, {name: each.astype(np.float32) for name, each in weights.items()}, sight, unit
    )
