"""Lets one kernel call another by its address, so that the other's code is not compiled into it again."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from valuebench.engine.jit.overloads import compile_as


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing_context: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        callee = builder.inttoptr(values[0], convention.get_function_type(types.void, kinds).as_pointer())
        unpacked = [builder.extract_value(values[1], index) for index in range(len(kinds))]
        status, _ = convention.call_function(builder, callee, types.void, kinds, unpacked)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.void(types.int64, arguments), generate


def call_kernel(address: Any, arguments: tuple[Any, ...]) -> None:
    """Call the kernel at `Runner.address`. The arguments must have the very types of its signature."""
    address(*arguments)  # As plain Python, the address is the function.


compile_as(call_kernel, lambda address, arguments: _call(address, arguments), inline=True)
