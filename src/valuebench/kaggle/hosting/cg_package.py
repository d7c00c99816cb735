"""Supplies the SDK's package, `cg`, to a hosted agent, and refuses an agent that needs more than we have.

`api`, `sim` and `game` are always ours, since a folder's own library may be another version of the engine.
Any other module in a folder's `cg` is imported as usual.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Final, NoReturn

from valuebench.kaggle.hosting import sdk
from valuebench.kaggle.official import library

_OURS: Final = ("cg.api", "cg.sim", "cg.game")
_GAME_FUNCTIONS: Final = ("battle_start", "battle_select", "battle_finish", "visualize_data")
_CARD_TABLES: Final = ("all_card_data", "all_attack")


def _is_special(name: str) -> bool:
    """Return whether Python itself looks for this name, in any module or object."""
    return name.startswith("__") and name.endswith("__")


class _AbsentLibrary:
    """Stands for `cg.sim.lib` on our engine. An agent may import it, so long as it never uses it."""

    def __init__(self, refuse: Callable[[str], NoReturn]) -> None:
        self._refuse = refuse

    def __getattr__(self, name: str) -> NoReturn:
        if _is_special(name):
            raise AttributeError(name)
        self._refuse(f"cg.sim.lib.{name}")


class CgImporter:
    """The finder and loader of `cg`. The package is found as if it lay in the agent's folder."""

    def __init__(self, folder: Path, is_official: bool, refuse: Callable[[str], NoReturn]) -> None:
        self._folder, self._is_official, self._refuse = folder, is_official, refuse
        self._own_api = cache(self._load_own_api)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Refuse a copy of the library that the agent loads by itself, which cannot read our positions."""
        if event == "ctypes.dlsym" and arguments[1] == "SearchBegin" and not self._is_official:
            self._needs_the_library("SearchBegin")

    def _needs_the_library(self, name: str, /, *_: Any, **__: Any) -> NoReturn:
        self._refuse(f"uses {name}, which our engine does not have. Pass --engine official.")

    def _is_not_supplied(self, name: str) -> NoReturn:
        advice = "Put the SDK's own cg in its folder, and pass --engine official."
        self._refuse(f"uses {name}, which we do not supply. {'' if self._own_api_file() else advice}".strip())

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name in _OURS:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name != "cg" and not name.startswith("cg."):
            return None
        if found := PathFinder.find_spec(name, path):
            return found
        if name == "cg":
            is_in_reach = any(Path(entry).resolve() == self._folder for entry in sys.path)
            return ModuleSpec(name, None, is_package=True) if is_in_reach else None
        if not self._own_api_file():
            self._is_not_supplied(name)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python create the module in its usual way."""

    def exec_module(self, module: ModuleType) -> None:
        names = {"cg.api": self._api, "cg.sim": self._sim, "cg.game": self._game}[module.__name__]()
        vars(module).update(names, __getattr__=partial(self._look_further, module.__name__))

    def _api(self) -> dict[str, Any]:
        names = _public(sdk)
        names["lib"] = __import__("cg.sim").sim.lib
        if self._is_official:
            names["agent_ptr"] = library.agent_pointer()
        elif not library.is_installed():
            reason = f"which needs Kaggle's official engine. Run: {library.INSTALL}"
            names |= {name: partial(self._refuse, f"uses cg.api.{name}, {reason}") for name in _CARD_TABLES}
        return names

    def _sim(self) -> dict[str, Any]:
        if not self._is_official:
            return {"lib": _AbsentLibrary(self._needs_the_library)}
        return _public(library.wheel_module("sim")) | {"lib": library.library()}

    def _game(self) -> dict[str, Any]:
        if not self._is_official:
            return {name: partial(self._needs_the_library, f"cg.game.{name}") for name in _GAME_FUNCTIONS}
        return _public(library.wheel_module("game"))

    def _own_api_file(self) -> Path | None:
        files = (Path(place, "api.py") for place in sys.modules["cg"].__path__)
        return next(filter(Path.is_file, files), None)

    def _load_own_api(self, file: Path) -> ModuleType:
        spec = spec_from_file_location("cg._api", file)
        assert spec
        assert spec.loader
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        vars(module)["agent_ptr"] = library.agent_pointer()  # Its functions go on with our searches.
        return module

    def _look_further(self, module: str, name: str) -> Any:
        """Look up a name that one of our three modules lacks, or refuse the agent."""
        if _is_special(name):
            raise AttributeError(name)
        if self._is_official and module == "cg.api" and (file := self._own_api_file()):
            return getattr(self._own_api(file), name)
        is_there = name == "agent_ptr" or module != "cg.api" or self._own_api_file()
        refuse = self._needs_the_library if is_there and not self._is_official else self._is_not_supplied
        return refuse(f"{module}.{name}")


def _public(module: ModuleType) -> dict[str, Any]:
    return {name: each for name, each in vars(module).items() if not name.startswith("_")}
