"""Damage, damage counters, healing and Special Conditions."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.journal import flip, log
from valuebench.games.ptcg.opcodes import Aspect, Flag
from valuebench.games.ptcg.passives import passives_on
from valuebench.games.ptcg.state import Ptcg, seat_of
from valuebench.games.ptcg.tables import Tables, facts_of
from valuebench.games.ptcg.terms import COUNTER, NONE, SEATS, Ailment, Area, Event
from valuebench.games.ptcg.zones import recover

RESISTANCE: Final = 30
CONFUSION_DAMAGE: Final = 30
_BURN_DAMAGE: Final = 20
_EXCLUSIVE_AILMENTS: Final = 1 << Ailment.ASLEEP | 1 << Ailment.PARALYZED | 1 << Ailment.CONFUSED


@compiled
def _after_weakness(state: Ptcg, tables: Tables, card: int, target: int, damage: int, flags: int) -> int:
    energy, facts = facts_of(state, tables, card).energy, facts_of(state, tables, state.slots[target].card)
    changed = passives_on(state, tables, Aspect.WEAKNESS, target, card, 0)
    if (changed if changed else facts.weakness) == energy and not flags & Flag.IGNORE_WEAKNESS:
        if not passives_on(state, tables, Aspect.NO_WEAKNESS, target, card, 0):
            damage *= 2
    if facts.resistance == energy and not flags & Flag.IGNORE_RESISTANCE:
        damage -= RESISTANCE
    return damage


@compiled
def damage_done(state: Ptcg, tables: Tables, attacker: int, target: int, damage: int, flags: int) -> int:
    """What an attack's damage comes to. The attacker and the target are slots."""
    if damage <= 0:
        return 0
    card, defender = state.slots[attacker].card, state.slots[target].card
    is_foe, is_active = seat_of(attacker) != seat_of(target), state.cards[defender].area == Area.ACTIVE
    damage += passives_on(state, tables, Aspect.DAMAGE_DONE, attacker, defender, 0)
    if is_foe and is_active:
        damage += passives_on(state, tables, Aspect.BONUS_DAMAGE, attacker, defender, 0)
    if is_active and damage > 0:
        damage = _after_weakness(state, tables, card, target, damage, flags)
    if is_foe and not flags & Flag.IGNORE_EFFECTS:
        if passives_on(state, tables, Aspect.BLOCKS_DAMAGE, target, card, 0):
            return 0
        damage += passives_on(state, tables, Aspect.DAMAGE_TAKEN, target, card, 0)
    return max(0, damage)


@compiled
def wound(state: Ptcg, tables: Tables, slot: int, damage: int, as_counters: bool) -> None:
    pokemon = state.slots[slot]
    pokemon.damage += damage
    if pokemon.damage >= pokemon.max_hp:
        state.unsettled = 1
    log(tables, Event.HP_CHANGE, pokemon.card, -damage, 1 if as_counters else 0)


@compiled
def heal(state: Ptcg, tables: Tables, slot: int, most: int) -> int:
    pokemon = state.slots[slot]
    healed = min(most, pokemon.damage)
    pokemon.damage -= healed
    log(tables, Event.HP_CHANGE, pokemon.card, healed, 0)
    return healed


@compiled
def has_ailment(state: Ptcg, seat: int, ailment: int) -> bool:
    return (state.players[seat].ailments >> ailment) & 1 == 1


@compiled
def afflict(state: Ptcg, tables: Tables, slot: int, ailment: int) -> None:
    seat, card = seat_of(slot), state.slots[slot].card
    if has_ailment(state, seat, ailment) or passives_on(state, tables, Aspect.BLOCKS_AILMENTS, slot, NONE, 0):
        return
    if (_EXCLUSIVE_AILMENTS >> ailment) & 1:
        recover(state, tables, card, _EXCLUSIVE_AILMENTS)
    state.players[seat].ailments |= 1 << ailment
    log(tables, Event.POISONED + ailment, card, 0, 0)


@compiled
def _check_up(state: Ptcg, tables: Tables, seat: int, ailment: int) -> None:
    slot = state.players[seat].line[0]
    if slot == NONE or not has_ailment(state, seat, ailment):
        return
    if ailment in (Ailment.POISONED, Ailment.BURNED):
        wound(state, tables, slot, COUNTER if ailment == Ailment.POISONED else _BURN_DAMAGE, False)
    if ailment in (Ailment.BURNED, Ailment.ASLEEP):
        ends = flip(state, tables, seat) == 1
    else:
        ends = ailment == Ailment.PARALYZED and seat == state.mover
    if ends:
        recover(state, tables, state.slots[slot].card, 1 << ailment)


@compiled
def check_ailments(state: Ptcg, tables: Tables) -> None:
    """The Special Conditions' part of Pokémon Checkup."""
    for ailment in range(Ailment.CONFUSED):
        for other in range(SEATS):
            _check_up(state, tables, state.first ^ other, ailment)
