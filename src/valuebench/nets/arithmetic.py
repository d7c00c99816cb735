"""The few operations that dense layers need, in NumPy. `training/dense_model.py` has them in PyTorch."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

EPSILON: Final = 1e-5


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis. SciPy has one, but a Kaggle bundle has no SciPy."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    shares: NDArray[Any] = odds / odds.sum(-1, keepdims=True)
    return shares


class Arithmetic:
    def array(self, values: NDArray[Any]) -> Any:
        return values

    def linear(self, inputs: Any, weights: Any, bias: Any) -> Any:
        """As one product of matrices, which is several times as quick as a stack of them."""
        rows = int(np.prod(inputs.shape[:-1]))
        outputs = inputs.reshape(rows, inputs.shape[-1]) @ weights
        outputs += bias
        return outputs.reshape(*inputs.shape[:-1], weights.shape[1])

    def relu(self, inputs: Any) -> Any:
        """It may overwrite them."""
        return np.maximum(inputs, 0, out=inputs)

    def join(self, parts: Sequence[Any], axis: int) -> Any:
        return np.concatenate(parts, axis)

    def numbers(self, records: Any, columns: NDArray[Any]) -> Any:
        return records.take(columns, 1).astype(np.float32)

    def ids(self, records: Any, columns: NDArray[Any]) -> Any:
        return records.take(columns, 1).astype(np.intp)

    def bag(self, table: Any, ids: Any) -> Any:
        """Return the sum of the table's rows, over the last axis of `ids`."""
        return table.take(np.moveaxis(ids, -1, 0), 0).sum(0)

    def normalize(self, inputs: Any) -> Any:
        return inputs / np.sqrt((inputs * inputs).mean(-1, keepdims=True) + EPSILON)

    def attend(self, queries: Any, keys: Any, values: Any) -> Any:
        """Each is [positions, heads, tokens, size]."""
        return softmax(queries @ keys.swapaxes(-1, -2) * queries.shape[-1] ** -0.5) @ values
