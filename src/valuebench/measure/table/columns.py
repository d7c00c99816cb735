"""The replay table's columns, and the spellings by which they are known."""

import re
from collections.abc import Sequence
from typing import Final

from valuebench.errors import TableError

REQUIRED: Final = ("game", "snapshot", "return")
OPTIONAL: Final = (
    "kind",
    "weight",
    "phase",
    "outcome",
    "deep",
    "source_return",
    "prediction",
    "predicted_outcome",
)

KIND_NAMES: Final = ("oracle", "player", "chance", "twin", "posterior")
ORACLE, PLAYER, CHANCE, TWIN, POSTERIOR = range(len(KIND_NAMES))

_SPELLINGS = {
    name.replace("_", "") + ending: name for name in REQUIRED + OPTIONAL for ending in ("", "s")
} | {
    "gameid": "game",
    "snapshotid": "snapshot",
    "replaykind": "kind",
    "kindofreplay": "kind",
    "replaytype": "kind",
    "gamephase": "phase",
}


def squeeze(text: str) -> str:
    """Drops what a typist varies: letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold()


def known_name(heading: str) -> str | None:
    return _SPELLINGS.get(squeeze(heading))


def match_columns(headings: Sequence[str], prediction: str | None = None) -> dict[str, int]:
    """Where each of our columns stands among a file's headings. `prediction` is the heading to audit."""
    found: dict[str, int] = {}
    for position, heading in enumerate(headings):
        audited = prediction is not None and squeeze(heading) == squeeze(prediction)
        name = "prediction" if audited else known_name(heading)
        if name and (audited or name != "prediction" or prediction == "prediction"):
            if name in found:
                raise TableError(
                    f"Both {headings[found[name]]!r} and {heading!r} could be the `{name}` column. Keep one."
                )
            found[name] = position
    missing = [name for name in REQUIRED if name not in found]
    if missing := missing + ([prediction] if prediction and "prediction" not in found else []):
        shown = ", ".join(repr(heading[:40]) for heading in headings[:12]) or "none"
        raise TableError(
            f"The table is missing the column {' and the column '.join(f'`{name}`' for name in missing)}. "
            f"Its headings are: {shown}."
        )
    return found
