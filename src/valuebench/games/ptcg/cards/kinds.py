"""Kinds of card, by what is printed on them. `&`, `|` and `~` combine them."""

from collections.abc import Callable
from dataclasses import dataclass

from valuebench.games.ptcg.cards.pool import Printed, plain_name, pool
from valuebench.games.ptcg.terms import CardType


@dataclass(frozen=True)
class Kind:
    ids: int  # A bit for each card ID.

    def __and__(self, other: "Kind") -> "Kind":
        return Kind(self.ids & other.ids)

    def __or__(self, other: "Kind") -> "Kind":
        return Kind(self.ids | other.ids)

    def __invert__(self) -> "Kind":
        return Kind(ANY.ids & ~self.ids)


def cards_with(test: Callable[[Printed], object]) -> Kind:
    ids = sum(1 << card.id for card in pool().values() if test(card))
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
WITH_ABILITY = POKEMON & cards_with(lambda card: card.skills)


def named(name: str) -> Kind:
    return cards_with(lambda card: plain_name(card.name) == name)


def name_has(part: str) -> Kind:
    return cards_with(lambda card: part in plain_name(card.name))


def owned_by(trainer: str) -> Kind:
    return POKEMON & cards_with(lambda card: plain_name(card.name).startswith(f"{trainer}'s "))


def typed(energy: int) -> Kind:
    return POKEMON & cards_with(lambda card: card.energy == energy)


def basic_energy(energy: int) -> Kind:
    return BASIC_ENERGY & cards_with(lambda card: card.energy == energy)


def hp_up_to(most: int) -> Kind:
    return POKEMON & cards_with(lambda card: card.hp <= most)


ROCKET = owned_by("Team Rocket")
