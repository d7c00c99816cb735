"""Runs a function over shard indices, on threads or on processes, and yields results as they come."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import as_completed
from multiprocessing.pool import ThreadPool
from typing import Any

import cloudpickle

from valuebench.errors import RunError, describe
from valuebench.provenance.reads import Reads, changed_file, note_reads

Job = Callable[[int], tuple[int, bytes]]

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_worker: dict[str, Any] = {}


def on_threads(job: Job, indices: list[int], workers: int) -> Generator[tuple[int, bytes]]:
    # This pool drops its threads on exit, in mid-shard, so Ctrl-C takes effect at once.
    with ThreadPool(workers) as pool:
        yield from pool.imap_unordered(job, indices)


def on_processes(job: Job, indices: list[int], workers: int) -> Generator[tuple[int, bytes]]:
    """Run a job that holds the GIL. Only the job goes to a worker, and only arrays come back."""
    # Unlike the standard pool, loky's needs no main guard.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    try:
        pickled = cloudpickle.dumps(job)
    except Exception as error:
        raise unsendable(error) from error
    pool = ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(pickled, os.getpid()), env=ONE_THREAD
    )
    try:
        for future in as_completed(pool.submit(_work, index) for index in indices):
            made, digests, written = future.result()
            note_reads(digests, written)
            yield made
    except BrokenProcessPool:
        raise RunError(
            "A worker process died, perhaps inside the game's library. Finished shards are kept."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def on_fresh_processes(
    job: Job, indices: list[int], workers: int, lifetime: int
) -> Generator[tuple[int, bytes]]:
    for first in range(0, len(indices), workers * lifetime):
        yield from on_processes(job, indices[first : first + workers * lifetime], workers)


def unsendable(error: Exception) -> RunError:
    return RunError(
        f"The game or policy cannot be sent to a worker: {describe(error)}. "
        "Name it as file.py:name, or pass --workers 1."
    )


def _start_worker(pickled: bytes, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a user's code prints must not spoil the JSON.
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _worker["pickled"], _worker["reads"] = pickled, Reads()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _work(index: int) -> tuple[tuple[int, bytes], dict[str, str], frozenset[str]]:
    """Return the shard, with the files that the user's code has read and written in this worker."""
    if "job" not in _worker:  # Loading it here lets a fault come back as an ordinary error.
        try:
            _worker["job"] = cloudpickle.loads(_worker["pickled"])
        except Exception as error:
            raise unsendable(error) from error
    job: Job = _worker["job"]
    made, reads = job(index), _worker["reads"]
    if reads.changed:
        raise changed_file(reads.changed)
    return made, reads.digests, frozenset(reads.written)
