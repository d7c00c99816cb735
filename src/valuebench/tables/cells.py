"""Reads a chunk's cells as labels and numbers, however they were typed, or says which one is wrong."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from valuebench.errors import TableError
from valuebench.stats.snapshots import Flags, Floats, Ints
from valuebench.tables.schema import squeeze
from valuebench.tables.source import TableSource

MAX_MAGNITUDE = 1e30  # Well below where sums of high powers overflow.
_CELLS_TO_LEARN_FROM = 100
_OTHER_MARK = {".": ",", ",": "."}
_GROUPING_SPACES = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))")
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?", re.ASCII
    )
    for mark, other in _OTHER_MARK.items()
}


@dataclass(frozen=True)
class Labels:
    """A categorical column: each row's code, and each code's name."""

    codes: Ints
    names: list[str]  # Two codes may share a name, once it is tidied.

    def where(self, test: Callable[[str], bool]) -> Flags:
        return np.array([test(name) for name in self.names], np.bool_)[self.codes]


def _tidy(cell: Any) -> str:
    """Return a cell as text, without the `.0` that whole numbers gain in a column that once held a gap."""
    text = "" if pd.isna(cell) else str(cell).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def _tidy_number(text: str) -> str:
    text = _GROUPING_SPACES.sub("", text.strip().replace("\u2212", "-"))
    return f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text


def _labels(column: "pd.Series[Any]") -> Labels:
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    return Labels(codes.astype(np.int64), [_tidy(cell) for cell in cells.tolist()])


class DecimalMark:
    """Learns from a file's numbers whether it writes one and a half as 1.5 or as 1,5."""

    def __init__(self, given: str | None, separator: str | None) -> None:
        self._mark = given
        # Only files with semicolons are apt to come from where 1.234 is over a thousand.
        self._point_is_plain = separator != ";"

    def learn(self, texts: list[str]) -> None:
        for text in texts:
            if self._mark:
                return
            fitting = [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]
            if len(fitting) == 1:
                self._mark = fitting[0]

    def is_ambiguous(self, text: str) -> bool:
        undecided = self._mark is None and _EITHER_MARK.fullmatch(text) is not None
        return undecided and ("," in text or not self._point_is_plain)

    def parse_plain(self, cells: "pd.Series[Any]") -> Floats | None:
        """Parse a column at once, if the mark is known and each cell is a number as a program writes it."""
        if self._mark is None:
            return None
        texts = pa.array(cells.astype("string"), pa.large_string())
        plain = rf"^-?\d{{1,30}}([{self._mark}]\d{{1,30}})?([eE][+-]?\d\d?)?$"
        if texts.null_count or not pc.all(pc.match_substring_regex(texts, plain)).as_py():
            return None
        return np.array(pc.replace_substring(texts, self._mark, ".").cast(pa.float64()), np.float64)

    def parse(self, text: str) -> float:
        mark = self._mark or "."
        if not _NUMBER[mark].fullmatch(text):
            return np.nan
        return float(text.replace(_OTHER_MARK[mark], "").replace(mark, "."))


