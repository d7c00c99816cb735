"""Names the decks that met in each of a run's snapshots, for the replay table's `group` column."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from valuebench.api.decks import Seating
from valuebench.engine.layout import dtype_of
from valuebench.measure.annotations import Column
from valuebench.runs.folder import Shard

if TYPE_CHECKING:
    from valuebench.games.ptcg.decks.deck import Deck


def pairing_column(seating: Seating | None, *, from_episodes: bool) -> Column | None:
    """Return the column, or None for a game without decks and for a run of a single pairing."""
    if seating is None or (len(seating.decks) <= 2 and not from_episodes):
        return None
    return partial(_pairings, _names(seating.decks))


def _names(decks: Sequence["Deck"]) -> dict[tuple[int, ...], str]:
    """Name each distinct list. Different lists that have one name are told apart by their digests."""
    names = {tuple(sorted(deck.cards)): deck.name for deck in reversed(decks)}
    folded = [name.casefold() for name in names.values()]
    return {
        cards: name if folded.count(name.casefold()) == 1 else f"{name} {_digest(cards)}"
        for cards, name in names.items()
    }


def _digest(cards: tuple[int, ...]) -> str:
    return hashlib.sha256(repr(cards).encode()).hexdigest()[:12]


def _pairings(names: dict[tuple[int, ...], str], shard: Shard) -> NDArray[Any]:
    from valuebench.games.ptcg import GAME
    from valuebench.games.ptcg.cards.assembler import program

    def name(deck: list[int]) -> str:
        return names.get(cards := tuple(deck)) or f"deck {_digest(cards)}"

    forms = shard["state"].view(dtype_of(GAME.state))[:, 0]["cards"]["id"]
    printed = program().tables["facts"]["id"][0][forms]  # A card in play may have another form.
    decks = np.sort(printed.reshape(len(forms), GAME.seats, forms.shape[1] // GAME.seats), axis=2)
    return np.array([" against ".join(map(name, pairing)) for pairing in decks.tolist()], np.str_)
