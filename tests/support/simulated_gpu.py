"""Runs our launch logic in the CUDA simulator. Set NUMBA_ENABLE_CUDASIM before importing Numba."""

import operator
from types import FunctionType, SimpleNamespace

import numpy as np
import torch
from numba import cuda
from numba.cuda.simulator import kernelapi
from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray

from support.stand_in import THREADS, stand_in
from valuebench.engine.cuda import building, driver, engine
from valuebench.engine.interpreted import as_python
from valuebench.nets.cuda import building as networks


def _call(function, views):
    function(*views)


def _view(argument):
    assert not isinstance(argument, np.ndarray), "host memory"
    if isinstance(argument, tuple):
        return getattr(argument, "_make", tuple)(map(_view, argument))
    return as_python(argument._ary) if isinstance(argument, FakeCUDAArray) else argument


class _Kernel:
    """The simulator would hand out NumPy's narrow integers, which overflow where compiled ones widen."""

    def __init__(self, function):
        self.function = function

    def __getitem__(self, grid):
        def launch(*arguments):
            views = [*map(_view, arguments)]
            # With the function's globals, since it is among those that the simulator swaps `cuda`.
            cuda.jit(FunctionType(_call.__code__, self.function.__globals__))[grid](self.function, views)

        return launch


def _local_array(self, length, kind, alignment=None):
    dtype = kind.dtype if hasattr(kind, "fields") else np.dtype(str(kind))
    return as_python(np.full(length * dtype.itemsize, 0x55, np.uint8).view(dtype))


def simulate():
    assert cuda.config.ENABLE_CUDASIM
    kernelapi.FakeCUDALocal.array = _local_array
    kernelapi.FakeCUDAModule.libdevice = SimpleNamespace(dmul_rn=operator.mul)
    engine.kernel_for = lambda game, name, _: _Kernel(building.kernel_functions(game)[name])
    networks.kernel_for = lambda game, reads, name: _Kernel(networks.kernel_functions(game, reads)[name])
    engine.CudaEngine.as_tensor = lambda self, array: torch.from_numpy(array._ary)
    engine.CudaEngine.as_fields = lambda self, held: FakeCUDAArray(
        held._ary.view("i2").reshape(len(held), -1)
    )
    # The simulator's own method fails on records.
    FakeCUDAArray.copy_to_device = lambda self, other: np.copyto(self._ary, other._ary)
    driver.resident_blocks = lambda kernel, block: THREADS // block
    engine.CudaEngine.adopt = lambda self, tensor: FakeCUDAArray(tensor.numpy())
    stand_in("The simulator")
