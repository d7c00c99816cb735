"""Keeps running sums of one kind of replay, for each snapshot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.stats.snapshots import Floats, Ints, Replays


def with_room(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """Grow the array to at least `rows`, with zeros. Spare rows take no memory until they are written."""
    if rows <= len(array):
        return array
    larger = np.zeros((max(rows, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class Sums:
    def __init__(self) -> None:
        self._count: Ints = np.zeros(0, np.int64)
        self._outcomes: NDArray[Any] = np.zeros((0, 0), np.int32)
        # Sums are taken about one of the snapshot's own returns, so that they lose no precision to a large
        # mean, and equal returns have a variance of exactly 0.
        self._moments = {name: np.zeros(0) for name in ("origin", "sum", "squares")}

    def add(self, snapshot: Ints, returns: Floats, outcome: Ints | None) -> None:
        rows, moments = int(snapshot.max()) + 1, self._moments
        self._count = with_room(self._count, rows)
        for name in moments:
            moments[name] = with_room(moments[name], rows)
        unseen = self._count[snapshot] == 0
        moments["origin"][snapshot[unseen]] = returns[unseen]
        shifted = returns - moments["origin"][snapshot]
        np.add.at(self._count, snapshot, 1)
        np.add.at(moments["sum"], snapshot, shifted)
        np.add.at(moments["squares"], snapshot, shifted**2)
        if outcome is not None:
            self._outcomes = with_room(self._outcomes, rows)
            self._widen(int(outcome.max()) + 1)
            np.add.at(self._outcomes.reshape(-1), snapshot * self._outcomes.shape[1] + outcome, np.int32(1))

    def _widen(self, classes: int) -> None:
        if classes > self._outcomes.shape[1]:
            self._outcomes = np.pad(self._outcomes, ((0, 0), (0, classes - self._outcomes.shape[1])))

    def counts(self, snapshots: Ints) -> Ints:
        return _at(self._count, snapshots)

    def release(self, snapshots: Ints, classes: Ints) -> Replays:
        """Return the snapshots' statistics. Each array is freed on the way, so that none is held twice."""
        count, self._count = self.counts(snapshots), np.zeros(0, np.int64)
        self._widen(len(classes))
        by_class, self._outcomes = self._outcomes[:, classes], np.zeros((0, 0), np.int32)
        if not count.any():
            no_outcomes = np.zeros((len(count), len(classes)), np.int64)
            return Replays(count, np.zeros(len(count)), np.zeros(len(count)), no_outcomes)
        outcomes = _at(by_class, snapshots).astype(np.int64)  # The estimators multiply them.
        del by_class
        shift = _at(self._moments.pop("sum"), snapshots) / np.maximum(count, 1)
        squares = _at(self._moments.pop("squares"), snapshots) - count * shift**2
        variance = np.maximum(squares, 0) / np.maximum(count - 1, 1)
        return Replays(count, _at(self._moments.pop("origin"), snapshots) + shift, variance, outcomes)


def _at(array: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """Return `array[rows]`, with zeros for rows past its end."""
    if not array.size:
        return np.zeros((len(rows), *array.shape[1:]), array.dtype)
    return with_room(array, int(rows.max(initial=0)) + 1)[rows]
