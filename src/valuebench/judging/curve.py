"""Values a game at each position, and splits each change into choice and luck.

A position is worth its best move. A choice is the change from there to the move that was played, so the chart
falls by just what a decision costs. Luck is the change that the next draws make, with the judge playing on.
Where the race has found a better line than the judge's own, the further rise is a discovery. Counting that as
luck would call a player lucky for each win that both it and the judge overlook.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from valuebench.judging.judge import Scale
from valuebench.judging.means import estimate, mean_of
from valuebench.judging.playouts import Play, replays_each
from valuebench.judging.race import PLAYED, Contest
from valuebench.judging.record import PlayedGame, Trial
from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Floats

NOTHING: Final = Estimate(0.0, 0.0, 0.0)
_BUDGET: Final = 8  # In multiples of the run's replays.


class Swing(NamedTuple):
    """A change in value from one of a curve's points to another."""

    start: int
    end: int


class Curve:
    """The values along some games. A point is the index of a value, which a trial or a result gives.

    Values that are equal by definition share a point, so that a swing of nothing is not noise.
    """

    def __init__(self, scale: Scale, seats: int) -> None:
        self._scale, self._seats = scale, seats
        self._sources: list[Trial | Floats] = []
        self._means: Floats = np.zeros(0)  # [points, places, seats], as `means.py` has them.
        self._replays: list[int] = []
        self.choices: dict[Contest, Swing] = {}
        self.lucks: dict[Contest, Swing] = {}
        self.discoveries: dict[Contest, Swing] = {}  # Each follows that decision's luck.
        self.found: dict[Contest, tuple[int, Swing]] = {}  # The same before a decision, with whose it is.
        self.replays_per_point = 0

    def _add(self, source: Trial | Floats) -> int:
        self._sources.append(source)
        return len(self._sources) - 1

    def add_game(self, game: PlayedGame, contests: Sequence[Contest]) -> tuple[int, Swing]:
        """Lay out a game's points. Return its first, and the swing from its last position to its result."""
        result = None if game.returns is None else self._add(self._scale.from_returns(np.array(game.returns)))
        point = last = self._add(Trial(game.last_state)) if result is None or game.forfeit else result
        following, finder = None, None  # The next decision, and the seat whose discovery `point` rests on.
        for contest in reversed(contests):
            decision, moves = contest.decision, contest.moves
            after = expected = point
            if decision.chance:
                after = self._add(decision.trial(moves[PLAYED]))
                expected, finder = self._before_discovery(point, following, finder), None
            before = after if contest.best == PLAYED else self._add(decision.trial(moves[contest.best]))
            self.choices[contest], self.lucks[contest] = Swing(before, after), Swing(after, expected)
            self.discoveries[contest] = Swing(expected, point)
            finder = decision.seat if contest.best != contest.own else finder if before == after else None
            point, following = before, contest
        return self._before_discovery(point, following, finder), Swing(
            last, last if result is None else result
        )

    def _before_discovery(self, point: int, contest: Contest | None, finder: int | None) -> int:
        """Return the point that values the contest's position as the judge would play it unaided."""
        if contest is None or finder is None:
            return point
        unaided = self._add(Trial(contest.decision.state))
        self.found[contest] = finder, Swing(unaided, point)
        return unaided

    def _trials(self, points: Sequence[int]) -> dict[int, Trial]:
        return {point: source for point in points if isinstance(source := self._sources[point], Trial)}

    def measure(self, play: Play, replays: int) -> None:
        trials = self._trials(range(len(self._sources)))
        self.replays_per_point = each = replays_each(_BUDGET * replays, len(trials), replays // 4)
        found = dict(zip(trials, play("Charting the game", [*trials.values()], each), strict=True))
        self._means = np.zeros((len(self._sources), 1 + each, self._seats))
        self._replays = [each] * len(self._sources)
        for point, source in enumerate(self._sources):
            if point in found:
                self._means[point] = mean_of(found[point])
            else:
                self._means[point, 0] = source

    def measure_afresh(self, contests: Sequence[Contest], play: Play, replays: int) -> None:
        """Value these choices on new replays, in place of those by which they were picked out."""
        points = [point for contest in contests for point in self.choices[contest]]
        trials, earlier = self._trials(points), self._means.shape[1] - 1
        self._means = np.pad(self._means, ((0, 0), (0, replays), (0, 0)))
        found = play("Measuring the costs afresh", [*trials.values()], replays)
        for point, values in zip(trials, found, strict=True):
            self._means[point] = mean_of(values, after=earlier)
        for point in points:
            self._replays[point] = replays

    def values(self, point: int) -> tuple[float, ...]:
        """Return each seat's value."""
        return tuple(self._means[point, 0].tolist())

    def level(self, point: int) -> Estimate:
        """Return seat 0's value."""
        mean, clip = self._means[point, :, 0], self._scale.clip
        if not isinstance(self._sources[point], Trial):
            return Estimate(*[float(mean[0])] * 3)
        found = estimate(mean, self._replays[point], self._scale.noise)
        return Estimate(found.value, clip(found.low), clip(found.high))

    def total(
        self, swings: Sequence[Swing], seat: int = 0, *, factor: float = 1.0, among: int = 1
    ) -> Estimate:
        """Return `factor` times the sum of the swings, for that seat."""
        starts, ends = np.array([each for each in swings if each.start != each.end], int).reshape(-1, 2).T
        if not len(starts):
            return NOTHING
        mean = factor * (self._means[ends, :, seat] - self._means[starts, :, seat]).sum(0)
        replays = min(self._replays[point] for point in (*starts, *ends))
        return estimate(mean, replays, abs(factor) * self._scale.noise, among=among)

    def cost(self, contest: Contest, *, among: int = 1) -> Estimate:
        """Return what the player lost by its choice, as the cards lay."""
        return self.total([self.choices[contest]], contest.decision.seat, factor=-1, among=among)
