"""Measures a list of games, and draws them on one regime map."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.ceiling import ceiling
from valuebench.api.devices import check_device
from valuebench.api.files import short_name
from valuebench.api.result import CeilingResult, Reported
from valuebench.errors import RunError, ValuebenchError
from valuebench.files import slug
from valuebench.report.atlas import atlas_page
from valuebench.report.data import FORMAT, as_dict
from valuebench.report.page import Page
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

PUBLISHED = (
    "openspiel:connect_four@random",
    "openspiel:backgammon@random",
    "openspiel:pig@rules",
    "openspiel:2048@rules",
    "openspiel:kuhn_poker@cfr",
    "openspiel:leduc_poker@cfr",
    "openspiel:goofspiel@random",
    "openspiel:hearts@random",
    "openspiel:gin_rummy@rules",
    "openspiel:hanabi@rules",
    "mahjong@rules",
    "riichi@rules",
)


@dataclass(frozen=True, repr=False)
class AtlasResult(Reported):
    results: tuple[CeilingResult, ...]
    refused: dict[str, str]  # The entries that could not be measured, and why.
    seconds: float
    out: Path

    def _page(self) -> Page:
        return atlas_page(self.results, self.refused)

    def _fields(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "results": [as_dict(result) for result in self.results],
            "refused": self.refused,
        }


def atlas(
    entries: Sequence[str] = (),
    *,
    games: int | None = None,
    replays: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> AtlasResult:
    """Each entry is GAME or GAME@AGENT, with its own folder inside `out`. By default, the published list."""
    check_device(device)
    entries = list(dict.fromkeys(entries or PUBLISHED))
    shown, results, refused = Progress(shown=progress), [], {}
    settings = {"entries": entries, "games": games, "replays": replays, "seed": seed}
    with open_run(Path(out) if out else None, "atlas", str(len(entries)), settings) as folder:
        for number, entry in enumerate(entries, 1):
            game, _, policy = entry.partition("@")
            shown.say(f"Game {number} of {len(entries)}: {entry}")
            run = folder.path / f"{number:02}-{slug(short_name(game))}"
            try:
                results.append(
                    ceiling(
                        game,
                        policy=policy or None,
                        games=games,
                        replays=replays,
                        seed=seed,
                        workers=workers,
                        device=device,
                        out=run,
                        progress=progress,
                    )
                )
            except RunError:
                raise
            except ValuebenchError as error:
                refused[entry] = str(error)
                shown.say(f"Not measured. {error}")
        if not results:
            raise ValuebenchError("None of the games could be measured.")
        return AtlasResult(
            tuple(results), refused, sum(result.seconds for result in results), folder.path
        ).write_files()
