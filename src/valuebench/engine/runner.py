"""What launches a game's kernels, however they were compiled."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, take
from valuebench.engine.traits import Ints

SCRATCH_SLACK = 16


class Runner(ABC):
    """As it stands, for the CPU."""

    game: Game
    tables: Any
    torch_device = "cpu"

    @property
    def fuses_playouts(self) -> bool:
        """Whether `play_out` opens games and plays them to their ends in one launch."""
        return False

    def play_out(
        self, origins: Records, owners: Ints, opening: int, chance_keys: Ints, lanes: Records, orders: Records
    ) -> None:
        raise NotImplementedError

    @abstractmethod
    def launch(self, kernel: str, *arguments: Any) -> None:
        """Runs one of the loops of `kernels.py`."""

    def hold(self, states: Records) -> Any:
        """Takes the states over, to wherever the kernels work on them."""
        return states

    def fetch(self, held: Any, rows: Ints) -> Records:
        return take(held, rows)

    def adopt(self, tensor: Any) -> Any:
        """A PyTorch tensor's own memory, for a kernel to work on."""
        return tensor.numpy()

    def scratch(self) -> Any:
        """Room for each thread's legal actions. The slack keeps two callers' off one cache line."""
        return np.zeros((1, self.game.actions + SCRATCH_SLACK), np.int64)

    def advance(self, states: Any, lanes: Any, rows: Any, orders: Records) -> None:
        self.launch("advance_rows", states, lanes, self.tables, rows, orders, self.scratch())

    def with_tables(self, tables: Records) -> Self:
        """The same machine code, on other tables."""
        other = copy.copy(self)
        other.tables = tables
        return other
