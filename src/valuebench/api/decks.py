"""The `decks` option: which decks sit at which seats."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from valuebench.engine.layout import Records
from valuebench.errors import ValuebenchError

if TYPE_CHECKING:
    from valuebench.games.ptcg.decks.deck import Deck


@dataclass(frozen=True)
class Seating:
    """Two decks face each other, with the first at seat 0. Any other number gives every pairing."""

    decks: list["Deck"]

    @property
    def description(self) -> str:
        names = [deck.name for deck in self.decks]
        if len(names) <= 2:
            return f"{names[0]} against {names[-1]}"
        return f"every pairing of {', '.join(names)}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr([deck.cards for deck in self.decks]).encode()).hexdigest()[:16]

    def blanks(self, *, swapped: bool = False) -> Records:
        """With `swapped`, two decks change seats."""
        from valuebench.games.ptcg.decks.deck import all_pairings, blanks_for

        if len(self.decks) == 2:
            return blanks_for([(self.decks[swapped], self.decks[not swapped])])
        return blanks_for(all_pairings(self.decks))


def as_sources(decks: Any) -> list[Any]:
    return [decks] if isinstance(decks, str | Path) or hasattr(decks, "cards") else list(decks)


def seat_decks(game: Any, decks: Any) -> Seating | None:
    """None for a game without decks."""
    if str(getattr(game, "name", game)).lower() != "ptcg":
        if as_sources(decks):
            raise ValuebenchError("--deck is for ptcg only.")
        return None
    from valuebench.games.ptcg.decks.deck import load_decks

    return Seating(load_decks(as_sources(decks)))
