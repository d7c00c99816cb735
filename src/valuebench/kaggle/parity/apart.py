"""Calls the official engine in a process of its own, since some positions make it abort."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import cloudpickle

Answer = TypeVar("Answer")


class Aborted(Exception):
    """The process ended in mid-call. The next call starts another."""


def _serve(caller: Connection) -> None:
    with suppress(EOFError, ConnectionError):  # The caller has gone.
        while True:
            function, arguments = caller.recv()
            try:
                caller.send(function(*arguments))
            except Exception as error:
                caller.send(error)


@cache
def _child() -> Connection:
    """Start the process. It is no pool, whose semaphores would leak when its owner, a worker, is killed."""
    from loky.backend.process import LokyProcess

    ours, theirs = Pipe()
    with theirs:
        LokyProcess(target=_serve, args=(theirs,), daemon=True).start()
    return ours


def call_apart(function: Callable[..., Answer], *arguments: Any) -> Answer:
    """Return the function's answer, or raise its error."""
    _child().send_bytes(cloudpickle.dumps((function, arguments)))
    try:
        answer: Answer = _child().recv()
    except EOFError:
        _child.cache_clear()
        raise Aborted from None
    if isinstance(answer, Exception):
        raise answer
    return answer
