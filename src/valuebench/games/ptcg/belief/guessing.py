"""Guesses the opponent's deck list, from the cards seen so far and from known lists."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Final
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import GUESSES
from valuebench.games.ptcg.cards.forms import forms
from valuebench.games.ptcg.decks.prior import ListPrior
from valuebench.games.ptcg.rules.terms import DECK_SIZE, Area

UNKNOWN: Final = 0  # It replaces a card's ID in a state that was pieced together from observations.


@cache
def printed_ids() -> NDArray[np.int16]:
    ids = np.zeros(max(forms()) + 1, np.int16)
    ids[list(forms())] = [form.card.id for form in forms().values()]
    return ids


@cache
def _shuffles(size: int) -> Ints:
    """Return an order of so many cards for each guess, [GUESSES, size]."""
    return derive_keys(size, np.arange(GUESSES)[:, None], np.arange(size)).argsort(1)


def unseen_cards(states: Records) -> Flags:
    """Return which opposing cards the acting seat knows nothing about, [states, DECK_SIZE]."""
    rows, seats = np.arange(len(states)), states["seat"]
    places = states["players"]["beliefs"]["may_be_in"][rows, 1 - seats, seats]
    # A card that was seen and went back to the deck cannot be prized, once the Prize cards are laid.
    bits = places[:, Area.DECK] & np.where(states["turn"] > 0, places[:, Area.PRIZE], -1)
    ids = states["cards"]["id"].reshape(len(states), -1, DECK_SIZE)[rows, 1 - seats]
    unseen: Flags = ((bits[:, None] >> np.arange(DECK_SIZE)) & 1 == 1) | (ids == UNKNOWN)
    return unseen


class DeckGuesser:
    """A `Guess` that samples a known list by the likelihood of the cards seen, and adapts it to them."""

    def __init__(self, known: Sequence[Sequence[int]]) -> None:
        self._prior, self._cached = ListPrior(known), lru_cache(maxsize=4096)(self._guesses)

    def guesses(self, seen: Sequence[int]) -> NDArray[np.int16]:
        """Return guesses at the IDs of a deck's other cards, [guesses, cards not seen]."""
        ids = np.sort(np.array([*seen, *[UNKNOWN] * (DECK_SIZE - len(seen))], np.int16))
        return self._cached(ids.tobytes())[:, : DECK_SIZE - len(seen)]

    def _guesses(self, sorted_ids: bytes) -> NDArray[np.int16]:
        """Return [GUESSES, DECK_SIZE], where each row starts with the IDs that are guessed."""
        ids, guesses = np.frombuffer(sorted_ids, np.int16), np.zeros((GUESSES, DECK_SIZE), np.int16)
        seen = ids[ids != UNKNOWN].astype(np.int64)
        # Systematic sampling gives each list its share of the guesses, to within one.
        points = (np.arange(GUESSES) + crc32(sorted_ids) / 2**32) / GUESSES
        picked = self._prior.posterior(seen).cumsum()[:-1].searchsorted(points)
        orders = _shuffles(DECK_SIZE - len(seen))
        for index in set(picked.tolist()):
            rows = picked == index
            guesses[rows, : orders.shape[1]] = self._prior.rest(seen, index)[orders[rows]]
        return guesses

    def __call__(self, roots: Records, owners: Ints, keys: Ints, worlds: Records) -> None:
        """Write a guess into each world."""
        if not len(owners):
            return
        used, places = np.unique(owners, return_inverse=True)
        unseen, rivals = unseen_cards(roots)[used], 1 - roots["seat"][used].astype(np.int64)
        ids = roots["cards"]["id"].reshape(len(roots), -1, DECK_SIZE)[used, rivals]
        seen = np.sort(np.where(unseen, np.int16(UNKNOWN), printed_ids()[ids]))
        guesses = np.stack([self._cached(each.tobytes()) for each in seen])
        # Each root's guesses are laid out once, and each of its worlds copies a whole deck.
        spread = np.take_along_axis(guesses, (unseen.cumsum(1) - 1)[:, None], 2)
        decks = np.where(unseen[:, None], spread, ids[:, None])[places, keys % GUESSES]
        for seat in np.unique(rivals).tolist():
            rows = np.flatnonzero(rivals[places] == seat)
            worlds["cards"]["id"][rows, seat * DECK_SIZE : (seat + 1) * DECK_SIZE] = decks[rows]
