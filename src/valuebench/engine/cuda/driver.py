"""Imports numba-cuda, which is optional and slow to import, and finds the GPU."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np

from valuebench.errors import DeviceError, install_command


@dataclass(frozen=True)
class Gpu:
    name: str
    threads: int  # The most that it can keep resident at once, of a kernel with few registers.


@cache
def cuda() -> Any:
    if find_spec("numba_cuda") is None:  # Numba's own CUDA target is no longer kept up.
        raise DeviceError(f"CUDA needs numba-cuda. Run: {install_command('cuda')}")
    module = import_module("numba.cuda")
    if not (module.config.ENABLE_CUDASIM or "row_stack" in vars(np)):
        # numba-cuda 0.30 overloads this function, which NumPy 2.5 removed, when it first compiles.
        with patch.object(np, "row_stack", lambda arrays: np.vstack(arrays), create=True):
            import_module("numba.cuda.np.arrayobj")
    return module


@cache
def find_gpu() -> Gpu:
    """Return the first GPU that CUDA_VISIBLE_DEVICES allows."""
    if cuda().config.ENABLE_CUDASIM:
        raise DeviceError("NUMBA_ENABLE_CUDASIM is set, and the simulator is no GPU.")
    if not cuda().is_available():
        raise DeviceError("CUDA finds no NVIDIA GPU with a working driver. Does `nvidia-smi` show one?")
    device = cuda().get_current_device()
    return Gpu(device.name, device.MULTIPROCESSOR_COUNT * device.MAX_THREADS_PER_MULTIPROCESSOR)


@cache
def resident_blocks(kernel: Any, block: int) -> int:
    """Return the driver's count of the blocks of a compiled kernel that the whole GPU can run at once."""
    (compiled,) = kernel.overloads.values()
    return int(compiled.max_cooperative_grid_blocks(block))


def free_bytes() -> int:
    return int(cuda().current_context().get_memory_info().free)
