"""Loads the official engine from the `kaggle-environments` wheel, and plays on it."""

import ctypes
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_int64, c_void_p
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any, Final, Self

from valuebench.deferred import orjson
from valuebench.errors import ValuebenchError

ENGINE_VERSION: Final = 2
INSTALL: Final = "pip install --no-deps kaggle-environments==1.33.3"
_PACKAGE: Final = "kaggle_environments.envs.cabt.cg"
_INTS: Final = ctypes.POINTER(c_int)
# Each function's result, and then its arguments.
_SIGNATURES: Final[dict[str, tuple[Any, ...]]] = {
    "AllCard": (c_char_p,),
    "AllAttack": (c_char_p,),
    "AgentStart": (c_void_p,),
    "SearchBegin": (c_char_p, c_void_p, c_char_p, c_int, *[_INTS] * 6, c_int),
    "SearchStep": (c_char_p, c_void_p, c_int64, _INTS, c_int),
    "SearchRelease": (None, c_void_p, c_int64),
    "SearchEnd": (None, c_void_p),
}


def is_installed() -> bool:
    return importlib.util.find_spec("kaggle_environments") is not None


def wheel_version() -> str:
    wheel_module("sim")
    return version("kaggle-environments")


@cache
def wheel_module(name: str) -> ModuleType:
    """Import the wheel's `sim` or `game` without its other games, which need some 140 packages.

    It goes under its own name, so that a later import finds it: a second initialisation would abort.
    """
    if _PACKAGE not in sys.modules:
        wheel = importlib.util.find_spec("kaggle_environments")
        if wheel is None or wheel.origin is None:
            raise ValuebenchError(f"This needs Kaggle's official engine. Run: {INSTALL}")
        folder = Path(wheel.origin).parent / "envs" / "cabt" / "cg"
        if not (folder / "v1").is_dir():
            raise ValuebenchError(f"This kaggle-environments lacks version 2 of the engine. Run: {INSTALL}")
        spec = importlib.util.spec_from_file_location(_PACKAGE, folder / "__init__.py")
        assert spec is not None
        sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_PACKAGE}.{name}")


@cache
def library() -> Any:
    """Return the engine's library, with the types that the wheel leaves undeclared."""
    loaded = wheel_module("sim").get_lib(ENGINE_VERSION)
    for name, (returned, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = returned, arguments
    return loaded


@cache
def agent_pointer() -> int:
    """Return this process's handle for searches. The library has no function that frees one."""
    pointer: int = library().AgentStart()
    return pointer


def _table(function: Any) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = orjson.loads(function())
    return rows


def all_cards() -> list[dict[str, Any]]:
    return _table(library().AllCard)


def all_attacks() -> list[dict[str, Any]]:
    return _table(library().AllAttack)


def int_array(values: Sequence[int]) -> Any:
    return (c_int * len(values))(*values)


class OfficialBattle:
    """One game on the official engine. Its replies are JSON, left unparsed."""

    def __init__(self, first: Sequence[int], second: Sequence[int]) -> None:
        self._library = library()
        started = self._library.BattleStart(int_array([*first, *second]))
        if not started.battlePtr:
            raise ValuebenchError(
                f"The official engine refuses deck {started.errorPlayer}, with error {started.errorType}."
            )
        self._battle = started.battlePtr

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._library.BattleFinish(self._battle)

    def observation(self) -> bytes:
        self._last = self._library.GetBattleData(self._battle)
        reply: bytes = self._last.json
        return reply

    def search_input(self) -> str:
        """Return what an agent needs to search from the last observation."""
        return ctypes.string_at(self._last.data, self._last.count).decode("ascii")

    def select(self, picks: Sequence[int]) -> None:
        if error := self._library.Select(self._battle, int_array(picks), len(picks)):
            raise ValuebenchError(f"The official engine refuses the picks {picks}, with error {error}.")

    def frames(self) -> bytes:
        """Return a frame for each decision so far, and one for the end, with nothing hidden."""
        reply: bytes = self._library.VisualizeData(self._battle)
        return reply
