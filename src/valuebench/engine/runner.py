"""The interface for launching a game's kernels, however they were compiled."""

import copy
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, take
from valuebench.engine.traits import Ints

SCRATCH_SLACK = 16


class Launcher(Protocol):
    def launch(self, kernel: str, *arguments: Any) -> None: ...


class Runner(ABC):
    """Launches a game's kernels. The defaults are the CPU's, and a GPU overrides them."""

    game: Game
    tables: Any
    torch_device = "cpu"

    @property
    def fuses_playouts(self) -> bool:
        """Whether `play_out` opens games and plays them to their ends in one launch."""
        return False

    def play_out(
        self, origins: Records, owners: Ints, opening: int, chance_keys: Ints, lanes: Records, params: Records
    ) -> None:
        raise NotImplementedError

    @abstractmethod
    def launch(self, kernel: str, *arguments: Any) -> None:
        """Run one of the loops of `kernels.py`."""

    @property
    def on_cpu(self) -> "Runner":
        """The same game on the CPU."""
        return self

    def address(self, kernel: str) -> Any:
        """Return what another kernel needs in order to call that one."""
        raise NotImplementedError

    def library(self, template: Path, **given: Any) -> Launcher:
        """Return the kernels of another template, which has the game's `rules` and `given` as globals."""
        raise NotImplementedError

    def hold(self, states: Records) -> Any:
        """Move states to where the kernels work on them. The caller must not use its own array afterwards."""
        return states

    def rekeyed(self, states: Any, chance_keys: Ints, owners: Ints | None) -> Any:
        """Hold the states, or copies of those that `owners` name, and start new streams of chance in them."""
        states = states if owners is None else take(states, owners)
        states["chance_key"], states["rolls"] = chance_keys, 0
        return states

    def fetch(self, held: Any, rows: Ints) -> Records:
        return take(held, rows)

    def adopt(self, tensor: Any) -> Any:
        """Return a view of a PyTorch tensor's memory that a kernel can work on."""
        return tensor.numpy()

    def scratch(self) -> Any:
        """Return room for each thread's legal actions. The slack keeps two callers off one cache line."""
        return np.zeros((1, self.game.actions + SCRATCH_SLACK), np.int64)

    def advance(self, states: Any, lanes: Any, rows: Any, params: Records) -> None:
        self.launch("advance_rows", states, lanes, self.tables, rows, params, self.scratch())

    def with_tables(self, tables: Records) -> Self:
        """Return a runner with the same machine code and other tables."""
        other = copy.copy(self)
        other.tables = tables
        return other
