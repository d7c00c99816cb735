"""Packs a job with the user's files that it needs, for a machine that has none of them."""

import hashlib
import io
import os
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Final

import cloudpickle

from valuebench.errors import RunError
from valuebench.files import cache_root
from valuebench.provenance.modules import helpers
from valuebench.provenance.places import PACKAGE, users_source
from valuebench.provenance.reads import note_read

MOST_BYTES: Final = 2**30

# Each Python file that the user has named, as it was spelt, and where it is. On a node, that is its copy.
_named: dict[str, Path] = {}
_copies: dict[str, Path] = {}


def users_file(spelt: str) -> Path:
    """Return the path of a file that the user named, or of its copy on a node, and note it for packing."""
    if spelt in _copies:
        return _copies[spelt]
    path = Path(spelt).expanduser()
    _named[spelt] = path.resolve()
    return path


@cache
def package_digest() -> str:
    """Hash every file of this package, since two checkouts may have one version number."""
    names = {path.relative_to(PACKAGE).as_posix(): path for path in _files_in([PACKAGE])}
    parts = sorted((name, hashlib.sha256(path.read_bytes()).digest()) for name, path in names.items())
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _files_in(paths: Iterable[Path], above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files at or under the paths, but not a folder's hidden files, which may hold secrets."""
    for path in paths:
        if path.is_dir() and path.resolve() not in above:  # A link may lead back to a folder above it.
            inside = sorted(path.glob("[!.]*"))
            kept = (each for each in inside if each.name not in ("__pycache__", "valuebench-runs"))
            yield from _files_in(kept, above | {path.resolve()})
        elif path.is_file():
            yield path


def _users_modules() -> Iterator[Path]:
    """Yield the files of the modules that are imported, and not installed."""
    for module in (*sys.modules.values(), *helpers()):
        if file := users_source(module):
            yield Path(file).resolve()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.paths: set[Path] = set()

    def persistent_id(self, thing: Any) -> Any:
        if not isinstance(thing, Path):
            return None
        self.paths.add(thing.resolve())
        return str(thing.resolve())


@dataclass(frozen=True)
class PackedJob:
    """A pickled job with the files that it needs. Its paths are those of the machine that packed it."""

    job: bytes
    files: dict[str, bytes]
    programs: list[str]  # The files that may be run.
    named: dict[str, str]
    imports: list[str]
    folder: str
    package: str

    @classmethod
    def pack(cls, job: Any, carried: Sequence[Path]) -> "PackedJob":
        """Pack the job with the `carried` files, every path that it holds, and the user's own modules."""
        (packer := _Packer(pickled := io.BytesIO())).dump(job)
        paths = sorted({*_files_in([*carried, *packer.paths, *_users_modules()])})
        if (size := sum(path.stat().st_size for path in paths)) > MOST_BYTES:
            raise RunError(f"The files to carry come to {size:,} bytes, and {MOST_BYTES:,} is the most.")
        for path in _files_in(carried):  # What a node reads is not reported back.
            note_read(path)
        return cls(
            pickled.getvalue(),
            {str(path): path.read_bytes() for path in paths},
            [str(path) for path in paths if os.access(path, os.X_OK)],
            {spelt: str(path) for spelt, path in _named.items()},
            [str(Path(each).resolve()) for each in sys.path],
            str(Path.cwd()),
            package_digest(),
        )

    def unpack(self) -> Any:
        """Write the files on this machine, point the process at the copies, and return the job."""
        # The folder is named after its content, so that a game in it is compiled once on each node.
        contents = [(name, hashlib.sha256(each).digest()) for name, each in self.files.items()]
        digest = hashlib.sha256(f"{contents}{self.programs}".encode())
        root = cache_root() / "carried" / digest.hexdigest()[:16]
        if not root.exists():
            self._write(root)
        _copies.update({spelt: _within(root, path) for spelt, path in self.named.items()})
        sys.path += [str(copy) for each in self.imports if (copy := _within(root, each)).is_dir()]
        _within(root, self.folder).mkdir(parents=True, exist_ok=True)
        os.chdir(_within(root, self.folder))

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, path: str) -> Path:
                return _within(root, path)

        return Unpacker(io.BytesIO(self.job)).load()

    def _write(self, root: Path) -> None:
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
            (partial := Path(scratch, "copy")).mkdir(0o700)
            for name, content in self.files.items():
                _within(partial, name).parent.mkdir(parents=True, exist_ok=True)
                _within(partial, name).write_bytes(content)
            for name in self.programs:
                _within(partial, name).chmod(0o700)
            with suppress(OSError):  # Another worker has got there first.
                partial.rename(root)


def _within(root: Path, path: str) -> Path:
    return root.joinpath(*Path(path).parts[1:])
