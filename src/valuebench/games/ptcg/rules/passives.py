"""Continuous effects and triggers: those of the cards in play, and those that linger."""

from valuebench.engine.jit import compiled, wide
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.queries import covers, evaluate, holds
from valuebench.games.ptcg.interpreter.tables import (
    ANY_KIND,
    ITSELF,
    MAX_OPS,
    Passive,
    Ran,
    Tables,
    Trait,
    facts_of,
    is_of_kind,
)
from valuebench.games.ptcg.rules.state import (
    EVERY_TURN,
    MAX_LINGERING,
    STALE_BOARD,
    Lingering,
    Mark,
    Origin,
    Precedence,
    Ptcg,
    comes_before,
    owner_of,
    seat_of,
)
from valuebench.games.ptcg.rules.terms import NONE, SEATS, Area, Fault
from valuebench.games.ptcg.rules.triggers import queue_trigger, sort_triggers

Case = tuple[int, int, int, int, int]  # The aspect, whose, the slot, the other card, the attack.


@compiled
def is_muted(state: Ptcg, tables: Tables, card: int) -> bool:
    return facts_of(state, tables, card).traits & Trait.MUTED != 0


@compiled
def _has_lapsed(state: Ptcg, passive: Passive, source: int) -> bool:
    """Return whether a continuous effect is applied only after the one that makes effects lapse.

    Those that mute come before most others, in the order in which their cards came into play.
    """
    is_ability = passive.origin == Origin.ABILITY
    if passive.aspect == Aspect.ABILITIES_MUTED and not passive.is_late:
        cause, held = state.passives_lapse - 1, state.cards[source]
        if is_ability:
            return comes_before(state, cause, held.holder)
        return state.slots[cause].precedence == Precedence.USUAL and state.slots[cause].entered < held.since
    if passive.aspect in (Aspect.ENERGY_UNITS, Aspect.ANY_ENERGY_TYPE):
        return is_ability
    return passive.aspect not in (Aspect.BLOCKS_ABILITIES, Aspect.ENDURES)


@compiled
def _is_lost(state: Ptcg, tables: Tables, passive: Passive, source: int, slot: int) -> bool:
    """Return whether a continuous effect is muted, or is blocked from the Pokémon in that slot."""
    origin, aspect = passive.origin, passive.aspect
    if origin == Origin.ABILITY and aspect != Aspect.BLOCKS_ABILITIES and is_muted(state, tables, source):
        return True
    if state.passives_lapse and _has_lapsed(state, passive, source):
        return True
    if (
        slot == NONE
        or seat_of(slot) == owner_of(source)
        or source == state.stadium
        or aspect == Aspect.PRIZES
    ):
        return False
    pokemon = state.slots[slot]
    return (pokemon.own_passives >> Aspect.BLOCKS_ABILITIES) & 1 == 1


@compiled
def _applies(
    state: Ptcg, tables: Tables, index: int, case: Case, seat: int, source: int, holder: int
) -> bool:
    aspect, whose, slot, other, attack = case
    passive = tables.passives[index]
    if passive.aspect != aspect or (passive.attack and passive.attack != attack):
        return False
    if passive.foes_only and owner_of(other) == whose:
        return False
    if passive.against == ITSELF and source != other:
        return False
    if passive.against > ANY_KIND and (
        other == NONE or not is_of_kind(facts_of(state, tables, other), passive.against)
    ):
        return False
    if (
        passive.origin >= Origin.ABILITY
        and not passive.script
        and _is_lost(state, tables, passive, source, slot)
    ):
        return False
    if not covers(state, tables, passive.whom, seat, holder, whose, slot):
        return False
    return holds(state, tables, passive.check, seat, source)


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
    """Sum a run of passives and queue its triggers. Also return `used`, with those that do not stack."""
    total = 0
    for index in range(first, first + count):
        passive = tables.passives[index]
        if not passive.exclusive & used and _applies(state, tables, index, case, seat, source, holder):
            if passive.exclusive and not (passive.script and is_muted(state, tables, source)):
                used |= passive.exclusive  # A muted trigger is dropped later, so another copy's must count.
            if tables.journal.is_on:
                tables.journal.marks[MAX_OPS + index] = Ran.AT_ALL
            if passive.once:
                state.cards[source].marks |= Mark.USED
            if passive.script:
                owner = seat if source == state.stadium else owner_of(source)
                queue_trigger(state, index, owner, source, holder if case[2] == NONE else case[2])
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
def side_of(left: Lingering) -> int:
    return owner_of(left.source) if left.slot == NONE else seat_of(left.slot)


