"""The files that an agent used in one game, and whether they are still as it found them."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

from valuebench.files import cache_root
from valuebench.kaggle.hosting.digests import is_folder, listing_digest
from valuebench.kaggle.hosting.notes import LISTED, MADE, MISSED, READ, WROTE, change_time
from valuebench.kaggle.hosting.process import AgentProcess
from valuebench.provenance.places import is_users
from valuebench.provenance.reads import ABSENT, file_digest

UNKNOWN: Final = "unknown"  # The digest of a file that changed between its use and the game's end.
_SYSTEM: Final = ("/bin", "/dev", "/etc", "/lib", "/proc", "/sys", "/usr/bin", "/usr/lib", "/usr/share")


class Use(NamedTuple):
    """One use of a file, with the digest of what the agent found there."""

    kind: str  # READ, MISSED, LISTED or WROTE.
    path: str  # As on the machine with the command.
    found: str

    @property
    def is_outdated(self) -> bool:
        return self.kind != WROTE and _found_now(self.kind, self.path) != self.found


def _found_now(kind: str, path: str) -> str:
    if kind == MISSED:
        return ABSENT if change_time(path) is None else "present"
    return listing_digest(Path(path)) if kind == LISTED else file_digest(path)


def _is_installed(path: str) -> bool:
    """Return whether a file belongs to the system, to Python's packages, or to our code and cache."""
    places = (*_SYSTEM, sys.executable, str(cache_root().absolute()))
    return not is_users(path) or any(map(Path(path).is_relative_to, places))


def uses_in(process: AgentProcess, origin: str) -> Iterator[Use]:
    """Yield the uses of the user's files. `origin` is the folder on the machine with the command."""
    # On a Ray node, the user's files lie under one root, in their own layout.
    root, made = str(process.folder).removesuffix(origin), set[str]()
    for kind, path, changed in process.notes:
        name, is_brought = path.removeprefix(root), path.startswith(f"{root or process.folder}/")
        if path in made or (not is_brought and _is_installed(path)):
            continue
        if kind == MADE:
            made.add(path)
        if kind in (MADE, WROTE):
            yield Use(WROTE, name, "")
        elif kind == MISSED:
            yield Use(kind, name, ABSENT)
        elif _is_needed(kind, path, process.folder):
            yield Use(kind, name, _found_now(kind, path) if change_time(path) == changed else UNKNOWN)


def _is_needed(kind: str, path: str, folder: Path) -> bool:
    """Return whether a use matters. A folder has no contents, and the fingerprint lists the agent's own."""
    return not (is_folder(path) if kind == READ else Path(os.path.normpath(path)).is_relative_to(folder))
