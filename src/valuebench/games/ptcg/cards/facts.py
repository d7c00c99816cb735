"""Builds the rows of the table of facts, as far as they follow from what is printed."""

from functools import cache
from typing import Any

from valuebench.games.ptcg.cards.forms import Form, forms, is_fossil
from valuebench.games.ptcg.cards.pool import plain_name, pool
from valuebench.games.ptcg.interpreter.opcodes import Gate
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import NONE


@cache
def species_numbers() -> dict[str, int]:
    return {plain_name(card.name): card.id for card in pool().values()}


def printed_facts() -> dict[int, dict[str, Any]]:
    species = species_numbers()
    parents = {plain_name(card.name): plain_name(card.evolves_from) for card in pool().values()}

    def facts_of(form: Form) -> dict[str, Any]:
        card = form.card
        return {
            "species": species[plain_name(card.name)],
            "parent": species.get(plain_name(card.evolves_from), 0),
            "grandparent": species.get(parents.get(plain_name(card.evolves_from), ""), 0),
            "attacks": [*(each.id for each in card.attacks), 0, 0][:2],
            "prizes": 3 if "mega" in card.marks else 2 if "ex" in card.marks else 1,
            "types": sum(1 << energy for energy in form.types if energy != NONE),
            "in_play": form.in_play,
            "muted": form.muted,
        } | {
            name: getattr(card, name)
            for name in ("id", "hp", "type", "stage", "energy", "weakness", "resistance", "retreat")
        }

    return {row: facts_of(form) for row, form in forms().items()}


def in_form(behaviour: dict[str, int], form: Form) -> dict[str, int]:
    if not form.is_muted:
        return behaviour
    lost = {} if is_fossil(pool()[form.card.id]) else {"use_gates": Gate.NEVER}
    return behaviour | lost | {"traits": behaviour["traits"] | Trait.MUTED, "alias": 0}
