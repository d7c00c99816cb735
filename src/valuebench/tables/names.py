"""Numbers the names in one or more columns, whatever their letter case and spacing."""

import unicodedata

import numpy as np

from valuebench.stats.snapshots import Ints
from valuebench.tables.cells import Labels

_INVISIBLE = dict.fromkeys([0, 0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF])


class Names:
    def __init__(self) -> None:
        self.spelt: list[str] = []  # Each name as it was first written.
        self._codes: dict[str, int] = {}

    def code(self, name: str) -> int:
        name = " ".join(unicodedata.normalize("NFKC", name).translate(_INVISIBLE).split())
        key = name.casefold().removesuffix(".")
        if self._codes.setdefault(key, len(self.spelt)) == len(self.spelt):
            self.spelt.append(name)
        return self._codes[key]

    def codes(self, labels: Labels) -> Ints:
        return np.array([self.code(name) for name in labels.names], np.int64)[labels.codes]
