"""Numbers the names in one or more columns, whatever their letter case and spacing."""

import numpy as np

from valuebench.stats.snapshots import Ints
from valuebench.tables.cells import Labels


class Names:
    def __init__(self) -> None:
        self.spelt: list[str] = []  # As each was first met.
        self._codes: dict[str, int] = {}

    def code(self, name: str) -> int:
        name = " ".join(name.split())
        if self._codes.setdefault(name.casefold(), len(self.spelt)) == len(self.spelt):
            self.spelt.append(name)
        return self._codes[name.casefold()]

    def codes(self, labels: Labels) -> Ints:
        return np.array([self.code(name) for name in labels.names], np.int64)[labels.codes]
