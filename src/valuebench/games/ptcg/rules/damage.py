"""Damage, damage counters and healing."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.journal import log
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.reflips import flip_redoably
from valuebench.games.ptcg.rules.state import Fate, Mark, Ptcg, seat_of
from valuebench.games.ptcg.rules.terms import COUNTER, EVERYONE, NONE, Area, Event
from valuebench.games.ptcg.rules.zones import move

RESISTANCE: Final = 30
CONFUSION_DAMAGE: Final = 30
_MOST_DAMAGE: Final = 30_000  # Far past any HP, and within a field's range.


@compiled
def _after_weakness(state: Ptcg, tables: Tables, card: int, target: int, damage: int, flags: int) -> int:
    types, facts = facts_of(state, tables, card).types, facts_of(state, tables, state.slots[target].card)
    changed = passives_on(state, tables, Aspect.WEAKNESS, target, card, 0)
    weakness = changed if changed else facts.weakness
    if weakness != NONE and (types >> weakness) & 1 and not flags & Flag.IGNORE_WEAKNESS:
        if not passives_on(state, tables, Aspect.NO_WEAKNESS, target, card, 0):
            damage *= 2
    if facts.resistance != NONE and (types >> facts.resistance) & 1 and not flags & Flag.IGNORE_RESISTANCE:
        damage -= RESISTANCE
    return damage


@compiled
def _after_defences(state: Ptcg, tables: Tables, card: int, target: int, damage: int) -> int:
    if passives_on(state, tables, Aspect.BLOCKS_DAMAGE, target, card, 0):
        return 0
    damage += passives_on(state, tables, Aspect.DAMAGE_TAKEN, target, card, 0)
    if 0 < passives_on(state, tables, Aspect.BLOCKS_FROM, target, card, 0) <= damage:
        return 0
    return 0 if damage <= passives_on(state, tables, Aspect.BLOCKS_UP_TO, target, card, 0) else damage


@compiled
def damage_done(state: Ptcg, tables: Tables, attacker: int, target: int, damage: int, flags: int) -> int:
    """Return an attack's final damage, before any coin. The attacker and the target are slots."""
    if damage <= 0:
        return 0
    card, defender = state.slots[attacker].card, state.slots[target].card
    is_foe, is_active = seat_of(attacker) != seat_of(target), state.cards[defender].area == Area.ACTIVE
    damage += passives_on(state, tables, Aspect.DAMAGE_DONE, attacker, defender, 0)
    if is_foe and is_active:
        damage += passives_on(state, tables, Aspect.BONUS_DAMAGE, attacker, defender, 0)
    if is_active and damage > 0:
        damage = _after_weakness(state, tables, card, target, damage, flags)
    if damage > 0 and not flags & Flag.IGNORE_EFFECTS:
        damage = _after_defences(state, tables, card, target, damage)
    return max(0, damage)


@compiled
def wound(state: Ptcg, tables: Tables, slot: int, damage: int, as_counters: bool) -> None:
    pokemon = state.slots[slot]
    pokemon.damage = min(pokemon.damage + damage, _MOST_DAMAGE)
    if pokemon.damage >= pokemon.max_hp:
        state.unsettled = 1
    log(tables, Event.HP_CHANGE, pokemon.card, -damage, 1 if as_counters else 0)


@compiled
def _discard_used_tools(state: Ptcg, tables: Tables, slot: int) -> None:
    card = state.slots[slot].attached
    while card != NONE:
        held, following = state.cards[card], state.cards[card].next
        if held.area == Area.TOOL and held.marks & Mark.USED:
            move(state, tables, card, Area.DISCARD, EVERYONE)
        card = following


@compiled
def hit(state: Ptcg, tables: Tables, attacker: int, target: int, amount: int, flags: int) -> int:
    """Do an attack's damage, and return it."""
    card, pokemon = state.slots[attacker].card, state.slots[target]
    damage = damage_done(state, tables, attacker, target, amount, flags)
    passives_on(state, tables, Aspect.SPENT_BY_HIT, target, card, 0)
    if damage and passives_on(state, tables, Aspect.BLOCKS_ON_HEADS, target, card, 0):
        heads = flip_redoably(state, tables, seat_of(target), 1)
        if state.prompt.is_open:
            if flags & Flag.ASIDE and state.prompt.context_card != NONE:
                state.prompt.effect_card = state.prompt.context_card
            return 0
        state.effect.heads = heads  # The official engine keeps one count, whoever flips.
        if heads and not flags & Flag.IGNORE_EFFECTS:
            if flags & Flag.ASIDE:  # Then not even a zero is logged.
                return 0
            damage = 0
    state.cards[pokemon.card].marks |= Mark.WAS_WHOLE * (pokemon.damage == 0)
    was_standing = pokemon.damage < pokemon.max_hp
    wound(state, tables, target, damage, False)
    if damage and was_standing:
        pokemon.hit = damage + (pokemon.hit if pokemon.hit_turn == state.turn else 0)
        pokemon.hit_turn = state.turn
        if pokemon.damage >= pokemon.max_hp:
            state.cards[pokemon.card].marks |= Mark.FELLED_IN_FRONT * (
                state.cards[pokemon.card].area == Area.ACTIVE
            )
            state.cards[pokemon.card].marks |= Mark.OVERCOME | Mark.FELLED * (seat_of(target) != state.mover)
        passives_on(state, tables, Aspect.ON_DAMAGED, target, card, 0)
    if pokemon.tools:
        _discard_used_tools(state, tables, target)
    return damage


@compiled
def endure(state: Ptcg, tables: Tables, slot: int) -> None:
    """Apply the effects that may leave 10 HP to a Pokémon whose last HP an attack has taken."""
    pokemon = state.slots[slot]
    held, attacker = state.cards[pokemon.card], state.attacker
    if not held.marks & Mark.OVERCOME or pokemon.fate == Fate.DOOMED or pokemon.damage < pokemon.max_hp:
        return
    held.marks &= ~Mark.OVERCOME
    was_whole = held.marks & Mark.WAS_WHOLE != 0 and pokemon.damage == pokemon.hit
    if was_whole and passives_on(state, tables, Aspect.ENDURES, slot, attacker, 0):
        leave_ten_hp(state, slot)
        _discard_used_tools(state, tables, slot)
    else:
        passives_on(state, tables, Aspect.ON_LAST_HP_LOST, slot, attacker, 0)


@compiled
def leave_ten_hp(state: Ptcg, slot: int) -> None:
    pokemon = state.slots[slot]
    pokemon.damage = pokemon.max_hp - COUNTER
    state.cards[pokemon.card].marks &= ~(Mark.FELLED | Mark.FELLED_IN_FRONT)


@compiled
def heal(state: Ptcg, tables: Tables, slot: int, most: int, moves_counters: bool) -> int:
    pokemon = state.slots[slot]
    healed = min(most, pokemon.damage)
    pokemon.damage -= healed
    if healed and not moves_counters:
        pokemon.healed = state.turn
    log(tables, Event.HP_CHANGE, pokemon.card, healed, 0)
    return healed
