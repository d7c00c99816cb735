"""Collects what a process prints, within a limit."""

import os
import threading
from typing import Final

_CHUNK: Final = 2**16
_PATIENCE: Final = 1.0  # Seconds. A child that the agent has detached may never close the pipe.


class BoundedOutput:
    """A pipe that keeps the first and the last of what is written to it, `limit` bytes in all."""

    def __init__(self, limit: int) -> None:
        self._half, self._kept, self._dropped = limit // 2, bytearray(), 0
        reader, self.descriptor = os.pipe()
        self._thread = threading.Thread(target=self._drain, args=(reader,), daemon=True)
        self._thread.start()

    def _drain(self, reader: int) -> None:
        with open(reader, "rb", buffering=0) as pipe:
            while chunk := pipe.read(_CHUNK):
                self._kept += chunk
                excess = max(0, len(self._kept) - 2 * self._half)
                del self._kept[self._half : self._half + excess]
                self._dropped += excess

    def finish(self) -> str:
        """Close the pipe, once the process has ended, and return the text."""
        os.close(self.descriptor)
        self._thread.join(_PATIENCE)
        gap = f"\n[{self._dropped:,} bytes are left out.]\n" if self._dropped else ""
        return (self._kept[: self._half] + gap.encode() + self._kept[self._half :]).decode(errors="replace")
