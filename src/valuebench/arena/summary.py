"""Counts a match's games, gives its verdict, and says when a sequential one may stop."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final, Literal, NamedTuple, TypeVar

import numpy as np

from valuebench.arena.adjusting import luck_to_remove
from valuebench.arena.returns import SCORES, WINS, Range, range_seen
from valuebench.errors import GameError
from valuebench.runs.folder import Shard
from valuebench.stats.bounded import lower_bound, results_to_show
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import games_to_show, grouped_mean, mean_estimate, score_estimate
from valuebench.stats.sequential import BettingTest, anytime_lower_bound
from valuebench.stats.snapshots import Floats

_USUAL_EDGES: Final = (0.01, 0.02, 0.05)
_USUAL_RETURN_EDGES: Final = (0.05, 0.1, 0.25)

Verdict = Literal["ahead", "behind", "undecided"]
_Found = TypeVar("_Found", Estimate, Estimate | None)


@dataclass(frozen=True)
class MatchSummary:
    """A match's figures, from the first agent's side. A win is a return above zero."""

    games: int
    wins: int
    draws: int
    losses: int
    capped: int  # Stopped at the length cap. Every estimate counts them against whoever leads.
    score: Estimate  # A draw counts half.
    mean_return: Estimate | None  # Valid throughout the declared range. Without one, it is `t_interval`.
    t_interval: Estimate | None  # The mean return's. It fails if some returns are rare and large.
    gain: Estimate | None  # The return gained over the rival in the same seat. See `gain.py`.
    # The score where only wins count, or else the mean return, with the luck taken out. See `luck.py`.
    adjusted_score: Estimate | None
    adjusted_return: Estimate | None
    games_saved: int | None  # How many more games would give the plain figure as narrow an interval.
    playouts: int | None  # How many it took to measure the luck.
    decisions: int
    judged_by: str  # "score" where only wins count, else "mean_return". The next six fields refer to it.
    verdict: Verdict | None
    no_verdict_because: str | None  # What the game lacks, where `verdict` is None.
    games_for_verdict: int | None  # Given where rare returns could undo the t interval's lead.
    stopped_early: bool | None  # None unless the match was sequential.
    variance_removed: float | None  # The share of independent games' variance that pairing removed.
    games_needed: dict[str, int] | None  # Keyed by the size of the edge to be found.
    forfeits: dict[str, int]  # Keyed by cause.
    off_track: int | None  # Decisions at which our agents had lost track of the official engine.

    @property
    def judged(self) -> Estimate | None:
        return self.score if self.judged_by == "score" else self.mean_return

    @property
    def is_ahead(self) -> bool:
        return self.verdict == "ahead"


def scores_of(returns: Floats) -> Floats:
    scores: Floats = (np.sign(returns) + 1) / 2
    return scores


def none_ended(games: int) -> GameError:
    return GameError(f"None of the {games:,} games ended. Does a policy loop?")


def _verdict(estimate: Estimate | None, even: float) -> Verdict:
    if estimate is None or estimate.low <= even <= estimate.high:
        return "undecided"
    return "ahead" if estimate.low > even else "behind"


class _Rounds(NamedTuple):
    """Sums for each round. From `scores` on, they cover only the games that ended."""

    games: Floats
    capped: Floats
    scores: Floats
    returns: Floats
    squares: Floats  # The squares of the score or the return, whichever is judged.
    gains: Floats

    def estimate(
        self, method: Callable[[Floats, Floats], _Found], sums: Floats, limits: Range, even: float
    ) -> _Found:
        """Return an estimate whose interval holds however the capped games might have ended.

        Its value is the nearest to `even` that they allow, so that nobody gets a lead by stalling.
        """
        least = method(sums + self.capped * limits.low, self.games)
        if least is None or not self.capped.any():
            return least
        most = method(sums + self.capped * limits.high, self.games)
        assert most
        return Estimate(float(np.clip(even, least.value, most.value)), least.low, most.high)


class MatchAccumulator:
    """Adds up a match's shards in order. A sequential match ends with the round that decides it.

    No test of a mean return may stop early without `return_range`. Such a match takes every game, and goes by
    the t interval.
    """

    def __init__(
        self, *, by_score: bool, sequential: bool = False, return_range: Range | None = None
    ) -> None:
        self._by_score, self._has_gains = by_score, False
        self._range, self._seen = WINS if by_score else return_range, WINS
        self._test: BettingTest | None = None
        if sequential and self._range:
            self._test = BettingTest(even=-self._range.low / self._range.width)
        self._rounds: list[Floats] = []
        self._luck: list[Floats] = []  # Each round's, [rounds, kinds].
        self._signs, self._totals, self._forfeits = np.zeros(3, np.int64), Counter[str](), Counter[str]()

    @property
    def is_decided(self) -> bool:
        return self._test is not None and self._test.has_stopped

    @property
    def games(self) -> int:
        """The number of games that count so far."""
        return int(self._signs.sum()) + self._totals["capped"]

    def add(self, shard: Shard) -> None:
        group, returns, ended = shard["round"] - shard["round"].min(), shard["return"], ~shard["capped"]
        if self._range:
            self._range.check(returns[ended])
        else:
            self._seen = max(self._seen, range_seen(returns[ended]), key=lambda each: each.width)
        judged = scores_of(returns) if self._by_score else returns
        summed = (ended * each for each in (scores_of(returns), returns, judged**2, shard.get("gain", 0)))
        sums = np.array([np.bincount(group, each) for each in (None, ~ended, *summed)], np.float64)
        rounds, taken = _Rounds(*sums), sums.shape[1]
        if self._test and self._range:
            ends = ((rounds.returns + rounds.capped * each) / rounds.games for each in self._range)
            taken = self._test.add(*map(self._range.scaled, ends))
        kept, self._has_gains = group < taken, "gain" in shard
        self._rounds.append(sums[:, :taken])
        if "luck" in shard:
            self._luck.append(np.stack([np.bincount(group, each) for each in shard["luck"].T], 1))
        self._signs += np.bincount(np.sign(returns[kept & ended]).astype(np.int64) + 1, minlength=3)
        for name in ("capped", "decisions", "off_track", "playouts"):
            if name in shard:
                self._totals[name] += int(shard[name][kept].sum())
        self._forfeits.update(filter(None, shard["forfeit"][kept].tolist() if "forfeit" in shard else ()))

    def has_enough_with(self, shard: Shard) -> bool:
        """Add the shard, and say whether the match is now decided."""
        self.add(shard)
        return self.is_decided

    def _variances(self, rounds: _Rounds) -> tuple[float, float] | None:
        """Return the judged figure's variance per game: as it was played, and if games were independent."""
        counts = rounds.games - rounds.capped
        if (some := counts > 0).sum() < 2:
            return None
        sums = rounds.scores if self._by_score else rounds.returns
        mean, variance = grouped_mean(sums[some], counts[some])
        games = float(counts.sum())
        return variance * games, float(rounds.squares.sum() - games * mean**2) / (games - 1)

    def _games_to_show(self, lead: float, variance: float, rounds: _Rounds) -> int:
        """Return the games that a fixed match takes to find a lead, or a deficit, four times in five."""
        if self._by_score or self._range is None:
            return games_to_show(lead, variance)
        seats, reach = int(rounds.games[0]), abs(lead - (self._range.low if lead > 0 else self._range.high))
        return seats * results_to_show(abs(lead), variance / seats, reach)

    def _adjusted(self, rounds: _Rounds, limits: Range) -> tuple[Estimate | None, int | None]:
        """Return the judged figure with the luck taken out, and the games that this saved."""
        if not self._luck:
            return None, None
        removed = luck_to_remove(np.arange(len(rounds.games)), rounds.returns, np.vstack(self._luck))
        saved, sums = None, rounds.returns - removed
        if len(sums) > 1 and (left := grouped_mean(sums, rounds.games)[1]) > 1e-12:
            saved = round(self.games * (grouped_mean(rounds.returns, rounds.games)[1] / left - 1))
        if self._by_score:
            return rounds.estimate(score_estimate, rounds.scores - removed / 2, SCORES, 0.5), saved
        return rounds.estimate(mean_estimate, sums, limits, 0), saved

    def summary(self, edge: float | None = None, no_verdict_because: str | None = None) -> MatchSummary:
        """Summarize the games so far. `edge` is the lead for which to estimate the games needed."""
        if not self._signs.any():
            raise none_ended(self._totals["capped"])
        rounds, limits = _Rounds(*np.hstack(self._rounds)), self._range or self._seen
        losses, draws, wins = self._signs.tolist()
        # Wherever a sequential match stopped, only intervals that allow for that are honest.
        bound = anytime_lower_bound if self._test else lower_bound
        for_score = partial(SCORES.estimate, bound) if self._test else score_estimate
        score = rounds.estimate(for_score, rounds.scores, SCORES, 0.5)
        mean_return = t_interval = rounds.estimate(mean_estimate, rounds.returns, limits, 0)
        if self._range:
            mean_return = rounds.estimate(partial(limits.estimate, bound), rounds.returns, limits, 0)
        adjusted, saved = self._adjusted(rounds, limits)
        verdict = _verdict(adjusted or score, 0.5) if self._by_score else _verdict(mean_return, 0)
        removed = needed = for_verdict = None
        paired, unpaired = self._variances(rounds) or (0, 0)
        if unpaired > 1e-12:
            removed = 1 - paired / unpaired
            # A small edge comes with a score near a half, where games vary more than in a lopsided match.
            decisive = (wins + losses) / (wins + draws + losses)
            variance = decisive / 4 * (1 - removed) if self._by_score else paired
            edges = (edge,) if edge else _USUAL_EDGES if self._by_score else _USUAL_RETURN_EDGES
            if paired > 0:
                needed = {f"{each:g}": self._games_to_show(each, variance, rounds) for each in edges}
        if t_interval and not self._by_score and verdict == "undecided" != _verdict(t_interval, 0):
            for_verdict = self._games_to_show(t_interval.value, paired, rounds)
        gains = Range(-limits.width, limits.width)
        return MatchSummary(
            games=self.games,
            wins=wins,
            draws=draws,
            losses=losses,
            capped=self._totals["capped"],
            score=score,
            mean_return=mean_return,
            t_interval=None if self._test else t_interval,
            gain=rounds.estimate(mean_estimate, rounds.gains, gains, 0) if self._has_gains else None,
            adjusted_score=adjusted if self._by_score else None,
            adjusted_return=None if self._by_score else adjusted,
            games_saved=saved,
            playouts=self._totals.get("playouts"),
            decisions=self._totals["decisions"],
            judged_by="score" if self._by_score else "mean_return",
            verdict=None if no_verdict_because else verdict,
            no_verdict_because=no_verdict_because,
            games_for_verdict=None if no_verdict_because or self._test else for_verdict,
            stopped_early=self.is_decided if self._test else None,
            variance_removed=removed,
            games_needed=needed,
            forfeits=dict(self._forfeits),
            off_track=self._totals.get("off_track"),
        )
