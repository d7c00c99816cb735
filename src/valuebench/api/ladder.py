"""`ladder` measures what a live ladder's ratings can tell."""

import time
from dataclasses import dataclass
from pathlib import Path

from valuebench.api.config.arena import LadderConfig
from valuebench.api.config.base import command
from valuebench.api.result import Reported
from valuebench.arena.ladder import Ladder, read_ladder
from valuebench.files import sha256_of, slug
from valuebench.report.ladder import ladder_page
from valuebench.report.page import Page


@dataclass(frozen=True, repr=False)
class LadderResult(Reported, Ladder):
    """The noise of a ladder's ratings, and how well each offline metric predicts them."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return ladder_page(self)


@command(LadderConfig)
def ladder(config: LadderConfig) -> LadderResult:
    """Measure the noise of a live ladder's ratings, and compare offline metrics with them."""
    path, history = Path(config.ratings), Path(config.history) if config.history else None
    started = time.monotonic()
    found = read_ladder(path, history, config.decimal)
    digests = {"table_sha256": sha256_of(path), "history_sha256": history and sha256_of(history)}
    with config.open_run(slug(path.stem), digests) as folder:
        return LadderResult(**vars(found), seconds=time.monotonic() - started, out=folder.path).write_files()
