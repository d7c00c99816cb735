"""Lets the rules run as plain Python and compute what compiled code computes.

NumPy's narrow integers overflow where compiled code widens them, so these views hand out Python's.
Storing a value that does not fit its field raises, which compiled code never would.
"""

from functools import cache
from typing import Any

import numpy as np


def as_python(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _ArrayView(value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(as_python, value))
    return value.item() if isinstance(value, np.generic) else value


class _Rows(dict[int, Any]):
    """The views of an array's rows or records. Each is made on first use, since NumPy is slow to make one."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __missing__(self, index: int) -> Any:
        item = self._array[index]
        self[index] = view = (
            _ArrayView(item) if item.ndim else _record_class(item.dtype)(self._array[index, None])
        )
        return view


def _items_of(array: Any) -> Any:
    """Return something whose index gives Python's own numbers, or else views."""
    return _Rows(array) if array.dtype.names or array.ndim != 1 else memoryview(array)


class _Fields(dict[str, Any]):
    """For each field of a record, a sequence that holds it alone."""

    def __init__(self, row: Any) -> None:
        self._row = row

    def __missing__(self, name: str) -> Any:
        self[name] = items = _items_of(self._row[name])
        return items


def _as_numpy(value: Any) -> Any:
    return value._row[0] if isinstance(value, _RecordView) else as_python(value)


class _ArrayView:
    def __init__(self, array: Any) -> None:
        self._array, self._items = array, _items_of(array)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self[index[0]][index[1:]] if len(index) > 1 else self[index[0]]
        return _ArrayView(self._array[index]) if isinstance(index, slice) else self._items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = _as_numpy(value)

    def __repr__(self) -> str:
        return repr(self._array.tolist())


class _RecordView:
    _row: Any

    def __init__(self, row: Any) -> None:
        """`row` is an array that holds the record alone."""
        vars(self).update(_row=row, _fields=_Fields(row))

    def __setattr__(self, name: str, value: Any) -> None:
        self._row[0][name] = _as_numpy(value)

    def __repr__(self) -> str:
        return repr({name: getattr(self, name) for name in self._row.dtype.names if name[0] != "_"})


@cache
def _record_class(dtype: Any) -> type[_RecordView]:
    def reader(name: str) -> property:
        return property(lambda view: view._fields[name][0])

    return type("Record", (_RecordView,), {name: reader(name) for name in dtype.names})
