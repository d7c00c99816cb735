"""Records the files that users' code opens while we run it, through Python's audit events."""

import os
import sys
import threading
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any, Final
from weakref import WeakSet

from valuebench.errors import RunError
from valuebench.files import cache_root, sha256_of
from valuebench.provenance.places import is_ours, is_users

ABSENT: Final = ""  # The digest of a file that is not there. Its arrival is a change too.
_BYTECODE: Final = f".{sys.implementation.cache_tag}.pyc"

_records: "WeakSet[Reads]" = WeakSet()
_lock = threading.RLock()


class Reads:
    """The files that have been read since it was made, in any thread, with the SHA-256 of each."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self.written: set[str] = set()  # What the code wrote itself is an output.
        self.changed: str | None = None  # A file that was read twice, with other contents.
        with _lock:
            _records.add(self)

    def add(self, path: str, digest: str) -> None:
        if path not in self.written and self.digests.setdefault(path, digest) != digest:
            self.changed = path


def changed_file(path: str) -> RunError:
    return RunError(f"{path} changed while the run was using it. Run the command again.")


def file_digest(path: str) -> str:
    """Return the SHA-256 of what the path leads to now, through any symlinks."""
    try:
        found = Path(path).stat()
        return _digest(path, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    except (OSError, ValueError):
        return ABSENT


@lru_cache(maxsize=4096)
def _digest(path: str, *version: int) -> str:
    """`version` keys the cache, since a policy may open its weights at every call."""
    return sha256_of(Path(path)) if Path(path).is_file() else ABSENT


def note_read(path: str | Path) -> None:
    absolute = str(Path(path).absolute())  # Not resolved: a link may be pointed elsewhere.
    note_reads({absolute: file_digest(absolute)})


def note_reads(digests: Mapping[str, str], written: frozenset[str] = frozenset()) -> None:
    with _lock:
        for record in _records:
            for path, digest in digests.items():
                if path not in written or path not in record.digests:  # A worker may read what it rewrites.
                    record.add(path, digest)
            record.written |= written


@cache
def watch() -> None:
    """Begin to listen. A hook cannot be removed and slows Python a little, so it waits for users' code."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int) and _users_code_runs(sys._getframe(1)):
        path, flags = str(Path(os.fsdecode(arguments[0])).absolute()), arguments[2]
        if not is_users(path) or Path(path).is_relative_to(cache_root().absolute()):
            return
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            note_read(source_from_cache(path) if path.endswith(_BYTECODE) else path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            note_reads({}, frozenset([path]))


def _users_code_runs(frame: FrameType | None) -> bool:
    """Whether we have called users' code, as against a script that has called us."""
    met_users = False
    while frame:
        file = frame.f_code.co_filename
        if file == __file__ or frame.f_code is sha256_of.__code__:
            return False  # We are hashing that very file.
        if met_users and is_ours(file):
            return True
        met_users |= is_users(file)
        frame = frame.f_back
    return False
