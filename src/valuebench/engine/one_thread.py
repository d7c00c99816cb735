"""What the kernels need of their device, where that is one CPU thread. `cuda/threads.py` is its twin."""

from valuebench.engine.jit import inlined


@inlined
def worker() -> int:
    """Which row of a scratch array is this thread's."""
    return 0


@inlined
def workers() -> int:
    return 1


@inlined
def product(one: float, other: float) -> float:
    """Rounded by itself, and never fused with an addition."""
    return one * other
