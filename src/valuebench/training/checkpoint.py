"""The one checkpoint, from which any training goes on as if it had never stopped."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

from valuebench.errors import RunError, WeightsError
from valuebench.nets.sparse import Arrays
from valuebench.nets.stored import SUFFIX, read_arrays, write_arrays

FORMAT: Final = 2
_SECONDS_APART: Final = 20


class Checkpoint:
    """Notes and arrays in a safetensors file. The one before is kept too, in case the latest is damaged."""

    def __init__(self, folder: Path, name: str) -> None:
        self._paths = folder / f"{name}{SUFFIX}", folder / f"{name}-previous{SUFFIX}"
        self._saved = time.monotonic()

    def load(self) -> tuple[dict[str, Any], Arrays] | None:
        for path in self._paths:
            with suppress(WeightsError):
                description, arrays = read_arrays(path)
                notes = json.loads(description)
                if isinstance(notes, list):  # Format 1, of a fit to a dataset.
                    return dict(zip(("windows", "examples", "score"), notes, strict=True)), arrays
                if notes["format"] > FORMAT:
                    raise RunError(f"{path} was written by a newer valuebench. Upgrade.")
                return notes, arrays
        return None

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._saved + _SECONDS_APART

    def save(self, notes: dict[str, Any], arrays: Arrays) -> None:
        with suppress(FileNotFoundError):
            self._paths[0].replace(self._paths[1])
        write_arrays(self._paths[0], json.dumps(notes | {"format": FORMAT}), arrays)
        self._saved = time.monotonic()

    def discard(self) -> None:
        for path in self._paths:
            path.unlink(missing_ok=True)
