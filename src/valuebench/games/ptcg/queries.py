"""Finding cards, and the amounts and checks that are built on that. Only Measure.LIST writes anything.

`seat` is the side that a query is read from, and `source` the card whose effect asks, or NONE.
"""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.energy import counts_as
from valuebench.games.ptcg.opcodes import FALSE, TRUE, Measure, Side, Test
from valuebench.games.ptcg.state import Pile, Ptcg, owner_of, push
from valuebench.games.ptcg.tables import ANY_KIND, Query, Tables, facts_of, is_of_kind
from valuebench.games.ptcg.terms import COUNTER, DECK_SIZE, MAX_OPTIONS, NONE, PILES, SEATS, Area, Fault


@compiled
def may_evolve(state: Ptcg, slot: int) -> bool:
    return state.turn > SEATS and state.slots[slot].arrived != state.turn


@compiled
def _has_species(state: Ptcg, tables: Tables, seat: int, species: int, must_be_ready: bool) -> bool:
    player = state.players[seat]
    for place in range(player.benched + 1):
        slot = player.line[place]
        if slot != NONE and facts_of(state, tables, state.slots[slot].card).species == species:
            if not must_be_ready or may_evolve(state, slot):
                return True
    return False


@compiled
def _passes(state: Ptcg, tables: Tables, test: int, card: int, source: int) -> bool:
    slot, facts, chosen = state.cards[card].holder, facts_of(state, tables, card), state.effect.lists[0]
    if test in (Test.ACTIVE, Test.BENCHED):
        return state.cards[card].area == (Area.ACTIVE if test == Test.ACTIVE else Area.BENCH)
    if test == Test.DAMAGED:
        return state.slots[slot].damage > 0
    if test == Test.HAS_ENERGY:
        return state.slots[slot].supply != 0
    if test == Test.PROMOTED_THIS_TURN:
        return state.slots[slot].promoted == state.turn
    if test == Test.NOT_HOLDING_CHOSEN:
        return slot != state.cards[chosen.cards[0]].holder
    if test == Test.OTHER_TYPE_THAN_CHOSEN:
        return chosen.count == 0 or facts.energy != facts_of(state, tables, chosen.cards[0]).energy
    if test == Test.EVOLVES_FROM_THIS:
        return facts.parent == facts_of(state, tables, source).species
    if test == Test.EVOLVES_INTO_CHOSEN:
        return facts.species == facts_of(state, tables, chosen.cards[0]).parent
    skips = test == Test.CROWNS_A_BASIC
    return _has_species(state, tables, owner_of(card), facts.grandparent if skips else facts.parent, skips)


@inlined
def matches(state: Ptcg, tables: Tables, query: Query, card: int, source: int) -> bool:
    if not is_of_kind(facts_of(state, tables, card), query.kind):
        return False
    return query.test == Test.NOTHING or _passes(state, tables, query.test, card, source)


@inlined
def _tally(state: Ptcg, card: int, measure: int) -> int:
    if measure == Measure.LIST:
        if state.effect.found.count == MAX_OPTIONS:
            state.error = Fault.OVERFLOW
        else:
            push(state.effect.found, card)
    elif measure == Measure.COUNTERS:
        return state.slots[state.cards[card].holder].damage // COUNTER
    elif measure == Measure.UNITS:
        return state.cards[card].units
    return 1


@compiled
def _visit(state: Ptcg, tables: Tables, query: Query, card: int, source: int, measure: int) -> int:
    if not matches(state, tables, query, card, source):
        return 0
    if query.part == NONE:
        return _tally(state, card, measure)
    total, part = 0, state.slots[state.cards[card].holder].attached
    while part != NONE:
        held = state.cards[part]
        if held.area == query.part and is_of_kind(tables.facts[held.id], query.part_kind):
            if query.provides == NONE or counts_as(held.provides, query.provides):
                total += _tally(state, part, measure)
        part = held.next
    return total


@compiled
def single(state: Ptcg, area: int, source: int) -> int:
    """The one card that an area from THIS to TARGETS stands for, or NONE. Of a list, that is the first."""
    if area == Area.SOURCE:
        return source
    if area == Area.THIS:
        slot = state.cards[source].holder
        return NONE if slot == NONE else state.slots[slot].card
    if area == Area.EACH:
        return state.effect.each
    listed = state.effect.lists[area - Area.CHOSEN]
    return listed.cards[0] if listed.count else NONE


@inlined
def _list_pile(state: Ptcg, tables: Tables, pile: Pile, kind: int, excepted: int) -> int:
    """A search of the deck, without a branch for each card."""
    found, count = state.effect.found, 0
    for place in range(pile.count):
        card = found.cards[count] = pile.cards[place]
        count += is_of_kind(facts_of(state, tables, card), kind) & (card != excepted)
    found.count = count
    return count


