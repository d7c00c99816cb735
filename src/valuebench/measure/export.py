"""Turns a run's shards into the files that users keep: the replay table, and the snapshots."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from valuebench.engine.traits import Ints, Traits
from valuebench.errors import TableError
from valuebench.files import atomic_file
from valuebench.measure.annotations import (
    PREDICTION,
    BlindCritic,
    Column,
    observation_columns,
    shared_with_twins,
)
from valuebench.measure.plan import Plan
from valuebench.measure.replay import expand_counts
from valuebench.measure.table.columns import KIND_NAMES, PLAYER, POSTERIOR
from valuebench.measure.table.origin import METADATA_KEY, Origin
from valuebench.runs.folder import RunFolder, Shard

TABLE_FILE = "replays.parquet"
SNAPSHOTS_FILE = "snapshots.parquet"
SNAPSHOTS_FORMAT = 1
_GAME_STRIDE = 100_000  # Between the snapshot IDs of a match's games.
_ROW_GROUP_BYTES = 2**24


def _phase_names(game: Traits, turns: Ints, rows: Ints) -> Any:
    firsts, names = zip(*game.phases, strict=True)
    return _labels((np.searchsorted(firsts, turns, side="right") - 1).clip(0)[rows], names)


def _labels(codes: NDArray[Any], names: Iterable[str]) -> Any:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int16), list(names))


def _ids(plan: Plan, shard: Shard) -> dict[str, Ints]:
    """Return the snapshots' IDs. A match's games go under one, so that they are resampled together."""
    games, first_games = shard["game"], plan.setup.first_games
    if first_games is None or not first_games[: plan.games].any():  # A single match is all that there is.
        return {"game": games, "snapshot": shard["snapshot"]}
    return {
        "game": first_games[games],
        "snapshot": shard["snapshot"] + _GAME_STRIDE * (games - first_games[games]),
    }


def replay_rows(plan: Plan, shard: Shard, more: Mapping[str, Column] | None = None) -> Any:
    """Return a shard as rows of the replay table. A replay that hit the length cap has no return or row."""
    game, scored = plan.setup.traits, ~shard["capped"]
    owner, kind, _ = (column[scored] for column in expand_counts(shard["counts"]))
    if plan.setup.exact_posterior:
        kind = np.where(kind == PLAYER, POSTERIOR, kind)
    columns = {
        **{name: ids[owner] for name, ids in _ids(plan, shard).items()},
        "return": shard["return"][scored],
        "kind": _labels(kind, KIND_NAMES),
        "weight": shard["weight"][owner],
        "phase": _phase_names(game, shard["turn"], owner),
        "deep": shard["deep"][owner],
    }
    if not plan.setup.recorded:
        columns["source_return"] = shard["source_return"][owner]
    if game.outcomes:
        columns["outcome"] = _labels(shard["outcome"][scored], game.outcomes)
    for name, column in (more or {}).items():
        values = pa.array(column(shard))
        columns[name] = (values.dictionary_encode() if pa.types.is_string(values.type) else values).take(
            owner
        )
    return pa.table(columns)


def write_table(
    folder: RunFolder, plan: Plan, origin: Origin, group: Column | None, critic: BlindCritic | None
) -> Path:
    def main_shards() -> Iterator[Shard]:
        return folder.read_shards(plan.stage, plan.main_shards.stop, plan.main_shards.start)

    more: dict[str, Column] = {}
    if origin.hidden_clock or not origin.perfect_information:
        more = observation_columns(plan, main_shards(), lambda shard: _ids(plan, shard)["game"], critic)
    if critic and PREDICTION in more:
        origin = replace(origin, blind_critic=critic.name)
    if group:
        more["group"] = group
    more = {name: shared_with_twins(plan, column, main_shards()) for name, column in more.items()}
    shards = (shard for shard in folder.read_shards(plan.stage, plan.shards) if len(shard["game"]))
    _write_parquet(
        folder.path / TABLE_FILE, (replay_rows(plan, each, more) for each in shards), asdict(origin)
    )
    return folder.path / TABLE_FILE


def write_snapshots(path: Path, plan: Plan, shards: Iterable[Shard]) -> None:
    game = plan.setup.traits
    about = {
        "format": SNAPSHOTS_FORMAT,
        "game": game.name,
        "game_version": game.version,
        "outcomes": game.outcomes,
    }
    _write_parquet(
        path, (_snapshot_rows(plan, shard) for shard in shards if len(shard.get("mask", ()))), about
    )


def _snapshot_rows(plan: Plan, shard: Shard) -> Any:
    columns = _ids(plan, shard) | {name: shard[name] for name in ("weight", "turn", "source_return")}
    for name in ("observation", "oracle_observation", "mask", "state"):
        if name in shard and (array := shard[name]).shape[1]:
            columns[name] = pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])
    return pa.table(columns)


def _write_parquet(path: Path, tables: Iterator[Any], about: dict[str, Any]) -> None:
    pending = [next(tables)]
    with atomic_file(path) as file, pq.ParquetWriter(file, pending[0].schema, compression="zstd") as writer:
        size = 0
        for table in tables:
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.concat_tables(pending))
                pending, size = [], 0
            pending.append(table)
            size += table.nbytes
        writer.write_table(pa.concat_tables(pending))
        writer.add_key_value_metadata({METADATA_KEY: json.dumps(about)})


@dataclass(frozen=True)
class SavedSnapshots:
    """A run's positions, a row each. `game` and `snapshot` together are the ID in its replay table."""

    game: Ints
    snapshot: Ints
    weight: NDArray[np.float64]
    turn: Ints
    source_return: NDArray[np.float64]
    mask: NDArray[np.bool_]
    outcomes: tuple[str, ...]  # The game's classes, in its own order.
    observation: NDArray[Any] | None = None  # None where the game gives no numbers.
    oracle_observation: NDArray[Any] | None = None
    state: NDArray[np.uint8] | None = None  # None for a Python object.


def load_snapshots(run: str | Path) -> SavedSnapshots:
    """Read the snapshots of a run made with `save_snapshots`, given its folder or the file itself."""
    path = Path(run, SNAPSHOTS_FILE) if Path(run).is_dir() else Path(run)
    if not path.exists():
        raise TableError(f"There is no {path}. Run the same `ceiling` again with --save-snapshots.")
    with path.open("rb") as opened, pq.ParquetFile(opened) as file:
        about = json.loads((file.metadata.metadata or {}).get(METADATA_KEY.encode(), "{}"))
        if about.get("format") != SNAPSHOTS_FORMAT or "mask" not in file.schema_arrow.names:
            raise TableError(f"{path} holds no snapshots that this version of valuebench can read.")
        table = file.read()
    arrays = {}
    for name in table.column_names:
        column = table[name].combine_chunks()
        if pa.types.is_fixed_size_list(column.type):
            arrays[name] = np.array(column.flatten()).reshape(len(column), column.type.list_size)
        else:
            arrays[name] = np.array(column)
    return SavedSnapshots(outcomes=tuple(about["outcomes"]), **arrays)
