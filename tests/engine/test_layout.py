from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from valuebench.engine.layout import I8, I16, I32, I64, Array, Record, dtype_of


def layout(hints):
    return type(
        "Layout", (Record,), {"__annotations__": {f"field{index}": hint for index, hint in enumerate(hints)}}
    )


scalars = st.sampled_from([I8, I16, I32, I64])
fields = scalars | st.builds(lambda item, length: Annotated[Array[item], length], scalars, st.integers(1, 5))
layouts = st.lists(fields | st.lists(fields, min_size=1, max_size=3).map(layout), min_size=1, max_size=6).map(
    layout
)


@given(layouts)
def test_fields_are_aligned_and_leave_no_gap(record):
    dtype = dtype_of(record)
    assert all(offset % field.alignment == 0 for field, offset in dtype.fields.values())
    assert sum(field.itemsize for field, _ in dtype.fields.values()) == dtype.itemsize


def test_what_numpy_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="must be I8"):
        dtype_of(layout([int]))
    with pytest.raises(TypeError, match="Rename"):
        dtype_of(type("Layout", (Record,), {"__annotations__": {"round": I8}}))


def test_a_mahjong_state_is_under_a_kilobyte():
    assert dtype_of(valuebench.load_game("mahjong").state).itemsize <= 1024


def test_observations_unpack_by_name():
    seen = valuebench.load_game("leduc").unpack(np.arange(40, dtype=np.float32).reshape(2, 20))
    assert seen.public.tolist() == [[3, 4, 5], [23, 24, 25]]
    assert seen.stake.tolist() == [10, 30]
