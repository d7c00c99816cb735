"""Tells the user, on stderr, what is going on and how long it has to go."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console

_LOG_INTERVAL = 5.0
_WAIT_INTERVAL = 10.0


class Progress:
    def __init__(self, *, shown: bool = True) -> None:
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False, emoji=False)

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    @contextmanager
    def track(self, title: str, done: int, total: int) -> Iterator[Callable[[], None]]:
        """Yield a function to call for each finished unit. A terminal gets a bar, and a log gets lines."""
        if not (self._console.is_interactive or self._console.is_jupyter):
            yield self._logger(title, done, total)
            return
        meters = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
        columns = title, *meters, "left"
        with progress.Progress(*columns, console=self._console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total, completed=done)
            yield lambda: bar.advance(task)

    @contextmanager
    def waiting(self, title: str) -> Iterator[None]:
        """Report the elapsed time now and then, for work that cannot say how far it is."""
        over, started = threading.Event(), time.monotonic()

        def tell() -> None:
            while not over.wait(_WAIT_INTERVAL):
                self.say(f"{title}: {time.monotonic() - started:.0f} s so far")

        threading.Thread(target=tell, daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def _logger(self, title: str, done_before: int, total: int) -> Callable[[], None]:
        started = time.monotonic()
        done, due = done_before, started
        self.say(f"{title}...")

        def advance() -> None:
            nonlocal done, due
            done, now = done + 1, time.monotonic()
            if now >= due and done_before + 1 < done < total:
                left = timedelta(seconds=round((now - started) * (total - done) / (done - done_before)))
                self.say(f"{title}: {done / total:.0%}, {left} left")
                due = now + _LOG_INTERVAL

        return advance
