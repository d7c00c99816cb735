"""Tells Numba about a plain function. A game's modules reach Numba only through this one."""

import inspect
from collections.abc import Callable
from typing import Any, Final

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from valuebench.engine.jit.callees import callee_options
from valuebench.engine.jit.internals import Internal, can_override

# Rules never allocate or raise, so reference counts and checks for division by zero are only a cost.
JIT_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_TEMPLATES: Final = "numba.core.typing.templates"
_INTERNALS: Final = (
    Internal(
        f"{_TEMPLATES}:make_overload_template",
        "func overload_func jit_options strict inline prefer_literal kwargs",
    ),
    Internal(f"{_TEMPLATES}:_OverloadFunctionTemplate.generic", "self args kws"),
    Internal(f"{_TEMPLATES}:infer", "item"),
    Internal(f"{_TEMPLATES}:infer_global", "val typ kwargs"),
    Internal("numba.core.targetconfig:ConfigStack.top_or_none", ""),
    Internal("numba.core.targetconfig:ConfigStack.enter", "self flags"),
    Internal("numba.core.compiler:Flags.copy", "self"),
)


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


def _overload_widened(
    function: Callable[..., Any], body: Callable[..., Any], options: dict[str, Any]
) -> None:
    """Register the function as Numba's `overload` does, but with signed integers widened to 64 bits.

    Otherwise the function and all its callees would be compiled again for each width that it is called with.
    """
    from numba.core.targetconfig import ConfigStack
    from numba.core.typing.templates import infer, infer_global, make_overload_template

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
def _widen(typing_context: Any, kind: Any) -> Any:
    """Return the value itself. Numba casts it to the signature's type."""
    return _widened(kind)(_widened(kind)), lambda context, builder, signature, values: values[0]


def _overload_stock(function: Callable[..., Any], body: Callable[..., Any], options: dict[str, Any]) -> None:
    """Do the same with Numba's public interface: a call with a narrow integer goes through a wrapper."""
    # Numba takes no `**kwargs`, so the wrapper must name each parameter.
    names = inspect.signature(body).parameters
    source = f"lambda {', '.join(names)}: _callee({', '.join(f'_widen({name})' for name in names)})"
    wrapper = eval(source, {"__name__": __name__, "_callee": function, "_widen": _widen})
    wrapper.__defaults__ = body.__defaults__

    def choose(*args: Any, **kws: Any) -> Any:
        return body if all(kind == _widened(kind) for kind in (*args, *kws.values())) else wrapper

    overload(function, jit_options=options, strict=False, target="generic")(choose)


_overload = _overload_widened if can_override(*_INTERNALS) else _overload_stock


def compile_as(function: Callable[..., Any], body: Callable[..., Any], *, inline: bool = False) -> None:
    """Make compiled code, on any device, run `body` where it calls `function`."""
    options = JIT_OPTIONS | {"no_cpython_wrapper": True, "forceinline": inline} | callee_options()
    _overload(function, body, options)


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """Count trailing zero bits. Numba has such an intrinsic too, but numba-cuda does not load it."""
    return bits(bits), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.false_bit)
