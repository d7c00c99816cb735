"""What a live ladder's ratings can tell."""

import time
from dataclasses import dataclass
from pathlib import Path

from valuebench.api.options import decimal_mark
from valuebench.api.result import Reported
from valuebench.arena.ladder import Ladder, read_ladder
from valuebench.files import sha256_of, slug
from valuebench.report.ladder import ladder_page
from valuebench.report.page import Page
from valuebench.runs.folder import open_run


@dataclass(frozen=True, repr=False)
class LadderResult(Reported, Ladder):
    seconds: float
    out: Path

    def _page(self) -> Page:
        return ladder_page(self)


def ladder(
    ratings: str | Path,
    *,
    history: str | Path | None = None,
    decimal: str | None = None,
    out: str | Path | None = None,
) -> LadderResult:
    """`ratings` has a row a submission: `agent`, `rating`, and a column for each offline metric.

    `history` has a row for each point of a submission's rating: `submission`, `rating`, and `step` or `time`.
    """
    path, past, started = Path(ratings), Path(history) if history else None, time.monotonic()
    found = read_ladder(path, past, decimal_mark(decimal))
    settings = {
        "table_sha256": sha256_of(path),
        "history_sha256": past and sha256_of(past),
        "decimal": decimal,
    }
    with open_run(Path(out) if out else None, "ladder", slug(path.stem), settings) as folder:
        return LadderResult(**vars(found), seconds=time.monotonic() - started, out=folder.path).write_files()
