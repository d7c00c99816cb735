"""What the kernels need of their device, on a GPU. `engine/one_thread.py` is its twin."""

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
    """A plain product would be fused with the sum that follows, and round otherwise than on the CPU."""
    return cuda.libdevice.dmul_rn(one, other)
