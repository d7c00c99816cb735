"""The kernels' device functions for one CPU thread. `cuda/threads.py` has those for a GPU."""

from valuebench.engine.jit import inlined


@inlined
def worker() -> int:
    """Return this thread's index, which is its row in a scratch array."""
    return 0


@inlined
def workers() -> int:
    return 1


@inlined
def product(one: float, other: float) -> float:
    """Multiply with a rounding of its own, which is never fused with an addition."""
    return one * other
