"""Counts a match's games, and says when a sequential one may stop."""

from collections import Counter
from dataclasses import dataclass
from typing import Final

import numpy as np

from valuebench.errors import GameError
from valuebench.runs.folder import Shard
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import games_to_show, grouped_mean, mean_estimate, score_estimate
from valuebench.stats.sequential import ReturnTest, ScoreTest, anytime_mean, anytime_score
from valuebench.stats.snapshots import Floats

_USUAL_EDGES: Final = (0.01, 0.02, 0.05)
_USUAL_RETURN_EDGES: Final = (0.05, 0.1, 0.25)


@dataclass(frozen=True)
class Tally:
    """From the first agent's side. A win is a return above zero."""

    games: int
    wins: int
    draws: int
    losses: int
    capped: int  # Stopped at the length cap, and not scored.
    score: Estimate  # A draw counts half.
    mean_return: Estimate | None
    gain: Estimate | None  # In return, over the rival in the same seat, by replays. See `gain.py`.
    decisions: int
    judged_by: str  # "score" where only wins count, and else "mean_return". The next three are about it.
    stopped_early: bool | None  # None unless the match was sequential.
    variance_removed: float | None  # By pairing, as a share of that of independent games.
    games_needed: dict[str, int] | None  # For each edge.
    forfeits: dict[str, int]  # By cause.
    off_track: int | None  # Decisions at which our agents had lost track of the official engine.

    @property
    def judged(self) -> Estimate | None:
        return self.score if self.judged_by == "score" else self.mean_return

    @property
    def even(self) -> float:
        return 0.5 if self.judged_by == "score" else 0

    @property
    def is_ahead(self) -> bool:
        return self.judged is not None and self.judged.low > self.even


def scores_of(returns: Floats) -> Floats:
    scores: Floats = (np.sign(returns) + 1) / 2
    return scores


class Counting:
    """Takes shards in order. A sequential count ends with the round that decides."""

    def __init__(self, *, by_score: bool, sequential: bool = False) -> None:
        self._by_score, self._has_gains = by_score, False
        self._test = (ScoreTest() if self._by_score else ReturnTest()) if sequential else None
        self._rounds: list[Floats] = []  # Games, scores, returns, the squares of what is judged, and gains.
        self._signs, self._totals, self._forfeits = np.zeros(3, np.int64), Counter[str](), Counter[str]()

    @property
    def is_decided(self) -> bool:
        return self._test is not None and self._test.has_stopped

    def add(self, shard: Shard) -> None:
        group, returns, scored = shard["round"] - shard["round"].min(), shard["return"], ~shard["capped"]
        judged = scores_of(returns) if self._by_score else returns
        sums = np.array(
            [
                np.bincount(group, scored * each)
                for each in (1.0, scores_of(returns), returns, judged**2, shard.get("gain", 0))
            ],
            np.float64,
        )
        counted, kept = np.flatnonzero(sums[0]), np.ones(len(group), np.bool_)
        if self._test:
            counted = counted[: self._test.add(sums[1 if self._by_score else 2, counted] / sums[0, counted])]
            kept = group <= counted[-1] if self.is_decided else kept
        self._has_gains = "gain" in shard
        self._rounds.append(sums[:, counted])
        self._signs += np.bincount(np.sign(returns[kept & scored]).astype(np.int64) + 1, minlength=3)
        self._totals.update(
            {
                name: int(shard[name][kept].sum())
                for name in ("capped", "decisions", "off_track")
                if name in shard
            }
        )
        self._forfeits.update(filter(None, shard["forfeit"][kept].tolist() if "forfeit" in shard else ()))

    def has_enough_with(self, shard: Shard) -> bool:
        self.add(shard)
        return self.is_decided

    def tally(self, edge: float | None = None) -> Tally:
        if not self._signs.any():
            raise GameError(f"None of the {self._totals['capped']:,} games ended. Does a policy loop?")
        counts, scores, returns, squares, gains = np.hstack(self._rounds)
        losses, draws, wins = self._signs.tolist()
        score, mean_return = score_estimate(scores, counts), mean_estimate(returns, counts)
        if self._test:  # Wherever it stopped, only intervals that allow for that are honest.
            score, mean_return = anytime_score(scores / counts), anytime_mean(returns / counts)
        removed = needed = None
        if len(counts) > 1:
            mean, variance = grouped_mean(scores if self._by_score else returns, counts)
            games = float(counts.sum())
            paired, unpaired = variance * games, (squares.sum() - games * mean**2) / (games - 1)
            removed = float(1 - paired / unpaired) if unpaired > 1e-12 else None
            # A small edge comes with a score near a half, where games vary more than in a lopsided match.
            even = (wins + losses) / games / 4 if self._by_score else unpaired
            edges = (edge,) if edge else _USUAL_EDGES if self._by_score else _USUAL_RETURN_EDGES
            if removed is not None and paired > 0:
                needed = {f"{each:g}": games_to_show(each, even * (1 - removed)) for each in edges}
        return Tally(
            games=wins + draws + losses + self._totals["capped"],
            wins=wins,
            draws=draws,
            losses=losses,
            capped=self._totals["capped"],
            score=score,
            mean_return=mean_return,
            gain=mean_estimate(gains, counts) if self._has_gains else None,
            decisions=self._totals["decisions"],
            judged_by="score" if self._by_score else "mean_return",
            stopped_early=self.is_decided if self._test else None,
            variance_removed=removed,
            games_needed=needed,
            forfeits=dict(self._forfeits),
            off_track=self._totals.get("off_track"),
        )
