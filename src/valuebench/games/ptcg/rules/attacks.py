"""Which attacks a Pokémon has, and whether it may use them or retreat."""

from typing import Final

from valuebench.engine.jit import compiled, inlined, wide
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.queries import covers, holds
from valuebench.games.ptcg.interpreter.tables import Ran, Tables, Trait, facts_of
from valuebench.games.ptcg.rules.energy import shortfall, with_units
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.state import Ptcg, seat_of
from valuebench.games.ptcg.rules.terms import NONE, SEATS, Ailment, Area, CardType

IMMOBILE: Final = 1 << Ailment.ASLEEP | 1 << Ailment.PARALYZED
_MORE_ATTACKS: Final = 1 << Aspect.EARLIER_ATTACKS | 1 << Aspect.TOOL_ATTACKS
_OTHER_COSTS: Final = 1 << Aspect.ATTACK_COST | 1 << Aspect.ATTACK_DISCOUNT | 1 << Aspect.ATTACK_PRICE


@compiled
def _copied_at(state: Ptcg, tables: Tables, slot: int, query: int, index: int) -> tuple[int, int]:
    """Return the copied attack with that index, or else 0, and how many came before it."""
    seat, passed = seat_of(slot), 0
    for other in range(SEATS):
        player = state.players[seat ^ other]
        for place in range(player.benched + 1):
            model = player.line[place]
            if model != NONE and covers(state, tables, query, seat, slot, seat ^ other, model):
                for which in range(2):
                    attack = facts_of(state, tables, state.slots[model].card).attacks[which]
                    if attack:
                        if passed == index:
                            return attack, passed
                        passed += 1
    return 0, passed


@compiled
def _any_attack_at(state: Ptcg, tables: Tables, slot: int, index: int) -> tuple[int, int]:
    pokemon = state.slots[slot]
    card, following = pokemon.card, pokemon.attached
    while card != NONE:
        aspect = Aspect.TOOL_ATTACKS if state.cards[card].area == Area.TOOL else Aspect.EARLIER_ATTACKS
        if card == pokemon.card or passives_on(state, tables, aspect, slot, card, 0):
            for which in range(2):
                printed = facts_of(state, tables, card).attacks[which]
                if printed and tables.attacks[printed].copies:
                    copied, passed = _copied_at(state, tables, slot, tables.attacks[printed].copies, index)
                    if copied:
                        return copied, printed
                    index -= passed
                elif printed:
                    if index == 0:
                        return printed, printed
                    index -= 1
        card = following
        following = NONE if card == NONE else state.cards[card].next
    return 0, 0


@inlined
def attack_at(state: Ptcg, tables: Tables, slot: int, index: int) -> tuple[int, int]:
    """Return the Pokémon's attack with that index and the attack whose cost it has, or else zeros.

    Its own come first, then those of its other cards. An attack that copies stands for all its choices.
    """
    pokemon = state.slots[slot]
    facts = facts_of(state, tables, pokemon.card)
    if facts.traits & Trait.COPIES or (state.wide_passives | pokemon.own_passives) & _MORE_ATTACKS:
        return _any_attack_at(state, tables, slot, index)
    own = wide(facts.attacks[index]) if index < 2 else 0
    return own, own


@compiled
def _changed_cost(state: Ptcg, tables: Tables, slot: int, printed: int, supply: int) -> int:
    price = passives_on(state, tables, Aspect.ATTACK_PRICE, slot, NONE, printed)
    if price:  # Nothing else changes it.
        return shortfall(supply, with_units(0, price - 1, 1), 0)
    cost = tables.attacks[printed].cost
    extra = passives_on(state, tables, Aspect.ATTACK_COST, slot, NONE, printed)
    return max(
        0,
        shortfall(supply, cost, extra)
        - passives_on(state, tables, Aspect.ATTACK_DISCOUNT, slot, NONE, printed),
    )


@inlined
def lacking(state: Ptcg, tables: Tables, slot: int, printed: int, supply: int) -> int:
    """Return how much more Energy than `supply` the attack takes."""
    if (state.wide_passives | state.slots[slot].own_passives) & _OTHER_COSTS:
        return _changed_cost(state, tables, slot, printed, supply)
    return shortfall(supply, tables.attacks[printed].cost, 0)


@inlined
def may_use(state: Ptcg, tables: Tables, slot: int, attack: int, printed: int) -> bool:
    pokemon = state.slots[slot]
    if lacking(state, tables, slot, printed, pokemon.supply):
        return False
    if passives_on(state, tables, Aspect.CANNOT_ATTACK, slot, NONE, printed):
        return False
    seat = seat_of(slot)
    if attack != printed and not tables.attacks[attack].copies:
        if not holds(state, tables, tables.attacks[attack].needs, seat, pokemon.card):
            return False
    can_act = holds(state, tables, tables.attacks[printed].needs, seat, pokemon.card)
    if tables.journal.is_on and not can_act:
        tables.journal.marks[tables.attacks[printed].script] |= Ran.WITHHELD
    return can_act


@compiled
def retreat_cost(state: Ptcg, tables: Tables, slot: int) -> int:
    """Return the Pokémon's Retreat Cost. A fossil has none, whatever would add to it."""
    facts = facts_of(state, tables, state.slots[slot].card)
    change = passives_on(state, tables, Aspect.RETREAT_COST, slot, NONE, 0)
    if change and tables.facts[facts.id].type == CardType.ITEM:
        return 0
    return max(0, facts.retreat + change)
