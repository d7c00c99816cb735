"""A Numba pipeline for functions that only compiled code calls.

Numba would optimise each function together with all that it calls, and make machine code of that, again at
every level of a call tree. Only a kernel needs either.
"""

from copy import copy
from functools import cache
from typing import Any, Final

from valuebench.engine.jit.internals import Internal, can_override

_LIBRARY: Final = "numba.core.codegen:JITCodeLibrary"
_INTERNALS: Final = (
    Internal(f"{_LIBRARY}.__init__", "self codegen name", uses="_final_module"),
    Internal(f"{_LIBRARY}.finalize", "self", uses="_optimize_final_module _finalize_final_module"),
    Internal(f"{_LIBRARY}._optimize_final_module", "self"),
    Internal(f"{_LIBRARY}._finalize_final_module", "self", uses="_finalized"),
    Internal(f"{_LIBRARY}.get_pointer_to_function", "self name"),
    Internal("numba.core.codegen:JITCPUCodegen.set_env", "self env_name env"),
    Internal(
        "numba.core.compiler:Compiler.__init__",
        "self typingctx targetctx library args return_type flags locals",
    ),
    Internal("numba.core.environment:lookup_environment", "env_name"),
)


@cache
def callee_options() -> dict[str, Any]:
    """Return the options of `jit` that choose this pipeline, or none where Numba's internals differ."""
    if not can_override(*_INTERNALS):
        return {}
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler

    class ForLinking(JITCodeLibrary):  # type: ignore[misc]
        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

        def get_pointer_to_function(self, name: str) -> int:
            return 0

    class CalleeCompiler(Compiler):  # type: ignore[misc]
        def __init__(self, typing_context: Any, target_context: Any, library: Any, *rest: Any) -> None:
            codegen = copy(target_context.codegen())
            codegen.set_env = lambda *_: None  # It would write into machine code that is not there.
            super().__init__(typing_context, target_context, ForLinking(codegen, "callee"), *rest)

    return {"pipeline_class": CalleeCompiler}


def attach_environments(kernel: Any) -> None:
    """Give the callees, now that they have machine code, the environment that `print` needs."""
    if not callee_options():
        return
    from numba.core.environment import lookup_environment

    for result in kernel.overloads.values():
        for variable in result.library._final_module.global_variables:
            if (environment := lookup_environment(variable.name)) is not None:
                result.library.codegen.set_env(variable.name, environment)
