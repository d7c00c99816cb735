"""Vectors of 32 floats, which compiled code keeps in the CPU's vector registers.

LLVM splits each operation into the widest instructions that the CPU has. No operation is fused or reordered,
so every CPU computes the same bits. So do a GPU, and the plain Python that is each function's definition.
"""

from collections.abc import Callable
from typing import Any, Final

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from valuebench.engine.jit.overloads import compile_as
from valuebench.engine.layout import VECTOR_SIZE

Vector = Any
_FLOATS: Final = ir.VectorType(ir.FloatType(), VECTOR_SIZE)
_FLOAT_BYTES, _GPU_LOAD_BYTES = 4, 16


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR: Final = _VectorType("vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _FLOATS.as_pointer())


def _is_for_a_gpu(builder: Any) -> bool:
    return bool(builder.module.triple.startswith("nvptx"))


def _alignment(builder: Any) -> int:
    """A GPU's arrays are aligned, and it loads four floats at once only if it is told so."""
    return _GPU_LOAD_BYTES if _is_for_a_gpu(builder) else _FLOAT_BYTES


def _products(builder: Any, one: Any, other: Any) -> Any:
    """NVVM would fuse a plain product with the sum that follows, which rounds differently."""
    if not _is_for_a_gpu(builder):
        return builder.fmul(one, other)
    kind = ir.FunctionType(ir.FloatType(), [ir.FloatType()] * 2)
    rounded, products = cgutils.get_or_insert_function(builder.module, kind, "__nv_fmul_rn"), one
    for place in map(ir.IntType(32), range(VECTOR_SIZE)):
        factors = [builder.extract_element(each, place) for each in (one, other)]
        products = builder.insert_element(products, builder.call(rounded, factors), place)
    return products


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(places))(places))


@intrinsic  # type: ignore[untyped-decorator]
def _load(typing_context: Any, floats: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=_alignment(builder))

    return _VECTOR(floats, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _store(typing_context: Any, floats: Any, first: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), _alignment(builder))
        return context.get_dummy_value()

    return types.void(floats, types.int64, _VECTOR), generate


@intrinsic  # type: ignore[untyped-decorator]
def _splat(typing_context: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * VECTOR_SIZE)

    return _VECTOR(types.float32), generate


@intrinsic  # type: ignore[untyped-decorator]
def _total(typing_context: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (left,) = arguments
        while (size := left.type.count) > 1:
            halves = [*range(size // 2)], [*range(size // 2, size)]
            left = builder.fadd(*(_shuffled(builder, left, half) for half in halves))
        return builder.extract_element(left, ir.IntType(32)(0))

    return types.float32(_VECTOR), generate


def _elementwise(operate: Callable[[Any, Any, Any], Any]) -> Any:
    def declare(typing_context: Any, one: Any, other: Any) -> Any:
        return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, _, values: operate(builder, *values)

    return intrinsic(declare)


_add = _elementwise(lambda builder, one, other: builder.fadd(one, other))
_multiply = _elementwise(_products)
_where_positive = _elementwise(
    lambda builder, gate, vector: builder.select(
        builder.fcmp_ordered(">", gate, _FLOATS(None)), vector, _FLOATS(None)
    )
)


def load(floats: Any, first: int) -> Vector:
    """Return the floats of a contiguous array from index `first` on."""
    return np.array(np.asarray(floats).reshape(-1)[first : first + VECTOR_SIZE])


def store(floats: Any, first: int, vector: Vector) -> None:
    np.asarray(floats).reshape(-1)[first : first + VECTOR_SIZE] = vector


def splat(number: float) -> Vector:
    """Return a vector that holds the number in every place."""
    return np.full(VECTOR_SIZE, number, np.float32)


def add(one: Vector, other: Vector) -> Vector:
    return one + other


def multiply(one: Vector, other: Vector) -> Vector:
    return one * other


def where_positive(gate: Vector, vector: Vector) -> Vector:
    """Return the vector, with zeros where `gate` is not positive. With itself as the gate, that is a ReLU."""
    return np.where(gate > 0, vector, np.float32(0))


def total(vector: Vector) -> float:
    """Return the sum of a vector's floats, by adding its halves until one is left."""
    while len(vector) > 1:
        vector = vector[: len(vector) // 2] + vector[len(vector) // 2 :]
    return float(vector[0])


compile_as(load, lambda floats, first: _load(floats, first), inline=True)
compile_as(store, lambda floats, first, vector: _store(floats, first, vector), inline=True)
compile_as(splat, lambda number: _splat(number), inline=True)
compile_as(add, lambda one, other: _add(one, other), inline=True)
compile_as(multiply, lambda one, other: _multiply(one, other), inline=True)
compile_as(where_positive, lambda gate, vector: _where_positive(gate, vector), inline=True)
compile_as(total, lambda vector: np.float64(_total(vector)), inline=True)
