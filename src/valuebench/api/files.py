"""Loads what a user names as `file.py:name`."""

from pathlib import Path
from typing import Any

from valuebench.envs.sb3 import frozen_if_model
from valuebench.errors import ValuebenchError, describe
from valuebench.files import sha256_of, slug
from valuebench.provenance.inputs import depend_on
from valuebench.provenance.modules import run_file
from valuebench.runs.packaging import users_file


def is_file_name(text: str) -> bool:
    return text.rpartition(":")[0].endswith(".py")


def short_name(given: Any) -> str:
    """Return a name for a game or a policy that holds no path, for use in results."""
    if isinstance(given, str):
        return Path(given).name if is_file_name(given) else given
    return str(getattr(given, "__name__", type(given).__name__))


def file_digest(text: str) -> str:
    return sha256_of(users_file(text.rpartition(":")[0]))[:16]


def load_from_file(text: str) -> Any:
    """Run the file and its helpers anew, so that nothing which they read is stale, and return the name."""
    file, _, name = text.rpartition(":")
    path = users_file(file)
    if not path.is_file():
        raise ValuebenchError(f"There is no file {path}.")
    try:
        module = run_file(path, f"user_{slug(path.stem)}_{file_digest(text)}")
    except Exception as error:
        raise ValuebenchError(f"Importing {path} raised {describe(error)}.") from error
    if not hasattr(module, name):
        raise ValuebenchError(f"{path} defines no {name!r}.")
    depend_on(found := frozen_if_model(getattr(module, name), text))
    return found
