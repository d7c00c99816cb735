"""The sparse half of a network: from encoded records to pooled tokens, and to a vector for each move."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from valuebench.engine.library import Library, library_of
from valuebench.nets import compiled
from valuebench.nets.compiled.forward import step_of
from valuebench.nets.compiled.records import ANY_NUMBER, Weights
from valuebench.nets.features import FeatureMap, Floats32
from valuebench.nets.inference import new_workspace
from valuebench.training import embedding_kernels


class Inputs(NamedTuple):
    """A minibatch. No shape in a model depends on the values here, so a GPU never waits for the host."""

    positions: Tensor  # int16 [decisions, fields]
    moves: Tensor  # int16 [moves, fields]
    owners: Tensor  # The index of each move's decision. They ascend.


@cache
def _kernels() -> Library:
    return library_of(
        embedding_kernels, [Path(embedding_kernels.__file__), *Path(compiled.__path__[0]).glob("*.py")]
    )


@cache
def _steps() -> Tensor:
    """Return the step of every 16-bit number, which is also its index."""
    return torch.tensor([step_of(number) for number in (*range(2**15), *range(-(2**15), 0))])


class TorchEmbedding(nn.Module):
    """The definition, in PyTorch's own operations. It is what a GPU runs."""

    def __init__(self, features: FeatureMap) -> None:
        super().__init__()
        layout, fold, self._pointer = features.layout, features.fold, features.layout.pointer
        tokens = np.arange(len(layout.bounds) - 1).repeat(np.diff(layout.bounds))
        constants = {name: layout.columns[name].astype(np.int64) for name in ("source", "first_row", "most")}
        constants |= {
            "tokens": tokens,
            "groups": layout.groups,
            "offsets": fold.offsets[:-1],
            "sources": fold.parameters,
        }
        for name, array in (constants | {"factors": fold.weights}).items():
            self.register_buffer(name, torch.tensor(array), persistent=False)
        self.register_buffer("steps", _steps(), persistent=False)
        self._bounds, self._groups = layout.bounds.tolist(), features.groups

    def folded(self, parameters: Tensor) -> Tensor:
        arrays = self.get_buffer("sources"), parameters, self.get_buffer("offsets")
        return functional.embedding_bag(*arrays, mode="sum", per_sample_weights=self.get_buffer("factors"))

    def _sums(self, table: Tensor, records: Tensor, token: int) -> Tensor:
        part = slice(*self._bounds[token : token + 2])
        if part.start == part.stop:
            return table.new_zeros(len(records), table.shape[1])
        source, first_row, most = (self.get_buffer(name)[part] for name in ("source", "first_row", "most"))
        values = records[:, source].long()
        steps = torch.where(most == ANY_NUMBER, self.get_buffer("steps")[values], values.minimum(most))
        rows = torch.where(steps > 0, first_row + steps, 0)
        return functional.embedding_bag(
            rows, table, mode="sum", per_sample_weights=(steps > 0).to(table.dtype)
        )

    def forward(self, parameters: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
        table, count = self.folded(parameters), len(self._bounds) - 2
        tokens = torch.stack([self._sums(table, inputs.positions, token) for token in range(count)], 1).relu()
        pooled = tokens.new_zeros(len(tokens), self._groups, table.shape[1]).index_add(
            1, self.get_buffer("groups"), tokens
        )
        pointers = inputs.moves[:, self._pointer].long().clamp(0, count - 1) * (self._pointer >= 0)
        return pooled.flatten(1), self._sums(table, inputs.moves, count) + tokens[inputs.owners, pointers]

    def logits(self, moves: Tensor, heads: Tensor, owners: Tensor) -> Tensor:
        """Return each move's logit. A row of `heads` begins with a decision's context and query."""
        context, query = heads[:, : 2 * moves.shape[1]].index_select(0, owners).chunk(2, 1)
        return ((moves + context).relu() * query).sum(1)


class CompiledEmbedding(nn.Module):
    """The same on the CPU, by our kernels, since PyTorch sorts the rows of every gradient."""

    def __init__(self, features: FeatureMap, width: int) -> None:
        super().__init__()
        self.features, self.width, rows = features, width, len(features.fold.offsets) - 1
        self.met, self.gradient = np.zeros(rows, np.bool_), torch.zeros(rows * width).numpy()

    def folded(self, parameters: Tensor) -> Tensor:
        table = torch.empty(len(self.met), self.width)
        _kernels().launch("fold_rows", *self.features.fold[:3], self.width, _flat(parameters), _flat(table))
        return table

    def forward(self, parameters: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
        found: tuple[Tensor, Tensor] = _Embed.apply(
            parameters, self, tuple(each.contiguous().numpy() for each in inputs)
        )  # type: ignore[no-untyped-call]
        return found

    def logits(self, moves: Tensor, heads: Tensor, owners: Tensor) -> Tensor:
        found: Tensor = _Score.apply(moves, heads, owners)  # type: ignore[no-untyped-call]
        return found


def _flat(tensor: Tensor) -> Floats32:
    return tensor.detach().contiguous().numpy().reshape(-1)


class _Embed(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, parameters: Tensor, module: CompiledEmbedding, inputs: Any
    ) -> tuple[Tensor, Tensor]:
        pooled = torch.empty(len(inputs[0]), module.features.groups * module.width)
        embedded = torch.empty(len(inputs[1]), module.width)
        context.module, context.shape = module, parameters.shape
        context.arguments = module.features.layout, _flat(module.folded(parameters)), module.width, inputs
        sizes = Weights(None, None, module.width, 0, 0), inputs[0].shape[1], 0
        context.work = new_workspace(module.features.layout, *sizes)
        _kernels().launch("embed_rows", *context.arguments, _flat(pooled), _flat(embedded), context.work)
        return pooled, embedded

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        module, gradient = context.module, torch.zeros(context.shape)
        of_table = module.met, module.gradient
        _kernels().launch(
            "embed_gradient", *context.arguments, *map(_flat, gradients), *of_table, context.work
        )
        _kernels().launch("unfold_rows", *module.features.fold[:3], module.width, *of_table, _flat(gradient))
        return gradient, None, None


class _Score(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, moves: Tensor, heads: Tensor, owners: Tensor) -> Tensor:
        logits, rows = torch.empty(len(moves)), _flat(heads).reshape(heads.shape)
        context.arguments = moves.shape[1], owners.contiguous().numpy(), _flat(moves), rows
        _kernels().launch("score_moves", *context.arguments, _flat(logits))
        return logits

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        width, owners, _, heads = context.arguments
        of_moves, of_heads = torch.empty(len(owners), width), torch.zeros(heads.shape)
        _kernels().launch("score_gradient", *context.arguments, *map(_flat, (*gradients, of_moves, of_heads)))
        return of_moves, of_heads, None
