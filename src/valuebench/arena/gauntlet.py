"""Many matches as one job, and their games as one table of results."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

import numpy as np

from valuebench.arena.match import Schedule
from valuebench.arena.results import Results
from valuebench.runs.folder import Shard


class RoundRobin:
    """With more than two seats, a pair has two matches on the same seeds: each among the other's copies.

    A row of results is then the difference between an agent's game in one and its rival's in the other.
    """

    def __init__(
        self, names: Sequence[str], pairs: Sequence[tuple[int, int]], matches: Sequence[Schedule]
    ) -> None:
        self._names, self._pairs, self._matches = names, pairs, matches
        self._firsts = [0, *accumulate(each.shards for each in matches)]
        self.shards = self._firsts[-1]

    def play_shard(self, index: int) -> Shard:
        number = bisect(self._firsts, index) - 1
        return self._matches[number].play_shard(index - self._firsts[number])

    def results(self, shards: Iterator[Shard]) -> tuple[Results, list[str]]:
        """With notes on games that did not end as they should."""
        played, rows, forfeits = [], [], Counter[str]()
        for each in self._matches:
            parts = [dict(shard) for shard in islice(shards, each.shards)]
            played.append({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        legs = len(played) // len(self._pairs)
        for index, pair in enumerate(self._pairs):
            home, away = played[legs * index], played[legs * index + legs - 1]
            gains = home["return"] if legs == 1 else (home["return"] - away["return"]) / 2
            kept = np.flatnonzero(~home["capped"] & ~away["capped"])
            kept = kept[np.argsort(home["round"][kept], kind="stable")]
            rows.append((*(np.full(len(kept), each) for each in pair), gains[kept], home["round"][kept]))
            causes = filter(None, home["forfeit"].tolist() if "forfeit" in home else ())
            forfeits.update(self._names[pair[cause[0] == "B"]] + cause[1:] for cause in causes)
        notes = [
            f"In {count:,} games, {cause}, and so forfeited." for cause, count in forfeits.most_common(12)
        ]
        if capped := sum(int(each["capped"].sum()) for each in played):
            notes.append(f"{capped:,} games hit the length cap, and are not scored.")
        first, second, gains, rounds = map(np.concatenate, zip(*rows, strict=True))
        # A score in proportion to the return ranks agents by what they earn, not by how often they earn it.
        if (largest := float(np.abs(gains).max(initial=1))) > 1:
            notes.append(
                f"A score is a half, plus the return over {2 * largest:g}: twice the largest of any game."
            )
        return Results(self._names, first, second, 0.5 + gains / (2 * largest), rounds), notes
