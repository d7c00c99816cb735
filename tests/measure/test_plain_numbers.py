"""Columns of plain numbers are parsed at once, and must give what Python's own `float` does."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from valuebench.tables.cells import DecimalMark


@given(st.lists(st.floats(1e-90, 1e90) | st.floats(-1e90, -1e-90), min_size=1), st.sampled_from(".,"))
def test_every_bit_of_a_number_is_kept(numbers, mark):
    cells = pd.Series([repr(each).replace(".", mark) for each in numbers], dtype=object)
    assert DecimalMark(mark, ";").parse_plain(cells).tolist() == numbers


@pytest.mark.parametrize("cell", ["", None, "1,234.5", "1,5", "(2)", " 3", "4\n", "nan", "1e999", "\u0663"])
def test_any_other_cell_leaves_the_column_to_the_careful_reader(cell):
    assert DecimalMark(".", ",").parse_plain(pd.Series(["1.5", cell], dtype=object)) is None


def test_nothing_is_parsed_while_the_mark_is_in_doubt():
    assert DecimalMark(None, ";").parse_plain(pd.Series(["1.234"])) is None
