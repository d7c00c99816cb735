"""Numbers things in the order in which they first come."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.stats.snapshots import Ints


class Numbering:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def of(self, keys: Iterable[str], codes: NDArray[Any]) -> Ints:
        numbers = self.numbers
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64).take(codes)

    def release(self, numbers: NDArray[Any]) -> NDArray[np.object_]:
        """Return the keys of those numbers, and forget all keys, since they may be millions."""
        keys, self.numbers = np.array(list(self.numbers), object), {}
        return keys.take(numbers)

    def __len__(self) -> int:
        return len(self.numbers)


class IdNumbering:
    """Numbers millions of integers, in an eighth of a dictionary's memory."""

    def __init__(self) -> None:
        # Each run holds sorted IDs with their numbers, and is under half as long as the one before.
        self._runs: list[tuple[Ints, Ints]] = []

    def of(self, distinct: Ints) -> Ints:
        found = np.full(len(distinct), -1)
        for ids, numbers in self._runs:
            places = np.searchsorted(ids, distinct).clip(max=len(ids) - 1)
            found = np.where(ids[places] == distinct, numbers[places], found)
        if len(new := np.flatnonzero(found < 0)):
            found[new] = len(self) + np.arange(len(new))
            ids, numbers = distinct[new], found[new]
            while self._runs and len(self._runs[-1][0]) <= 2 * len(ids):
                ids, numbers = map(np.concatenate, zip(self._runs.pop(), (ids, numbers), strict=True))
            order = np.argsort(ids, kind="stable")
            self._runs.append((ids[order], numbers[order]))
        return found

    def ids(self) -> Ints:
        """Return the IDs in the order of their numbers."""
        found = np.empty(len(self), np.int64)
        for ids, numbers in self._runs:
            found[numbers] = ids
        return found

    def __len__(self) -> int:
        return sum(len(ids) for ids, _ in self._runs)
