"""Curves for TensorBoard. Its own writer has a thread, which on a full disk dies with a traceback."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter


class Curves:
    def __init__(self, file: BinaryIO) -> None:
        self._records = RecordWriter(file)
        self._write(file_version="brain.Event:2")

    def _write(self, **fields: Any) -> None:
        self._records.write(Event(wall_time=time.time(), **fields).SerializeToString())

    def add_scalar(self, name: str, value: float, step: int) -> None:
        self._write(step=step, summary={"value": [{"tag": name, "simple_value": value}]})


@contextmanager
def open_curves(folder: Path) -> Iterator[Curves]:
    """A record is one unbuffered append, so threads need no lock."""
    folder.mkdir(exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time_ns()}").open("ab", buffering=0) as file:
        yield Curves(file)
