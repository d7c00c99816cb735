"""Copies a record in compiled code, eight bytes at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from valuebench.engine.jit.overloads import compile_as

_WORD_BYTES = 8


@intrinsic  # type: ignore[untyped-decorator]
def _copy_words(typing_context: Any, source: Any, target: Any) -> Any:
    """Copy a record word by word. Numba's own assignment goes byte by byte on a GPU."""
    assert source == target
    assert source.size % _WORD_BYTES == 0

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        read, written = (builder.bitcast(each, ir.IntType(64).as_pointer()) for each in arguments)
        with cgutils.for_range(builder, ir.IntType(64)(source.size // _WORD_BYTES)) as loop:
            builder.store(builder.load(builder.gep(read, [loop.index])), builder.gep(written, [loop.index]))
        return context.get_dummy_value()

    return types.void(source, target), generate


def copy_row(source: Any, index: int, target: Any, place: int) -> None:
    target[place] = source[index]


compile_as(copy_row, lambda source, index, target, place: _copy_words(source[index], target[place]))
