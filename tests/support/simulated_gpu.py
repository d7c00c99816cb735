"""Runs our launch logic in the CUDA simulator. Set NUMBA_ENABLE_CUDASIM before importing Numba."""

import operator
from types import FunctionType, SimpleNamespace

import numpy as np
from numba import cuda
from numba.cuda.simulator import kernelapi
from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray

from support.stand_in import THREADS, stand_in
from valuebench.engine.cuda import building, driver, engine
from valuebench.engine.interpreted import as_python


def _call(function, views):
    function(*views)


class _Kernel:
    """The simulator would hand out NumPy's narrow integers, which overflow where compiled ones widen."""

    def __init__(self, function):
        self.function = function

    def __getitem__(self, grid):
        def launch(*arguments):
            assert not any(isinstance(each, np.ndarray) for each in arguments), "host memory"
            views = [as_python(each._ary) if isinstance(each, FakeCUDAArray) else each for each in arguments]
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
    driver.resident_blocks = lambda kernel, block: THREADS // block
    engine.CudaEngine.adopt = lambda self, tensor: FakeCUDAArray(tensor.numpy())
    stand_in("The simulator")
