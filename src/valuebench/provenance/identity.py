"""A digest of Python objects by value: their code, and all the data that the code can reach.

Pickling would not do. It writes an importable function as its name alone, and a set in any order.
"""

import builtins
import copyreg
import hashlib
import io
import marshal
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, Final
from weakref import ProxyTypes

import numpy as np

from valuebench.provenance.modules import ByValue
from valuebench.provenance.places import is_ours, is_users, is_written_in_c, users_source
from valuebench.provenance.reads import note_read

_PLAIN: Final = (type(None), bool, int, float, complex, type(...))
_LOCKS: Final = (type(threading.Lock()), type(threading.RLock()))
_LONG: Final = 1000  # A container of more items is data, and is first tried in one call.
_PLAIN_DEPTH: Final = 4
_LONGEST_PATH: Final = 1024
# They say where a module or a class came from, or cache what its other members say.
_BOOKKEEPING: Final = frozenset(
    [
        "__builtins__",
        "__cached__",
        "__dict__",
        "__doc__",
        "__firstlineno__",
        "__loader__",
        "__module__",
        "__slotnames__",
        "__spec__",
        "__warningregistry__",
        "__weakref__",
        "_abc_impl",
        "__dataclass_fields__",
        "__dataclass_params__",
    ]
)


class Identity:
    """The digest of some objects. Libraries count by their installed files, and our own code by its name."""

    def __init__(self, *objects: Any) -> None:
        self.doubt: str | None = None  # Names a part whose contents cannot be read. Then nothing is proved.
        self.functions: list[FunctionType] = []  # Those of the user's that were met.
        self.our_files: set[Path] = set()
        self._texts: set[str] = set()
        self._folders: set[Path] = {Path.cwd()}
        self._hash = hashlib.sha256()
        self._seen: dict[int, tuple[int, Any]] = {}  # It holds each object, so that no ID is used again.
        try:
            self._add(objects)
        except RecursionError:
            self.doubt = "an object that is nested too deeply"
        self._write(*sorted((text, os.environ[text]) for text in self._texts & os.environ.keys()))
        self.digest = self._hash.hexdigest()[:16]
        self._seen.clear()

    @cached_property
    def named_files(self) -> list[str]:
        """The files that its strings name. Compiled libraries, such as safetensors, open files unseen."""
        paths = (str(folder / text) for folder in self._folders for text in self._texts)
        return sorted({path for path in paths if os.path.isfile(path) and is_users(path)})  # noqa: PTH113

    def _write(self, *parts: Any) -> None:
        self._hash.update(ascii(parts).encode())

    def _add_all(self, items: Iterable[Any]) -> None:
        for item in items:
            self._add(item)
        self._write("end")

    def _add(self, item: Any) -> None:
        kind = type(item)
        if kind in _PLAIN:
            self._write(hex(item) if kind is int else item, kind.__name__)
        elif kind in ProxyTypes:
            self.doubt = self.doubt or "a weak proxy"
        elif kind is str or isinstance(item, PurePath):
            self._write(text := str(item))
            if len(text) < _LONGEST_PATH:
                self._texts.add(os.path.expanduser(text) if text.startswith("~/") else text)  # noqa: PTH111
        elif kind in (bytes, bytearray):
            self._write(len(item))
            self._hash.update(item)
        elif kind in (tuple, frozenset):  # Whether equal ones are one object is an accident.
            self._add_container(item)
        elif id(item) in self._seen:
            self._write("again", self._seen[id(item)][0])
        else:
            self._seen[id(item)] = len(self._seen), item
            self._add_object(item)

    def _add_object(self, item: Any) -> None:
        torch = sys.modules.get("torch")
        if type(item) in (list, dict, set):
            self._add_container(item)
        elif isinstance(item, np.ndarray):
            self._write(item.dtype.descr, item.shape)
            self._add(item.tolist() if item.dtype.hasobject else item.tobytes())
        elif torch and isinstance(item, torch.Tensor) and item.layout == torch.strided:
            self._write(str(item.dtype), tuple(item.shape))  # Its pickle holds a memory address.
            self._add(item.detach().cpu().flatten().contiguous().view(torch.uint8).numpy())
        elif isinstance(item, ModuleType):
            self._add_module(item)
        elif isinstance(item, type):
            self._add_class(item)
        elif isinstance(item, FunctionType):
            self._add_function(item)
        elif isinstance(item, CodeType):
            self._write(item.co_name, item.co_code, item.co_names, item.co_varnames, item.co_exceptiontable)
            self._add(item.co_consts)
        else:
            self._add_all(self._parts(item))

    def _add_container(self, items: Any) -> None:
        self._write(type(items).__name__, len(items))
        if len(items) > _LONG and _is_plain(items):
            return self._hash.update(marshal.dumps(items, 2))
        if isinstance(items, set | frozenset):
            items = sorted(items, key=lambda item: Identity(item).digest)
        return self._add_all(items.items() if isinstance(items, dict) else items)

    def _add_members(self, owner: Any) -> None:
        self._add_all(pair for pair in list(vars(owner).items()) if pair[0] not in _BOOKKEEPING)

    def _add_library(self, module: str, name: str = "") -> None:
        file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
        if file and is_ours(file):
            self.our_files.add(Path(file))
        elif file and is_users(file):  # An extension module of the user's own.
            note_read(file)
        self._write(module, name, _installed_version(module.partition(".")[0]))

    def _add_module(self, module: ModuleType) -> None:
        file = vars(module).get("__file__")
        if source := users_source(module):
            note_read(source)
        elif file or module.__name__ in sys.builtin_module_names:
            return self._add_library(module.__name__)
        return self._add_members(module)

    def _add_class(self, kind: type) -> None:
        home = sys.modules.get(kind.__module__)
        file = getattr(home, "__file__", None)
        is_library = not users_source(home) and (file or kind.__module__ in sys.builtin_module_names)
        # A class made by `type(...)` may claim a library's module, such as `abc`, and is not found there.
        if is_written_in_c(kind) or (is_library and not any(map(_is_users_function, vars(kind).values()))):
            return self._add_library(kind.__module__, kind.__qualname__)
        self._add((kind.__name__, kind.__bases__))
        return self._add_members(kind)

    def _add_function(self, function: FunctionType) -> None:
        code = function.__code__
        if _is_users_function(function):
            self.functions.append(function)
            self._folders.add(Path(code.co_filename).absolute().parent)
            self._add((code, function.__defaults__, function.__kwdefaults__, vars(function)))
            for name in dict.fromkeys(_names_in(code)):
                if name in function.__globals__:
                    self._add((name, function.__globals__[name]))
            for name in _imports_of(function):
                self._add(sys.modules[name])
        else:
            self._add_library(function.__globals__.get("__name__", ""), code.co_qualname)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It is empty.
                self._add(cell.cell_contents)

    def _parts(self, item: Any) -> Iterator[Any]:
        """Yield what any other object is made of, mostly as pickle would ask it."""
        yield type(item)
        if isinstance(item, _LOCKS) or any(item is each for each in (os.environ, sys.stdout, sys.stderr)):
            return
        if isinstance(item, io.IOBase) and item.closed:
            return
        if isinstance(item, MappingProxyType):
            yield dict(item)
        elif isinstance(item, ByValue):
            yield item.value
        elif isinstance(item, property):
            yield item.fget, item.fset
        elif isinstance(item, cached_property):
            yield item.func
        elif isinstance(item, staticmethod | classmethod):
            yield item.__func__
        elif hasattr(item, "__func__") and hasattr(item, "__self__"):
            yield item.__func__, item.__self__
        elif hasattr(type(item), "__objclass__"):  # The descriptor of a slot.
            yield item.__name__
        elif callable(item) and "__wrapped__" in getattr(item, "__dict__", ()):  # Cached, or jitted.
            yield item.__wrapped__
        else:
            yield from self._reduced(item)

    def _reduced(self, item: Any) -> Iterator[Any]:
        try:
            reducer = copyreg.dispatch_table.get(type(item))
            parts = reducer(item) if reducer else item.__reduce_ex__(4)
        except Exception:  # Each library refuses with an error of its own.
            self.doubt = self.doubt or f"a {type(item).__module__}.{type(item).__qualname__}"
            return
        if isinstance(parts, str):
            self._add_library(getattr(item, "__module__", None) or "", parts)
        else:
            yield from (list(part) if isinstance(part, Iterator) else part for part in parts)


