"""A prior over deck lists, as variations of known ones, and its posterior given some of a deck's cards.

A deck is taken to be a variation of one known list. Given that list, each name's number of copies is
independent, and is near that of the list or of lists like it. Printings of one name count as one card.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Final, NamedTuple

import numpy as np

from valuebench.engine.traits import Flags, Ints
from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, Printed, plain_name, pool
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MOST_COPIES, CardType, Energy
from valuebench.stats.snapshots import Floats

_COUNTS: Final = np.arange(DECK_SIZE + 1)
# [seen, copies]: the number of ways to draw so many in order from so many.
_WAYS: Final = np.cumprod(np.vstack([_COUNTS * 0 + 1.0, (_COUNTS - _COUNTS[:-1, None]).clip(0)]), 0)
_LIKENESS: Final = 9  # A list that differs from another by so many cards has 1/e of its say in that one's.
_NEW: Final = 0.01  # The chance that a deck has a card that no list like it has.
_CANDIDATE: Final = 0.1  # A card that is less likely than this to be in the deck is never guessed.
_USUAL_COPIES, _USUAL_ENERGY = 3, 9


class _Names(NamedTuple):
    """The pool's distinct names, by number."""

    of_id: Ints
    strongest: Ints  # Each name's printing with the most HP, as an ID.
    is_pokemon: Flags
    is_basic_energy: Flags
    is_ace: Flags
    heirs: dict[int, list[int]]
    energy: dict[int, int]  # The name of each type's basic Energy.


@cache
def _names() -> _Names:
    printings = defaultdict[str, list[Printed]](list)
    for card in pool().values():
        printings[plain_name(card.name)].append(card)
    numbers, of_id = {name: n for n, name in enumerate(printings)}, np.zeros(max(pool()) + 1, np.int64)
    of_id[list(pool())] = [numbers[plain_name(card.name)] for card in pool().values()]
    cards, heirs = [max(each, key=lambda card: card.hp) for each in printings.values()], defaultdict(list)
    for number, card in enumerate(cards):
        if (parent := plain_name(card.evolves_from)) in numbers:
            heirs[numbers[parent]].append(number)
    types = np.array([card.type for card in cards])
    return _Names(
        of_id,
        np.array([card.id for card in cards]),
        types == CardType.POKEMON,
        types == CardType.BASIC_ENERGY,
        np.array(["ace" in card.marks for card in cards]),
        dict(heirs),
        {card.energy: n for n, card in enumerate(cards) if card.type == CardType.BASIC_ENERGY},
    )


@cache
def _variations() -> Floats:
    """Return the chance of each number of copies, [is basic Energy, listed copies, copies]."""
    spread = np.stack([np.full(len(_COUNTS), 0.6), 0.4 + _COUNTS / 8])[:, :, None]
    chances: Floats = np.exp(-np.abs(_COUNTS - _COUNTS[:, None]) / spread)
    chances[:, 0] = _NEW * np.stack([0.6**_COUNTS, 0.3 * 0.85**_COUNTS])
    chances[:, 0, 0], chances[0, :, MOST_COPIES + 1 :] = 1, 0
    chances /= chances.sum(2, keepdims=True)
    return chances


