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

# The prefixes of an archive's images. The first of the networks' whose flag the CPU has is the one that runs.
ENGINE: Final = ""
NETWORK_FLAGS: Final = {"avx2/": "avx2", "network/": ""}
_PARTS: Final = ("image", "imports", "patches", "kernels", "entries")
_KERNEL: Final = ctypes.CFUNCTYPE(ctypes.c_int)
_MOST_THREADS: Final = 2  # Kaggle's share of a machine that may show many more.
_ROWS_TO_SHARE: Final = 16


def _address(symbol: str) -> int:
    return ctypes.cast(getattr(ctypes.CDLL(None), symbol), ctypes.c_void_p).value or 0


def cpu_flags() -> set[str]:
    return (
        {*Path("/proc/cpuinfo").read_text().partition("\n\n")[0].split()}
        if Path("/proc/cpuinfo").exists()
        else set()
    )


def _words(argument: Any) -> list[int]:
    """Return an argument as Numba passes it: an array by its fields, and a tuple by its members."""
    if isinstance(argument, tuple):
        return [word for member in argument for word in _words(member)]
    if not isinstance(argument, np.ndarray):
        return [int(argument)]
    assert argument.flags.c_contiguous
    return [0, 0, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides]


class Precompiled(Runner):
    """A game's kernels and its networks', mapped into memory from exported images."""

    def __init__(self, game: Game, path: Path) -> None:
        assert game.tables
        self._memories, self._addresses, flags = list[mmap.mmap](), dict[str, int](), {"", *cpu_flags()}
        with np.load(path, allow_pickle=False) as stored:
            self.tables = stored["tables"].view(dtype_of(game.tables))
            self._map(stored, ENGINE)
            if (
                f"{(best := next(each for each, flag in NETWORK_FLAGS.items() if flag in flags))}image"
                in stored
            ):
                self._map(stored, best)
        self.game, self._threads = game, min(_MOST_THREADS, len(os.sched_getaffinity(0)))
        self._pool = ThreadPoolExecutor(self._threads)

    def _map(self, stored: Any, prefix: str) -> None:
        image, imports, patches, kernels, entries = (stored[prefix + name] for name in _PARTS)
        memory = mmap.mmap(-1, len(image), prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
        memory[:] = image.tobytes()
        bases = [ctypes.addressof(ctypes.c_char.from_buffer(memory)), *map(_address, imports.tolist())]
        for place, symbol, offset in patches.tolist():
            memory[place : place + 8] = (bases[symbol] + offset).to_bytes(8, "little")
        self._memories.append(memory)
        self._addresses |= dict(zip(kernels.tolist(), (bases[0] + entries).tolist(), strict=True))

    def address(self, kernel: str) -> int:
        return self._addresses[kernel]

    def library(self, template: Path, **given: Any) -> "Precompiled":
        return self

    def launch(self, kernel: str, *arguments: Any) -> None:
        """Call a kernel by Numba's convention, which begins with places for a result and for an error."""
        unused = np.zeros(2, np.int64)
        words = [unused.ctypes.data, unused[1:].ctypes.data, *_words(arguments)]
        if _KERNEL(self._addresses[kernel])(*map(ctypes.c_int64, words)) > 0:
            raise RuntimeError(f"{kernel} raised an exception.")

    def advance(self, states: Any, lanes: Any, rows: Any, orders: Records) -> None:
        advance = super().advance
        if self._threads == 1 or len(rows) < _ROWS_TO_SHARE:
            advance(states, lanes, rows, orders)
        else:
            parts = np.array_split(rows, 4 * self._threads)
            list(self._pool.map(lambda part: advance(states, lanes, part, orders), parts))
