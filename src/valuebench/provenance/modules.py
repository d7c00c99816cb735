"""Runs a user's file with helper modules of its own, so that two files may each import their `model`."""

import builtins
import importlib
import importlib.util
import pickle
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakSet

from valuebench.provenance.places import is_users, users_source
from valuebench.provenance.reads import note_read, watch

_helpers: WeakSet[ModuleType] = WeakSet()  # Of every file.
_files: WeakSet[ModuleType] = WeakSet()
_lock = threading.RLock()


def run_file(path: Path, name: str) -> ModuleType:
    """Execute the file anew as the module `name`, and likewise each of the user's modules that it imports."""
    watch()
    importlib.invalidate_caches()
    scope = _Scope(path.resolve().parent)
    spec = importlib.util.spec_from_file_location(
        name, path, loader=_Loader(name, str(path.resolve()), scope)
    )
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    _files.add(module)
    note_read(path)
    with scope.entered():
        spec.loader.exec_module(module)
    return module


def helpers() -> list[ModuleType]:
    """Return every file's helper modules. Of those that share a name, `sys.modules` holds only one."""
    return list(_helpers)


class ByValue:
    """An object that goes to a worker with the code that users' files define, which it could not import.

    The worker could run the file again, but a file that trains a model would then make another.
    """

    def __init__(self, value: Any) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        with _lock, ExitStack() as registered:
            for module in (*_files, *_helpers):
                name = module.__name__
                if (
                    sys.modules.get(name) is module
                    and name not in cloudpickle.list_registry_pickle_by_value()
                ):
                    cloudpickle.register_pickle_by_value(module)
                    registered.callback(cloudpickle.unregister_pickle_by_value, module)
            return _received, (cloudpickle.dumps(self.value),)


def _received(sent: bytes) -> ByValue:
    return ByValue(pickle.loads(sent))


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, scope: "_Scope") -> None:
        super().__init__(name, path)
        self._scope = scope

    def get_code(self, fullname: str) -> CodeType:
        """Compile the source: cached bytecode would miss an edit made within the same second."""
        note_read(self.path)
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._scope.builtins
        super().exec_module(module)


class _Scope:
    """One file's helper modules and import path. They take the others' place while it imports."""

    def __init__(self, folder: Path) -> None:
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._folder, self._path = folder, [str(folder)]
        self._names: set[str] = set()
        self._modules: dict[str, ModuleType] = {}
        self._imported: dict[tuple[Any, ...], ModuleType] = {}
        self._is_entered = False
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            __file__=importlib.__file__,
            __getattr__=lambda name: getattr(importlib, name),
            import_module=self.entered()(importlib.import_module),
        )

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        """As a finder on `sys.meta_path`, claim the user's Python files and plain folders."""
        if name in sys.builtin_module_names or (spec := PathFinder.find_spec(name, path)) is None:
            return None
        if isinstance(spec.loader, SourceFileLoader) and is_users(spec.loader.path):
            spec.loader = _Loader(name, spec.loader.path, self)
        elif spec.origin or not all(map(is_users, spec.submodule_search_locations or ())):
            return None
        self._names.add(name)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Serve an `import` statement, which may stand in a function that runs at every step."""
        if self._is_entered:  # Without the lock, for the sake of any thread that the file waits for.
            module = builtins.__import__(name, globals, locals, fromlist, level)
        else:
            asked = name, tuple(fromlist or ()), level and (level, globals["__package__"])
            if asked not in self._imported:
                with self.entered():
                    self._imported[asked] = builtins.__import__(name, globals, locals, fromlist, level)
            module = self._imported[asked]
        return self._importlib if module is importlib else module

    def _hides(self, name: str, module: ModuleType) -> bool:
        """Whether the module is another file's helper, or the caller's own copy of one of this file's."""
        if not isinstance(module, ModuleType) or name == "__main__":
            return False
        if module in _helpers:
            return True
        folders = vars(module).get("__path__") if not vars(module).get("__file__") else None
        if not (users_source(module) or (folders and all(map(is_users, folders)))):
            return False
        top = self._folder / name.partition(".")[0]
        return top.is_dir() or top.with_suffix(".py").is_file()

    @contextmanager
    def entered(self) -> Iterator[None]:
        with _lock:
            if self._is_entered:
                yield
                return
            hidden = {
                name: module for name, module in sys.modules.copy().items() if self._hides(name, module)
            }
            for name in hidden:
                del sys.modules[name]
            usual_path = [entry for entry in sys.path if entry not in self._path]
            before, sys.path[:] = sys.path[:], self._path + usual_path
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            self._is_entered = True
            try:
                yield
            finally:
                self._is_entered = False
                sys.meta_path.remove(self)
                self._leave(hidden, before, usual_path)

    def _leave(self, hidden: dict[str, ModuleType], before: list[str], usual_path: list[str]) -> None:
        """Leave the helpers in `sys.modules` for Numba and pickle, unless they displace the caller's."""
        self._modules = {name: sys.modules[name] for name in self._names if name in sys.modules}
        _helpers.update(self._modules.values())
        sys.modules.update(
            {name: each for name, each in hidden.items() if name not in sys.modules or each not in _helpers}
        )
        # The file may have added to the path, perhaps a folder that another file added before.
        added = Counter(sys.path) - Counter(usual_path)
        self._path = [entry for entry in dict.fromkeys(sys.path) if entry in added]
        sys.path[:] = before + [entry for entry in self._path if entry not in before]
