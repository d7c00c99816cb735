"""Marks plain Python functions as callable from compiled code."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast
from uuid import uuid4

import numpy as np

from valuebench.engine.jit.overloads import compile_as, trailing_zeros

Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group", bound=type[IntEnum])

COMPILED_FILES: set[Path] = set()
COMPILED_FUNCTIONS: set[Any] = set()


def compiled(function: Function) -> Function:
    """Mark a function to be compiled into every kernel that calls it. It stays ordinary Python too."""
    _register(function, inline=False)
    return function


def inlined(function: Function) -> Function:
    """Mark a hot function with few callers as `compiled`, and have LLVM copy it into each."""
    _register(function, inline=True)
    return function


def _register(function: Any, *, inline: bool) -> None:
    body = function
    if not function.__module__.startswith("valuebench."):
        # Symbols are named after it. Two versions of one file, both cached, would share the first's code.
        body = FunctionType(
            function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
        )
        body.__qualname__ = f"{function.__name__}_{uuid4().hex[:8]}"
    compile_as(function, body, inline=inline)
    COMPILED_FILES.add(Path(function.__code__.co_filename))
    COMPILED_FUNCTIONS.add(function)


def constants(group: Group) -> Group:
    """Make an enum's members plain integers, since Numba will not mix enums with integers."""
    module = ModuleType(group.__name__, group.__doc__)
    vars(module).update({member.name: member.value for member in group})
    return cast("Group", module)


def names_in(group: type[IntEnum]) -> dict[int, str]:
    return {value: name for name, value in vars(group).items() if name.isupper()}


def wide(value: int) -> int:
    """Widen a narrow field to a 64-bit integer."""
    return int(value)


compile_as(wide, lambda value: np.int64(value))


def lowest_bit(bits: int) -> int:
    """Return the index of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


compile_as(lowest_bit, lambda bits: trailing_zeros(bits))
