"""The list of triggers that wait to run. They run from its end."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.state import MAX_TRIGGERS, Origin, Ptcg, Trigger, owner_of
from valuebench.games.ptcg.rules.terms import NONE, Area, Fault

_OF_AN_ABILITY: Final = -2  # An attached card's seniority is 0 or more.
_LAST: Final = 1 << 30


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
def swap(one: Trigger, other: Trigger) -> None:
    one.passive, other.passive = other.passive, one.passive
    one.source, other.source = other.source, one.source
    one.subject, other.subject = other.subject, one.subject
    one.seat, other.seat = other.seat, one.seat


@compiled
def _seniority(state: Ptcg, tables: Tables, trigger: Trigger) -> int:
    held = state.cards[trigger.source]
    passive = tables.passives[trigger.passive]
    if passive.is_late:
        return _LAST + 1
    if passive.origin == Origin.RULE:  # It lingers.
        if passive.aspect == Aspect.ON_ATTACH:
            return _OF_AN_ABILITY + 1
        is_of_trainer = trigger.source != NONE and facts_of(state, tables, trigger.source).stage == 0
        return _OF_AN_ABILITY - 1 - is_of_trainer if passive.aspect == Aspect.ON_TURN_END else _LAST
    if passive.aspect == Aspect.ON_KNOCK_OUT and owner_of(trigger.source) != owner_of(trigger.subject):
        return _OF_AN_ABILITY - 1
    if held.area in (Area.ENERGY, Area.TOOL):
        return held.since + (state.attachments if held.area == Area.ENERGY else 0)
    return _OF_AN_ABILITY


@compiled
def sort_triggers(state: Ptcg, tables: Tables, first: int) -> None:
    """Sort one event's triggers: Abilities first, then Tools and then Energy, each as they were attached."""
    triggers = state.triggers
    for index in range(first + 1, state.trigger_count):
        for place in range(index, first, -1):
            if _seniority(state, tables, triggers[place - 1]) > _seniority(state, tables, triggers[place]):
                swap(triggers[place - 1], triggers[place])