class Cells:
    """A chunk of a table, without its empty rows and repeated headers."""

    def __init__(self, chunk: pd.DataFrame, source: TableSource, decimal: DecimalMark) -> None:
        self._row_word, self._decimal = source.row_word, decimal
        self._chunk, self._cache = chunk, dict[str, Labels]()
        known, (first, *_, last) = source.schema.known_name, source.schema.required
        skipped = self._read(first).where(lambda name: not name)
        for column in chunk.columns:
            if skipped.any():
                skipped &= self._read(column).where(lambda name: not name)
        if (repeated := self._read(first).where(lambda name: known(name) == first)).any():
            skipped |= repeated & self._read(last).where(lambda name: known(name) == last)
        if skipped.any():
            self._chunk, self._cache = chunk[~skipped], {}
        self.others = [column for column in chunk.columns if source.schema.is_kept(column)]
        for column in chunk.columns:
            if hazard := source.schema.hazard(column):
                problem = f"the column is not one that is read, but may change the answer. {hazard.advice}"
                is_harmful = self._read(column).where(hazard.is_harmful)
                self.refuse(is_harmful, column, f"{problem} If not, delete it.")

    def __len__(self) -> int:
        return len(self._chunk)

    def __contains__(self, column: str) -> bool:
        return column in self._chunk

    def _read(self, column: str) -> Labels:
        if column not in self._cache:
            self._cache[column] = _labels(self._chunk[column])
        return self._cache[column]

    def refuse(self, wrong: Flags, column: str, problem: str) -> None:
        """Raise a TableError that names the first `wrong` row, if there is one."""
        if wrong.any():
            row = int(wrong.argmax())
            cell = str(self._chunk[column].iloc[row]).strip()[:60]
            shown, place = repr(cell) if cell else "empty", f"{self._row_word} {self._chunk.index[row]:,}"
            raise TableError(f"In {place}, `{column}` is {shown}: {problem}")

    def labels(self, column: str, *, may_be_empty: bool = False) -> Labels:
        labels = self._read(column)
        if not may_be_empty:
            self.refuse(labels.where(lambda name: not name), column, "every row needs one.")
        return labels

    def choices(self, column: str, meanings: Mapping[str, int], allowed: str) -> Ints:
        labels = self._read(column)
        chosen = np.array([meanings.get(squeeze(name), -1) for name in labels.names], np.int64)[labels.codes]
        self.refuse(chosen < 0, column, f"it must be {allowed}.")
        return chosen

    def texts(self, column: str) -> list[str]:
        labels = self._read(column)
        return [labels.names[code] for code in labels.codes.tolist()]

    def numbers(self, column: str, words: Mapping[str, float] | None = None) -> Floats:
        """Read a column as numbers. `words` gives the values, NaN included, of lower-case words in it."""
        cells = self._chunk[column]
        if pd.api.types.is_numeric_dtype(cells):
            values = cells.to_numpy(np.float64, na_value=np.nan)
        else:
            values = self._parse_numbers(column)
        is_wrong = np.isnan(values)
        if words and is_wrong.any():
            said = [text.casefold() for text in self.texts(column)]
            values = np.where(is_wrong, [words.get(text, np.nan) for text in said], values)
            is_wrong &= [text not in words for text in said]
        self.refuse(is_wrong, column, f"that is not a number, and every {column} must be numeric.")
        self.refuse(
            np.abs(values) > MAX_MAGNITUDE, column, f"it must be finite, and within ±{MAX_MAGNITUDE:g}."
        )
        return values

    def _parse_numbers(self, column: str) -> Floats:
        first = self._chunk[column].iloc[:_CELLS_TO_LEARN_FROM].tolist()
        self._decimal.learn([_tidy_number(str(cell)) for cell in first])
        if (values := self._decimal.parse_plain(self._chunk[column])) is not None:
            return values
        codes, cells = pd.factorize(self._chunk[column], use_na_sentinel=False)
        texts = [_tidy_number(str(cell)) for cell in cells.tolist()]
        self._decimal.learn(texts)
        self.refuse(
            Labels(codes.astype(np.int64), texts).where(self._decimal.is_ambiguous),
            column,
            "that mark could be a decimal one or part thousands. Say which with --decimal . or --decimal ,",
        )
        return np.array([self._decimal.parse(text) for text in texts], np.float64)[codes]


def read_whole(source: TableSource, decimal: str | None, most_rows: int) -> Cells:
    """Read a table of up to `most_rows` into memory."""
    chunks, rows = [], 0
    for chunk in source.chunks:
        chunks.append(chunk)
        if (rows := rows + len(chunk)) > most_rows:
            raise TableError(f"The table has over {most_rows:,} rows, which is the most.")
    mark = DecimalMark(decimal, source.separator)
    if not chunks or not len(cells := Cells(pd.concat(chunks), source, mark)):
        raise TableError("The table has no rows below its header.")
    return cells
