"""Marks plain Python functions as callable from compiled code."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.extending import intrinsic

from valuebench.engine.callees import CalleeCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Group = TypeVar("Group", bound=type[IntEnum])

# Rules never allocate or raise, so reference counts and checks for division by zero are only a cost.
JIT_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
COMPILED_FILES: set[Path] = set()


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


def compile_as(function: Callable[..., Any], body: Callable[..., Any], *, inline: bool = False) -> None:
    """Where compiled code calls `function`, on any device, it runs `body`.

    This is Numba's `overload`, but for one thing: signed integers arrive as 64 bits. Otherwise the
    function and all its callees would be compiled again for each width that it is called with.
    """
    options = JIT_OPTIONS | {
        "no_cpython_wrapper": True,
        "forceinline": inline,
        "pipeline_class": CalleeCompiler,
    }
    template = make_overload_template(
        function, lambda *_, **__: body, options, strict=False, inline="never", target="generic"
    )
    resolve = template.generic

    def generic(self: Any, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        flags, args = ConfigStack.top_or_none(), tuple(map(_widened, args))
        if flags is None:
            return resolve(self, args, kws)
        flags = flags.copy()
        flags.forceinline = False  # Numba compiles a callee again for each set of its callers' options.
        with ConfigStack().enter(flags):
            return resolve(self, args, kws)

    template.generic = generic
    infer(template)
    infer_global(function, types.Function(template))


def compiled(function: Function) -> Function:
    """The function stays ordinary Python, and is compiled into every kernel that calls it."""
    compile_as(function, function)
    COMPILED_FILES.add(Path(function.__code__.co_filename))
    return function


def inlined(function: Function) -> Function:
    """As `compiled`, for a hot function with few callers: LLVM copies it into each."""
    compile_as(function, function, inline=True)
    COMPILED_FILES.add(Path(function.__code__.co_filename))
    return function


def constants(group: Group) -> Group:
    """Makes an enum's members plain integers, since Numba will not mix enums with integers."""
    module = ModuleType(group.__name__, group.__doc__)
    vars(module).update({member.name: member.value for member in group})
    return cast("Group", module)


def names_in(group: type[IntEnum]) -> dict[int, str]:
    return {value: name for name, value in vars(group).items() if name.isupper()}


def wide(value: int) -> int:
    """A narrow field as a 64-bit integer."""
    return int(value)


compile_as(wide, lambda value: np.int64(value))


def lowest_bit(bits: int) -> int:
    """The number of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


@intrinsic  # type: ignore[untyped-decorator]
def _trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """Numba has one too, which numba-cuda does not load."""
    return bits(bits), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.false_bit)


compile_as(lowest_bit, lambda bits: _trailing_zeros(bits))
