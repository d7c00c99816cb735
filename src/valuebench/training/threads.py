"""A pool of threads for training, whose results owe nothing to their number."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Threads:
    def __init__(self, pool: ThreadPoolExecutor, count: int) -> None:
        self._pool, self.count, self.is_closed = pool, count, threading.Event()

    def start(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> Callable[[], list[Answer]]:
        """Begin the work, and return a function that waits for its answers."""
        futures = [self._pool.submit(function, item) for item in items]

        def answers() -> list[Answer]:
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]

        return answers

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        return self.start(function, items)()

    def check(self) -> None:
        """Long work calls this often, so that Ctrl-C or another thread's fault ends it."""
        if self.is_closed.is_set():
            raise CancelledError


@contextmanager
def open_threads(workers: int) -> Iterator[Threads]:
    """No thread outlives the block: one that did would write to a folder whose lock has been given up."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
    threads = Threads(pool, workers)
    with threadpool_limits(1, "blas"):
        try:
            yield threads
        finally:
            threads.is_closed.set()
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(before)
