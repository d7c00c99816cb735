"""Digests of the files that an agent can read."""

import hashlib
import json
import os
from collections import deque
from pathlib import Path
from typing import Final

from valuebench.errors import ValuebenchError
from valuebench.provenance.reads import file_digest
from valuebench.runs.folder import DEFAULT_ROOT, MANIFEST

MOST_FILES: Final = 100_000
_BY_PRODUCTS: Final = ("__pycache__", ".git", DEFAULT_ROOT.name)


def _is_run_folder(path: Path) -> bool:
    try:
        return "valuebench" in json.loads((path / MANIFEST).read_bytes())["versions"]
    except (OSError, ValueError, KeyError, TypeError):
        return False


def is_folder(path: str | Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises where we may not look.


def _is_by_product(path: Path) -> bool:
    """Return whether the path changes in use, as logs, run folders, environments and caches do."""
    if not is_folder(path):
        return path.suffix == ".log"
    return path.name in _BY_PRODUCTS or os.access(path / "pyvenv.cfg", os.F_OK) or _is_run_folder(path)


def _entries(folder: Path) -> list[Path]:
    try:
        return [path for path in sorted(folder.iterdir()) if not _is_by_product(path)]
    except OSError:
        return []


def _hashed(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def listing_digest(folder: Path) -> str:
    """Return the hash of the names in a folder."""
    return _hashed([path.name for path in _entries(folder)])


def folder_contents(root: Path) -> dict[str, str]:
    """Return the digest of every file under a folder, through symbolic links, but for by-products.

    A folder that is reached a second time, as in a cycle, stands for the name by which it was first reached.
    """
    found, waiting, first_names = dict[str, str](), deque([root]), {root.resolve(): "."}
    while waiting:
        for path in _entries(waiting.popleft()):
            name = path.relative_to(root).as_posix()
            if not is_folder(path):
                found[name] = file_digest(str(path))
            elif (first := first_names.setdefault(path.resolve(), name)) == name:
                waiting.append(path)
            else:
                found[name] = first
        if len(found) + len(first_names) > MOST_FILES:
            raise ValuebenchError(
                f"{root} holds over {MOST_FILES:,} files, with those that it links to. "
                "Give the agent a folder of its own."
            )
    return found


def folder_digest(root: Path) -> str:
    return _hashed(folder_contents(root))