class ListPrior:
    """Says which known list a deck is a variation of, and what the rest of the deck most likely is."""

    def __init__(self, known: Sequence[Sequence[int]]) -> None:
        names, lists = _names(), np.array([*dict.fromkeys(tuple(sorted(each)) for each in known)])
        self._lists = np.stack([np.bincount(each, minlength=len(names.of_id)) for each in lists])
        self._copies = np.stack(
            [np.bincount(names.of_id[each], None, len(names.strongest)) for each in lists]
        )
        shared = np.stack([np.minimum(each, self._copies).sum(1) for each in self._copies])
        self._says = np.exp((shared - DECK_SIZE) / _LIKENESS)
        self._says /= self._says.sum(1, keepdims=True)
        self._presence = self._says @ (self._copies > 0)
        self._printings = np.tile(names.strongest, (len(lists), 1))
        self._printings[:, names.of_id[lists.ravel()]] = lists.ravel()
        np.put_along_axis(self._printings, names.of_id[lists], lists, 1)
        # Each list's chance of each number of copies, [lists, rows, copies]. Unlisted names share two rows.
        listed = np.flatnonzero(self._copies.any(0))
        self._rows = names.is_basic_energy.astype(np.int64)
        self._rows[listed] = 2 + np.arange(len(listed))
        kinds = np.concatenate([[0, 1], names.is_basic_energy[listed]])
        own = _variations()[kinds, np.pad(self._copies[:, listed], ((0, 0), (2, 0)))]
        self._chances = np.tensordot(self._says, own, 1)
        self._log_ways = np.log(self._chances @ _WAYS.T + 1e-300).transpose(1, 2, 0).copy()

    def posterior(self, seen: Ints) -> Floats:
        """Return the chance that a deck with the cards of these IDs is a variation of each known list."""
        counts = np.bincount(_names().of_id[seen])
        names = np.flatnonzero(counts)
        fits = self._log_ways[self._rows[names], counts[names]].sum(0)
        chances: Floats = np.exp(fits - fits.max())
        chances /= chances.sum()
        return chances

    def rest(self, seen: Ints, index: int) -> Ints:
        """Return the IDs of the likeliest unseen cards of a variation of that list."""
        left = self._lists[index] - np.bincount(seen, minlength=self._lists.shape[1])
        if left.min() >= 0:  # Nothing shows that it is not the list itself.
            return np.repeat(np.arange(len(left)), left)
        names = _names()
        counts, printings = (
            np.bincount(names.of_id[seen], None, len(self._rows)),
            self._printings[index].copy(),
        )
        printings[names.of_id[seen]] = seen
        candidates, chances = self._candidates(counts, index)
        held = counts[candidates]
        chances = chances * _WAYS[held] * (1 - len(seen) / (DECK_SIZE + 1)) ** _COUNTS + 1e-300
        tails = chances[:, ::-1].cumsum(1)[:, ::-1]
        scores = tails[:, 1:] / tails[:, :1]  # The chance of a first copy, of a second, and so on.
        most = np.where(names.is_basic_energy[candidates], DECK_SIZE, MOST_COPIES)
        if len(aces := np.flatnonzero(names.is_ace[candidates])):
            most[aces] = 0
            most[aces[scores[aces, 0].argmax()]] = 1
        owners, copies = np.nonzero((held[:, None] <= _COUNTS[:-1]) & (_COUNTS[:-1] < most[:, None]))
        likeliest = np.argsort(-scores[owners, copies], kind="stable")[: DECK_SIZE - len(seen)]
        ids: Ints = printings[candidates[owners[likeliest]]]
        return ids

    def _candidates(self, counts: Ints, index: int) -> tuple[Ints, Floats]:
        """Return the names that the deck may hold, and each one's prior over its number of copies.

        The more of the Pokémon seen are not in the list, the less its own Pokémon and Energy are trusted, and
        the more those that go with the strangers are.
        """
        names = _names()
        pokemon = np.flatnonzero((counts > 0) & names.is_pokemon)
        strangers = pokemon[self._copies[index, pokemon] == 0]
        doubt = len(strangers) / max(len(pokemon), 1)
        wanted = self._companions(strangers.tolist(), counts) if len(strangers) else np.zeros_like(counts)
        is_candidate = (self._presence[index] > _CANDIDATE) | (self._copies[index] + counts + wanted > 0)
        is_candidate[names.energy[Energy.WATER]] = True  # Basic Energy can fill a deck of any size.
        candidates = np.flatnonzero(is_candidate)
        chances = self._chances[index, self._rows[candidates]]
        is_energy = names.is_basic_energy[candidates]
        is_open = (names.is_pokemon[candidates] & (counts[candidates] == 0)) | is_energy
        trust = np.where(is_open | (wanted[candidates] > 0), 1 - doubt, 1)[:, None]
        others = _variations()[is_energy.astype(np.int64), wanted[candidates]]
        return candidates, trust * chances + (1 - trust) * others

    def _companions(self, strangers: list[int], counts: Ints) -> Ints:
        """Return how many of each name go with Pokémon that a list lacks: copies, evolutions and Energy."""
        names, wanted, line = _names(), np.zeros_like(counts), list(strangers)
        for name in line:
            heirs = names.heirs.get(name, [])
            if heirs and not any(counts[heir] or heir in line for heir in heirs):
                line.append(max(heirs, key=lambda heir: pool()[int(names.strongest[heir])].hp))
        listed = self._copies[:, line]
        usual = listed.sum(0) / np.maximum((listed > 0).sum(0), 1)
        wanted[line] = np.where(usual, usual.round(), _USUAL_COPIES)
        cards = (pool()[id] for id in self._printings[0, line].tolist())
        costs = [
            ENERGY_LETTERS.index(letter) for card in cards for each in card.attacks for letter in each.cost
        ]
        energy = counts * names.is_basic_energy
        if not energy.any():
            np.add.at(energy, [names.energy[kind] for kind in costs if kind != Energy.COLORLESS], 1)
        return wanted + _USUAL_ENERGY * energy // max(int(energy.sum()), 1)
