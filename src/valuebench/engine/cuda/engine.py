"""A game on the GPU: what is copied there and back, and how its kernels are launched."""

import copy
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import Any, Final

import numpy as np

from valuebench.engine.compiler import Engine
from valuebench.engine.cuda import driver
from valuebench.engine.cuda.building import FEWER_REGISTERS, Task, kernel_for
from valuebench.engine.lane import Lane, StepParams
from valuebench.engine.layout import Records, dtype_of, join, take, zeros
from valuebench.engine.pooling import RequestBatcher
from valuebench.engine.runner import SCRATCH_SLACK
from valuebench.engine.traits import Ints
from valuebench.errors import DeviceError

_SCRATCH_THREADS: Final = 65_536
_MEMORY_SHARE: Final = 0.25  # The share of free memory that one purpose may take.
_LANE_BYTES: Final = dtype_of(Lane).itemsize + dtype_of(Task).itemsize + 16
_ONE_AT_A_TIME: Final = threading.RLock()


@dataclass(frozen=True)
class Tuning:
    """How games are laid on threads. It changes their speed, and nothing else."""

    form: str = "fused"  # Or "wave": a launch for each prompt.
    layout: str = "local"  # Or "global": where a thread keeps the state that it plays.
    block: int = 64  # Threads per block.
    by_kind: bool = False  # Whether a wave puts decisions of one kind side by side.
    registers: int = 0  # The most that a thread may use, or 0 for no limit. Fewer let more threads run.

    def __str__(self) -> str:
        form, limit = self.form + ", by kind" * self.by_kind, f", {self.registers} registers"
        return f"{form}, {self.layout} states, blocks of {self.block}{limit * bool(self.registers)}"


def tunings(blocks: tuple[int, ...] = (Tuning.block,)) -> list[Tuning]:
    """Return the tunings that are worth trying. The default comes first, if its block size does."""
    forms = (("fused", False, 0), ("fused", False, FEWER_REGISTERS), ("wave", False, 0), ("wave", True, 0))
    return [
        Tuning(form, layout, block, by_kind, registers)
        for block, (form, by_kind, registers), layout in product(blocks, forms, ("local", "global"))
    ]


@dataclass(frozen=True)
class _Request:
    origins: Records
    tasks: Records
    lanes: Records


