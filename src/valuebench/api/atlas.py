"""`atlas` measures a list of games, and draws them on one regime map."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.ceiling import ceiling
from valuebench.api.config.base import command
from valuebench.api.config.measuring import AtlasConfig
from valuebench.api.config.shared import ComputeOptions
from valuebench.api.devices import check_device
from valuebench.api.files import short_name
from valuebench.api.result import CeilingResult, Reported
from valuebench.errors import RunError, ValuebenchError
from valuebench.files import slug
from valuebench.report.atlas import atlas_page
from valuebench.report.data import FORMAT, as_dict
from valuebench.report.page import Page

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
    """The result of `ceiling` for each entry that could be measured."""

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


@command(AtlasConfig)
def atlas(config: AtlasConfig) -> AtlasResult:
    """Measure the ceiling of each entry, in its own folder inside `out`, and draw them on one map."""
    check_device(config.device)
    entries = list(dict.fromkeys(config.entries or PUBLISHED))
    shown, results, refused = config.shown, [], {}
    options = config.keywords(ComputeOptions, games=config.games, replays=config.replays)
    with config.open_run(str(len(entries)), {"entries": entries}) as folder:
        for number, entry in enumerate(entries, 1):
            game, _, policy = entry.partition("@")
            shown.say(f"Game {number} of {len(entries)}: {entry}")
            run = folder.path / f"{number:02}-{slug(short_name(game))}"
            try:
                results.append(ceiling(game, policy=policy or None, out=run, **options))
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
