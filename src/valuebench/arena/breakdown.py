"""Breaks a match down by ending, length, deck and who went first, and picks its most telling losses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.arena.fixtures import Fixture
from valuebench.arena.match import numbers_in
from valuebench.engine.traits import Flags, Ints
from valuebench.runs.folder import Shard
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import wilson_estimate

CAP, FORFEIT = "length cap", "forfeit"
_MOST_LOSSES: Final = 5
_UNKNOWN: Final = ""


@dataclass(frozen=True)
class Part:
    """The first agent's results in some of a match's games."""

    games: int
    wins: int
    losses: int
    score: Estimate | None  # Over the games that ended, with Wilson's interval as if they were independent.
    endings: dict[str, int]  # The number of games that ended in each way, the commonest first.


@dataclass(frozen=True)
class Length:
    """How long the games were, in `unit`, which is turns or decisions."""

    unit: str
    mean: float
    median: int
    shortest: int
    longest: int


@dataclass(frozen=True)
class TellingLoss:
    game: int  # Its number, as `review --game` takes it.
    why: str


@dataclass(frozen=True)
class Breakdown:
    """A match's games, taken apart. A dictionary is empty where the game or the match has no such parts."""

    by_ending: dict[str, Part]
    by_order: dict[str, Part]  # By who went first, or else by the first agent's seat.
    by_deck: dict[str, Part]
    by_rival_deck: dict[str, Part]
    length: Length
    telling_losses: list[TellingLoss]


class _Parts:
    """Counts games by a label, their result and their ending."""

    def __init__(self) -> None:
        self._counts = defaultdict[str, Counter[tuple[int | None, str]]](Counter)

    def add(self, labels: NDArray[Any], signs: Sequence[int | None], endings: NDArray[Any]) -> None:
        for (label, sign, ending), count in Counter(
            zip(labels.tolist(), signs, endings.tolist(), strict=True)
        ).items():
            if label != _UNKNOWN:
                self._counts[label][sign, ending] += count

    def parts(self) -> dict[str, Part]:
        return {label: _part(self._counts[label]) for label in sorted(self._counts)}


def _part(counts: Counter[tuple[int | None, str]]) -> Part:
    signs, endings = Counter[int | None](), Counter[str]()
    for (sign, ending), count in sorted(counts.items(), key=lambda each: each[0][1]):
        signs[sign] += count
        endings[ending] += count
    del endings[_UNKNOWN]
    ended = signs.total() - signs[None]
    score = wilson_estimate((signs[1] + signs[0] / 2) / ended, ended) if ended else None
    return Part(signs.total(), signs[1], signs[-1], score, dict(endings.most_common()))


class BreakdownAccumulator:
    """Adds up a match's shards. One that does not say how its games ended counts in the other parts only."""

    def __init__(self, fixture: Fixture, *, by_score: bool, lists_losses: bool) -> None:
        self._fixture, self._by_score, self._lists_losses = fixture, by_score, lists_losses
        self._parts = {name: _Parts() for name in ("ending", "first", "seat", "deck", "rival_deck")}
        self._lengths = {"turns": Counter[int](), "decisions": Counter[int]()}
        self._losses: dict[tuple[int, str], tuple[float, int]] = {}  # The best of each kind, by its rank.

    def add(self, shard: Shard, games: int) -> None:
        """Add those of the shard's games that are among the match's first `games`."""
        numbers = numbers_in(shard, self._fixture.seats)
        kept = numbers < games
        names = ("return", "capped", "decisions", "turns", "ending", "first_seat", "forfeit", "luck")
        columns, numbers = {name: shard[name][kept] for name in names if name in shard}, numbers[kept]
        endings = columns.get("ending", np.full(len(numbers), _UNKNOWN))
        if "ending" in columns:
            endings = np.where(columns["capped"], CAP, np.where(endings == _UNKNOWN, FORFEIT, endings))
        signs = np.where(columns["capped"], None, np.sign(columns["return"]).astype(int)).tolist()  # type: ignore[call-overload]
        for name, labels in self._labels(numbers, columns, endings).items():
            self._parts[name].add(labels, signs, endings)
        for unit in self._lengths.keys() & columns.keys():
            self._lengths[unit].update(columns[unit].tolist())
        if self._lists_losses:
            self._pick_losses(numbers, columns, endings)

    def _labels(self, numbers: Ints, columns: Shard, endings: NDArray[Any]) -> dict[str, NDArray[Any]]:
        if not self._by_score:
            return {}
        fixture, seats = self._fixture, numbers % self._fixture.seats
        labels = {"ending": endings}
        if "first_seat" in columns:
            order = np.where(columns["first_seat"] == seats, "going first", "going second")
            labels["first"] = np.where(columns["first_seat"] < 0, _UNKNOWN, order)
        elif not any(each.deck_names for each in fixture.sides):
            labels["seat"] = np.char.add("in seat ", seats.astype(str))
        for name, side, decks in zip(
            ("deck", "rival_deck"), fixture.sides, fixture.decks(numbers), strict=True
        ):
            if len(side.deck_names) > 1:
                labels[name] = np.array(side.deck_names)[decks]
        return labels

    def _pick_losses(self, numbers: Ints, columns: Shard, endings: NDArray[Any]) -> None:
        returns, lengths, capped = columns["return"], columns["decisions"], columns["capped"]
        lost, is_forfeit = (returns < 0) & ~capped, endings == FORFEIT

        def consider(rank: int, why: str, among: Flags, order: NDArray[Any]) -> None:
            if among.any():
                found = min(zip(order[among].tolist(), numbers[among].tolist(), strict=True))
                self._losses[rank, why] = min(found, self._losses.get((rank, why), found))

        consider(0, "The first game that it forfeited", lost & is_forfeit, numbers)
        consider(1, "The first game that did not end", capped, numbers)
        if "luck" in columns:
            consider(2, "The loss in which it had the most luck", lost, -columns["luck"].sum(1))
        if not self._by_score:
            consider(3, "Its largest loss", lost, returns)
        if self._fixture.shares_deals:
            rounds = numbers // self._fixture.seats
            losses = np.bincount(rounds - rounds.min(), lost)[rounds - rounds.min()]
            why = "Its quickest loss on a deal that it lost in every seat"
            consider(4, why, (losses == self._fixture.seats) & ~is_forfeit, lengths)
        for ending in set(endings[lost & ~is_forfeit].tolist()):
            why = f"Its quickest loss by {ending}" if ending else "Its quickest loss"
            consider(5, why, lost & (endings == ending), lengths)

    def _length(self) -> Length:
        unit = "turns" if self._lengths["turns"] else "decisions"
        lengths, counts = np.array(sorted(self._lengths[unit].items())).T
        median = lengths[counts.cumsum().searchsorted(counts.sum() / 2)]
        return Length(
            unit, float(lengths @ counts / counts.sum()), *map(int, (median, lengths[0], lengths[-1]))
        )

    def breakdown(self) -> Breakdown:
        parts, losses = {name: each.parts() for name, each in self._parts.items()}, dict[int, TellingLoss]()
        for (_, why), (_, number) in sorted(self._losses.items()):
            losses.setdefault(number, TellingLoss(number, why))
        return Breakdown(
            by_ending=dict(sorted(parts["ending"].items(), key=lambda each: -each[1].games)),
            by_order=parts["first"] or parts["seat"],
            by_deck=parts["deck"],
            by_rival_deck=parts["rival_deck"],
            length=self._length(),
            telling_losses=[*losses.values()][:_MOST_LOSSES],
        )
