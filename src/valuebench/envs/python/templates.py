"""Makes many deep copies of one state quickly, by walking it once.

The walk leaves a shallow copy of each mutable part, and the links between the parts. A copy is then one
call for each part and one assignment for each link, which keeps cycles and shared parts as they were.
"""

import copy
import random
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Final

import numpy as np

from valuebench.provenance.places import is_written_in_c

_PLAIN: Final = frozenset({type(None), bool, int, float, complex, str, bytes, range})
_IMMUTABLE: Final = (type, Enum, np.number, np.bool_, np.character, np.dtype)
_SEQUENCES: Final = frozenset({list, deque, tuple})
_MAPPINGS: Final = frozenset({dict, OrderedDict, defaultdict})
_GENERATORS: Final = frozenset({random.Random, np.random.Generator, np.random.RandomState})
_COPY_HOOKS: Final = frozenset(
    {"__deepcopy__", "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"}
)


class NoTemplateError(Exception):
    """The state holds something that a template cannot copy faithfully."""


@cache
def is_plain_class(kind: Any, is_known: Callable[[type], bool] | None = None) -> bool:
    """Say whether an instance is no more than its `__dict__`. A known base's way to pickle is ignored."""
    return kind is not object and not any(
        is_written_in_c(base)
        or vars(base).get("__slots__")
        or (_COPY_HOOKS & vars(base).keys() and not (is_known and is_known(base)))
        for base in kind.__mro__[:-1]
    )


def _is_immutable(item: Any) -> bool:
    kind = type(item)
    if kind is FunctionType:
        return item.__closure__ is None
    if kind is BuiltinFunctionType:
        return isinstance(item.__self__, ModuleType)
    if kind is tuple or kind is frozenset:
        return all(map(_is_immutable, item))
    return kind in _PLAIN or issubclass(kind, _IMMUTABLE)


def _is_plain_object(item: Any) -> bool:
    kind: Any = type(item)
    return is_plain_class(kind)


class Template:
    """A state as it stood when this was made. Each call returns a new deep copy."""

    def __init__(
        self,
        root: Any,
        is_shared: Callable[[Any], bool] = lambda item: False,
        can_open: Callable[[Any], bool] = _is_plain_object,
    ) -> None:
        """Copies refer to what `is_shared`, and get new instances of the objects that we `can_open`."""
        self._makers: list[Callable[[], Any]] = []
        self._links: list[tuple[int, Any, int]] = []  # The container, the key, and the part that goes there.
        self._instances: list[tuple[int, type]] = []  # The attributes, and the class that they belong to.
        self.size = 0  # The bytes of arrays, and eight for each member of a container.
        places: dict[int, int] = {}
        buffers: set[int] = set()
        parts = [root]
        places[id(root)] = 0
        for place, part in enumerate(parts):
            for key, member in self._add(place, part, can_open, buffers):
                if type(member) in _PLAIN or is_shared(member) or _is_immutable(member):
                    continue
                if id(member) not in places:
                    places[id(member)] = len(parts)
                    parts.append(member)
                self._links.append((place, key, places[id(member)]))
        # A tuple is made whole, so its members must exist by then.
        self._tuples: dict[int, list[tuple[int, int]]] = {}
        for place, key, member in self._links:
            if type(parts[place]) is tuple:
                if type(parts[member]) is tuple:
                    raise NoTemplateError
                self._tuples.setdefault(place, []).append((key, member))
        if any(id(vars(parts[place])) in places for place, _ in self._instances):
            raise NoTemplateError  # Something refers to an object's `__dict__` itself.

    def _add(self, place: int, part: Any, can_open: Callable[[Any], bool], buffers: set[int]) -> Any:
        """Record how to copy the part itself, and return its keys with their members."""
        kind = type(part)
        if kind is np.ndarray:
            base = part if part.base is None else part.base
            # Copies of two views of one buffer would no longer follow each other.
            if part.dtype.hasobject or type(base) is not np.ndarray or id(base) in buffers:
                raise NoTemplateError
            buffers.add(id(base))
            self._makers.append(partial(part.copy("K").copy, "K"))
            self.size += part.nbytes
            return ()
        if kind in _GENERATORS:
            self._makers.append(partial(copy.deepcopy, copy.deepcopy(part)))
            return ()
        if kind not in _SEQUENCES and kind not in _MAPPINGS and kind is not set:
            if not can_open(part):
                raise NoTemplateError
            self._instances.append((place, kind))
            part = vars(part)
        elif kind not in _SEQUENCES and not all(map(_is_immutable, part)):
            raise NoTemplateError
        self._makers.append((list(part) if kind is tuple else part.copy()).copy)
        self.size += 8 * len(part)
        return () if kind is set else enumerate(part) if kind in _SEQUENCES else part.items()

    def __call__(self) -> Any:
        containers = [make() for make in self._makers]
        parts = containers.copy()
        for place, kind in self._instances:
            parts[place] = object.__new__(kind)
            object.__setattr__(parts[place], "__dict__", containers[place])
        for place, members in self._tuples.items():
            for key, member in members:
                containers[place][key] = parts[member]
            parts[place] = tuple(containers[place])
        for place, key, member in self._links:
            containers[place][key] = parts[member]
        return parts[0]


def copier(state: Any) -> Callable[[], Any]:
    """Return a function that makes deep copies of a state, which must not change meanwhile."""
    try:
        return Template(state)
    except NoTemplateError:
        return partial(copy.deepcopy, state)
