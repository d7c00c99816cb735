"""Reads a Python object's attributes as numbers, so that two states can be compared part by part."""

import pickle
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import islice
from numbers import Real
from types import BuiltinFunctionType, FunctionType
from typing import Any, Final, NamedTuple
from weakref import ProxyTypes

import numpy as np
from numpy.typing import NDArray

from valuebench.envs.python.generators import NOT_STATE, generator_kinds, members_of
from valuebench.provenance.places import is_written_in_c

_MOST_NUMBERS: Final = 4096  # Of one attribute. A longer one is compared by its start.
_BOOKKEEPING: Final = ("spec", "_cached_spec", "_np_random_seed")  # Gymnasium's.


class Attribute(NamedTuple):
    layer: int  # Of an environment's wrappers, counted from the outermost.
    name: str


class Content(NamedTuple):
    numbers: NDArray[np.float64]
    is_opaque: bool  # It holds an object of a compiled library, which may be a generator.

    def differences(self, other: "Content") -> int:
        """Count the numbers that differ, or that only one of the two has."""
        shared = min(len(self.numbers), len(other.numbers))
        changed = np.count_nonzero(self.numbers[:shared] != other.numbers[:shared])
        return int(changed) + abs(len(self.numbers) - len(other.numbers))


Contents = dict[Attribute, Content]
NOTHING: Final = Content(np.zeros(0), False)


def attribute_names(item: Any) -> list[str]:
    slots = (name for kind in type(item).__mro__ for name in vars(kind).get("__slots__", ()))
    names = (
        *getattr(item, "__dict__", ()),
        *(name for name in slots if name[:2] != "__" and hasattr(item, name)),
    )
    return [name for name in names if name not in _BOOKKEEPING]


def contents_of(layers: Sequence[Any], skipping: Sequence[Any] = ()) -> Contents:
    """Return every attribute's numbers. Generators are left out, since they are reseeded."""
    found = {}
    for depth, layer in enumerate(layers):
        for name in attribute_names(layer):
            opaque: list[Any] = []
            numbers = _numbers(getattr(layer, name), {*map(id, (*layers, *skipping))}, opaque)
            array = np.nan_to_num(
                np.fromiter(islice(numbers, _MOST_NUMBERS), np.float64), posinf=1, neginf=-1
            )
            found[Attribute(depth, name)] = Content(array, bool(opaque))
    return found


def differing(one: Contents, other: Contents, least: int = 1) -> list[Attribute]:
    """Name the attributes in which at least so many numbers differ."""
    return [
        name for name in one | other if one.get(name, NOTHING).differences(other.get(name, NOTHING)) >= least
    ]


def _numbers(root: Any, seen: set[int], opaque: list[Any]) -> Iterator[float]:
    skipped, pending = (*NOT_STATE, *generator_kinds()), [root]
    while pending:
        item = pending.pop()
        if type(item) in ProxyTypes:
            continue
        if isinstance(item, Real | np.bool_):
            yield float(item % 2**53 if isinstance(item, int) and item.bit_length() > 53 else item)
        elif item is None or isinstance(item, str | bytes | Enum):
            yield zlib.crc32(repr(item).encode())
        elif isinstance(item, np.ndarray) and item.dtype.kind in "biuf":
            yield from item.flat[:_MOST_NUMBERS].tolist()
        elif id(item) not in seen and not isinstance(item, skipped):
            seen.add(id(item))
            if isinstance(item, list | tuple | deque | set | frozenset | bytearray):
                pending += reversed([*islice(item, _MOST_NUMBERS)])
            elif isinstance(item, dict):
                pending += reversed([part for pair in islice(item.items(), _MOST_NUMBERS) for part in pair])
            elif isinstance(item, np.ndarray):
                pending += reversed(item.flat[:_MOST_NUMBERS].tolist())
            elif _is_transparent(item):
                pending += reversed(members_of(item))
            else:
                opaque.append(item)
                yield _checksum(item)


def _is_transparent(item: Any) -> bool:
    """Whether all that it holds is in sight: it is a function, or its class is written in Python."""
    bases = type(item).__mro__[:-1]
    is_python = not any(is_written_in_c(kind) or kind.__module__ == "pybind11_builtins" for kind in bases)
    is_function = isinstance(item, FunctionType | BuiltinFunctionType) or hasattr(item, "__func__")
    return is_python or is_function or hasattr(type(item), "cell_contents")


def _checksum(item: Any) -> int:
    try:
        return zlib.crc32(pickle.dumps(item))
    except Exception:  # Each library refuses with an error of its own. Such an object cannot be compared.
        return 0
