"""Kinds of card, by what is printed on them. `&`, `|` and `~` combine them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_

from valuebench.games.ptcg.cards.forms import forms, is_fossil
from valuebench.games.ptcg.cards.pool import Printed, plain_name, pool
from valuebench.games.ptcg.rules.terms import CardType


@dataclass(frozen=True)
class Kind:
    ids: int  # A bit for each row of facts.

    def __and__(self, other: "Kind") -> "Kind":
        return Kind(self.ids & other.ids)

    def __or__(self, other: "Kind") -> "Kind":
        return Kind(self.ids | other.ids)

    def __contains__(self, row: int) -> bool:
        return bool(self.ids >> row & 1)

    def __invert__(self) -> "Kind":
        return Kind(ANY.ids & ~self.ids)


def cards_with(test: Callable[[Printed], object]) -> Kind:
    ids = sum(1 << row for row, form in forms().items() if test(form.card))
    if not ids:
        raise ValueError("No card is of this kind. Is a name misspelt?")
    return Kind(ids)


def _of_type(card_type: int) -> Kind:
    return cards_with(lambda card: card.type == card_type)


def _marked(mark: str) -> Kind:
    return cards_with(lambda card: mark in card.marks)


def _at_stage(stage: int) -> Kind:
    return POKEMON & cards_with(lambda card: card.stage == stage)


ANY = cards_with(lambda card: True)
POKEMON = _of_type(CardType.POKEMON)
ITEM = _of_type(CardType.ITEM)
TOOL = _of_type(CardType.TOOL)
SUPPORTER = _of_type(CardType.SUPPORTER)
STADIUM_CARD = _of_type(CardType.STADIUM)
BASIC_ENERGY = _of_type(CardType.BASIC_ENERGY)
SPECIAL_ENERGY = _of_type(CardType.SPECIAL_ENERGY)
ENERGY = BASIC_ENERGY | SPECIAL_ENERGY
TRAINER = ~(POKEMON | ENERGY)
BASIC = _at_stage(1)
STAGE_1 = _at_stage(2)
STAGE_2 = _at_stage(3)
EVOLUTION = STAGE_1 | STAGE_2
MEGA = _marked("mega")
EX = _marked("ex") | MEGA
RULE_BOX = EX
TERA = _marked("tera")
ACE_SPEC = _marked("ace")
FOSSIL = cards_with(lambda card: is_fossil(pool()[card.id]))  # In play too.
WITH_ABILITY = POKEMON & cards_with(lambda card: card.skills)


def named(*names: str) -> Kind:
    return reduce(or_, (_named(name) for name in names))


@cache
def _named(name: str) -> Kind:
    return cards_with(lambda card: plain_name(card.name) == name)


def with_ids(*ids: int) -> Kind:
    return cards_with(lambda card: card.id in ids)


def with_attack(name: str) -> Kind:
    return cards_with(lambda card: any(plain_name(each.name) == name for each in card.attacks))


def with_ability(name: str) -> Kind:
    return POKEMON & cards_with(lambda card: name in map(plain_name, card.skills))


def resisting(energy: int) -> Kind:
    return cards_with(lambda card: card.resistance == energy)


@cache
def name_has(part: str) -> Kind:
    return cards_with(lambda card: part in plain_name(card.name))


@cache
def owned_by(trainer: str) -> Kind:
    return POKEMON & cards_with(lambda card: plain_name(card.name).startswith(f"{trainer}'s "))


@cache
def typed(*energies: int) -> Kind:
    return POKEMON & Kind(sum(1 << row for row, form in forms().items() if form.types & set(energies)))


@cache
def basic_energy(energy: int) -> Kind:
    return BASIC_ENERGY & cards_with(lambda card: card.energy == energy)


@cache
def hp_up_to(most: int) -> Kind:
    return POKEMON & cards_with(lambda card: card.hp <= most)


SUMMONED = named("Palafin ex")  # Only its own Ability puts it into play.
ROCKET = owned_by("Team Rocket")
# The official tables lack these two marks, which were found by play.
_ANCIENT_NAMES = (
    "Great Tusk",
    "Scream Tail",
    "Brute Bonnet",
    "Flutter Mane",
    "Slither Wing",
    "Sandy Shocks",
    "Roaring Moon",
    "Walking Wake",
    "Gouging Fire",
    "Raging Bolt",
)
ANCIENT = cards_with(lambda card: card.name.startswith(_ANCIENT_NAMES)) | with_ids(62, 226, 1085, 1185)
FUTURE = POKEMON & cards_with(lambda card: card.name.startswith("Iron ")) | with_ids(87, 313)
