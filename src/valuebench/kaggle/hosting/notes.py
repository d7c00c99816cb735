"""The notes in which an agent's process tells its host of the files that it uses, and of refusals.

The notes are lines of JSON in a file of their own, so they outlast a crash, and forks can add to them.
"""

import json
import os
import signal
import sys
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, Final, NoReturn

READ: Final = "read"
MISSED: Final = "missed"  # It looked for a file or a folder, which was not there.
LISTED: Final = "listed"
MADE: Final = "made"  # It wrote a file anew, so nothing that was there before can matter.
WROTE: Final = "wrote"
REFUSED: Final = "refused"

_stat: Final = os.stat  # As it is before `watch_files`.


def change_time(path: str) -> int | None:
    """Return when a file last changed, or None if it is not there."""
    try:
        return _stat(path).st_ctime_ns
    except (OSError, ValueError):
        return None


class Notes:
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._group = descriptor, os.getpgrp()
        self._noted: set[tuple[str, str]] = set()

    def _add(self, kind: str, subject: str) -> None:
        if (kind, subject) not in self._noted:
            self._noted.add((kind, subject))
            os.write(self._descriptor, json.dumps([kind, subject, change_time(subject)]).encode() + b"\n")

    def refuse(self, reason: str) -> NoReturn:
        """Kill the agent's process group, and so end the run. The agent could catch a mere exception."""
        self._add(REFUSED, reason)
        os.killpg(self._group, signal.SIGKILL)
        os._exit(1)  # This may be a fork that has left the group.

    def _add_file(self, kind: str, file: Any) -> None:
        if not isinstance(file, str | bytes | os.PathLike):  # It is a descriptor, whose opening was noted.
            return
        path = str(Path(os.fsdecode(file)).absolute())
        if path.endswith(".pyc"):
            with suppress(ValueError):  # It is no cache of a source file.
                path = source_from_cache(path)
        self._add(kind, path)

    def watch_files(self) -> None:
        """Note each file that this process uses through Python from now on."""
        sys.addaudithook(self._audit)

        # This call has no audit event, yet it is how an agent chooses among the places for its weights.
        def stat(path: Any, **options: Any) -> os.stat_result:
            try:
                status = _stat(path, **options)
            except FileNotFoundError:
                self._add_file(MISSED, path)
                raise
            self._add_file(READ, path)
            return status

        for functions in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            functions.add(stat)
        os.stat = stat

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            file, _, flags = arguments
            if flags & (os.O_TRUNC | os.O_EXCL):
                self._add_file(MADE, file)
                return
            if flags & os.O_ACCMODE != os.O_WRONLY:
                self._add_file(READ, file)
            if flags & os.O_ACCMODE != os.O_RDONLY:
                self._add_file(WROTE, file)
        elif event == "import":  # Only an extension module comes with its file.
            self._add_file(READ, arguments[1])
        elif event in ("ctypes.dlopen", "subprocess.Popen"):
            self._add_file(READ, arguments[0])
        elif event == "sqlite3.connect":
            self._add_file(READ, arguments[0])
            self._add_file(WROTE, arguments[0])
        elif event == "os.rename":
            self._add_file(MADE, arguments[1])
        elif event == "os.mkdir":
            self._add_file(WROTE, arguments[0])
        elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(1).f_code.co_filename:
            self._add_file(LISTED, arguments[0] or os.curdir)
