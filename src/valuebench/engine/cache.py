"""The folder that keeps a game's machine code and tables between runs."""

import atexit
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Final

from filelock import FileLock

from valuebench.errors import ValuebenchError
from valuebench.files import CACHE_VARIABLE, write_text
from valuebench.provenance.reads import file_digest

COMPLETE_FILE: Final = "complete"
_CHECKSUMS: Final = "checksums.json"
_KEPT: Final = ("*/*.nb[ic]", "*.npy", "*.o")  # Numba's indexes and code, the tables, and a bundle's code.


@cache
def writable(folder: Path) -> Path:
    """Return the folder or, if it is read-only, a copy: Numba reads a cache only where it can write."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        if not (folder / COMPLETE_FILE).exists():
            raise ValuebenchError(
                f"The compiled game cannot be kept in {folder.parent}: {error.strerror}. "
                f"Set {CACHE_VARIABLE} to a folder that you can write to."
            ) from None
        copy = Path(tempfile.mkdtemp(prefix="valuebench-"))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        for path in filter(Path.is_file, folder.rglob("*")):
            (target := copy / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        return copy
    return folder


@contextmanager
def checked(folder: Path) -> Iterator[None]:
    """Lock the folder and delete what fails its checksum, so that it is built again. Then sum what is new."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock", is_singleton=True):  # Building one thing may build another.
        try:
            recorded = set(json.loads((folder / _CHECKSUMS).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            recorded = set()
        for path, line in _checksums(folder).items():
            if line not in recorded:
                path.unlink()
        yield
        if (lines := {*_checksums(folder).values()}) != recorded:
            write_text(folder / _CHECKSUMS, json.dumps(sorted(lines), indent=0))


def _checksums(folder: Path) -> dict[Path, str]:
    paths = (path for pattern in _KEPT for path in folder.glob(pattern))
    return {path: f"{file_digest(str(path))} {path.relative_to(folder).as_posix()}" for path in paths}
