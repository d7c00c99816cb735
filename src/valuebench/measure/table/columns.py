"""The replay table's columns, and the spellings by which they are known."""

from dataclasses import replace
from pathlib import Path
from typing import Final

from valuebench.tables.schema import Schema, squeeze
from valuebench.tables.source import Source, open_table

REPLAYS: Final = Schema.of(
    {"game": "game_id", "snapshot": "snapshot_id", "return": ""},
    {"kind": "replay_kind kind_of_replay replay_type", "phase": "game_phase"}
    | dict.fromkeys(("weight", "outcome", "deep", "source_return", "predicted_outcome"), ""),
)

KIND_NAMES: Final = ("oracle", "player", "chance", "twin", "posterior")
ORACLE, PLAYER, CHANCE, TWIN, POSTERIOR = range(len(KIND_NAMES))


def open_replays(path: Path, prediction: str | None = None) -> Source:
    """`prediction` is the heading of the column to audit."""
    if prediction is None:
        return open_table(path, REPLAYS)
    spellings = [squeeze(prediction), *(["predictions"] if prediction == "prediction" else [])]
    schema = replace(REPLAYS, spellings={**REPLAYS.spellings, **dict.fromkeys(spellings, "prediction")})
    source = open_table(path, schema)
    if "prediction" not in source.columns:
        raise schema.lacking([prediction], source.headings)
    return source