@inlined
def _scan_side(
    state: Ptcg, tables: Tables, query: Query, owner: int, source: int, measure: int, enough: int
) -> int:
    player, area, total = state.players[owner], query.area, 0
    if area < PILES:
        pile = player.piles[area]
        # A card that is about to be played does not count itself among the hand.
        if measure == Measure.CARDS and query.kind == ANY_KIND and query.test == Test.NOTHING:
            is_among = area == Area.HAND and source != NONE and state.cards[source].area == Area.HAND
            return pile.count - (1 if is_among and owner_of(source) == owner else 0)
        if measure == Measure.LIST and query.test == Test.NOTHING and query.side != Side.BOTH:
            return _list_pile(state, tables, pile, query.kind, source if area == Area.HAND else NONE)
        for place in range(pile.count):
            card = pile.cards[place]
            if matches(state, tables, query, card, source) and (card != source or area != Area.HAND):
                total += _tally(state, card, measure)
                if total >= enough:
                    break
    elif area in (Area.PLAYED, Area.FALLEN):
        bits, card = player.played if area == Area.PLAYED else player.fallen, owner * DECK_SIZE
        while bits:
            if bits & 1 and matches(state, tables, query, card, source):
                total += _tally(state, card, measure)
            bits, card = bits >> 1, card + 1
    else:
        for place in range(1 if area == Area.BENCH else 0, 1 if area == Area.ACTIVE else player.benched + 1):
            if player.line[place] != NONE and total < enough:
                total += _visit(state, tables, query, state.slots[player.line[place]].card, source, measure)
    return total


@compiled
def scan(state: Ptcg, tables: Tables, index: int, seat: int, source: int, measure: int, enough: int) -> int:
    """The measure, summed over the query's cards. It may stop once that is `enough`."""
    query, total = tables.queries[index], 0
    area = query.area
    if area in (Area.CHOSEN, Area.TARGETS):
        listed = state.effect.lists[area - Area.CHOSEN]
        for place in range(listed.count):
            total += _visit(state, tables, query, listed.cards[place], source, measure)
    elif area == Area.STADIUM or Area.THIS <= area <= Area.EACH:
        card = state.stadium if area == Area.STADIUM else single(state, area, source)
        if card != NONE:
            total = _visit(state, tables, query, card, source, measure)
    else:
        is_both = query.side == Side.BOTH
        owner = state.first if is_both else seat ^ (query.side == Side.THEIRS)
        for other in range(SEATS if is_both else 1):
            total += _scan_side(state, tables, query, owner ^ other, source, measure, enough)
    return total


@compiled
def covers(state: Ptcg, tables: Tables, index: int, seat: int, holder: int, whose: int, slot: int) -> bool:
    """Whether the query includes the Pokémon in `slot`, or under PLAYER the player `whose`.

    `holder` is the slot that THIS stands for.
    """
    query = tables.queries[index]
    if not query.side & (Side.MINE if whose == seat else Side.THEIRS):
        return False
    if query.area == Area.PLAYER:
        return True
    card = state.slots[slot].card
    if query.area == Area.THIS:
        if slot != holder:
            return False
    elif query.area != Area.IN_PLAY and query.area != state.cards[card].area:
        return False
    return matches(state, tables, query, card, NONE)


@compiled
def _sum_terms(state: Ptcg, tables: Tables, index: int, seat: int, source: int) -> int:
    total = 0
    while index:
        term = tables.terms[index]
        measure = term.measure
        if measure == Measure.ONE:
            value = 1
        elif measure < Measure.ONE:
            value = scan(state, tables, term.query, seat, source, measure, term.cap)
        elif measure == Measure.NUMBER:
            value = state.effect.number
        elif measure == Measure.ROUNDS:
            value = state.effect.rounds
        elif measure == Measure.AFFECTED:
            value = state.effect.affected
        elif measure == Measure.USED_UP:
            value = 1 if state.shared_spent & facts_of(state, tables, source).shared_use else 0
        elif measure == Measure.TURN:
            value = state.turn
        else:
            value = state.players[seat].bench_size - state.players[seat].benched
        total += term.scale * min(value, term.cap)
        index = term.plus
    return total


@inlined
def evaluate(state: Ptcg, tables: Tables, index: int, seat: int, source: int) -> int:
    term = tables.terms[index]
    if term.measure == Measure.ONE and term.plus == 0:  # Most are constants, and row 0 is zero.
        return term.scale
    return _sum_terms(state, tables, index, seat, source)


@compiled
def holds(state: Ptcg, tables: Tables, index: int, seat: int, source: int) -> bool:
    while index not in (TRUE, FALSE):
        check = tables.checks[index]
        reached = evaluate(state, tables, check.amount, seat, source) >= check.least
        index = check.if_true if reached else check.if_false
    return index == TRUE
