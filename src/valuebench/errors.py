"""The errors that valuebench raises on purpose."""

import shlex
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path


class ValuebenchError(Exception):
    """A fault that the user can mend. The command prints it without a traceback."""


class GameError(ValuebenchError):
    """A game or a policy broke the contract during play."""


class TableError(ValuebenchError):
    """A replay table cannot be read, or cannot give a ceiling."""


class ConstantReturnError(TableError):
    """Every replay gave the same return, so there is no variance to explain."""


class DeckError(ValuebenchError):
    """A deck list cannot be read, or cannot be played."""


class EpisodeError(ValuebenchError):
    """A Kaggle episode cannot be read, or cannot be played."""


class WeightsError(ValuebenchError):
    """A network's file cannot be read, or is for another game."""


class DeviceError(ValuebenchError):
    """There is no GPU, or it cannot be trusted."""


class RunError(ValuebenchError):
    """A run folder cannot be used."""


class PlayError(GameError):
    """A fault in one game of a batch. Whoever made the batch knows which game that row is."""

    def __init__(self, row: int, step: int, cause: str) -> None:
        super().__init__(row, step, cause)
        self.row, self.step, self.cause = row, step, cause

    def __str__(self) -> str:
        return f"After {self.step} actions, {self.cause}."


@contextmanager
def naming_games(name_of_row: Callable[[int], str]) -> Iterator[None]:
    try:
        yield
    except PlayError as error:
        raise GameError(f"In {name_of_row(error.row)}, at step {error.step}, {error.cause}.") from error


def describe(error: Exception) -> str:
    """An exception from the user's code, with the place that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def install_command(extra: str) -> str:
    """For this very Python. Since it has valuebench already, pip fetches only what the extra adds."""
    return f'{shlex.quote(sys.executable)} -m pip install "valuebench[{extra}]"'


def lacking(module: str | None, extra: str) -> ValuebenchError:
    return ValuebenchError(f"This needs the module {module}. Run: {install_command(extra)}")


def need_extra(extra: str, *modules: str) -> None:
    """Fails at once, before any compiling, and without the time that importing them takes."""
    for module in modules:
        if not find_spec(module):
            raise lacking(module, extra)
