"""Kernels beyond the engine's own, which are compiled on first use and kept in the same cache."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

from valuebench.engine.cache import checked, writable
from valuebench.engine.compiler import compile_into, instantiate
from valuebench.engine.contract import Game
from valuebench.engine.interpreted import as_python
from valuebench.engine.jit.overloads import JIT_OPTIONS
from valuebench.engine.sources import engine_digest, source_digest, value_digest
from valuebench.files import cache_root, slug


class Library:
    """A module's kernels. Each is compiled for the types of the arguments that it is first given."""

    def __init__(self, module: ModuleType, name: str, *, interpreted: bool = False) -> None:
        self._module, self._interpreted = module, interpreted or bool(numba.config.DISABLE_JIT)
        self.folder = cache_root() / name
        self.kernels: dict[str, Any] = {}  # Those that are compiled so far.

    def launch(self, kernel: str, *arguments: Any) -> None:
        if self._interpreted:
            getattr(self._module, kernel)(*map(as_python, arguments))
            return
        if kernel not in self.kernels:
            folder, function = writable(self.folder), getattr(self._module, kernel)
            decorate = partial(numba.njit(cache=True, nogil=True, **JIT_OPTIONS), function)
            with checked(folder):
                self.kernels[kernel] = compile_into(folder, decorate, tuple(map(numba.typeof, arguments)))
        self.kernels[kernel](*arguments)


def _digest(sources: Iterable[Path], *others: str) -> str:
    files = b"".join(path.read_bytes() for path in sorted(sources))
    return hashlib.sha256(files + repr(others).encode()).hexdigest()[:16]


def library_of(module: ModuleType, sources: Iterable[Path]) -> Library:
    """Return the kernels of a module that knows no game. `sources` are the files that they are made from."""
    return Library(module, f"{module.__name__.rpartition('.')[2]}-{_digest(sources, engine_digest())}")


def template_digest(game: Game, templates: Iterable[Path], given: dict[str, Any]) -> str:
    """Digest what templates' kernels are made from. They may call compiled code from their own folders."""
    sources = (path for template in templates for path in template.parent.glob("*.py"))
    return _digest(sources, source_digest(game), value_digest(given))


def library_for(game: Game, template: Path, *, interpreted: bool, **given: Any) -> Library:
    """Return a template's kernels for a game."""
    digest = template_digest(game, [template], given)
    module = instantiate(template, game, f"{'interpreted' if interpreted else 'compiled'}_{digest}", **given)
    return Library(module, f"{slug(game.name)}-{template.stem}-{digest}", interpreted=interpreted)
