"""Builds new decks as players do: an attacker, what goes with it, and the Trainers of a known list."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Final

from valuebench.games.ptcg.cards.companions import companions
from valuebench.games.ptcg.cards.definitions import Script
from valuebench.games.ptcg.cards.kinds import RULE_BOX
from valuebench.games.ptcg.cards.pool import Printed, plain_name, pool
from valuebench.games.ptcg.cards.profiles import profile
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.decks.deck import Deck
from valuebench.games.ptcg.decks.generator import Draft, attack_types, whole_pool
from valuebench.games.ptcg.rules.terms import DECK_SIZE, CardType

_EX_LEADS: Final = 0.75  # The share of decks whose main attacker has a rule box.
_LEAST_POWER: Final = 125  # Of a main attacker with no rule box, as `profile` estimates it.
_POKEMON, _ENERGY = (11, 18), (9, 14)
_PARTNERS, _SPECIALISTS = (1, 2), (1, 3)
_KEPT: Final = 0.85  # The chance of each of the known list's Trainers that the deck can use.


def _owner(card: Printed) -> str:
    """Return the Hop of Hop's Zacian. A Supporter's name is no guide, since any deck plays Lillie's."""
    owner, mark, _ = plain_name(card.name).partition("'s ")
    return owner if mark and card.type != CardType.SUPPORTER else ""


@cache
def _wishes(id: int) -> list[frozenset[int]]:
    """Return each kind of card that this one wants in its own deck."""
    kinds = [frozenset(ids) for is_theirs, ids in companions(id) if not is_theirs]
    owner = _owner(pool()[id])
    family = frozenset(card.id for card in whole_pool().pokemon if owner and _owner(card) == owner)
    return [*kinds, family] if family else kinds


def _fits(card: Printed, held: set[int]) -> bool:
    return all(card.id in kind or not kind.isdisjoint(held) for kind in _wishes(card.id))


def _closeness(card: Printed, other: Printed) -> float:
    """Return how much a card is meant for another. The narrower the kind that it names, the more."""
    return sum(len(kind) ** -0.5 for kind in _wishes(card.id) if other.id in kind)


@cache
def _finished() -> list[Printed]:
    """Return the Pokémon that an evolution line ends with."""
    parents = {plain_name(card.evolves_from) for card in whole_pool().pokemon}
    return [card for card in whole_pool().pokemon if plain_name(card.name) not in parents]


@cache
def _profile(id: int) -> dict[str, int]:
    return profile(pool()[id], SCRIPTS.get(id, Script(id, "")))


@cache
def _leads(is_ex: bool) -> list[Printed]:
    if is_ex:
        return [card for card in whole_pool().pokemon if card.id in RULE_BOX]
    plain = (card for card in _finished() if card.id not in RULE_BOX)
    return [card for card in plain if _profile(card.id)["power"] >= _LEAST_POWER]


@cache
def _energy_of(lead: int) -> list[Printed]:
    """Return a basic Energy of each type that the attacks cost."""
    return [whole_pool().energy[kind] for kind in sorted(attack_types(lead))]


@cache
def _partners(id: int) -> tuple[list[Printed], list[float]]:
    """Return the Pokémon that can share a deck with this one, and how well each suits it."""
    lead = pool()[id]
    held = {id, *(card.id for card in _energy_of(id))}

    def suitability(card: Printed) -> float:
        ties = _closeness(lead, card) + sum(_closeness(card, pool()[each]) for each in held) / 2
        can_attack = attack_types(card.id) <= attack_types(id)
        worth = _profile(card.id)["support"] * _fits(card, held) + _profile(card.id)["power"] * can_attack
        return worth**2 * (0.02 + ties) / card.stage**2

    cards = [card for card in _finished() if card.name != lead.name]
    return cards, [*map(suitability, cards)]


class Builder:
    """Takes its Trainers and its supporting Pokémon from these lists."""

    def __init__(self, decks: Sequence[Deck], rng: Random) -> None:
        self._rng = rng
        self._lists = [Counter(pool()[id] for id in cards) for cards in dict.fromkeys(d.cards for d in decks)]
        listed = [card for each in self._lists for card in each]
        self._helpers = [card for card in listed if card.type == CardType.POKEMON and card.skills]

    def deck(self) -> list[int]:
        """Return the IDs of a legal deck, beginning with its main attacker's."""
        rng, draft = self._rng, Draft()
        lead = rng.choice(_leads(rng.random() < _EX_LEADS))
        energy = _energy_of(lead.id) or [rng.choice([*whole_pool().energy.values()])]
        self._add_pokemon(draft, lead, energy)
        for index in range(rng.randint(*_ENERGY)):
            draft.add([energy[index % len(energy)]], 1, DECK_SIZE)
        self._add_trainers(draft, [lead, *energy])
        return [card.id for card in draft.cards]

    def _add_line(self, draft: Draft, card: Printed, copies: int) -> None:
        """Add a card and what it evolves from. A Stage 2 gets Rare Candy for some of its Stage 1."""
        for each in whole_pool().line_of(card, self._rng):
            is_skipped = card.stage == 3 and each.stage == 2
            draft.add(
                [each], (copies + 1) // 2 if is_skipped else copies + (each.stage < card.stage), DECK_SIZE
            )
        if card.stage == 3:
            draft.add(whole_pool().by_name["Rare Candy"], copies, DECK_SIZE)

    def _add_pokemon(self, draft: Draft, lead: Printed, energy: list[Printed]) -> None:
        rng = self._rng
        self._add_line(draft, lead, rng.randint(3, 4))
        wanted = rng.randint(*_POKEMON)
        for card in rng.choices(*_partners(lead.id), k=rng.randint(*_PARTNERS)):
            self._add_line(draft, card, rng.randint(2, 3) if card.stage == 1 else 2)
        for card in rng.sample(self._helpers, min(len(self._helpers), wanted)):
            held = {each.id for each in draft.cards + energy}
            is_new = card.id not in held and card.stage < 3
            if draft.pokemon() < wanted and is_new and _fits(card, held):
                self._add_line(draft, card, rng.randint(1, 2))
        while not draft.has_basic():  # A fossil's line has none.
            self._add_line(draft, rng.choice(_finished()), 2)

    def _add_trainers(self, draft: Draft, core: list[Printed]) -> None:
        """Fill the deck with a few cards that are meant for its core, and then with a known list's."""
        rng, others = self._rng, whole_pool().trainers
        held = {card.id for card in draft.cards + others}
        usable = [card for card in others if _fits(card, held)]
        weights = [0.01 + sum(_closeness(card, each) for each in core) for card in usable]
        for card in rng.choices(usable, weights, k=rng.randint(*_SPECIALISTS)):
            draft.add([card], rng.randint(2, 3), DECK_SIZE)
        fitting = {card.id for card in usable}
        while draft.size() < DECK_SIZE:
            known = [*rng.choice(self._lists).items(), (rng.choice(usable), 1)]
            for card, copies in sorted(known, key=lambda each: rng.random() / each[1]):  # Staples first.
                if card.id in fitting and rng.random() < _KEPT:
                    draft.add([card], copies, DECK_SIZE)
