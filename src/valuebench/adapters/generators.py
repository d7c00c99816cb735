"""Finds the random generators that an object keeps."""

import random
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from valuebench.engine.random import derive

Generator = random.Random | np.random.Generator | np.random.RandomState

_MAX_DEPTH = 12  # Wrappers nest.
_MAX_ITEMS = 16  # A longer container is data, and would be slow to search.
_OPAQUE = (type, ModuleType, FunctionType, MethodType, str, int, float, np.ndarray, np.generic)


def generators_in(root: Any, skipping: tuple[type, ...] = ()) -> Iterator[tuple[str, Generator]]:
    """Each generator once, with the attributes that lead to it."""
    seen, pending = set[int](), [("", root, 0)]
    while pending:
        path, item, depth = pending.pop()
        if item is None or isinstance(item, _OPAQUE + skipping) or id(item) in seen or depth > _MAX_DEPTH:
            continue
        seen.add(id(item))
        if isinstance(item, Generator):
            yield path, item
        elif isinstance(item, list | tuple | dict):
            if len(item) <= _MAX_ITEMS:
                members = item.values() if isinstance(item, dict) else item
                pending += (
                    (path, member, depth + 1)
                    for member in members
                    if not isinstance(member, list | tuple | dict)
                )
        else:
            names = [*getattr(item, "__dict__", ()), *getattr(type(item), "__slots__", ())]
            pending += ((f"{path}.{name}", getattr(item, name, None), depth + 1) for name in names)


def reseed(root: Any, key: int, skipping: tuple[type, ...] = ()) -> None:
    """In place, so that whatever else refers to a generator follows."""
    for index, (_, generator) in enumerate(generators_in(root, skipping)):
        seed = derive(key, index)
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(seed).state
        else:
            generator.seed(seed if isinstance(generator, random.Random) else seed % 2**32)
