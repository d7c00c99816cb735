"""The measures and tests that a query can apply to one card."""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.interpreter.opcodes import Measure, Test
from valuebench.games.ptcg.interpreter.tables import Facts, Query, Tables, facts_of, is_of_kind
from valuebench.games.ptcg.rules.energy import has_type, total_of
from valuebench.games.ptcg.rules.state import Ptcg, has_card, owner_of
from valuebench.games.ptcg.rules.terms import (
    AILMENTS,
    COUNTER,
    DECK_SIZE,
    MOST_COPIES,
    NONE,
    SEATS,
    Area,
    CardType,
)


@compiled
def may_evolve(state: Ptcg, slot: int) -> bool:
    return state.turn > SEATS and state.slots[slot].arrived != state.turn


@compiled
def ailments_of(state: Ptcg, card: int) -> int:
    return state.players[owner_of(card)].ailments if state.cards[card].area == Area.ACTIVE else 0


@compiled
def gauge(state: Ptcg, tables: Tables, card: int, measure: int) -> int:
    """Return a measure of a Pokémon, or the UNITS of an Energy card. One out of play measures 0."""
    held = state.cards[card]
    if measure == Measure.UNITS:
        return held.units
    if held.holder == NONE:
        return 0
    pokemon, total = state.slots[held.holder], 0
    if measure == Measure.COUNTERS:
        return pokemon.damage // COUNTER
    if measure == Measure.TENS_OF_HP:
        return max(0, pokemon.max_hp - pokemon.damage) // COUNTER
    if measure == Measure.TENS_HIT:
        return pokemon.hit // COUNTER if pokemon.hit_turn >= state.turn - 1 else 0
    if measure == Measure.READY:
        return 1 if may_evolve(state, held.holder) else 0
    if measure == Measure.AILMENTS:
        for ailment in range(AILMENTS):
            total += (ailments_of(state, card) >> ailment) & 1
        return total
    part = pokemon.attached
    while part != NONE:
        held = state.cards[part]
        if measure == Measure.ENERGY:
            total += held.units if held.area == Area.ENERGY else 0
        elif measure == Measure.STAGES:
            total += held.area == Area.PRE_EVOLUTION
        else:
            total += measure != Measure.TOOLS and tables.facts[held.id].type == CardType.SPECIAL_ENERGY
            total += measure != Measure.SPECIAL_ENERGY and held.area == Area.TOOL
        part = held.next
    return total


@compiled
def _has_one_like(state: Ptcg, tables: Tables, test: int, card: int) -> bool:
    """Return whether some Pokémon in play is related to the card as the test says."""
    facts, is_foe = facts_of(state, tables, card), test <= Test.NAME_OF_A_FOE
    player = state.players[owner_of(card) ^ is_foe]
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot == NONE:
            continue
        other = facts_of(state, tables, state.slots[slot].card)
        if is_foe:
            fits = (
                other.types & facts.types != 0
                if test == Test.TYPE_OF_A_FOE
                else other.species == facts.species
            )
        else:
            fits = other.species == (facts.grandparent if test == Test.CROWNS_A_BASIC else facts.parent)
            fits = fits and (test == Test.EVOLVES_FROM_ONE_IN_PLAY or may_evolve(state, slot))
        if fits:
            return True
    return False


@compiled
def _is_weakest(state: Ptcg, slot: int, own: int) -> bool:
    left = state.slots[slot].max_hp - state.slots[slot].damage
    for other in range(len(state.slots)):
        pokemon = state.slots[other]
        if other != own and pokemon.card != NONE and pokemon.max_hp - pokemon.damage < left:
            return False
    return slot != own


@compiled
def _has_type_of_chosen(state: Ptcg, tables: Tables, facts: Facts) -> bool:
    chosen, found = state.effect.lists[0], False
    for place in range(chosen.count):
        found |= facts_of(state, tables, chosen.cards[place]).energy == facts.energy
    return found


@compiled
def _copies_shown(state: Ptcg, tables: Tables, seat: int, species: int) -> int:
    count = 0
    for card in range(seat * DECK_SIZE, (seat + 1) * DECK_SIZE):
        is_shown = state.cards[card].area in (Area.DISCARD, Area.ACTIVE, Area.BENCH)
        count += is_shown and facts_of(state, tables, card).species == species
    return count


@inlined
def _passes_in_play(state: Ptcg, query: Query, card: int, source: int) -> bool:
    test, slot = query.test, state.cards[card].holder
    pokemon = state.slots[slot]
    if test <= Test.BENCHED:
        return state.cards[card].area == (Area.ACTIVE if test == Test.ACTIVE else Area.BENCH)
    if test == Test.DAMAGED:
        return pokemon.damage > 0
    if test == Test.HAS_ENERGY:
        return total_of(pokemon.supply) > 0
    if test == Test.HAS_TYPE:
        return has_type(pokemon.supply, query.provides)
    if test == Test.PROMOTED_THIS_TURN:
        return pokemon.promoted == state.turn
    if test == Test.ARRIVED_THIS_TURN:
        return pokemon.arrived == state.turn
    if test == Test.HEALED_THIS_TURN:
        return pokemon.healed == state.turn
    if test == Test.WEAKEST:
        return _is_weakest(state, slot, state.cards[source].holder)
    return (ailments_of(state, card) >> (test - Test.POISONED)) & 1 == 1


@inlined
def _passes_test(state: Ptcg, tables: Tables, query: Query, card: int, source: int) -> bool:
    test, held, chosen = query.test, state.cards[card], state.effect.lists[0]
    if test <= Test.CONFUSED:
        return held.holder != NONE and _passes_in_play(state, query, card, source)
    if test <= Test.WAS_FELLED:
        return (held.marks >> (test - Test.FELLED)) & 1 == 1
    if test == Test.IS_THIS:
        return card == source or (held.holder != NONE and held.holder == state.cards[source].holder)
    if test == Test.IS_EACH:
        return card == state.effect.each
    if test == Test.IS_CHOSEN:
        return has_card(chosen, card)
    if test == Test.HOLDS_CHOSEN:
        return held.holder == state.cards[chosen.cards[0]].holder
    facts = tables.facts[held.id]
    if test == Test.TYPE_OF_CHOSEN:
        return _has_type_of_chosen(state, tables, facts)
    if test == Test.ALL_COPIES_SHOWN:
        return _copies_shown(state, tables, 1 - owner_of(card), facts.species) >= MOST_COPIES
    if test == Test.EVOLVES_INTO_CHOSEN:
        return facts.species == facts_of(state, tables, chosen.cards[0]).parent
    if test in (Test.EVOLVES_FROM_THIS, Test.EVOLVES_FROM_EACH):
        below = source if test == Test.EVOLVES_FROM_THIS else state.effect.each
        return facts.parent == facts_of(state, tables, below).species
    return _has_one_like(state, tables, test, card)


@compiled
def _passes(state: Ptcg, tables: Tables, query: Query, card: int, source: int) -> bool:
    if query.gauge and not query.low <= gauge(state, tables, card, query.gauge) <= query.high:
        return False
    return query.test == Test.IN_RANGE or _passes_test(state, tables, query, card, source) != query.negated


@inlined
def matches(state: Ptcg, tables: Tables, query: Query, card: int, source: int) -> bool:
    if not is_of_kind(facts_of(state, tables, card), query.kind):
        return False
    return query.test == Test.NOTHING or _passes(state, tables, query, card, source)
