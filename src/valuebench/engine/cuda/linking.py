"""Two changes to how numba-cuda hands a kernel's callees to NVVM, without which a large game never compiles.

Both lean on its internals, and hold only while one of our kernels compiles. Where those internals differ,
neither is made.
"""

from collections import Counter
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any, Final
from unittest.mock import patch

from valuebench.engine.jit.internals import Internal, can_override

# These limits count instructions before optimisation, with those of inlined callees.
_MOST_TO_COPY: Final = 1000  # For a function with several callers.
_MOST_TO_INLINE: Final = 10_000
_LIBRARY: Final = "numba.cuda.codegen:CUDACodeLibrary"
_INTERNALS: Final = (
    Internal(f"{_LIBRARY}.__init__", uses="_module _linking_libraries _llvm_strs"),
    Internal(f"{_LIBRARY}.modules", "self", uses="_module _linking_libraries"),
    Internal(f"{_LIBRARY}.llvm_strs", "self", uses="_llvm_strs modules"),
)


def _distinct_modules(library: Any) -> list[Any]:
    """Return each callee's module once, where numba-cuda lists it once for each path of calls to it."""
    found, waiting = {library: library._module}, [library]
    while waiting:
        new = [each for each in waiting.pop()._linking_libraries if each not in found]
        found |= {each: each._module for each in new}
        waiting += new
    return list(found.values())


def _limit_inlining(modules: list[Any]) -> None:
    """Mark large functions `noinline`, since NVVM would copy every function into every caller."""
    functions = {each.name: each for module in modules for each in module.functions if each.blocks}
    bodies = {
        name: [each for block in function.blocks for each in block.instructions]
        for name, function in functions.items()
    }
    calls = {
        name: [each.callee.name for each in body if each.opname == "call" and each.callee.name in functions]
        for name, body in bodies.items()
    }
    sites = Counter(callee for callees in calls.values() for callee in callees)

    @cache
    def inlined_size(name: str) -> int:
        size = len(bodies[name]) + sum(map(inlined_size, calls[name]))
        if size <= (_MOST_TO_COPY if sites[name] > 1 else _MOST_TO_INLINE):
            return size
        functions[name].attributes.discard("alwaysinline")
        functions[name].attributes.add("noinline")
        return 0

    for name in sites:
        functions[name].attributes.discard("noinline")  # Compiling another kernel may have set it.
    for name in sites:
        inlined_size(name)


def _texts(library: Any) -> list[str]:
    if library._llvm_strs is None:
        modules = _distinct_modules(library)
        _limit_inlining(modules)
        library._llvm_strs = [str(module) for module in modules]
    return list(library._llvm_strs)


@cache
def _can_limit_inlining() -> bool:
    return can_override(*_INTERNALS)


def limited_inlining() -> AbstractContextManager[Any]:
    if not _can_limit_inlining():
        return nullcontext()
    library = import_module("numba.cuda.codegen").CUDACodeLibrary
    return patch.multiple(library, modules=property(_distinct_modules), llvm_strs=property(_texts))
