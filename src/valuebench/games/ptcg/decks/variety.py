"""Decks to train on, so that a network does not know only a few lists."""

from collections.abc import Sequence
from random import Random
from typing import Final

from valuebench.engine.layout import Records, zeros
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.builder import Builder
from valuebench.games.ptcg.decks.deck import Deck
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MOST_COPIES, CardType

_PAIRINGS: Final = 8192
_SWAPPED: Final = 0.15  # The share of an altered list's Trainers that become other lists'.
_RECOUNTED: Final = 0.08  # The share of an altered list's cards that become copies of its others.
_TECH_CHANCE: Final = 0.5  # That an altered list gets a Basic Pokémon of another's.


def _is_trainer(id: int) -> bool:
    return CardType.POKEMON < pool()[id].type < CardType.BASIC_ENERGY


def _is_basic(id: int) -> bool:
    return pool()[id].type == CardType.POKEMON and pool()[id].stage == 1


def _swap(cards: list[int], place: int, new: int) -> None:
    """Put a card in that place, unless the deck would be illegal."""
    card, others = pool()[new], cards[:place] + cards[place + 1 :]
    copies = sum(pool()[id].name == card.name for id in others)
    has_room = card.type == CardType.BASIC_ENERGY or (copies < MOST_COPIES and "ace" not in card.marks)
    if has_room and any(map(_is_basic, others)):
        cards[place] = new


class _Variations:
    """Alters lists as players do."""

    def __init__(self, decks: Sequence[Deck], rng: Random) -> None:
        self._decks, self._rng = decks, rng
        self._trainers = [id for deck in decks for id in deck.cards if _is_trainer(id)]
        self._basics = [id for deck in decks for id in deck.cards if _is_basic(id)]

    def listed(self) -> list[int]:
        return list(self._rng.choice(self._decks).cards)

    def altered(self) -> list[int]:
        cards, rng = self.listed(), self._rng
        for place in rng.sample(range(DECK_SIZE), round(_RECOUNTED * DECK_SIZE)):
            _swap(cards, place, rng.choice(cards))
        if rng.random() < _TECH_CHANCE:
            _swap(cards, rng.randrange(DECK_SIZE), rng.choice(self._basics))
        for place in range(DECK_SIZE):
            if _is_trainer(cards[place]) and rng.random() < _SWAPPED:
                _swap(cards, place, rng.choice(self._trainers))
        return cards


def varied_pairings(decks: Sequence[Deck], variety: float, seed: int) -> Records:
    """Return blank states in which a share `variety` of the decks is new: half altered, half generated.

    Generated decks meet each other, since they lose to real lists too surely to learn much from that.
    """
    rng, blanks = Random(seed), zeros(Ptcg, _PAIRINGS)
    variations, builder = _Variations(decks, rng), Builder(decks, rng)

    def pairing() -> list[int]:
        if rng.random() < variety / 2:
            return builder.deck() + builder.deck()
        kinds = rng.choices([variations.altered, variations.listed], [variety / 2, 1 - variety], k=2)
        return kinds[0]() + kinds[1]()

    blanks["cards"]["id"] = [pairing() for _ in range(_PAIRINGS)]
    return blanks
