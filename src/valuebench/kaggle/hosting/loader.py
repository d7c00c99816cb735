"""Loads an agent, calls it and reads its answers by the rules of `kaggle_environments`, quirks included."""

import ctypes
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from pathlib import Path
from typing import Any, SupportsIndex, TextIO


class Forfeit(Exception):
    """The agent loses the game by a fault. The message completes "The agent ..."."""


class Struct(dict[str, Any]):
    """A dictionary whose keys are attributes too, as Kaggle hands out."""

    def __init__(self, /, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = vars(self)[name] = value


def _structured(value: Any) -> Any:
    if isinstance(value, dict):
        return Struct(**{name: _structured(each) for name, each in value.items()})
    return list(map(_structured, value)) if isinstance(value, list) else value


class _Captured(io.StringIO):
    """A standard stream that has, as on Kaggle, no `buffer`, `fileno` or `reconfigure`."""

    def __init__(self, target: TextIO) -> None:
        super().__init__()
        self._target = target

    def write(self, text: str) -> int:
        super().write(text[:0])  # This raises if the stream is closed, or if it is given bytes.
        return self._target.write(text)


class LoadedAgent:
    """The last callable of a `main.py`."""

    def __init__(self, main: Path) -> None:
        self._main, self._output = main, sys.stderr
        self._agent: Any = None

    @contextmanager
    def capturing(self) -> Iterator[None]:
        """Give the agent new streams for one call, and close them after it."""
        with (
            _Captured(self._output) as out,
            _Captured(self._output) as errors,
            redirect_stdout(out),
            redirect_stderr(errors),
        ):
            yield

    def load(self) -> None:
        """Run the file. Its folder is on the import path only meanwhile."""
        code, names = compile(self._main.read_text("utf-8"), self._main, "exec"), dict[str, Any]()
        sys.path.append(str(self._main.parent))
        with redirect_stdout(_Captured(self._output)):
            exec(code, names)
        # Kaggle drops the last entry, whichever it is. So an agent that appends one keeps its folder.
        sys.path.pop()
        callables = [value for value in names.values() if callable(value)]
        if not (callables and callables[-1]):
            raise Forfeit("has no function in main.py")
        self._agent = callables[-1]

    def __call__(self, observation: dict[str, Any], configuration: dict[str, Any]) -> Any:
        arguments = _structured([observation, configuration])
        arguments[1]["__raw_path__"] = str(self._main)  # A key, and no attribute.
        code = getattr(self._agent, "__code__", None)
        return self._agent(*arguments[: getattr(code, "co_argcount", None)])


def _as_stored(answer: Any) -> Any:
    """Return the copy of an answer that Kaggle keeps in the episode."""
    try:
        return [] if answer is None else _structured(deepcopy(answer))
    except Exception as error:
        raise Forfeit(f"gave an answer that cannot be stored ({error!s:.200})") from None


def _type_name(value: Any) -> str:
    kind = dict if isinstance(value, Struct) else type(value)
    return f"{kind.__module__}.{kind.__name__}".removeprefix("builtins.")


def _as_c_ints(values: Any, kind: type) -> list[int]:
    if not isinstance(values, list):
        raise Forfeit(f"answered with {_type_name(values)} in place of list")
    for value in values:
        if not isinstance(value, kind):
            raise Forfeit(f"answered with a list of {_type_name(value)} in place of int")
    return [ctypes.c_int(value).value for value in values]


def picks_in(answer: Any) -> list[int]:
    """Return the options that an answer picks: a list of Python's integers, bare or under "action"."""
    stored = _as_stored(answer)
    return _as_c_ints(stored.get("action", stored) if isinstance(stored, dict) else stored, int)


def deck_in(answer: Any) -> list[int]:
    """Return the IDs in a first answer. That must be a bare list, but any kind of integer will do."""
    return _as_c_ints(_as_stored(answer), SupportsIndex)
