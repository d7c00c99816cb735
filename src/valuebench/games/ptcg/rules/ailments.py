"""Special Conditions, and their part of Pokémon Checkup."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.board import recover
from valuebench.games.ptcg.rules.damage import wound
from valuebench.games.ptcg.rules.journal import flip, log
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.state import Ptcg, seat_of
from valuebench.games.ptcg.rules.terms import COUNTER, EVERY_AILMENT, NONE, SEATS, Ailment, Event

_BURN_COUNTERS: Final = 2
_EXCLUSIVE: Final = 1 << Ailment.ASLEEP | 1 << Ailment.PARALYZED | 1 << Ailment.CONFUSED


@compiled
def has_ailment(state: Ptcg, seat: int, ailment: int) -> bool:
    return (state.players[seat].ailments >> ailment) & 1 == 1


@compiled
def blocked_ailments(state: Ptcg, tables: Tables, slot: int) -> int:
    if passives_on(state, tables, Aspect.BLOCKS_AILMENTS, slot, NONE, 0):
        return EVERY_AILMENT
    return 1 << Ailment.ASLEEP if passives_on(state, tables, Aspect.BLOCKS_SLEEP, slot, NONE, 0) else 0


@compiled
def afflict(state: Ptcg, tables: Tables, slot: int, ailment: int, more_poison: int) -> None:
    player, card = state.players[seat_of(slot)], state.slots[slot].card
    if slot != player.line[0] or (blocked_ailments(state, tables, slot) >> ailment) & 1:
        return
    is_poison = ailment == Ailment.POISONED
    if has_ailment(state, seat_of(slot), ailment) and not (is_poison and player.poison != more_poison):
        return
    if is_poison:
        player.poison = more_poison
    if (_EXCLUSIVE >> ailment) & 1:
        player.ailments &= ~_EXCLUSIVE
    player.ailments |= 1 << ailment
    log(tables, Event.POISONED + ailment, card, 0, 0)


@compiled
def _check_up(state: Ptcg, tables: Tables, seat: int, ailment: int) -> None:
    slot = state.players[seat].line[0]
    if slot == NONE or not has_ailment(state, seat, ailment):
        return
    if ailment in (Ailment.POISONED, Ailment.BURNED):
        counters = 1 + state.players[seat].poison if ailment == Ailment.POISONED else _BURN_COUNTERS
        counters += passives_on(state, tables, Aspect.POISON + ailment, slot, NONE, 0)
        wound(state, tables, slot, counters * COUNTER, False)
    if ailment in (Ailment.BURNED, Ailment.ASLEEP):
        ends = flip(state, tables, seat) == 1
    else:
        ends = ailment == Ailment.PARALYZED and seat == state.mover
    if ends:
        recover(state, tables, state.slots[slot].card, 1 << ailment)


@compiled
def check_ailments(state: Ptcg, tables: Tables) -> None:
    """Apply each Special Condition at Pokémon Checkup."""
    for ailment in range(Ailment.CONFUSED):
        for other in range(SEATS):
            _check_up(state, tables, state.first ^ other, ailment)
