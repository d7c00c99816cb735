"""Trains on several threads, with results that owe nothing to their number."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Crew:
    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._pool, self.is_dismissed = pool, threading.Event()

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        futures = [self._pool.submit(function, item) for item in items]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]

    def check(self) -> None:
        """Long work calls this often, so that Ctrl-C or another thread's fault ends it."""
        if self.is_dismissed.is_set():
            raise CancelledError


@contextmanager
def crew_of(workers: int) -> Iterator[Crew]:
    """No thread outlives it: one that did would write to a folder whose lock has been given up."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
    crew = Crew(pool)
    with threadpool_limits(1, "blas"):
        try:
            yield crew
        finally:
            crew.is_dismissed.set()
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(before)
