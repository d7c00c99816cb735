"""The forms of a card in play: a fossil becomes a Pokémon, and an Ability may be lost.

Each such form has a row of facts of its own, after those that the IDs index.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Final

from valuebench.games.ptcg.cards.pool import Printed, pool
from valuebench.games.ptcg.rules.terms import CardType, Energy

# An Ability gives these cards two types.
_TWO_TYPES: Final = {205: {Energy.GRASS, Energy.FIRE}, 976: {Energy.FIGHTING, Energy.PSYCHIC}}


@dataclass(frozen=True)
class Form:
    card: Printed
    types: frozenset[int]
    in_play: int  # The rows of its other forms.
    muted: int
    is_muted: bool = False


def is_fossil(card: Printed) -> bool:
    return card.type == CardType.ITEM and card.hp > 0


@cache
def forms() -> dict[int, Form]:
    rows, free = {}, max(pool()) + 1
    for id, card in pool().items():
        own = frozenset({card.energy})
        pokemon = replace(card, type=CardType.POKEMON) if is_fossil(card) else card
        changes = is_fossil(card) or id in _TWO_TYPES
        has_ability = pokemon.type == CardType.POKEMON and bool(card.skills)
        in_play, muted = free if changes else id, free + changes if has_ability else id
        free += changes + has_ability
        rows[id] = Form(replace(card, stage=0) if is_fossil(card) else card, own, in_play, muted)
        if changes:
            rows[in_play] = Form(pokemon, own.union(_TWO_TYPES.get(id, ())), in_play, muted)
        if has_ability:
            rows[muted] = Form(replace(pokemon, skills=()), own, in_play, muted, is_muted=True)
    return rows
