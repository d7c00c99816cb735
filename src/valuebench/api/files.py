"""Loads what a user names as `file.py:name`."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from valuebench.errors import ValuebenchError, describe
from valuebench.files import sha256_of, slug
from valuebench.runs.luggage import users_file


def is_file_name(text: str) -> bool:
    return text.rpartition(":")[0].endswith(".py")


def short_name(given: Any) -> str:
    """For results, which must hold no path."""
    if isinstance(given, str):
        return Path(given).name if is_file_name(given) else given
    return str(getattr(given, "__name__", type(given).__name__))


def file_digest(text: str) -> str:
    return sha256_of(users_file(text.rpartition(":")[0]))[:16]


def load_from_file(text: str) -> Any:
    """Runs the file anew each time, so that weights which it reads are never stale."""
    file, _, name = text.rpartition(":")
    path = users_file(file)
    if not path.is_file():
        raise ValuebenchError(f"There is no file {path}.")
    spec = importlib.util.spec_from_file_location(f"user_{slug(path.stem)}_{file_digest(text)}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # As for a script, the file may import its neighbours.
    try:
        # Not through the loader, whose cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path.resolve(), "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise ValuebenchError(f"Importing {path} raised {describe(error)}.") from error
    if not hasattr(module, name):
        raise ValuebenchError(f"{path} defines no {name!r}.")
    return getattr(module, name)
