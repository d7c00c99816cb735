"""Joins the requests of many threads. A shard has thousands of games, and a GPU wants far more."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Kind = TypeVar("Kind", bound=Hashable)
Request = TypeVar("Request")


class RequestBatcher(Generic[Kind, Request]):
    """Batches requests: the thread whose turn it is serves all of its kind that have gathered meanwhile."""

    def __init__(self, serve_all: Callable[[Kind, list[Request]], None]) -> None:
        self._serve_all = serve_all
        self._waiting: dict[Kind, dict[int, Request]] = defaultdict(dict)
        self._listing, self._turn = threading.Lock(), threading.Lock()

    def serve(self, kind: Kind, request: Request) -> None:
        with self._listing:
            waiting = self._waiting[kind]
            waiting[id(request)] = request
        with self._turn:
            with self._listing:
                taken = dict(waiting)
            if id(request) not in taken:
                return
            done = [id(request)]  # If it fails, each of the others tries for itself.
            try:
                self._serve_all(kind, list(taken.values()))
                done = list(taken)
            finally:
                with self._listing:
                    for each in done:
                        del waiting[each]
