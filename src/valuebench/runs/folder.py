"""A folder that belongs to one run: its manifest, its finished shards, and its results."""

import hashlib
import io
import json
import platform
import shutil
import sys
import threading
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from valuebench.errors import RunError
from valuebench.files import PARTIAL_SUFFIX, atomic_file, write_text
from valuebench.provenance.inputs import Inputs
from valuebench.provenance.reads import changed_file

FORMAT = 1
MANIFEST = "manifest.json"
DEFAULT_ROOT = Path("valuebench-runs")
_LOCK = ".valuebench-lock"
_MEMBER_COUNT = -12  # The offset of this field from the end of a ZIP archive that has no comment.
_CLOCK = "clock.json"
_INPUTS, _INPUTS_FORMAT = "inputs.json", 1
_EARLIER = "earlier-"
_NO_INPUTS = Inputs()
_RECORDED_PACKAGES = ("valuebench", "numba", "numpy", "pandas", "pyarrow", "scipy")

Shard = Mapping[str, NDArray[Any]]


def encode_shard(shard: Shard) -> bytes:
    """Return the shard as an `.npz` file, at a faster level than `np.savez_compressed` allows."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in shard.items():
            np.save(member := io.BytesIO(), array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _is_whole(path: Path) -> bool:
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            # Damage to the directory can hide members, and `zipfile` never looks at their stated number.
            file.seek(_MEMBER_COUNT, io.SEEK_END)
            return int.from_bytes(file.read(2), "little") == len(archive.infolist()) and not archive.testzip()
    except Exception:  # Damage surfaces as any of a dozen errors, by where it lies.
        return False


class RunFolder:
    """Reads and writes the shards of one run, and records the inputs that they rest on."""

    def __init__(self, path: Path, inputs: Inputs = _NO_INPUTS) -> None:
        self.path, self.is_given_up = path, False
        self._inputs = inputs
        self._recorded: dict[str, str] | None = None  # The files in inputs.json.
        self._lock = threading.Lock()

    def why_stale(self) -> str | None:
        """Say why the work in the folder cannot be trusted for these inputs. None if it can."""
        try:
            stored = json.loads((self.path / _INPUTS).read_bytes())
            digest, files = stored["digest"], dict(stored["files"])
        except FileNotFoundError:
            digest, files = "", {}
        except (ValueError, KeyError, TypeError):
            return f"its {_INPUTS} is damaged"
        if not (reason := self._inputs.difference_from(digest, files)) and digest:
            self._recorded = files
        return reason

    def record_inputs(self) -> None:
        """Add the files that the user's code has read since, before any work that rests on them is kept."""
        if changed := self._inputs.changed:
            raise changed_file(changed)
        with self._lock:
            files = self._inputs.files() | (self._recorded or {})
            if self._inputs.digest and files != self._recorded:
                # Work that cannot be compared must not match a later run that can.
                digest = "unknown" if self._inputs.doubt else self._inputs.digest
                record = {"format": _INPUTS_FORMAT, "digest": digest, "files": files}
                write_text(self.path / _INPUTS, json.dumps(record, indent=2, sort_keys=True) + "\n")
                self._recorded = files

    @property
    def has_begun(self) -> bool:
        return (self.path / MANIFEST).exists() and (self.path / "shards").is_dir()

    def shard_path(self, stage: str, index: int) -> Path:
        return self.path / "shards" / f"{stage}-{index:06}.npz"

    def has_shard(self, stage: str, index: int) -> bool:
        """Say whether the shard is there. One that fails its checksums counts as missing."""
        return _is_whole(self.shard_path(stage, index))

    def whole_shards(self, stages: str) -> list[Path]:
        """Return the paths, in order, of the undamaged shards of the stages that match a glob pattern."""
        return [*filter(_is_whole, sorted((self.path / "shards").glob(f"{stages}-*.npz")))]

    def write_shard(self, stage: str, index: int, encoded: bytes) -> None:
        if self.is_given_up:  # A thread that was dropped must not write into the folder's next run.
            raise RunError(f"The run in {self.path} has stopped.")
        self.record_inputs()
        path = self.shard_path(stage, index)
        path.parent.mkdir(exist_ok=True)
        with atomic_file(path) as file:
            file.write(encoded)

    def discard(self, stages: str) -> None:
        for path in (self.path / "shards").glob(f"{stages}-*.npz"):
            path.unlink()

    def read_shards(self, stage: str, count: int, first: int = 0) -> Iterator[Shard]:
        """Yield the shards in order. Each is open until the next is asked for, and loads arrays lazily."""
        for index in range(first, count):
            with np.load(self.shard_path(stage, index), allow_pickle=False) as shard:
                yield shard

    @property
    def seconds(self) -> float:
        """The time spent on shards, over every start of this run."""
        try:
            return float(json.loads((self.path / _CLOCK).read_bytes())["seconds"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):  # No result depends on it.
            return 0.0

    @seconds.setter
    def seconds(self, seconds: float) -> None:
        write_text(self.path / _CLOCK, json.dumps({"seconds": seconds}))


@contextmanager
def open_run(
    out: Path | None,
    command: str,
    label: str,
    settings: dict[str, Any],
    root: Path = DEFAULT_ROOT,
    inputs: Inputs = _NO_INPUTS,
) -> Iterator[RunFolder]:
    """Start a run or resume it. `settings` and `inputs` hold all that decides the result, and nothing else.

    Without `out`, the folder is named after both, so that the same command finds it again. Work whose
    inputs are not provably the same is moved into a subfolder, and the run starts anew.
    """
    settings = json.loads(json.dumps(settings))
    digest = hashlib.sha256((json.dumps(settings, sort_keys=True) + inputs.digest).encode()).hexdigest()[:10]
    path = out or root / f"{command}-{label}-{digest}"
    _make_folder(path)
    _check_owner(path, command, settings)
    try:
        held = FileLock(path / _LOCK).acquire(blocking=False)
    except Timeout:
        raise RunError(f"Another process is working in {path}. Wait for it, or give another --out.") from None
    with held:
        run = RunFolder(path, inputs)
        _reuse_or_set_aside(run)
        if not _check_owner(path, command, settings):
            versions = {"python": platform.python_version()}
            versions |= {name: import_module(name).__version__ for name in _RECORDED_PACKAGES}
            manifest = {"format": FORMAT, "command": command, "settings": settings, "versions": versions}
            write_text(path / MANIFEST, json.dumps(manifest, indent=2) + "\n")
        (path / "shards").mkdir(exist_ok=True)
        for folder in (path, path / "shards"):  # Any other folder inside is another run's.
            for partial in folder.glob(f"*{PARTIAL_SUFFIX}"):
                partial.unlink()
        run.record_inputs()
        try:
            yield run
            run.record_inputs()
        finally:
            run.is_given_up = True


def _reuse_or_set_aside(run: RunFolder) -> None:
    """Move stale work into a subfolder. Tell the user what was done, even where progress is hidden."""
    if not _holds_a_run(run.path):
        return
    if not (reason := run.why_stale()):
        if any(run.path.glob("shards/*.npz")):
            print(f"Reusing the finished work in {run.path}, whose inputs are the same.", file=sys.stderr)
        return
    kept = (MANIFEST, _INPUTS, _EARLIER, ".")
    # The record goes last, so that work which a crash leaves behind is still known to be stale.
    stale = [entry for entry in run.path.iterdir() if not entry.name.startswith(kept)]
    earlier = next(path for number in count(1) if not (path := run.path / f"{_EARLIER}{number}").exists())
    earlier.mkdir()
    shutil.copyfile(run.path / MANIFEST, earlier / MANIFEST)
    for entry in filter(Path.exists, (*stale, run.path / _INPUTS)):
        entry.rename(earlier / entry.name)
    print(f"Starting anew, since {reason}. The earlier work is now in {earlier}.", file=sys.stderr)


def open_preliminary_run(out: Path | None, setting: str, source: Path) -> AbstractContextManager[RunFolder]:
    """Open a folder for the work that finds one of a run's settings, and so comes before the run."""
    if out:
        _make_folder(out)
        if _holds_a_run(out) and not _read_manifest(out, " Give another --out.").get(setting):
            raise RunError(f"{out} holds another run, with no {setting}. Give another --out.")
    settings = {} if out else {"of": str(source.resolve())}
    return open_run(out and out / f".{setting}", setting, "read", settings)


def _make_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise RunError(f"{path} is a file. Give --out a folder.")
    path.mkdir(parents=True, exist_ok=True)


def _holds_a_run(path: Path) -> bool:
    if (path / MANIFEST).exists():
        return True
    # Hidden files are the lock, groundwork, a half-written manifest, or a file manager's.
    if any(not entry.name.startswith(".") for entry in path.iterdir()):
        raise RunError(f"{path} holds other files and is no run folder. Give a new or empty --out.")
    return False


def _check_owner(path: Path, command: str, settings: dict[str, Any]) -> bool:
    """Say whether the folder holds this very run, and raise if it holds anything else."""
    if not _holds_a_run(path):
        return False
    stored = _read_manifest(path, " Give another --out.")
    wanted = {"command": command, **settings}
    changed = [name for name in wanted | stored if stored.get(name) != wanted.get(name)]
    if changed:
        shown = ["command"] if "command" in changed else changed
        changes = "; ".join(f"{name} was {stored.get(name)}, is now {wanted.get(name)}" for name in shown)
        raise RunError(f"{path} holds another run ({changes}). Give another --out.")
    return True


def _read_manifest(path: Path, advice: str = "") -> dict[str, Any]:
    """Return the stored settings, with the command among them."""
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        is_newer = manifest["format"] > FORMAT
        stored = {"command": manifest["command"], **manifest["settings"]}
    except (ValueError, KeyError, TypeError):
        raise RunError(f"{path / MANIFEST} is not a valuebench manifest.{advice}") from None
    if is_newer:
        raise RunError(f"{path} was written by a newer valuebench. Upgrade.")
    return stored


def settings_of(path: Path, command: str) -> dict[str, Any]:
    """Return the settings of an existing run of `command`, without locking or changing its folder."""
    if not (path / MANIFEST).is_file() or (stored := _read_manifest(path))["command"] != command:
        raise RunError(f"{path} is no folder of a `{command}` run.")
    return stored
