"""Builds a game's kernels and tables, and keeps both in a cache keyed by the sources."""

import importlib.util
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError

from valuebench.engine import defaults, one_thread
from valuebench.engine.cache import COMPLETE_FILE, checked, writable
from valuebench.engine.contract import Game
from valuebench.engine.interpreted import as_python
from valuebench.engine.jit.callees import attach_environments
from valuebench.engine.jit.overloads import JIT_OPTIONS
from valuebench.engine.lane import ActionInfo, Episode, Lane, StepParams
from valuebench.engine.layout import I8, Record, Records, as_attributes, dtype_of, zeros
from valuebench.engine.runner import Launcher, Runner
from valuebench.engine.sources import is_built_in, source_digest, tables_digest
from valuebench.errors import GameError
from valuebench.files import atomic_file, cache_root, slug

_USUAL_KERNELS = ("start_rows", "reopen_rows", "perturb_rows", "advance_rows", "locate_rows", "observe_rows")


class _Nothing(Record):
    unused: I8


class Engine(Runner):
    """A game, ready to play on the CPU. `interpreted` runs the same source as plain Python, for debugging."""

    def __init__(self, game: Game, *, interpreted: bool = False) -> None:
        self.game = game
        self._interpreted = interpreted or bool(numba.config.DISABLE_JIT)
        mode = "interpreted" if self._interpreted else "compiled"
        self._template = instantiate(Path(__file__).with_name("kernels.py"), game, mode, device=one_thread)
        self._kernels: dict[str, Any] = {}
        self._libraries: dict[tuple[Any, ...], Launcher] = {}
        if self._interpreted:
            self.tables = _fill_tables(game)
            return
        folder = cache_folder(game)
        for name in _USUAL_KERNELS:
            self.kernel(name)
        with checked(folder):
            # A user's tables are filled each time, since filling them may read any file.
            self.tables = _cached_tables(game, folder) if is_built_in(game) else _fill_tables(game)
            (folder / COMPLETE_FILE).touch()

    def refill_tables(self) -> None:
        self.tables = _fill_tables(self.game)

    def kernel(self, name: str) -> Any:
        """Return a kernel, which is compiled or loaded from the cache on first use."""
        if self._interpreted:
            return getattr(self._template, name)
        if name not in self._kernels:
            folder = cache_folder(self.game)
            with checked(folder):
                function, signature = getattr(self._template, name), signatures(self.game, numba.int64)[name]
                decorate = partial(numba.njit(cache=True, nogil=True, **JIT_OPTIONS), function)
                kernel = compile_into(folder, decorate, signature)
                attach_environments(kernel)
                self._kernels[name] = kernel
        return self._kernels[name]

    def launch(self, kernel: str, *arguments: Any) -> None:
        if self._interpreted:
            arguments = tuple(map(as_python, arguments))
        self.kernel(kernel)(*arguments)

    def address(self, kernel: str) -> Any:
        if self._interpreted:
            return self.kernel(kernel)
        (result,) = self.kernel(kernel).overloads.values()
        return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)

    def library(self, template: Path, **given: Any) -> Launcher:
        from valuebench.engine.library import library_for  # It builds on this module.

        if (key := (template, *given.values())) not in self._libraries:
            with global_compiler_lock:
                library = library_for(self.game, template, interpreted=self._interpreted, **given)
                self._libraries.setdefault(key, library)
        return self._libraries[key]


@cache
def engine_for(game: Game) -> Engine:
    return Engine(game)


def is_cached(game: Game) -> bool:
    return (cache_folder(game) / COMPLETE_FILE).exists()


def cache_folder(game: Game) -> Path:
    return writable(cache_root() / f"{slug(game.name)}-{source_digest(game)}")


def instantiate(template: Path, game: Game, mode: str, /, **given: Any) -> ModuleType:
    """Execute the file as a new module, with the game's `rules` and what is given among its globals."""
    # Symbols are named after the module. Under a shared name, two games' cached code could be mixed up.
    name = f"valuebench_kernels_{mode}_{source_digest(game)}"
    spec = importlib.util.spec_from_file_location(name, template)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    rules = ModuleType(f"{name}_rules")
    vars(rules).update(vars(defaults) | vars(game.rules), __name__=rules.__name__)
    vars(module).update(given, rules=rules)
    spec.loader.exec_module(module)
    return module


def array_of(layout: type[Record]) -> Any:
    return numba.from_dtype(dtype_of(layout))[::1]


def signatures(game: Game, action: Any) -> dict[str, tuple[Any, ...]]:
    """Return the signatures of the kernels in `kernels.py`. `action` is the type of a listed action."""
    states, lanes, tables, params, views, options, episodes = map(
        array_of, (game.state, Lane, game.tables or _Nothing, StepParams, game.view, game.option, Episode)
    )
    number, flag = numba.int64, numba.boolean
    numbers, table, scratch, rewards = number[::1], number[:, ::1], action[:, ::1], numba.float32[:, ::1]
    return {
        "start_rows": (states, lanes, tables, number),
        "reopen_rows": (states, lanes, tables, number, flag),
        "perturb_rows": (states, states, lanes, tables, numbers, number),
        "advance_rows": (states, lanes, tables, numbers, params, scratch),
        "locate_rows": (states, numbers, numbers, numbers),
        "score_rows": (states, table),
        "observe_rows": (states, tables, numbers, number, flag, views, flag[:, ::1], scratch),
        "describe_rows": (states, tables, numbers, number, options, scratch),
        "list_actions": (states, tables, numbers, numbers, array_of(ActionInfo), numbers, scratch),
        "summarize_rows": (states, tables, numbers, number, array_of(game.summary)),
        "action_features": (states, tables, numbers, options),
        "give_rows": (states, lanes, tables, numbers, flag[::1], scratch),
        "auto_reset": (states, lanes, tables, episodes, states, rewards, table),
    }


def compile_into(folder: Path, decorate: Callable[[], Any], signature: tuple[Any, ...]) -> Any:
    """Compile and return the kernel that `decorate` makes, with its cache in that folder."""
    # Numba reads its cache folder when a function is decorated, and has no per-function option for it.
    with global_compiler_lock:
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            kernel = decorate()
        finally:
            numba.config.CACHE_DIR = usual_folder
    try:
        kernel.compile(signature)
    except NumbaError as error:
        raise GameError(f"Numba cannot compile the rules.\n{_innermost_cause(error)}") from error
    except KeyError as error:  # How Numba reports a misspelt field.
        raise GameError(f"Numba cannot compile the rules. No record has the field {error}.") from error
    kernel.disable_compile()
    return kernel


def _innermost_cause(error: Exception) -> str:
    """Return the cause of a Numba error, without the screenful that wraps it for every caller."""
    lines = (line.strip() for line in str(error).rpartition(" mode pipeline")[2].splitlines()[1:])
    return "\n".join(islice(filter(None, lines), 8))


def _cached_tables(game: Game, folder: Path) -> Records:
    if not (path := folder / f"tables-{tables_digest(game)}.npy").exists():
        with atomic_file(path) as file:
            np.save(file, _fill_tables(game).view(np.uint8))
    tables: Records = np.load(path).view(dtype_of(game.tables or _Nothing))
    return tables


def _fill_tables(game: Game) -> Records:
    tables = zeros(game.tables or _Nothing, 1)
    if game.fill_tables:
        game.fill_tables(as_attributes(tables)[0])
    return tables
