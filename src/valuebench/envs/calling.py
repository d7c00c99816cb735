"""Calls a user's batched function, which may be a PyTorch module."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def call_batched(function: Callable[..., Any], observations: NDArray[Any], *others: NDArray[Any]) -> Any:
    """The function gets copies, and observations in single precision."""
    inputs = [observations.astype(np.float32), *(array.copy() for array in others)]
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(function, torch.nn.Module):
        return function(*inputs)
    like = next(function.parameters(), torch.empty(0))
    tensors = [torch.from_numpy(array).to(like.device) for array in inputs]
    modes = {module: module.training for module in function.modules()}
    function.eval()  # Dropout and batch statistics would make an answer depend on the call.
    try:
        with torch.no_grad():
            output = function(tensors[0].to(like.dtype), *tensors[1:])
    finally:
        for module, training in modes.items():
            module.training = training
    if isinstance(output, tuple):
        return tuple(part.cpu().double().numpy() for part in output)
    return output.cpu().double().numpy()
