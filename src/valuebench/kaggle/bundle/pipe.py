"""A child process that answers each line of JSON with one. A bundle runs this file by itself."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

_LONGEST_ANSWER = 2**20


class Pipe:
    """A child Python process, with a timeout on each answer."""

    def __init__(
        self,
        arguments: Sequence[str],
        variables: Mapping[str, str],
        folder: str | None = None,
        output: int = subprocess.DEVNULL,
        descriptors: Sequence[int] = (),
    ) -> None:
        """Start Python with `arguments`. It prints to `output`, and inherits `descriptors`."""
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            pass_fds=descriptors,
            cwd=folder,
            env={**os.environ, **variables},
            start_new_session=True,
        )

    def ask(self, question: Any, seconds: float) -> Any:
        """Return the child's answer. On a TimeoutError, or an EOFError if it has died, the child is ended."""
        writer, reader, lines = self._process.stdin, self._process.stdout, list[bytes]()
        assert writer
        assert reader

        def exchange() -> None:
            with suppress(OSError, ValueError):
                writer.write(json.dumps(question).encode() + b"\n")
                writer.flush()
                lines.append(reader.readline(_LONGEST_ANSWER))

        thread = threading.Thread(target=exchange, daemon=True)
        thread.start()
        thread.join(max(seconds, 0))
        if lines and lines[0].endswith(b"\n"):
            return json.loads(lines[0])
        is_late = thread.is_alive()
        self.close()
        raise TimeoutError if is_late else EOFError

    def close(self) -> None:
        """Kill the child and its own children."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    __del__ = close


def serve(answer: Callable[[Any], Any]) -> None:
    """Answer questions, as the child. What it prints or reads does not touch the pipe."""
    with os.fdopen(os.dup(0), "rb") as questions, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        for line in questions:
            answers.write(json.dumps(answer(json.loads(line))).encode() + b"\n")
            answers.flush()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
