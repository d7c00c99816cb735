"""Tells Numba about a plain function. A game's modules reach Numba only through this one."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.extending import intrinsic

from valuebench.engine.callees import CalleeCompiler

# Rules never allocate or raise, so reference counts and checks for division by zero are only a cost.
JIT_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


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


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """Numba has one too, which numba-cuda does not load."""
    return bits(bits), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.false_bit)