class CudaEngine(Engine):
    """Runs a game on a GPU. Held states stay there; other arrays are copied over for a launch and back."""

    torch_device = "cuda"

    def __init__(self, host: Engine) -> None:
        self.game, self.host, self.gpu = host.game, host, driver.find_gpu()
        self.tuning, self._cuda = Tuning(), driver.cuda()
        self.tables = self._cuda.to_device(host.tables)
        scratch = (min(_SCRATCH_THREADS, self.gpu.threads), self.game.actions + SCRATCH_SLACK)
        self._scratch = self.empty(scratch, np.int16)
        self._batcher = RequestBatcher(self._play_together)

    @property
    def on_cpu(self) -> Engine:
        return self.host

    def tuned(self, tuning: Tuning) -> "CudaEngine":
        other = copy.copy(self)
        other.tuning, other._batcher = tuning, RequestBatcher(other._play_together)
        return other

    def kernel(self, name: str) -> Any:
        if name != "play":
            return kernel_for(self.game, name, 0)
        return kernel_for(
            self.game, name if self.tuning.layout == "local" else "play_in_place", self.tuning.registers
        )

    def resident_threads(self, kernel: Any) -> int:
        """Return how many threads of a kernel can run at once. Its registers may allow only a few."""
        return driver.resident_blocks(kernel, self.tuning.block) * self.tuning.block

    def threads_for(self, kernel: Any, games: int, thread_bytes: int) -> int:
        """Return how many threads are to play so many games, if each needs that much memory of its own."""
        fitting = int(_MEMORY_SHARE * driver.free_bytes()) // thread_bytes
        return max(1, min(games, self.resident_threads(kernel), len(self._scratch), fitting))

    def capacity(self) -> int:
        """Return how many games may be resident at once."""
        each = dtype_of(self.game.state).itemsize + _LANE_BYTES
        return max(1, int(_MEMORY_SHARE * driver.free_bytes()) // each)

    def empty(self, shape: int | tuple[int, ...], dtype: Any) -> Any:
        return self._cuda.device_array(shape, dtype)

    def hold(self, states: Any) -> Any:
        return self._cuda.to_device(states) if isinstance(states, np.ndarray) else states

    def as_fields(self, held: Any) -> Any:
        """Return the memory of some records of 16-bit fields as [records, fields]."""
        return held.view(np.int16).reshape(len(held), held.dtype.itemsize // 2)

    def as_tensor(self, held: Any) -> Any:
        """Return PyTorch's view of an array's memory."""
        return sys.modules["torch"].as_tensor(held, device=self.torch_device)

    def rekeyed(self, states: Any, chance_keys: Ints, owners: Ints | None) -> Any:
        owners = np.arange(len(states)) if owners is None else owners
        branches, keys = self.empty(len(owners), states.dtype), np.broadcast_to(chance_keys, len(owners))
        self.launch("branch", *map(self.hold, (states, np.array(owners, np.int64), np.array(keys))), branches)
        return branches

    def fetch(self, held: Any, rows: Ints) -> Records:
        gathered = self.empty(len(rows), held.dtype)
        self.launch("gather", held, rows, gathered)
        fetched: Records = gathered.copy_to_host()
        return fetched

    def adopt(self, tensor: Any) -> Any:
        streams = sys.modules["torch"].cuda
        if streams.current_stream() != streams.default_stream():
            raise DeviceError("The kernels run on PyTorch's default stream. Call them outside any other.")
        return self._cuda.as_cuda_array(tensor)

    def scratch(self) -> Any:
        return self._scratch

    def launch(self, kernel: str, *arguments: Any) -> None:
        self._launch(kernel, _SCRATCH_THREADS, *arguments)

    def advance(self, states: Any, lanes: Any, rows: Any, params: Records) -> None:
        is_wave = self.tuning.form == "wave"
        with self._on_device(lanes) as (lanes,):
            tasks = self.hold(zeros(Task, len(lanes)))
            while len(rows):
                self._play(self.gpu.threads, rows, tasks, states, states, lanes, params, is_wave)
                rows = self._regroup(rows, tasks, states) if is_wave else ()

    @property
    def fuses_playouts(self) -> bool:
        return self.tuning.form == "fused"

    def play_out(
        self, origins: Records, owners: Ints, opening: int, chance_keys: Ints, lanes: Records, params: Records
    ) -> None:
        """Play games to their ends and fill in the lanes. Threads with the same `params` share a launch."""
        tasks = zeros(Task, len(lanes))
        used, tasks["origin"] = np.unique(owners, return_inverse=True)
        tasks["opening"], tasks["chance_key"] = opening, chance_keys
        self._batcher.serve(params.tobytes(), _Request(take(origins, used), tasks, lanes))

    def _play_together(self, packed_params: bytes, requests: list[_Request]) -> None:
        origins, tasks, lanes = (
            join([getattr(each, name) for each in requests]) for name in vars(requests[0])
        )
        sizes = [len(each.lanes) for each in requests]
        tasks["origin"] += np.repeat(np.cumsum([0, *(len(each.origins) for each in requests[:-1])]), sizes)
        params, capacity = np.frombuffer(packed_params, dtype_of(StepParams)).copy(), self.capacity()
        threads = self._filling("play", capacity)
        workspace = self.empty(1 if self.tuning.layout == "local" else threads, origins.dtype)
        for first in range(0, len(lanes), capacity):
            part = slice(first, first + capacity)
            used, tasks["origin"][part] = np.unique(tasks["origin"][part], return_inverse=True)
            rows, work = self.hold(np.arange(len(tasks[part]))), self.hold(tasks[part])
            sources = self.hold(take(origins, used))
            self._play(threads, rows, work, sources, workspace, lanes[part], params, False)
        for request, played in zip(requests, np.split(lanes, np.cumsum(sizes)[:-1]), strict=True):
            request.lanes[...] = played

    def _play(
        self,
        threads: int,
        rows: Any,
        tasks: Any,
        origins: Any,
        states: Any,
        lanes: Any,
        params: Records,
        is_wave: bool,
    ) -> None:
        with self._on_device(lanes) as (lanes,):
            launch = rows, tasks, origins, states, lanes, self.tables, params, np.zeros(1, np.int64)
            self._launch("play", threads, tuple(map(self.hold, launch)), is_wave)

    def _regroup(self, rows: Any, tasks: Any, states: Any) -> Any:
        """Return the rows of the next wave. Only their counts are copied to the host."""
        counts = np.zeros(len(self.game.decision_kinds), np.int64)
        grouped = self.empty(len(rows), np.int64)
        self.launch("group", rows, tasks, states, self.tuning.by_kind, counts, grouped)
        if self.tuning.by_kind:
            self.launch("group", rows, tasks, states, True, counts.cumsum() - counts, grouped)
        return grouped[: int(counts.sum())] if counts.any() else ()

    def _filling(self, name: str, most: int) -> int:
        """Return the threads of as many whole blocks as can run at once, up to a limit."""
        block = self.tuning.block
        return max(1, min(most, self.resident_threads(self.kernel(name))) // block) * block

    def _launch(self, name: str, most_threads: int, *arguments: Any) -> None:
        self.run(self.kernel(name), self._filling(name, most_threads), *arguments)

    def run(self, kernel: Any, threads: int, *arguments: Any) -> None:
        """Launch a kernel with at least so many threads."""
        with _ONE_AT_A_TIME, self._on_device(*arguments) as moved:
            kernel[ceil(threads / self.tuning.block), self.tuning.block](*moved)

    @contextmanager
    def _on_device(self, *arguments: Any) -> Iterator[list[Any]]:
        moved = [*map(self.hold, arguments)]
        yield moved
        for given, copied in zip(arguments, moved, strict=True):
            if copied is not given:
                copied.copy_to_host(given)
