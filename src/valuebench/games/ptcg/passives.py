"""Continuous effects and triggers: those of the cards in play, and those that linger."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.queries import covers, evaluate, holds
from valuebench.games.ptcg.state import MAX_LINGERING, MAX_TRIGGERS, STALE_BOARD, Ptcg, seat_of
from valuebench.games.ptcg.tables import ANY_KIND, ITSELF, Tables, facts_of, is_of_kind
from valuebench.games.ptcg.terms import NONE, SEATS, Area, Fault

Case = tuple[int, int, int, int, int]  # The aspect, whose, the slot, the other card, the attack.


@compiled
def _applies(
    state: Ptcg, tables: Tables, index: int, case: Case, seat: int, source: int, holder: int
) -> bool:
    aspect, whose, slot, other, attack = case
    passive = tables.passives[index]
    if passive.aspect != aspect or (passive.attack and passive.attack != attack):
        return False
    if passive.against == ITSELF and source != other:
        return False
    if passive.against > ANY_KIND and not is_of_kind(facts_of(state, tables, other), passive.against):
        return False
    if not covers(state, tables, passive.whom, seat, holder, whose, slot):
        return False
    return holds(state, tables, passive.check, seat, source)


@compiled
def queue_trigger(state: Ptcg, index: int, seat: int, source: int, slot: int) -> None:
    if state.trigger_count == MAX_TRIGGERS:
        state.error = Fault.OVERFLOW
        return
    trigger = state.triggers[state.trigger_count]
    trigger.passive, trigger.seat, trigger.source = index, seat, source
    trigger.subject = NONE if slot == NONE else state.slots[slot].card
    state.trigger_count += 1


@compiled
def _apply_run(
    state: Ptcg,
    tables: Tables,
    first: int,
    count: int,
    case: Case,
    seat: int,
    source: int,
    holder: int,
    used: int,
) -> tuple[int, int]:
    """The sum over some passives, and `used` with those added that do not stack. Triggers are queued."""
    total = 0
    for index in range(first, first + count):
        passive = tables.passives[index]
        if not passive.exclusive & used and _applies(state, tables, index, case, seat, source, holder):
            used |= passive.exclusive
            if tables.journal.is_on:
                tables.journal.applied[index] = 1
            if passive.script:
                queue_trigger(state, index, seat, source, case[2])
            else:
                total += evaluate(state, tables, passive.amount, seat, source)
    return total, used


@compiled
def _apply_pokemon(state: Ptcg, tables: Tables, holder: int, case: Case, used: int) -> tuple[int, int]:
    pokemon, total = state.slots[holder], 0
    card, following = pokemon.card, pokemon.attached
    while card != NONE:
        facts, area = facts_of(state, tables, card), state.cards[card].area
        if ((facts.own_passives | facts.wide_passives) >> case[0]) & 1 and area != Area.PRE_EVOLUTION:
            if area != Area.TOOL or not pokemon.tools_muted:
                first, count = facts.first_passive, facts.passives
                more, used = _apply_run(
                    state, tables, first, count, case, seat_of(holder), card, holder, used
                )
                total += more
        card = following
        following = NONE if card == NONE else state.cards[card].next
    return total, used


@compiled
def _apply_all(state: Ptcg, tables: Tables, case: Case) -> int:
    aspect, whose, slot = case[0], case[1], case[2]
    total = used = 0
    if (state.wide_passives >> aspect) & 1:
        for other in range(SEATS):
            player = state.players[whose ^ other]
            for place in range(player.benched + 1):
                holder = player.line[place]
                if holder != NONE and (holder == slot or (state.slots[holder].wide_passives >> aspect) & 1):
                    more, used = _apply_pokemon(state, tables, holder, case, used)
                    total += more
        if state.stadium != NONE:
            facts = facts_of(state, tables, state.stadium)
            first, count = facts.first_passive, facts.passives  # A Stadium is on the side of whom it acts on.
            more, used = _apply_run(state, tables, first, count, case, whose, state.stadium, NONE, used)
            total += more
    else:
        total, used = _apply_pokemon(state, tables, slot, case, used)
    for index in range(state.lingering_count):
        left = state.lingering[index]
        if left.turn == state.turn:
            total += _apply_run(state, tables, left.passive, 1, case, left.seat, NONE, left.slot, used)[0]
    return total


@compiled
def passives_on(state: Ptcg, tables: Tables, aspect: int, slot: int, other: int, attack: int) -> int:
    """The sum of the passives on a Pokémon. `other` is the other card concerned, such as its attacker."""
    if not ((state.wide_passives | state.slots[slot].own_passives) >> aspect) & 1:
        return 0
    return _apply_all(state, tables, (aspect, seat_of(slot), slot, other, attack))


@compiled
def passives_on_player(state: Ptcg, tables: Tables, aspect: int, seat: int, other: int) -> int:
    if not (state.wide_passives >> aspect) & 1:
        return 0
    return _apply_all(state, tables, (aspect, seat, NONE, other, 0))


@compiled
def linger(state: Ptcg, passive: int, turn: int, seat: int, slot: int) -> None:
    if state.lingering_count == MAX_LINGERING:
        state.error = Fault.OVERFLOW
        return
    left = state.lingering[state.lingering_count]
    left.passive, left.turn, left.seat, left.slot = passive, turn, seat, slot
    state.lingering_count += 1
    state.stale |= STALE_BOARD


@compiled
def drop_lingering(state: Ptcg, slot: int) -> None:
    """Drops what has expired and, unless `slot` is NONE, what clings to that Pokémon."""
    kept = 0
    for index in range(state.lingering_count):
        left, place = state.lingering[index], state.lingering[kept]
        if left.turn >= state.turn and (slot == NONE or left.slot != slot):
            place.passive, place.turn, place.seat, place.slot = left.passive, left.turn, left.seat, left.slot
            kept += 1
    if kept < state.lingering_count:
        state.lingering_count = kept
        state.stale |= STALE_BOARD
