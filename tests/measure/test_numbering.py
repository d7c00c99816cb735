import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from valuebench.measure.table.numbering import IdNumbering


@given(st.lists(st.lists(st.integers(0, 40) | st.integers(0, 2**62), unique=True)))
def test_ids_are_numbered_as_a_dictionary_would(chunks):
    ours, plain = IdNumbering(), {}
    for chunk in chunks:
        assert ours.of(np.array(chunk, np.int64)).tolist() == [
            plain.setdefault(each, len(plain)) for each in chunk
        ]
    assert ours.ids().tolist() == [*plain]
