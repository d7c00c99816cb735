"""Brings up to date what the state caches of continuous effects: Abilities, Energy, HP and Bench size.

Queries read these fields and never the passives, so that passives can ask queries without recursion.
"""

from typing import Final

from valuebench.engine.jit import compiled, lowest_bit
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of, is_of_kind
from valuebench.games.ptcg.rules.ailments import blocked_ailments
from valuebench.games.ptcg.rules.board import note_energy, recover
from valuebench.games.ptcg.rules.energy import with_units
from valuebench.games.ptcg.rules.muting import mute, restore_first_regained
from valuebench.games.ptcg.rules.passives import passives_on, passives_on_player
from valuebench.games.ptcg.rules.state import STALE_BOARD, Precedence, Ptcg, Regained
from valuebench.games.ptcg.rules.terms import EVERYONE, LINE, NONE, SEATS, USUAL_BENCH, Area
from valuebench.games.ptcg.rules.zones import move

_CACHED: Final = sum(
    1 << aspect
    for aspect in (
        Aspect.MAX_HP,
        Aspect.ENERGY_UNITS,
        Aspect.TOOLS_MUTED,
        Aspect.ABILITIES_MUTED,
        Aspect.MORE_TOOLS,
    )
)


@compiled
def _gather_passives(state: Ptcg, tables: Tables, slot: int) -> bool:
    """Cache the aspects of the Pokémon's passives, and return whether those on others have changed."""
    pokemon, own, wide = state.slots[slot], 0, 0
    pokemon.tools = 0
    if pokemon.card != NONE:
        facts, card = facts_of(state, tables, pokemon.card), pokemon.attached
        own, wide = facts.own_passives, facts.wide_passives
        while card != NONE:
            held = state.cards[card]
            if held.area != Area.PRE_EVOLUTION:
                own |= tables.facts[held.id].own_passives
                wide |= tables.facts[held.id].wide_passives
                pokemon.tools += held.area == Area.TOOL
            card = held.next
    changed = wide != pokemon.wide_passives
    pokemon.own_passives, pokemon.wide_passives = own, wide
    return changed


@compiled
def _gather_wide_passives(state: Ptcg, tables: Tables) -> None:
    wide = 0 if state.stadium == NONE else facts_of(state, tables, state.stadium).wide_passives
    for slot in range(SEATS * LINE):
        wide |= state.slots[slot].wide_passives
    for index in range(state.lingering_count):
        wide |= 1 << tables.passives[state.lingering[index].passive].aspect
    state.wide_passives = wide


@compiled
def _max_hp(state: Ptcg, tables: Tables, slot: int) -> int:
    """Return the Pokémon's full HP. An Ability that was muted adds its type too late to count here."""
    pokemon = state.slots[slot]
    held = state.cards[pokemon.card]
    form, facts = held.id, tables.facts[held.id]
    if pokemon.precedence != Precedence.USUAL and facts.types != tables.facts[facts.muted].types:
        held.id = facts.muted
    extra = passives_on(state, tables, Aspect.MAX_HP, slot, NONE, 0)
    held.id = form
    return facts.hp + extra


@compiled
def _derive(state: Ptcg, tables: Tables, slot: int) -> None:
    pokemon = state.slots[slot]
    supply, card, misfit = 0, pokemon.attached, NONE
    while card != NONE:
        held = state.cards[card]
        if held.area == Area.ENERGY:
            note_energy(state, tables, card)
            supply = with_units(supply, held.provides, held.units)
            misfit = (
                misfit
                if is_of_kind(facts_of(state, tables, pokemon.card), tables.facts[held.id].fits)
                else card
            )
        card = held.next
    if misfit != NONE:  # That makes the slot stale again, and so the next one goes in turn.
        move(state, tables, misfit, Area.DISCARD, EVERYONE)
    pokemon.supply = supply
    pokemon.tools_muted = (
        pokemon.tools > 0 and passives_on(state, tables, Aspect.TOOLS_MUTED, slot, NONE, 0) > 0
    )
    pokemon.max_hp = _max_hp(state, tables, slot)
    if pokemon.damage >= pokemon.max_hp or pokemon.tools > 1:
        state.unsettled = 1


@compiled
def refresh(state: Ptcg, tables: Tables) -> None:
    """Bring every stale cached field up to date."""
    if state.regained == Regained.JUST_NOW:
        restore_first_regained(state)
    stale, state.stale = state.stale, 0
    board_changed, before = stale >= STALE_BOARD, state.wide_passives
    bits = stale & (STALE_BOARD - 1)
    while bits:
        board_changed |= _gather_passives(state, tables, lowest_bit(bits))
        bits &= bits - 1
    if board_changed:
        _gather_wide_passives(state, tables)
    either = before | state.wide_passives
    if (either >> Aspect.ABILITIES_MUTED) & 1:
        mute(state, tables)
        board_changed = True
    bits = STALE_BOARD - 1 if board_changed and either & _CACHED else stale & (STALE_BOARD - 1)
    while bits:
        if state.slots[lowest_bit(bits)].card != NONE:
            _derive(state, tables, lowest_bit(bits))
        bits &= bits - 1
    if (either >> Aspect.BENCH_SIZE) & 1:
        for seat in range(SEATS):
            player = state.players[seat]
            player.bench_size = USUAL_BENCH + passives_on_player(state, tables, Aspect.BENCH_SIZE, seat, NONE)
            if player.benched > player.bench_size:
                state.unsettled = 1
    for other in range(SEATS):
        player = state.players[other]
        if player.ailments:
            recover(
                state,
                tables,
                state.slots[player.line[0]].card,
                blocked_ailments(state, tables, player.line[0]),
            )
