"""Lets the rules run as plain Python and compute what compiled code computes.

NumPy's narrow integers overflow where compiled code widens them, so these views hand out Python's.
Storing a value that does not fit its field raises, which compiled code never would.
"""

from typing import Any

import numpy as np


def as_python(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _ArrayView(value)
    if isinstance(value, np.void):
        return _RecordView(value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(as_python, value))
    return value.item() if isinstance(value, np.generic) else value


class _ArrayView:
    def __init__(self, array: Any) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        return as_python(self._array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = value._record if isinstance(value, _RecordView) else as_python(value)

    def __repr__(self) -> str:
        return repr(self._array.tolist())


class _RecordView:
    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return as_python(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = as_python(value)

    def __repr__(self) -> str:
        return repr({name: getattr(self, name) for name in self._record.dtype.names if name[0] != "_"})
