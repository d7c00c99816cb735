"""All that a run takes from the user's code: its objects by value, and the files that it reads."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from valuebench.provenance.identity import Identity
from valuebench.provenance.reads import Reads, file_digest, watch

_loading: ContextVar[list[Any] | None] = ContextVar("loading", default=None)


class Source:
    """The user's part in one game with its policy. It goes on recording files for as long as it lives."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.reads = Reads()
        self.digest = ""  # It stays empty where all the code is ours.
        self.doubt: str | None = None
        self.named: dict[str, str] = {}

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Gather what `depend_on` is given meanwhile, and take its digest before any play changes it."""
        token = _loading.set(self.objects)
        try:
            yield
        finally:
            _loading.reset(token)
        if self.objects:
            identity = Identity(*self.objects)
            self.digest, self.doubt = (
                _joined([identity.digest, *sorted(self.reads.digests.values())]),
                identity.doubt,
            )
            self.named = {path: file_digest(path) for path in identity.named_files}


def depend_on(*objects: Any) -> None:
    """Count the objects among the inputs of the game or policy that is being loaded."""
    watch()
    if (gathered := _loading.get()) is not None:
        gathered += objects


@dataclass(frozen=True)
class Inputs:
    """A run's inputs, from each of its games and agents."""

    sources: Sequence[Source] = ()

    @property
    def digest(self) -> str:
        """Empty where all the code is ours."""
        digests = [source.digest for source in self.sources]
        return _joined(digests) if any(digests) else ""

    @property
    def doubt(self) -> str | None:
        return next(filter(None, (source.doubt for source in self.sources)), None)

    @property
    def changed(self) -> str | None:
        """A file that has changed since the run began."""
        return next(filter(None, (source.reads.changed for source in self.sources)), None)

    def files(self) -> dict[str, str]:
        """Return the digest of each file that has been read so far, or that a string names."""
        found: dict[str, str] = {}
        for source in self.sources if self.digest else ():
            found |= {
                path: digest for path, digest in source.named.items() if path not in source.reads.written
            }
            found |= source.reads.digests
        return found

    def difference_from(self, digest: str, files: Mapping[str, str]) -> str | None:
        """Say why work made from those inputs may not be what these would give. None if they are the same."""
        if self.doubt:
            return f"your code holds {self.doubt}, whose contents cannot be compared"
        for path in sorted({*files, *self.files()}):
            if file_digest(path) != files.get(path):
                return f"{path} is not as it was"
        return None if digest == self.digest else "your code or its data may have changed"


def _joined(digests: Sequence[str]) -> str:
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:16]
