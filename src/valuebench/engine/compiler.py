"""Builds a game's kernels and tables, and keeps both in a cache keyed by the sources."""

import copy
import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core.errors import NumbaError
from platformdirs import user_cache_path

from valuebench.engine import defaults
from valuebench.engine.callees import attach_environments
from valuebench.engine.contract import Game
from valuebench.engine.interpreted import as_python
from valuebench.engine.jit import COMPILED_FILES, JIT_OPTIONS
from valuebench.engine.lane import Lane, Orders
from valuebench.engine.layout import I8, Record, Records, as_attributes, dtype_of, zeros
from valuebench.errors import GameError
from valuebench.files import atomic_file, slug

CACHE_VARIABLE = "VALUEBENCH_CACHE"
_TABLES_FILE = "tables.npy"
_COMPLETE_FILE = "complete"


class _NoTables(Record):
    unused: I8


class Engine:
    """A game, ready to play. `interpreted` runs the same source as plain Python, for debugging."""

    def __init__(self, game: Game, *, interpreted: bool = False) -> None:
        self.game = game
        self._interpreted = interpreted or bool(numba.config.DISABLE_JIT)
        template = _instantiate_kernels(game, "interpreted" if self._interpreted else "compiled")
        if self._interpreted:
            self._kernels = {name: getattr(template, name) for name in _signatures(game)}
            self.tables = _fill_tables(game)
            return
        folder = _cache_folder(game)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            self._kernels = {
                name: _compile(getattr(template, name), signature, folder)
                for name, signature in _signatures(game).items()
            }
            self.tables = _cached_tables(game, folder) if game.cache_tables else _fill_tables(game)
            (folder / _COMPLETE_FILE).touch()

    def with_tables(self, tables: Records) -> "Engine":
        """The same machine code, on other tables."""
        other = copy.copy(self)
        other.tables = tables
        return other

    def launch(self, kernel: str, *arguments: Any) -> None:
        if self._interpreted:
            arguments = tuple(map(as_python, arguments))
        self._kernels[kernel](*arguments)


@cache
def engine_for(game: Game) -> Engine:
    return Engine(game)


def is_cached(game: Game) -> bool:
    return (_cache_folder(game) / _COMPLETE_FILE).exists()


@cache
def source_digest(game: Game) -> str:
    """Covers the engine, the game's folder and its subfolders with compiled code.

    Numba alone would miss a change to a callee.
    """
    build = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    digest = hashlib.sha256(str(build).encode())
    rules_file = Path(game.rules.step.__code__.co_filename)
    digest.update(f"{__file__} {rules_file} {game.rules.step.__module__}".encode())
    packages = {path.parent for path in COMPILED_FILES if path.is_relative_to(rules_file.parent)}
    for folder in sorted({Path(__file__).parent, rules_file.parent, *packages}):
        for source in sorted(folder.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _cache_folder(game: Game) -> Path:
    root = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("valuebench"))
    return root / f"{slug(game.name)}-{source_digest(game)}"


def _instantiate_kernels(game: Game, mode: str) -> ModuleType:
    # Symbols are named after the module. Under a shared name, two games' cached code could be mixed up.
    name = f"valuebench_kernels_{mode}_{source_digest(game)}"
    spec = importlib.util.spec_from_file_location(name, Path(__file__).with_name("kernels.py"))
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    rules = vars(module)["rules"] = ModuleType(f"{name}_rules")
    vars(rules).update(vars(defaults) | vars(game.rules), __name__=rules.__name__)
    spec.loader.exec_module(module)
    return module


def _signatures(game: Game) -> dict[str, tuple[Any, ...]]:
    states, lanes, tables, orders, views = (
        numba.from_dtype(dtype_of(layout))[::1]
        for layout in (game.state, Lane, game.tables or _NoTables, Orders, game.view)
    )
    number, flag = numba.int64, numba.boolean
    numbers = number[::1]
    return {
        "start_rows": (states, lanes, tables, number),
        "reopen_rows": (states, lanes, tables, number, flag),
        "perturb_rows": (states, states, lanes, tables, numbers, number),
        "advance_rows": (states, lanes, tables, numbers, orders, numbers),
        "locate_rows": (states, numbers, numbers, numbers),
        "observe_rows": (states, tables, numbers, flag, views, flag[:, ::1], numbers),
    }


def _compile(function: Callable[..., None], signature: tuple[Any, ...], folder: Path) -> Any:
    # Numba reads its cache folder when a function is decorated, and has no per-function option for it.
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        kernel = numba.njit(cache=True, nogil=True, **JIT_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual_folder
    try:
        kernel.compile(signature)
    except NumbaError as error:
        raise GameError(f"Numba cannot compile the rules.\n{_innermost_cause(error)}") from error
    except KeyError as error:  # How Numba reports a misspelt field.
        raise GameError(f"Numba cannot compile the rules. No record has the field {error}.") from error
    attach_environments(kernel)
    kernel.disable_compile()
    return kernel


def _innermost_cause(error: Exception) -> str:
    """Numba wraps the cause in a screenful for every caller."""
    lines = (
        line.strip() for line in str(error).rpartition("Failed in nopython mode pipeline")[2].splitlines()[1:]
    )
    return "\n".join(islice(filter(None, lines), 8))


def _cached_tables(game: Game, folder: Path) -> Records:
    if not (folder / _TABLES_FILE).exists():
        with atomic_file(folder / _TABLES_FILE) as file:
            np.save(file, _fill_tables(game).view(np.uint8))
    tables: Records = np.load(folder / _TABLES_FILE).view(dtype_of(game.tables or _NoTables))
    return tables


def _fill_tables(game: Game) -> Records:
    tables = zeros(game.tables or _NoTables, 1)
    if game.fill_tables:
        game.fill_tables(as_attributes(tables)[0])
    return tables
