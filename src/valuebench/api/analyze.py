"""The same analysis, of replays from any simulator."""

import time
from pathlib import Path
from typing import get_args

from valuebench.api.options import decimal_mark, one_of
from valuebench.api.result import CeilingResult, publish
from valuebench.errors import TableError
from valuebench.files import sha256_of, slug
from valuebench.measure.export import TABLE_FILE
from valuebench.measure.measurement import measure_table
from valuebench.measure.table.tally import OutcomeRule
from valuebench.runs.folder import open_run


def analyze(
    table: str | Path,
    *,
    outcomes: OutcomeRule = "auto",
    decimal: str | None = None,
    perfect_information: bool = False,
    deterministic: bool = False,
    out: str | Path | None = None,
) -> CeilingResult:
    """Measures the ceiling from a CSV, TSV, gzipped or Parquet table, or from the folder of a `ceiling` run.

    The table has a row a replay, and the columns `game`, `snapshot` and `return`. docs/tables.md has the
    optional columns and these options. The report goes to the folder `out`.
    """
    path = checked_table(table, outcomes, decimal)
    started = time.monotonic()
    measurement, _ = measure_table(
        path,
        named=False,
        outcomes=outcomes,
        decimal=decimal,
        perfect_information=perfect_information,
        deterministic=deterministic,
    )
    seconds = time.monotonic() - started
    settings = {
        "table_sha256": sha256_of(path),
        "outcomes": outcomes,
        "decimal": decimal,
        "perfect_information": perfect_information,
    }
    with open_run(Path(out) if out else None, "analyze", slug(path.stem), settings) as folder:
        return publish(measurement, seconds, folder.path)


def checked_table(table: str | Path, outcomes: OutcomeRule, decimal: str | None) -> Path:
    one_of("outcomes", outcomes, get_args(OutcomeRule))
    decimal_mark(decimal)
    path = Path(table, TABLE_FILE) if Path(table).is_dir() else Path(table)
    if not path.is_file():
        raise TableError(f"There is no file {path}.")
    return path
