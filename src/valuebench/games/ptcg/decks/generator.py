"""Generates legal decks from a seed, with whole evolution lines, fitting Energy and mixed Trainers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from random import Random
from typing import Final

from valuebench.games.ptcg.cards.assembler import missing_parts
from valuebench.games.ptcg.cards.companions import companions
from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, Printed, plain_name, pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.decks.showcases import SHOWCASES
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MOST_COPIES, CardType, Energy

Pairing = tuple[Sequence[int], Sequence[int]]

_POKEMON: Final = 14  # A deck gets at least this many, if they fit.
_COMPANY: Final = 0.8  # The chance of each companion, so that conditions also fail.
_ENERGY: Final = (14, 22)
# Draw, search and switch, without which little else would get played.
_STAPLES: Final = ("Lillie's Determination", "Ultra Ball", "Dawn", "Switch", "Crispin", "Hilda", "Waitress")


class Generator:
    """Builds decks from the cards with those IDs."""

    def __init__(self, ids: Iterable[int]) -> None:
        self.ids = frozenset(ids)
        self.cards = [pool()[id] for id in sorted(self.ids)]
        self.by_name: dict[str, list[Printed]] = defaultdict(list)
        for card in self.cards:
            self.by_name[plain_name(card.name)].append(card)
        self.pokemon = [card for card in self.cards if card.type == CardType.POKEMON]
        self.trainers = [
            card for card in self.cards if card.type not in (CardType.POKEMON, CardType.BASIC_ENERGY)
        ]
        self.energy = {card.energy: card for card in self.cards if card.type == CardType.BASIC_ENERGY}

    def line_of(self, card: Printed, rng: Random) -> list[Printed]:
        """Return the card, and one of each stage that it evolves from."""
        parents = self.by_name.get(plain_name(card.evolves_from))
        return [card, *self.line_of(rng.choice(parents), rng)] if parents else [card]

    def pair(self, rng: Random, first: Sequence[int], second: Sequence[int]) -> tuple[list[int], list[int]]:
        """Build two decks around those cards, adding what their effects refer to on either side."""
        wanted: list[list[int]] = [[], []]
        for rank in range(max(len(first), len(second))):
            for seat, ids in enumerate((first[rank : rank + 1], second[rank : rank + 1])):
                wanted[seat] += ids
                for is_theirs, members in (wish for id in ids for wish in companions(id)):
                    if rng.random() < _COMPANY and (usable := [id for id in members if id in self.ids]):
                        wanted[seat ^ is_theirs].append(rng.choice(usable))
        return self.deck(rng, wanted[0]), self.deck(rng, wanted[1])

    def deck(self, rng: Random, wanted: Iterable[int] = ()) -> list[int]:
        """Build a deck with as many of the wanted cards as fit, taken in order."""
        deck, energy = Draft(), rng.randint(*_ENERGY)
        for card in (pool()[id] for id in wanted):
            deck.add(self.line_of(card, rng), rng.randint(3, 4), DECK_SIZE - energy - 2 * MOST_COPIES)
        while not deck.has_basic() or (deck.pokemon() < _POKEMON and deck.size() < DECK_SIZE - energy - 12):
            needed = set(deck.needs())
            card = min(rng.choices(self.pokemon, k=8), key=lambda card: len(attack_types(card.id) - needed))
            deck.add(self.line_of(card, rng), rng.randint(2, 4), DECK_SIZE)
        needs = deck.needs() or [rng.choice(list(self.energy))]
        for index in range(min(energy, DECK_SIZE - deck.size())):
            deck.add([self.energy[needs[index % len(needs)]]], 1, DECK_SIZE)
        for name in rng.sample(_STAPLES, 2):
            deck.add(self.by_name[name], rng.randint(2, 4), DECK_SIZE)
        while deck.size() < DECK_SIZE:
            deck.add([rng.choice(self.trainers)], rng.randint(1, 3), DECK_SIZE)
        return [card.id for card in deck.cards]


@cache
def attack_types(id: int) -> frozenset[int]:
    """Return the types of Energy that the card's attacks cost."""
    letters = {letter for attack in pool()[id].attacks for letter in attack.cost}
    return frozenset(map(ENERGY_LETTERS.index, letters)) - {Energy.COLORLESS}


class Draft:
    def __init__(self) -> None:
        self.cards: list[Printed] = []
        self._by_name, self._has_ace = Counter[str](), False

    def size(self) -> int:
        return len(self.cards)

    def pokemon(self) -> int:
        return sum(card.type == CardType.POKEMON for card in self.cards)

    def has_basic(self) -> bool:
        return any(card.type == CardType.POKEMON and card.stage == 1 for card in self.cards)

    def needs(self) -> list[int]:
        """Return a type of Energy for each card that uses it. The first card counts twice."""
        cards = list({card.id: card for card in self.cards}.values())
        used = [energy for card in cards[:1] + cards for energy in sorted(attack_types(card.id))]
        return used + [card.energy for card in cards if card.type == CardType.BASIC_ENERGY]

    def _room_for(self, card: Printed) -> int:
        if "ace" in card.marks:
            return 0 if self._has_ace else 1
        is_unlimited = card.type == CardType.BASIC_ENERGY
        return DECK_SIZE if is_unlimited else MOST_COPIES - self._by_name[plain_name(card.name)]

    def add(self, line: list[Printed], copies: int, limit: int) -> None:
        """Add up to `copies` of each card of the line, keeping the deck within `limit` cards."""
        copies = min(copies, (limit - self.size()) // len(line))
        for card in line:
            if (added := min(copies, self._room_for(card))) > 0:
                self.cards += [card] * added
                self._by_name[plain_name(card.name)] += added
                self._has_ace |= "ace" in card.marks


@cache
def whole_pool() -> Generator:
    return Generator(id for id, card in pool().items() if not missing_parts(card))


@cache
def scripted_cards() -> tuple[int, ...]:
    return tuple(sorted(whole_pool().ids & SCRIPTS.keys()))


def pairing_led_by(card: int, rng: Random) -> Pairing:
    """Build one deck around that card and two others of the pool, and another around three."""
    led = [card, *rng.sample(scripted_cards(), 2)]
    pair = whole_pool().pair(rng, led, rng.sample(scripted_cards(), 3))
    if card in SHOWCASES and rng.random() < 0.5:
        pair = list(Counter(SHOWCASES[card]).elements()), pair[1]
    return pair if rng.random() < 0.5 else pair[::-1]