def _is_users_function(item: Any) -> bool:
    return isinstance(item, FunctionType) and is_users(item.__code__.co_filename)


def _is_plain(items: Any) -> bool:
    """Whether `marshal` would write all of it. Of an array, it writes neither the shape nor the type."""
    level = [items]
    for _ in range(_PLAIN_DEPTH):
        if not {*map(type, level)} <= {*_PLAIN, str, bytes, list, tuple, dict}:
            return False
        level = [
            member
            for item in level
            if isinstance(item, list | tuple | dict)
            for member in ([*item, *item.values()] if isinstance(item, dict) else item)
        ]
    return not level


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _imports_of(function: Any) -> list[str]:
    """Name the user's modules that the function may import from `sys.modules`, without opening a file."""
    if vars(builtins) is not function.__builtins__:
        return []  # It has helpers of its own, which are read anew.
    return sorted(name for name in {*_names_in(function.__code__)} if users_source(sys.modules.get(name)))


@cache
def _installed_version(package: str) -> str:
    """Digest the names, sizes and times of its files, since two builds may have one version number."""
    if package == "valuebench":
        return ""
    module = sys.modules.get(package)
    if package in sys.stdlib_module_names or not (file := getattr(module, "__file__", None)):
        return sys.version
    files = Path(file).parent.rglob("*") if hasattr(module, "__path__") else [Path(file)]
    found = ((path.name, path.stat()) for path in files if "__pycache__" not in path.parts and path.is_file())
    return hashlib.sha256(
        repr(sorted((name, s.st_size, s.st_mtime_ns) for name, s in found)).encode()
    ).hexdigest()
