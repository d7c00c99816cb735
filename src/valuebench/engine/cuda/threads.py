"""The kernels' device functions for a GPU. `engine/one_thread.py` has those for the CPU."""

from typing import Any

from valuebench.engine.cuda import driver

cuda: Any = driver.cuda()
_device_function: Any = cuda.jit(device=True)


@_device_function  # type: ignore[untyped-decorator]
def worker() -> Any:
    return cuda.grid(1)


@_device_function  # type: ignore[untyped-decorator]
def workers() -> Any:
    return cuda.gridsize(1)


@_device_function  # type: ignore[untyped-decorator]
def product(one: float, other: float) -> Any:
    """Multiply without fusing with the sum that follows, which would round differently from the CPU."""
    return cuda.libdevice.dmul_rn(one, other)
