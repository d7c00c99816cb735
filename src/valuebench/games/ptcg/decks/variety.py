"""Decks to train on, so that a network does not know only a few lists."""

from collections.abc import Sequence
from random import Random
from typing import Final

from valuebench.engine.layout import Records, zeros
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.deck import Deck
from valuebench.games.ptcg.decks.generator import scripted_cards, whole_pool
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import MOST_COPIES, CardType

_PAIRINGS: Final = 4096
_SWAPPED_IN_A_LIST, _SWAPPED_IN_A_NEW_DECK = 0.15, 0.7  # These are shares of the Trainers.


def _is_trainer(id: int) -> bool:
    return CardType.POKEMON < pool()[id].type < CardType.BASIC_ENERGY


def varied_pairings(decks: Sequence[Deck], variety: float, seed: int) -> Records:
    """Return blank states in which a share `variety` of the decks is new: half altered, half generated."""
    rng, blanks = Random(seed), zeros(Ptcg, _PAIRINGS)
    trainers = [
        id for deck in decks for id in deck.cards if _is_trainer(id) and "ace" not in pool()[id].marks
    ]
    strong = [id for id in scripted_cards() if {"ex", "mega"} & set(pool()[id].marks)]

    def some_deck() -> list[int]:
        kind, cards = rng.random(), list(rng.choice(decks).cards)
        if kind >= variety:
            return cards
        share = _SWAPPED_IN_A_LIST
        if kind < variety / 2:
            cards, share = whole_pool().deck(rng, [rng.choice(strong)]), _SWAPPED_IN_A_NEW_DECK
        for place, id in enumerate(cards):
            if trainers and _is_trainer(id) and rng.random() < share:
                new = rng.choice(trainers)
                copies = sum(pool()[each].name == pool()[new].name for each in cards)
                cards[place] = new if copies < MOST_COPIES else id
        return cards

    blanks["cards"]["id"] = [some_deck() + some_deck() for _ in range(_PAIRINGS)]
    return blanks
