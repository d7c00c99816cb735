"""Lists a run's matches in its folder, so that a game's number leads to its shard, agents, decks and keys."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np

from valuebench.arena.match import pairings_of
from valuebench.engine.traits import Ints
from valuebench.errors import RunError
from valuebench.files import write_text

FORMAT: Final = 1
FIXTURES_FILE: Final = "fixtures.json"


class Side(NamedTuple):
    """One of a match's two agents."""

    name: str
    own_policy: str | None  # Its name among the game's own policies, which play the same from the same keys.
    # The names and the cards of the decks that it takes in turn. A Kaggle agent brings its own, and has none.
    deck_names: tuple[str, ...] = ()
    deck_cards: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class Fixture:
    """One match of a run. Its game number `round * seats + seat` has the first side in that seat."""

    sides: tuple[Side, Side]
    games: int
    seed: int
    seats: int
    shard_rounds: int
    is_mirror: bool  # The decks keep their seats, and only the agents change.
    shares_deals: bool  # A round's games differ only in who sits where.

    @property
    def shards(self) -> int:
        return -(-self.games // (self.seats * self.shard_rounds))

    def decks(self, numbers: Ints) -> tuple[Ints, Ints]:
        """Return the index of each side's deck in those games."""
        (rounds, seats), counts = (
            np.divmod(numbers, self.seats),
            [len(each.deck_names) or 1 for each in self.sides],
        )
        first, second = np.divmod(pairings_of(self.seed, rounds, counts[0] * counts[1]), counts[1])
        is_swapped = (seats == 1) & self.is_mirror
        return np.where(is_swapped, second, first), np.where(is_swapped, first, second)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Return the names, with a number after each that has come before."""
    met, distinct = Counter[str](), []
    for name in (" ".join(each.split()) for each in names):
        met[name.casefold()] += 1
        distinct.append(name if met[name.casefold()] == 1 else f"{name} #{met[name.casefold()]}")
    return distinct


def write_fixtures(folder: Path, fixtures: Sequence[Fixture]) -> None:
    sides = {
        side: n for n, side in enumerate(dict.fromkeys(side for each in fixtures for side in each.sides))
    }
    matches = [vars(each) | {"sides": [sides[side] for side in each.sides]} for each in fixtures]
    stored = {"format": FORMAT, "sides": [each._asdict() for each in sides], "matches": matches}
    write_text(folder / FIXTURES_FILE, json.dumps(stored) + "\n")


def read_fixtures(folder: Path) -> list[Fixture]:
    """Undo `write_fixtures`. A damaged file may raise any of Python's errors for a wrong type or key."""
    if not (folder / FIXTURES_FILE).is_file():
        raise RunError(
            f"{folder} does not list its games, since an earlier valuebench made it. Run its command again, "
            "which adds the list."
        )
    stored: dict[str, Any] = json.loads((folder / FIXTURES_FILE).read_bytes())
    if stored["format"] > FORMAT:
        raise RunError(f"{folder} was written by a newer valuebench. Upgrade.")
    sides = [Side(**each) for each in stored["sides"]]
    return [Fixture(**each | {"sides": tuple(sides[n] for n in each["sides"])}) for each in stored["matches"]]
