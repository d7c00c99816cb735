"""A Numba pipeline for functions that only compiled code calls.

Numba would optimise each function together with all that it calls, and make machine code of that, again at
every level of a call tree. Only a kernel needs either.
"""

from copy import copy
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.environment import lookup_environment


class _ForLinking(JITCodeLibrary):  # type: ignore[misc]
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
        super().__init__(typing_context, target_context, _ForLinking(codegen, "callee"), *rest)


def attach_environments(kernel: Any) -> None:
    """Gives the callees, now that they have machine code, what `print` needs."""
    for result in kernel.overloads.values():
        for variable in result.library._final_module.global_variables:
            if (environment := lookup_environment(variable.name)) is not None:
                result.library.codegen.set_env(variable.name, environment)
