"""Calls a user's batched function, which may be a PyTorch module."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def wants_raw(function: Any) -> bool:
    """Say whether it asks for observations as the game gives them, and not flattened."""
    return getattr(function, "raw_observations", False) is True


def takes_two_arguments(function: Any) -> bool:
    """Say whether it can be called with two positional arguments."""
    try:
        inspect.signature(function.forward if _is_module(function) else function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # A compiled function may have no signature.
        pass
    return True


def _is_module(function: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(function, torch.nn.Module)


def _each_array(convert: Callable[[NDArray[Any]], Any], batch: Any) -> Any:
    if isinstance(batch, dict):
        return {name: _each_array(convert, part) for name, part in batch.items()}
    if isinstance(batch, tuple):
        return tuple(_each_array(convert, part) for part in batch)
    return convert(batch) if isinstance(batch, np.ndarray) else batch


def call_batched(function: Any, observations: Any, *others: NDArray[Any]) -> Any:
    """The function gets copies. Observations are in single precision, unless it asks for raw ones."""
    seen = _each_array(np.array, observations) if wants_raw(function) else observations.astype(np.float32)
    inputs = (seen, *(array.copy() for array in others))
    if not _is_module(function):
        return function(*inputs)
    torch = sys.modules["torch"]
    like = next(function.parameters(), torch.empty(0))
    tensors = _each_array(
        lambda array: torch.from_numpy(array).to(
            like.device, like.dtype if array.dtype.kind == "f" else None
        ),
        inputs,
    )
    training = [module for module in function.modules() if module.training]
    if training:
        function.eval()  # Dropout and batch statistics would make an answer depend on the call.
    try:
        with torch.no_grad():
            output = function(*tensors)
    finally:
        for module in training:
            module.training = True

    def as_array(part: Any) -> Any:
        return part.cpu().double().numpy() if isinstance(part, torch.Tensor) else part

    return tuple(map(as_array, output)) if isinstance(output, tuple) else as_array(output)
