"""Marks plain Python functions as callable from compiled code."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules never allocate or raise, so reference counts and checks for division by zero are only a cost.
JIT_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compile_as(function: Callable[..., Any], body: Callable[..., Any]) -> None:
    """Where compiled code calls `function`, on any device, it runs `body`."""
    overload(function, jit_options=JIT_OPTIONS, strict=False, target="generic")(lambda *_, **__: body)


def compiled(function: Function) -> Function:
    """The function stays ordinary Python, and is compiled into every kernel that calls it."""
    compile_as(function, function)
    return function


def wide(value: int) -> int:
    """A narrow field as a 64-bit integer.

    A function is compiled again for each integer type that it is called with, so widen what you pass.
    """
    return int(value)


compile_as(wide, lambda value: np.int64(value))
