"""Handles the `decks` option, which says what deck sits at which seat."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from valuebench.engine.layout import Records, join
from valuebench.errors import ValuebenchError

if TYPE_CHECKING:
    from valuebench.games.ptcg.decks.deck import Deck


@dataclass(frozen=True)
class Seating:
    """The decks of a run. Two face each other, the first at seat 0; any other number gives every pairing."""

    decks: list["Deck"]

    @property
    def description(self) -> str:
        names = [deck.name for deck in self.decks]
        if len(names) <= 2:
            return f"{names[0]} against {names[-1]}"
        return f"every pairing of {self.names}"

    @property
    def names(self) -> str:
        from valuebench.games.ptcg.decks.deck import DEFAULT_NAMES, shipped_decks

        if len(self.decks) > len(DEFAULT_NAMES) and tuple(self.decks) == shipped_decks():
            return f"all {len(self.decks)} shipped decks"
        counts = Counter(deck.name for deck in self.decks)
        return ", ".join(name if count == 1 else f"{name} ({count} times)" for name, count in counts.items())

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr([deck.cards for deck in self.decks]).encode()).hexdigest()[:16]

    def by_side(self, brings_its_own: Sequence[bool]) -> list[list["Deck"]]:
        """Return the decks that each side takes in turn. A Kaggle agent leaves them all to the other side."""
        if len(self.decks) == 2 and not any(brings_its_own):
            return [self.decks[:1], self.decks[1:]]
        return [self.decks[:1] if brings else self.decks for brings in brings_its_own]

    def described(self, brings_its_own: Sequence[bool]) -> str:
        sides = ("its own" if brings else self.names for brings in brings_its_own)
        return " against ".join(sides) if any(brings_its_own) else self.description

    def mirrors(self) -> Records:
        """Return a blank state for each deck, which has it in both seats."""
        from valuebench.games.ptcg.decks.deck import blanks_for

        return blanks_for([(deck, deck) for deck in self.decks])

    def blanks(self) -> Records:
        from valuebench.games.ptcg.decks.deck import all_pairings, blanks_for

        if len(self.decks) == 2:
            return blanks_for([(self.decks[0], self.decks[1])])
        return blanks_for(all_pairings(self.decks))


def as_sources(decks: Any) -> list[Any]:
    return [decks] if isinstance(decks, str | Path) or hasattr(decks, "cards") else list(decks)


def has_decks(game: Any) -> bool:
    return str(getattr(game, "name", game)).lower() == "ptcg"


def seat_decks(game: Any, decks: Any) -> Seating | None:
    """Load the decks, or return None for a game that has none."""
    if not has_decks(game):
        if as_sources(decks):
            raise ValuebenchError("--deck is for ptcg only.")
        return None
    from valuebench.games.ptcg.decks.deck import load_decks

    return Seating(load_decks(as_sources(decks)))


def blanks_against(own: Seating, field: Records) -> list[Records]:
    """Return for each seat the field's blank states, with each of `own` in turn in that seat."""
    from valuebench.games.ptcg.decks.deck import seated

    return [join([seated(deck, seat, field) for deck in own.decks]) for seat in range(2)]


def blanks_by_lane(game: Any, pairings: Sequence[tuple[Any, Any]]) -> Records:
    """Return a blank state for each pairing of seat 0's deck and seat 1's."""
    from valuebench.games.ptcg.decks.deck import blanks_for, load_deck

    if not has_decks(game):
        raise ValuebenchError("Pairings of decks are for ptcg only.")
    if any(len(as_sources(pairing)) != 2 for pairing in pairings):
        raise ValuebenchError("A pairing is two decks.")
    load = cache(load_deck)
    hashable = ([tuple(each) if isinstance(each, list) else each for each in pairing] for pairing in pairings)
    return blanks_for([(load(first), load(second)) for first, second in hashable])
