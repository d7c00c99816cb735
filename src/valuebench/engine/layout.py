"""Fixed-size records, declared as annotated classes so that mypy checks field names."""

from collections.abc import Sequence
from typing import Annotated, Any, Final, Protocol, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

I8 = Annotated[int, np.int8]
I16 = Annotated[int, np.int16]
I32 = Annotated[int, np.int32]
I64 = Annotated[int, np.int64]
F32 = Annotated[float, np.float32]
F64 = Annotated[float, np.float64]

VECTOR_SIZE: Final = 32  # The floats in one of `jit/vectors.py`'s vectors.

Records = NDArray[Any]
Item = TypeVar("Item")


class Array(Protocol[Item]):
    """A field of fixed length, as in `counts: Annotated[Array[I8], 34]`."""

    def __getitem__(self, index: int, /) -> Item: ...
    def __setitem__(self, index: int, value: Item, /) -> None: ...
    def __len__(self) -> int: ...


class Record:
    """The base of every layout. It is never instantiated: values are NumPy records of `dtype_of(layout)`."""


_DTYPES: dict[type[Record], np.dtype[Any]] = {}


def dtype_of(layout: type[Record]) -> np.dtype[Any]:
    if layout not in _DTYPES:
        _DTYPES[layout] = _derive_dtype(layout)
    return _DTYPES[layout]


def _derive_dtype(layout: type[Record]) -> np.dtype[Any]:
    """Build the layout's dtype, with its fields aligned as CUDA needs.

    Padding is spelled out as fields, because NumPy leaves unnamed gaps uninitialised when it copies,
    and equal states must have equal bytes.
    """
    fields: list[tuple[str, np.dtype[Any]]] = []

    def pad_to(alignment: int) -> None:
        size = sum(dtype.itemsize for _, dtype in fields)
        if size % alignment:
            fields.append((f"_pad{size}", np.dtype((np.int8, (-size % alignment,)))))

    for name, hint in get_type_hints(layout, include_extras=True).items():
        if hasattr(np.record, name):
            raise TypeError(
                f"Rename {layout.__name__}.{name}: NumPy's records have an attribute of that name."
            )
        dtype = _field_dtype(hint, f"{layout.__name__}.{name}")
        pad_to(dtype.alignment)
        fields.append((name, dtype))
    pad_to(max((dtype.alignment for _, dtype in fields), default=1))
    return np.dtype(fields, align=True)


def _field_dtype(hint: Any, name: str) -> np.dtype[Any]:
    if get_origin(hint) is Annotated:
        base, detail, *_ = get_args(hint)
        if get_origin(base) is Array:
            return np.dtype((_field_dtype(get_args(base)[0], name), (detail,)))
        scalar: np.dtype[Any] = np.dtype(detail)
        return scalar
    if isinstance(hint, type) and issubclass(hint, Record):
        return dtype_of(hint)
    raise TypeError(f"{name} must be I8, I16, I32, I64, a Record or Annotated[Array[...], length].")


def zeros(layout: type[Record], count: int) -> Records:
    return np.zeros(count, dtype_of(layout))


def as_attributes(records: Records) -> Any:
    """Return a view whose fields are read as `record.name`, as compiled code reads them."""
    return records.view(np.recarray)


def take(records: Records, rows: NDArray[np.int64]) -> Records:
    """Return `records[rows]`, with one block copy for each record where NumPy would go field by field."""
    if records.dtype.hasobject:
        return records[rows]
    return records.view(f"V{records.itemsize}")[rows].view(records.dtype)


def copy(records: Records) -> Records:
    return take(records, np.arange(len(records)))


def join(parts: Sequence[Records]) -> Records:
    """Concatenate records by block copies."""
    return np.concatenate([part.view(f"V{part.itemsize}") for part in parts]).view(parts[0].dtype)
