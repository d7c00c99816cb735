"""Dependencies that are imported on first use, so that the GPU's suite runs on a machine that lacks them."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

__all__ = ["orjson", "platformdirs"]


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Tools that inspect every module ask for these.
            raise AttributeError(name)
        vars(self)[name] = found = getattr(import_module(self.__name__), name)
        return found


if TYPE_CHECKING:
    import orjson
    import platformdirs
else:
    orjson, platformdirs = _Deferred("orjson"), _Deferred("platformdirs")
