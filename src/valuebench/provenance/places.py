"""Tells whose a file is: ours, an installed library's, or the user's."""

import os
import site
import sysconfig
from functools import cache
from pathlib import Path
from typing import Final

_HEAP_TYPE: Final = 1 << 9  # This and the next are among CPython's `Py_TPFLAGS`.
_IMMUTABLE_TYPE: Final = 1 << 8
PACKAGE: Final = Path(__file__).resolve().parents[1]
_LIBRARIES: Final = tuple(
    Path(place).resolve()
    for place in (
        *site.getsitepackages(),
        site.getusersitepackages(),
        *map(sysconfig.get_path, ("stdlib", "scripts")),
    )
)


@cache
def is_ours(file: str) -> bool:
    return Path(file).resolve().is_relative_to(PACKAGE)


@cache
def is_users(file: str) -> bool:
    """Whether a file, or the `co_filename` of a notebook's cell, is neither installed nor ours."""
    if file.startswith(("<frozen ", f"{os.sep}proc{os.sep}", f"{os.sep}sys{os.sep}")):
        return False
    return not any(map(Path(file).resolve().is_relative_to, (PACKAGE, *_LIBRARIES)))


def is_written_in_c(kind: type) -> bool:
    """Say whether a class is a static or an immutable one, which no `class` statement makes."""
    return not kind.__flags__ & _HEAP_TYPE or bool(kind.__flags__ & _IMMUTABLE_TYPE)


def users_source(module: object) -> str | None:
    """Return the module's Python file, if that is the user's."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) and file.endswith(".py") and is_users(file) else None
