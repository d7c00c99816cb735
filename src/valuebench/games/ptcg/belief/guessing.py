"""Guesses the opponent's deck list, from the cards seen so far and from known lists."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from math import exp, log
from random import Random
from typing import Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import Records
from valuebench.engine.traits import Flags, Ints
from valuebench.games.ptcg.cards.forms import forms
from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, Printed, plain_name, pool
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MOST_COPIES, Area, CardType, Energy

UNKNOWN: Final = 0  # It replaces a card's ID in a state that was pieced together from observations.
_GUESSES: Final = 8  # The number of guesses for each set of cards seen.
# How many copies of a card a list is taken to have beyond its own, so that one surprise does not rule it out.
_STRAY_POKEMON: Final = 0.02
_STRAY_OTHER: Final = 0.1
_USUAL_COPIES: Final = 3
_USUAL_ENERGY: Final = 10


@cache
def printed_ids() -> NDArray[np.int16]:
    ids = np.zeros(max(forms()) + 1, np.int16)
    ids[list(forms())] = [form.card.id for form in forms().values()]
    return ids


@cache
def _evolutions() -> dict[str, list[Printed]]:
    by_parent = defaultdict(list)
    for card in pool().values():
        by_parent[plain_name(card.evolves_from)].append(card)
    return by_parent


@cache
def _basic_energy() -> dict[int, int]:
    return {card.energy: card.id for card in pool().values() if card.type == CardType.BASIC_ENERGY}


def _is_pokemon(id: int) -> bool:
    return pool()[id].type == CardType.POKEMON


def unseen_cards(states: Records) -> Flags:
    """Return which opposing cards the acting seat knows nothing about, [states, DECK_SIZE]."""
    rows, seats = np.arange(len(states)), states["seat"]
    places = states["players"]["beliefs"]["may_be_in"][rows, 1 - seats, seats]
    # A card that was seen and went back to the deck cannot be prized, once the Prize cards are laid.
    bits = places[:, Area.DECK] & np.where(states["turn"] > 0, places[:, Area.PRIZE], -1)
    ids = states["cards"]["id"].reshape(len(states), -1, DECK_SIZE)[rows, 1 - seats]
    unseen: Flags = ((bits[:, None] >> np.arange(DECK_SIZE)) & 1 == 1) | (ids == UNKNOWN)
    return unseen


def _log_likelihood(seen: Counter[int], listed: Counter[int]) -> float:
    return sum(
        log(max(listed[id] - copy, _STRAY_POKEMON if _is_pokemon(id) else _STRAY_OTHER))
        for id, count in seen.items()
        for copy in range(count)
    )


def _improvise(strays: list[int], seen: Counter[int], rng: Random) -> Counter[int]:
    """Return cards to go with Pokémon that the list lacks: more copies, evolutions and Energy."""
    line = list(strays)
    for id in line:
        heirs = _evolutions().get(plain_name(pool()[id].name), [])
        if heirs and not any(heir.id in seen or heir.id in line for heir in heirs):
            line.append(rng.choices(heirs, [heir.hp**3 for heir in heirs])[0].id)
    wanted = Counter(dict.fromkeys(line, _USUAL_COPIES))
    letters = [letter for id in line for attack in pool()[id].attacks for letter in attack.cost]
    costs = [ENERGY_LETTERS.index(letter) for letter in letters]
    energy = [id for id in seen.elements() if pool()[id].type == CardType.BASIC_ENERGY] or [
        _basic_energy()[kind] for kind in costs if kind != Energy.COLORLESS
    ]
    return wanted + Counter(rng.choices(energy, k=_USUAL_ENERGY) if energy else ())


def complete(seen: Counter[int], listed: Counter[int], rng: Random) -> list[int]:
    """Return the unseen rest of a deck. The more Pokémon seen are off the list, the less of it is kept."""
    pokemon = [id for id in seen if _is_pokemon(id)]
    strays = [id for id in pokemon if id not in listed]
    doubt, wanted = len(strays) / max(len(pokemon), 1), Counter(listed)
    if strays:
        for id in listed:
            is_the_lists_own = _is_pokemon(id) or pool()[id].type >= CardType.BASIC_ENERGY
            if is_the_lists_own and id not in seen and rng.random() < doubt:
                del wanted[id]
        wanted |= _improvise(strays, seen, rng)
    rest, missing = list((wanted - seen).elements()), DECK_SIZE - seen.total()
    spare = [id for id in wanted | seen for _ in range(MOST_COPIES - max(wanted[id], seen[id]))]
    rng.shuffle(rest)
    rng.shuffle(spare)
    spare = [id for id in spare if "ace" not in pool()[id].marks]
    return (rest + spare + [_basic_energy()[Energy.WATER]] * missing)[:missing]


class DeckGuesser:
    """A `Guess` that samples a known list by the likelihood of the cards seen, and adapts it to them."""

    def __init__(self, known: Sequence[Sequence[int]]) -> None:
        self._lists = [Counter(cards) for cards in dict.fromkeys(tuple(sorted(each)) for each in known)]
        self.guesses = lru_cache(maxsize=4096)(self._guesses)

    def _guesses(self, seen_ids: tuple[int, ...]) -> NDArray[np.int16]:
        """Return guesses at the IDs of the unseen cards, [_GUESSES, cards not seen]."""
        seen, rng = Counter(seen_ids), Random(repr(seen_ids))
        fits = [_log_likelihood(seen, each) for each in self._lists]
        picked = rng.choices(self._lists, [exp(fit - max(fits)) for fit in fits], k=_GUESSES)
        return np.array([complete(seen, each, rng) for each in picked], np.int16)

    def __call__(self, roots: Records, owners: Ints, keys: Ints, worlds: Records) -> None:
        """Write a guess into each world. The worlds of one root must be adjacent."""
        used, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
        unseen, ids, seats = unseen_cards(roots), roots["cards"]["id"], roots["seat"].tolist()
        guessed = worlds["cards"]["id"]
        for root, first, count in zip(used.tolist(), firsts.tolist(), counts.tolist(), strict=True):
            offset, part = (1 - seats[root]) * DECK_SIZE, slice(first, first + count)
            seen = printed_ids()[ids[root, offset : offset + DECK_SIZE][~unseen[root]]]
            guesses = self.guesses(tuple(sorted(seen.tolist())))
            guessed[part, offset + np.flatnonzero(unseen[root])] = guesses[keys[part] % _GUESSES]
