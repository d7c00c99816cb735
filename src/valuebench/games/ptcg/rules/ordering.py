"""The prompt that puts waiting triggers in order."""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.passives import is_muted, passives_on
from valuebench.games.ptcg.rules.prompts import open_prompt
from valuebench.games.ptcg.rules.state import Origin, Ptcg, Trigger, push
from valuebench.games.ptcg.rules.terms import NONE, Context
from valuebench.games.ptcg.rules.triggers import swap


@compiled
def is_muted_leftover(state: Ptcg, tables: Tables, trigger: Trigger) -> bool:
    """Return whether an attack left the trigger, and its user may have no Abilities. It is still ordered."""
    if tables.passives[trigger.passive].origin != Origin.RULE or trigger.source == NONE:
        return False
    slot = state.cards[trigger.source].holder
    return slot != NONE and passives_on(state, tables, Aspect.ABILITIES_MUTED, slot, NONE, 0) > 0


@compiled
def _drop_muted_triggers(state: Ptcg, tables: Tables) -> None:
    kept = state.ordered_triggers
    for index in range(kept, state.trigger_count):
        trigger = state.triggers[index]
        is_of_an_ability = tables.passives[trigger.passive].origin == Origin.ABILITY
        if not (is_of_an_ability and is_muted(state, tables, trigger.source)):
            swap(state.triggers[kept], trigger)
            kept += 1
    state.trigger_count = kept


@compiled
def _put_damage_first(state: Ptcg, tables: Tables) -> int:
    """Move the unordered triggers of damage under the other unordered ones, and return their number."""
    first, count = state.ordered_triggers, 0
    for index in range(first, state.trigger_count):
        if tables.passives[state.triggers[index].passive].aspect == Aspect.ON_DAMAGED:
            for place in range(index, first + count, -1):
                swap(state.triggers[place - 1], state.triggers[place])
            count += 1
    return count


@compiled
def put_damage_next(state: Ptcg, tables: Tables) -> None:
    last = state.trigger_count - 1
    for index in range(last, -1, -1):
        if tables.passives[state.triggers[index].passive].aspect == Aspect.ON_DAMAGED:
            for place in range(index, last):
                swap(state.triggers[place], state.triggers[place + 1])
            last -= 1


@compiled
def ask_for_order(state: Ptcg, tables: Tables) -> bool:
    """Ask for the order of the new triggers if there are several, and return whether it did.

    Those of damage are ordered apart, once the first of the others has run.
    """
    _drop_muted_triggers(state, tables)
    of_damage = _put_damage_first(state, tables)
    if of_damage < state.trigger_count - state.ordered_triggers:
        state.ordered_triggers += of_damage
        state.held_triggers += of_damage
    waiting = state.trigger_count - state.ordered_triggers
    if waiting <= 1:
        return False
    state.prompt.options.count = 0
    for index in range(state.ordered_triggers, state.ordered_triggers + waiting):
        push(state.prompt.options, state.triggers[index].source)
    aspect = tables.passives[state.triggers[state.ordered_triggers].passive].aspect
    is_late = tables.passives[state.triggers[state.ordered_triggers + waiting - 1].passive].is_late
    chooser = (
        1 - state.mover if aspect in (Aspect.ON_DAMAGED, Aspect.ON_CHECKUP) and not is_late else state.mover
    )
    open_prompt(state, chooser, Context.SKILL_ORDER, waiting, waiting)
    return True


@compiled
def order_triggers(state: Ptcg) -> None:
    """Take the answer to SKILL_ORDER."""
    picks, first = state.prompt.picks, state.ordered_triggers
    for index in range(picks.count):
        place = picks.cards[picks.count - 1 - index]
        while place < index:  # An earlier swap has moved it.
            place = picks.cards[picks.count - 1 - place]
        swap(state.triggers[first + index], state.triggers[first + place])
    state.ordered_triggers += picks.count
