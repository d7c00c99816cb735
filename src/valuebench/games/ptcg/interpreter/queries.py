"""Finds cards, and evaluates the amounts and checks built on that. Only Measure.LIST writes anything.

`seat` is the side that a query is read from, and `source` the card whose effect asks, or NONE.
"""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.interpreter.filters import gauge, matches
from valuebench.games.ptcg.interpreter.opcodes import FALSE, TRUE, Measure, Side, Test
from valuebench.games.ptcg.interpreter.tables import ANY_KIND, Query, Tables, facts_of, is_of_kind
from valuebench.games.ptcg.rules.energy import counts_as
from valuebench.games.ptcg.rules.state import Origin, Pile, Ptcg, bit_of, owner_of, push
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MAX_OPTIONS, NONE, PILES, SEATS, Area, Fault


@inlined
def _measure_card(state: Ptcg, tables: Tables, card: int, measure: int) -> int:
    if measure == Measure.LIST:
        if state.effect.found.count == MAX_OPTIONS:
            state.error = Fault.OVERFLOW
        else:
            push(state.effect.found, card)
    elif measure != Measure.CARDS:
        return gauge(state, tables, card, measure)
    return 1


@compiled
def _visit(state: Ptcg, tables: Tables, query: Query, card: int, source: int, measure: int) -> int:
    if not matches(state, tables, query, card, source):
        return 0
    if query.part == NONE:
        return _measure_card(state, tables, card, measure)
    total, slot = 0, state.cards[card].holder
    part = NONE if slot == NONE else state.slots[slot].attached
    while part != NONE:
        held = state.cards[part]
        is_there = held.area != Area.PRE_EVOLUTION if query.part == Area.ATTACHED else held.area == query.part
        if is_there and is_of_kind(tables.facts[held.id], query.part_kind):
            if query.provides == NONE or counts_as(held.provides, query.provides):
                total += _measure_card(state, tables, part, measure)
        part = held.next
    return total


@compiled
def single(state: Ptcg, area: int, source: int) -> int:
    """Return the one card that an area from THIS to TARGETS stands for, or NONE. A list gives its first."""
    if area == Area.SOURCE:
        return source
    if area == Area.ATTACKER:
        has_evolved = state.attacker != NONE and state.cards[state.attacker].area == Area.PRE_EVOLUTION
        return NONE if has_evolved else state.attacker
    if area == Area.THIS:
        slot = state.cards[source].holder
        return NONE if slot == NONE else state.slots[slot].card
    if area == Area.LAST_ATTACKER:
        return state.players[state.effect.seat].last_attacker
    if area == Area.EACH:
        return state.effect.each
    listed = state.effect.lists[area - Area.CHOSEN]
    return listed.cards[0] if listed.count else NONE


@inlined
def _list_pile(state: Ptcg, tables: Tables, pile: Pile, kind: int, excepted: int) -> int:
    """List a pile's cards of one kind without branching on each, and return their number."""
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
                total += _measure_card(state, tables, card, measure)
                if total >= enough:
                    break
    elif area in (Area.PLAYED, Area.FALLEN):
        bits, card = player.played if area == Area.PLAYED else player.fallen, owner * DECK_SIZE
        while bits:
            if bits & 1 and matches(state, tables, query, card, source):
                total += _measure_card(state, tables, card, measure)
            bits, card = bits >> 1, card + 1
    else:
        for place in range(1 if area == Area.BENCH else 0, 1 if area == Area.ACTIVE else player.benched + 1):
            if player.line[place] != NONE and total < enough:
                total += _visit(state, tables, query, state.slots[player.line[place]].card, source, measure)
    return total


@compiled
def scan(state: Ptcg, tables: Tables, index: int, seat: int, source: int, measure: int, enough: int) -> int:
    """Return the measure summed over the query's cards. It may stop once the sum is `enough`."""
    query, total = tables.queries[index], 0
    area = query.area
    if area in (Area.CHOSEN, Area.TARGETS):
        listed = state.effect.lists[area - Area.CHOSEN]
        for place in range(listed.count):
            total += _visit(state, tables, query, listed.cards[place], source, measure)
    elif area == Area.STADIUM or Area.THIS <= area <= Area.EACH:
        card = state.stadium if area == Area.STADIUM else single(state, area, source)
        if card != NONE and (area != Area.STADIUM or (query.side >> (owner_of(card) ^ seat)) & 1):
            total = _visit(state, tables, query, card, source, measure)
    else:
        is_both = query.side == Side.BOTH
        owner = state.first if is_both else seat ^ (query.side == Side.THEIRS)
        for other in range(SEATS if is_both else 1):
            total += _scan_side(state, tables, query, owner ^ other, source, measure, enough)
    return total


@compiled
def covers(state: Ptcg, tables: Tables, index: int, seat: int, holder: int, whose: int, slot: int) -> bool:
    """Return whether the query includes the Pokémon in `slot`, or under PLAYER the player `whose`.

    `holder` is the slot that THIS stands for. With a part, the Pokémon must have one.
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
    source = NONE if holder == NONE else state.slots[holder].card
    return _visit(state, tables, query, card, source, Measure.CARDS) > 0


@inlined
def _read_scalar(state: Ptcg, tables: Tables, measure: int, seat: int, source: int) -> int:
    effect = state.effect
    if measure == Measure.HEADS:
        return effect.heads
    if measure == Measure.ROUNDS:
        return effect.rounds
    if measure == Measure.MEMO:
        return effect.memo
    if measure == Measure.AFFECTED:
        return effect.affected
    if measure == Measure.COST:
        return effect.cost
    if measure == Measure.IN_ATTACK:
        return 1 if effect.pc and effect.origin == Origin.ATTACK else 0
    if measure == Measure.IS_COPY:
        if not (effect.pc and state.attack):
            return 0
        own = facts_of(state, tables, state.attacker).attacks
        return 0 if effect.attack == state.attack and state.attack in (own[0], own[1]) else 1
    if measure == Measure.USED_UP:
        shared = state.shared_spent & facts_of(state, tables, source).shared_use
        return 1 if shared | state.players[seat].spent & bit_of(source) else 0
    if measure == Measure.TURN:
        return state.turn
    if measure == Measure.GOES_FIRST:
        return 1 if state.first == seat else 0
    if measure == Measure.SEAT:
        return seat
    if measure == Measure.THEIR_LAST_PRIZES:
        return state.players[1 - seat].prizes_taken
    if measure == Measure.LAST_ATTACK:
        return state.players[seat].last_attack
    player = state.players[seat ^ (measure == Measure.THEIR_BENCH_ROOM)]
    return player.bench_size - player.benched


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
        else:
            value = _read_scalar(state, tables, measure, seat, source)
        total += term.scale * min(value, term.cap)
        index = term.plus
    return total


@inlined
def evaluate(state: Ptcg, tables: Tables, index: int, seat: int, source: int) -> int:
    """Return the amount that starts at the term `index`."""
    term = tables.terms[index]
    if term.measure == Measure.ONE and term.plus == 0:  # Most are constants, and row 0 is zero.
        return term.scale
    return _sum_terms(state, tables, index, seat, source)


@compiled
def holds(state: Ptcg, tables: Tables, index: int, seat: int, source: int) -> bool:
    """Return whether the chain of checks that starts at `index` holds."""
    while index not in (TRUE, FALSE):
        check = tables.checks[index]
        reached = evaluate(state, tables, check.amount, seat, source) >= check.least
        index = check.if_true if reached else check.if_false
    return index == TRUE
