"""Reads a column that puts rows in order: counts, or dates and times."""

import re
import warnings

import numpy as np
import pandas as pd

from valuebench.errors import TableError
from valuebench.stats.snapshots import Floats
from valuebench.tables.cells import Cells

_NUMBER = re.compile(r"\d*([ ,.'\u00a0\u202f\u2019]\d{3})*([.,]\d+)?")
_DAY_OR_MONTH_FIRST = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-]\d{2}")


def _moments(texts: list[str], *, day_first: bool) -> Floats:
    def read(text: str) -> float:
        parts = _DAY_OR_MONTH_FIRST.match(text)
        if parts and int(parts[2 if day_first else 1]) > 12:  # pandas would quietly swap the two.
            return np.nan
        moment = pd.to_datetime(text, dayfirst=day_first and bool(parts), errors="coerce", utc=True)
        return np.nan if pd.isna(moment) else moment.timestamp()

    with warnings.catch_warnings(action="ignore", category=UserWarning):
        known = {text: read(text) for text in set(texts)}
    return np.array([known[text] for text in texts])


def ordering(cells: Cells, column: str) -> Floats:
    """Return numbers that sort as the column's cells do."""
    cells.labels(column)
    texts = cells.texts(column)
    if all(map(_NUMBER.fullmatch, texts)):
        return cells.numbers(column)
    iso = pd.to_datetime(pd.Series(texts), format="ISO8601", errors="coerce", utc=True)
    if iso.notna().all():
        return np.asarray(iso.rank(), np.float64)
    readings = [_moments(texts, day_first=each) for each in (False, True)]
    whole = [each for each in readings if not np.isnan(each).any()]
    if not whole:
        closest = min(readings, key=lambda each: np.isnan(each).sum())
        cells.refuse(np.isnan(closest), column, "that is no count or date.")
    if (np.argsort(whole[0], kind="stable") != np.argsort(whole[-1], kind="stable")).any():
        raise TableError(
            f"The dates in `{column}` could have the day or the month first. Write them as 2026-12-31."
        )
    return whole[0]
