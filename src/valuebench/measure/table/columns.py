"""The replay table's columns, and the spellings by which they are known."""

from dataclasses import replace
from pathlib import Path
from typing import Final

from valuebench.tables.hazards import COUNTS, UNFINISHED, WEIGHTS, Hazard
from valuebench.tables.schema import Schema, squeeze
from valuebench.tables.source import TableSource, open_table

REPLAYS: Final = Schema.of(
    {"game": "game_id", "snapshot": "snapshot_id", "return": ""},
    {"kind": "replay_kind kind_of_replay replay_type", "phase": "game_phase", "group": "group_id"}
    | dict.fromkeys(("weight", "outcome", "deep", "source_return", "predicted_outcome"), "")
    | dict.fromkeys(("observation_id", "player_value", "player_prediction"), ""),
    # Where one of these differs among a snapshot's rows, they are not replays of one position.
    keeps="(seat|player|side|policy|agent|opponent|deck|run|experiment|env|environment|variant|discount|gamma"
    "|type|mode|view)(id|name)?",
    hazards=[
        Hazard(COUNTS, "If a row stands for several replays, give each its own row.", harmless="1"),
        Hazard(f"w|{WEIGHTS}", "If it is the snapshot's weight, rename it `weight`.", harmless="1"),
        Hazard(UNFINISHED, "If it marks replays whose return does not count, delete their rows."),
    ],
)

KIND_NAMES: Final = ("oracle", "player", "chance", "twin", "posterior")
ORACLE, PLAYER, CHANCE, TWIN, POSTERIOR = range(len(KIND_NAMES))


def open_replays(path: Path, prediction: str | None = None) -> TableSource:
    """Open a replay table. `prediction` is the heading of the column to audit, if any."""
    if prediction is None:
        return open_table(path, REPLAYS)
    spellings = [squeeze(prediction), *(["predictions"] if prediction == "prediction" else [])]
    schema = replace(REPLAYS, spellings={**REPLAYS.spellings, **dict.fromkeys(spellings, "prediction")})
    source = open_table(path, schema)
    if "prediction" not in source.columns:
        raise schema.lacking([prediction], source.headings)
    return source
