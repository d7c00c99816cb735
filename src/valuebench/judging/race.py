"""Races the moves of each decision by successive halving, judged by what the player could know.

The best of many noisy estimates is too high. So the race only names the best move, and its cost is measured
on other replays.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Final

import numpy as np

from valuebench.judging.judge import Scale
from valuebench.judging.means import estimate, mean_of
from valuebench.judging.playouts import Play, replays_each
from valuebench.judging.record import Actions, Decision, Move
from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Floats

PLAYED: Final = 0  # The index of the move that was played, in a contest.
_MOST_MOVES: Final = 32
# Each round has a budget, in multiples of the run's replays, and the most moves of one decision that go on.
_ROUNDS: Final = ((3, 3), (3, 2), (3, 0))
_THINNING: Final = 5
_FEWEST_KEPT: Final = 8


class Contest:
    """The distinct moves of one decision, and their values to its seat in the replays that each has had."""

    def __init__(self, decision: Decision, own: Actions, scale: Scale) -> None:
        self.decision, self._scale = decision, scale
        distinct: dict[object, Move] = {}
        for move in map(decision.move, chain([decision.actions, own], decision.other_answers())):
            distinct.setdefault(move.identity, move)
        self.moves = list(distinct.values())[:_MOST_MOVES]
        self.own = list(distinct).index(decision.move(own).identity)  # The judge's move.
        self.best = self.own
        self.values = [np.zeros(0) for _ in self.moves]
        self.fresh: tuple[Floats, Floats] | None = None  # The played and the best move's, after the race.

    def gain(self, move: int, over: int = PLAYED, *, among: int = 1) -> Estimate:
        """Return what one move gains on another, in the replays that both have had."""
        shared = min(len(self.values[move]), len(self.values[over]))
        gains = self.values[move][:shared] - self.values[over][:shared]
        if self.fresh and (move, over) == (self.best, PLAYED):
            gains = self.fresh[1] - self.fresh[0]
        return estimate(mean_of(gains), len(gains), self._scale.noise, among=among)

    @property
    def played_value(self) -> float:
        return float((self.fresh[0] if self.fresh else self.values[PLAYED]).mean())

    def promise(self, move: int) -> float:
        """Return the move's lead on the worse of the player's move and the judge's."""
        mine, shared = self.values[move].mean(), len(self.values[move])
        return float(mine - min(self.values[each][:shared].mean() for each in (PLAYED, self.own)))


Entry = tuple[Contest, int]


def race(contests: Sequence[Contest], play: Play, replays: int) -> None:
    """Set each contest's best move. That stays the judge's own, unless a later round shows a better one."""
    field = [(each, move) for each in contests if len(each.moves) > 1 for move in range(len(each.moves))]
    for number, (budget, alike) in enumerate(_ROUNDS, 1):
        rivals = [(each, move) for each, _ in field for move in (PLAYED, each.own)]
        entries = list(dict.fromkeys(field + rivals))
        trials = [each.decision.trial(each.moves[move]) for each, move in entries]
        stage = f"Trying other moves {number} of {len(_ROUNDS)}"
        found = play(stage, trials, replays_each(budget * replays, len(trials), replays // 4))
        for (each, move), values in zip(entries, found, strict=True):
            each.values[move] = np.append(each.values[move], values[:, each.decision.seat])
        if number > 1:
            _name_the_best(entries)
        seats = sorted({each.decision.seat for each, _ in entries})
        by_seat = [[entry for entry in entries if entry[0].decision.seat == seat] for seat in seats]
        field = [entry for own in by_seat for entry in _leaders(own, alike)]


def _name_the_best(entries: Sequence[Entry]) -> None:
    for contest, _ in entries:
        contest.best = contest.own
    for contest, move in entries:
        if contest.gain(move, contest.own).low > 0 and contest.gain(move, contest.best).value > 0:
            contest.best = move


def _leaders(entries: Sequence[Entry], alike: int) -> Iterator[Entry]:
    """Return the most promising, with at most `alike` for one decision, since anything beats a blunder."""
    taken: Counter[Contest] = Counter()

    def has_room(entry: Entry) -> bool:
        taken[entry[0]] += 1
        return taken[entry[0]] <= alike

    promises = {entry: entry[0].promise(entry[1]) for entry in entries}
    ranked = sorted((entry for entry in entries if promises[entry] > 0), key=lambda entry: -promises[entry])
    return islice(filter(has_room, ranked), max(_FEWEST_KEPT, len(entries) // _THINNING))
