"""Opens a CSV, TSV, gzipped or Parquet table as chunks, so that memory does not grow with its rows."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from valuebench.errors import TableError
from valuebench.tables.schema import Schema

CHUNK_ROWS = 2**18
_SEPARATORS = ",\t;|"
_ENCODING = "utf-8-sig"
_MAX_TITLE_LINES = 100
_MAX_HEADER_LENGTH = 100_000
_PARQUET, _GZIP = b"PAR1", b"\x1f\x8b"
_GZIP_ERRORS = (gzip.BadGzipFile, zlib.error, EOFError)
# A gzipped table may unpack to so many times its size, or to so many bytes if that is more.
_MAX_EXPANSION, _ALWAYS_UNPACKED = 100, 2**26


@dataclass(frozen=True)
class TableSource:
    """An open table: its headings, and its rows in chunks."""

    # The columns have our names. The index holds the row numbers that errors quote.
    chunks: Iterator[pd.DataFrame]
    headings: list[str]
    schema: Schema
    separator: str | None = None  # None for Parquet.
    metadata: Mapping[bytes, bytes] = field(default_factory=dict)  # Only Parquet has any.

    @property
    def row_word(self) -> str:
        return "line" if self.separator else "row"

    @property
    def columns(self) -> set[str | None]:
        return {self.schema.known_name(heading) for heading in self.headings}

    @property
    def unused(self) -> list[str]:
        return list(self.schema.others(self.headings).values())


def open_table(path: Path, schema: Schema) -> TableSource:
    if not path.is_file():
        raise TableError(f"There is no file {path}.")
    with path.open("rb") as file:
        start = file.read(len(_PARQUET))
    try:
        if start == _PARQUET:
            return _open_parquet(path, schema)
        if start.startswith(_GZIP):
            _check_gzip(path)
            return _open_text(path, lambda: gzip.open(path, "rt", encoding=_ENCODING), schema)
        return _open_text(path, lambda: path.open(encoding=_ENCODING), schema)
    except (UnicodeDecodeError, csv.Error, pa.ArrowException, *_GZIP_ERRORS) as error:
        raise _unreadable(path, error) from error


def _check_gzip(path: Path) -> None:
    """Unpack it once and keep nothing, so that damage or a decompression bomb shows before any parsing."""
    most = max(_ALWAYS_UNPACKED, _MAX_EXPANSION * path.stat().st_size)
    with gzip.open(path) as file:
        if file.read(len(_PARQUET)) == _PARQUET:
            raise TableError(f"{path} is a gzipped Parquet file. Parquet is compressed already: unpack it.")
        if file.seek(most + 1) > most:
            raise TableError(
                f"{path} unpacks to over {_MAX_EXPANSION} times its size and over "
                f"{_ALWAYS_UNPACKED >> 20} MiB, which is the most. If you trust it, unpack it yourself."
            )


def _unreadable(path: Path, error: Exception) -> TableError:
    if isinstance(error, UnicodeDecodeError):
        return TableError(
            f"{path} is neither UTF-8 text nor Parquet. From a spreadsheet, save it as CSV UTF-8."
        )
    return TableError(f"{path} is damaged or cut off: {str(error).strip()}")


def _open_parquet(path: Path, schema: Schema) -> TableSource:
    # PyArrow would take a path with a colon for a URI, so it is given open files.
    with path.open("rb") as opened, pq.ParquetFile(opened) as file:
        headings = file.schema_arrow.names
        metadata = file.metadata.metadata or {}
        names = {headings[position]: name for name, position in schema.match(headings).items()}
        for heading in [each for each in names if pa.types.is_nested(file.schema_arrow.field(each).type)]:
            if schema.known_name(heading):
                raise TableError(
                    f"The column {heading!r} holds lists or structures. Give each item its own row."
                )
            del names[heading]

    def chunks() -> Iterator[pd.DataFrame]:
        first = 1
        try:
            with path.open("rb") as opened, pq.ParquetFile(opened, pre_buffer=False) as file:
                for batch in file.iter_batches(CHUNK_ROWS, columns=list(names), use_threads=False):
                    chunk = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                    yield chunk.rename(columns=names).set_axis(pd.RangeIndex(first, first + len(chunk)))
                    first += len(chunk)
        except (pa.ArrowException, OSError) as error:
            raise _unreadable(path, error) from error

    return TableSource(chunks(), headings, schema, metadata=metadata)


def _find_header(path: Path, opened: Callable[[], TextIO], schema: Schema) -> tuple[int, str, list[str]]:
    """Return the header's line number, separator and headings: those with the most required columns."""
    with opened() as file:
        lines = list(islice(iter(lambda: file.readline(_MAX_HEADER_LENGTH), ""), _MAX_TITLE_LINES))
    if not any(line.strip() for line in lines):
        raise TableError(f"{path} is empty.")
    readings = (
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines, 1)
        for separator in _SEPARATORS
    )
    required = set(schema.required)
    return max(
        readings, key=lambda each: (len({*map(schema.known_name, each[2])} & required), len(each[2]) > 1)
    )


def _open_text(path: Path, opened: Callable[[], TextIO], schema: Schema) -> TableSource:
    header_line, separator, headings = _find_header(path, opened, schema)
    names = {position: name for name, position in schema.match(headings).items()}
    surplus = len(headings)  # One column more than the header has shows the rows that spill over.

    def chunks() -> Iterator[pd.DataFrame]:
        try:
            with opened() as file:
                for _ in range(header_line):
                    file.readline()
                for chunk in pd.read_csv(
                    file,
                    sep=separator,
                    names=range(surplus + 1),
                    dtype=str,
                    na_filter=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    chunksize=CHUNK_ROWS,
                ):
                    # Where the first row spills further still, pandas makes an index of its first cells.
                    if not isinstance(chunk.index, pd.RangeIndex):
                        raise _spilled(header_line + 1)
                    chunk.index += header_line + 1
                    if (spills := chunk[surplus].str.strip() != "").any():
                        raise _spilled(chunk.index[int(spills.argmax())])
                    yield chunk[list(names)].rename(columns=names)
        except pd.errors.ParserError as error:
            raise TableError(f"The rows below the header do not line up: {str(error).strip()}") from error
        except UnicodeDecodeError as error:
            raise _unreadable(path, error) from error

    return TableSource(chunks(), headings, schema, separator)


def _spilled(line: int) -> TableError:
    return TableError(f"Line {line:,} has more cells than the header. Does a value hold the separator?")
