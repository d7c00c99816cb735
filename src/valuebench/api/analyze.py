"""`analyze` measures the ceiling from any simulator's replays."""

import time
from pathlib import Path

from valuebench.api.config.base import command
from valuebench.api.config.measuring import AnalyzeConfig, TableOptions
from valuebench.api.result import CeilingResult, publish
from valuebench.errors import TableError
from valuebench.files import sha256_of, slug
from valuebench.measure.export import TABLE_FILE
from valuebench.measure.measurement import measure_table


@command(AnalyzeConfig)
def analyze(config: AnalyzeConfig) -> CeilingResult:
    """Measure the ceiling from a CSV, TSV, gzipped or Parquet table, or from the folder of a `ceiling` run.

    The table has a row for each replay. docs/guides/replay-tables.md describes its columns.
    """
    path, started = table_path(config.table), time.monotonic()
    measurement, _ = measure_table(
        path, named=False, deterministic=config.deterministic, **config.keywords(TableOptions)
    )
    seconds = time.monotonic() - started
    with config.open_run(slug(path.stem), {"table_sha256": sha256_of(path)}) as folder:
        return publish(measurement, seconds, folder.path)


def table_path(table: str | Path) -> Path:
    """Return the path of a replay table that is named by its file or by its run's folder."""
    path = Path(table, TABLE_FILE) if Path(table).is_dir() else Path(table)
    if not path.is_file():
        raise TableError(f"There is no file {path}.")
    return path