@compiled
def _apply_all(state: Ptcg, tables: Tables, case: Case) -> int:
    aspect, whose, slot = case[0], case[1], case[2]
    total = used = 0
    waiting = state.trigger_count
    if (state.wide_passives >> aspect) & 1:
        for other in range(SEATS):
            player = state.players[other]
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
        if left.turn in (wide(state.turn), EVERY_TURN) and left.attack in (0, case[4]):
            total += _apply_run(
                state, tables, left.passive, 1, case, side_of(left), left.source, left.slot, used
            )[0]
    if state.trigger_count > waiting + 1:
        sort_triggers(state, tables, waiting)
    return total


@compiled
def passives_on(state: Ptcg, tables: Tables, aspect: int, slot: int, other: int, attack: int) -> int:
    """Sum the passives on a Pokémon. `other` is the other card concerned, such as its attacker."""
    if not ((state.wide_passives | state.slots[slot].own_passives) >> aspect) & 1:
        return 0
    return _apply_all(state, tables, (aspect, seat_of(slot), slot, other, attack))


@compiled
def passives_on_player(state: Ptcg, tables: Tables, aspect: int, seat: int, other: int) -> int:
    if not (state.wide_passives >> aspect) & 1:
        return 0
    return _apply_all(state, tables, (aspect, seat, NONE, other, 0))


@compiled
def trigger_card(state: Ptcg, tables: Tables, aspect: int, card: int) -> None:
    """Queue the triggers of a card that is not in play."""
    facts = facts_of(state, tables, card)
    for index in range(facts.first_passive, facts.first_passive + facts.passives):
        if tables.passives[index].aspect == aspect:
            queue_trigger(state, index, owner_of(card), card, NONE)


@compiled
def linger(state: Ptcg, passive: int, turn: int, attack: int, slot: int, source: int) -> None:
    if state.lingering_count == MAX_LINGERING:
        state.error = Fault.OVERFLOW
        return
    left = state.lingering[state.lingering_count]
    left.passive, left.turn, left.attack = passive, turn, attack
    left.slot, left.source = slot, source
    state.lingering_count += 1
    state.stale |= STALE_BOARD


@compiled
def catch_newcomer(state: Ptcg, tables: Tables, slot: int) -> None:
    """Put on a Pokémon that has just come into play or evolved what waits for it, unless it is shielded."""
    for index in range(state.lingering_count):
        left = state.lingering[index]
        waits = tables.passives[left.passive].reaches_newcomers and left.slot == NONE
        is_due = waits and left.turn == state.turn and owner_of(left.source) != seat_of(slot)
        if is_due and not passives_on(state, tables, Aspect.BLOCKS_EFFECTS, slot, left.source, 0):
            linger(state, left.passive, left.turn, left.attack, slot, left.source)


@compiled
def drop_lingering(state: Ptcg, tables: Tables, slot: int, is_switch: bool) -> None:
    """Drop what has expired and, unless `slot` is NONE, what clings to that Pokémon."""
    kept = 0
    for index in range(state.lingering_count):
        left, place = state.lingering[index], state.lingering[kept]
        outlasts = is_switch and tables.passives[left.passive].outlasts_switch != 0
        if left.turn >= state.turn and (slot == NONE or left.slot != slot or outlasts):
            place.passive, place.turn, place.attack = left.passive, left.turn, left.attack
            place.slot, place.source = left.slot, left.source
            kept += 1
    if kept < state.lingering_count:
        state.lingering_count = kept
        state.stale |= STALE_BOARD
