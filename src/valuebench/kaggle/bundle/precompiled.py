"""Runs machine code that `exporting.py` wrote, on x86-64 Linux with neither Numba nor a compiler."""

import ctypes
import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, dtype_of
from valuebench.engine.runner import Runner

_MOST_THREADS: Final = 2  # Kaggle's share of a machine that may show many more.
_ROWS_TO_SHARE: Final = 16


def _address(symbol: str) -> int:
    return ctypes.cast(getattr(ctypes.CDLL(None), symbol), ctypes.c_void_p).value or 0


class Precompiled(Runner):
    """A game's kernels, mapped into memory from an exported image."""

    def __init__(self, game: Game, path: Path) -> None:
        assert game.tables
        with np.load(path, allow_pickle=False) as stored:
            image, self.tables = stored["image"], stored["tables"].view(dtype_of(game.tables))
            self._memory = mmap.mmap(-1, len(image), prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
            self._memory[:] = image.tobytes()
            base = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
            bases = [base, *map(_address, stored["imports"].tolist())]
            for place, symbol, offset in stored["patches"].tolist():
                self._memory[place : place + 8] = (bases[symbol] + offset).to_bytes(8, "little")
            entries = zip(stored["kernels"].tolist(), stored["entries"].tolist(), strict=True)
            self._kernels = {name: ctypes.CFUNCTYPE(ctypes.c_int)(base + entry) for name, entry in entries}
        self.game, self._threads = game, min(_MOST_THREADS, len(os.sched_getaffinity(0)))
        self._pool = ThreadPoolExecutor(self._threads)

    def launch(self, kernel: str, *arguments: Any) -> None:
        """Call a kernel by Numba's convention: places for a result and an error, then each array's fields."""
        unused = np.zeros(2, np.int64)
        words = [unused.ctypes.data, unused[1:].ctypes.data]
        for each in arguments:
            if isinstance(each, np.ndarray):
                assert each.flags.c_contiguous
                words += [0, 0, each.size, each.itemsize, each.ctypes.data, *each.shape, *each.strides]
            else:
                words.append(int(each))
        if self._kernels[kernel](*map(ctypes.c_int64, words)) > 0:
            raise RuntimeError(f"{kernel} raised an exception.")

    def advance(self, states: Any, lanes: Any, rows: Any, orders: Records) -> None:
        advance = super().advance
        if self._threads == 1 or len(rows) < _ROWS_TO_SHARE:
            advance(states, lanes, rows, orders)
        else:
            parts = np.array_split(rows, 4 * self._threads)
            list(self._pool.map(lambda part: advance(states, lanes, part, orders), parts))
