"""Plays many matches as one job, and gathers their games into one table of results."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from math import log

import numpy as np

from valuebench.arena.adjusting import luck_in, luck_to_remove
from valuebench.arena.match import Schedule
from valuebench.arena.results import Results
from valuebench.arena.returns import WINS, Range, range_seen
from valuebench.arena.summary import none_ended
from valuebench.runs.folder import Shard
from valuebench.stats.ratings import ResultRows

_COLUMNS = ("round", "return", "capped", "forfeit")  # The agents' logs may be large, and are left out.


@dataclass(frozen=True)
class ListedMatch:
    """One match of a round robin, and the numbers of its games."""

    a: str
    b: str
    first_game: int
    last_game: int


class RoundRobin:
    """Plays a match for each pair of agents.

    With more than two seats a pair has two matches on the same seeds, each agent among copies of the other. A
    row of results is then the difference between an agent's game in one and its rival's in the other.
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

    def results(self, shards: Iterator[Shard], declared: Range | None) -> tuple[Results, list[str]]:
        """Return the games as a table, and notes on how they are scored and on those that were forfeited."""
        played, rows, forfeits = list[Shard](), [], Counter[str]()
        for each in self._matches:
            own = islice(shards, each.shards)
            parts = [
                {name: shard[name] for name in _COLUMNS if name in shard} | {"luck": luck_in(shard)}
                for shard in own
            ]
            played.append({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        if not len(ended := np.concatenate([each["return"][~each["capped"]] for each in played])):
            raise none_ended(sum(each.games for each in self._matches))
        limits, legs = declared or range_seen(ended), len(played) // len(self._pairs)
        limits.check(ended)
        for index, pair in enumerate(self._pairs):
            home, away = played[legs * index], played[legs * index + legs - 1]
            gains = home["return"] if legs == 1 else (home["return"] - away["return"]) / 2
            order = np.argsort(home["round"], kind="stable")
            luck = home["luck"] if legs == 1 else (home["luck"] - away["luck"]) / 2
            is_capped = home["capped"] | away["capped"]
            columns = gains, home["round"], is_capped, luck_to_remove(home["round"], gains * ~is_capped, luck)
            rows.append((*(np.full(len(order), each) for each in pair), *(each[order] for each in columns)))
            causes = filter(None, home["forfeit"].tolist() if "forfeit" in home else ())
            forfeits.update(self._names[pair[cause[0] == "B"]] + cause[1:] for cause in causes)
        notes = [
            f"In {count:,} games, {cause}, and so forfeited." for cause, count in forfeits.most_common(12)
        ]
        first, second, gains, rounds, capped, luck = map(np.concatenate, zip(*rows, strict=True))
        # A score in proportion to the return ranks agents by what they earn, not by how often they earn it.
        width = 2 * max(-limits.low, limits.high) if legs == 1 else limits.width
        if limits != WINS:
            notes.append(f"A score is a half, plus the return over {width:g}, so that it lies from 0 to 1.")
        if declared and declared != WINS:
            # This is what `lower_bound` leaves open even where no round differs from another.
            hidden = log(40) * width / 2 / (rounds.max() + 1)
            notes.append(
                "The intervals allow for returns too rare to have come up, which could undo a mean return "
                f"of about {hidden:.2g}. Ten times the --games leave a tenth of that."
            )
        scores = np.where(capped, 0.5, 0.5 + gains / width)
        table = ResultRows(first, second, scores, rounds, np.ones(len(first)), capped * 1.0)
        if adjusted := sum(bool(each[-1].any()) for each in rows):
            pairs = "every pair" if adjusted == len(rows) else f"{adjusted:,} of the {len(rows):,} pairs"
            notes.append(f"The luck is taken out of the results of {pairs}.")
        return Results(self._names, table, luck=luck / width if adjusted else None), notes
