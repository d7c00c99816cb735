"""Classifies what damage does to a Pokémon."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.encoding.records import Blow
from valuebench.games.ptcg.heuristic.advice import Prospect
from valuebench.games.ptcg.heuristic.combat import hp_left, is_decisive, landing
from valuebench.games.ptcg.interpreter.queries import covers
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.state import Ptcg, seat_of
from valuebench.games.ptcg.rules.terms import NONE


@compiled
def blow_of(state: Ptcg, tables: Tables, slot: int, damage: int) -> int:
    left = hp_left(state, slot)
    if damage < left:
        return Blow.BLOCKED if damage <= 0 else Blow.HALVES if 2 * damage >= left else Blow.CHIPS
    if is_decisive(state, tables, slot):
        return Blow.WINS
    prizes = facts_of(state, tables, state.slots[slot].card).prizes
    return Blow.TAKES_MORE_PRIZES if prizes > 1 else Blow.TAKES_ONE_PRIZE


@compiled
def snipe_blow(state: Ptcg, tables: Tables, prospect: Prospect, slot: int, target: int, amount: int) -> int:
    """Return what an effect of the Pokémon's would do to an opposing one, or 0 if it cannot aim there."""
    seat = seat_of(slot)
    if target == NONE or not covers(state, tables, prospect.query, seat, slot, 1 - seat, target):
        return 0
    damage = landing(state, tables, slot, target, amount, prospect.as_counters, prospect.flags_set)
    return blow_of(state, tables, target, damage)
