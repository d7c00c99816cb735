"""Records of what hosted agents printed and read in each game. They travel in the shards."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from valuebench.errors import RunError
from valuebench.kaggle.hosting.digests import folder_contents
from valuebench.kaggle.hosting.folder import AgentFolder
from valuebench.kaggle.hosting.logs import write_logs
from valuebench.kaggle.hosting.notes import MISSED, READ, WROTE
from valuebench.kaggle.hosting.uses import UNKNOWN, Use
from valuebench.provenance.reads import file_digest
from valuebench.runs.folder import RunFolder
from valuebench.runs.progress import Progress

RECORDS: Final = "agent_records"  # The shards' array, with a game's records in each row.
_STAGE: Final = "games"


class GameRecord(NamedTuple):
    """One agent's part in one game."""

    agent: str  # Its folder, on the machine with the command.
    log: str
    uses: list[Use]


def encode_records(records: Iterable[GameRecord]) -> bytes:
    return json.dumps(list(records)).encode()


def _records_in(shards: Iterable[Path]) -> Iterator[GameRecord]:
    for shard in shards:
        with np.load(shard, allow_pickle=False) as arrays:
            rows = arrays[RECORDS][np.argsort(arrays["round"], kind="stable")] if RECORDS in arrays else ()
        for agent, log, uses in (fields for row in rows for fields in json.loads(row)):
            yield GameRecord(agent, log, [Use(*each) for each in uses])


def _changes_since(shard: Path, agents: Sequence[str]) -> Iterator[str]:
    for record in _records_in([shard]):
        if record.agent not in agents:  # A copy has the same fingerprint, but other files around it.
            yield f"the folder of {Path(record.agent).name}"
        yield from (os.path.normpath(use.path) for use in record.uses if use.is_outdated)


def _discard_stale(shards: Iterable[Path], agents: Sequence[str]) -> None:
    stale = {shard: change for shard in shards if (change := next(_changes_since(shard, agents), None))}
    for shard in stale:
        shard.unlink()
    if stale:  # `open_run` has just said that it reuses the work, even where progress is not shown.
        change = min(stale.values())
        print(f"But {change} has changed, so the games that used it are played again.", file=sys.stderr)


def _foreign_edits(shards: Sequence[Path], expected: set[Use]) -> list[str]:
    """Return the files that are not as expected, or as the games found them, though no agent wrote them."""
    uses, written = set(expected), set[str]()
    for record in _records_in(shards):
        for use in record.uses:
            # Elsewhere, libraries look for settings that only some nodes have.
            is_own_miss = use.kind == MISSED and use.path.startswith(f"{record.agent}/")
            if use.kind == WROTE:
                written.add(os.path.realpath(use.path))
            elif is_own_miss or (use.kind == READ and use.found != UNKNOWN):
                uses.add(use)
    edited = {os.path.realpath(use.path) for use in uses if use.is_outdated}
    return sorted(path for path in edited - written if os.access(path, os.F_OK))


@contextmanager
def keeping_records(run: RunFolder, folders: Iterable[AgentFolder], progress: Progress) -> Iterator[None]:
    """Wrap the playing of a run's games, so that all of them rest on the files as they are now.

    First it discards the shards that read other contents. Last it writes the logs, even after an error, and
    raises if a file was edited meanwhile.
    """
    agents = list(dict.fromkeys(folder.origin for folder in folders))
    _discard_stale(run.whole_shards(_STAGE), agents)
    earlier = set(run.whole_shards(_STAGE))
    # The records miss what an agent's compiled code reads, so its whole folder is watched too.
    files = [str(Path(agent, name)) for agent in agents for name in folder_contents(Path(agent))]
    expected = {Use(READ, path, file_digest(path)) for path in files}
    try:
        yield
    finally:
        shards = run.whole_shards(_STAGE)
        entries = ((record.agent, record.log) for record in _records_in(shards))
        for agent, path in write_logs(run.path, agents, entries).items():
            if path.stat().st_size:
                progress.say(f"What {Path(agent).name} printed is in {path}")
        if edited := _foreign_edits(shards, expected):
            for shard in set(shards) - earlier:
                shard.unlink()
    if edited:
        raise RunError(
            f"Some games did not find {edited[0]} as it is now. If it was edited in mid-run, run the command "
            "again. If a Ray node lacks it, name it with --carry, and open it by a relative path."
        )
