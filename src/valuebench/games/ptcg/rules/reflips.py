"""An attacker's choice to flip coins anew.

The official engine offers it for more than the attack's own coins: also for those that it must flip before it
may attack, and those that the defender flips during the attack.
"""

from valuebench.engine.jit import compiled
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.journal import flip
from valuebench.games.ptcg.rules.ordering import ask_for_order
from valuebench.games.ptcg.rules.passives import passives_on
from valuebench.games.ptcg.rules.prompts import ask_yes_or_no
from valuebench.games.ptcg.rules.state import Once, Ptcg
from valuebench.games.ptcg.rules.terms import NONE, Context


@compiled
def offer_new_flips(state: Ptcg, tables: Tables) -> bool:
    """Offer a new flip once a turn if the attacker's Tool allows it, and return whether it has one."""
    slot = NONE if state.attacker == NONE else state.cards[state.attacker].holder
    tool = NONE if slot == NONE else state.slots[slot].attached
    while tool != NONE and not passives_on(state, tables, Aspect.FLIPS_ANEW, slot, tool, 0):
        tool = state.cards[tool].next
    if tool != NONE and not state.done & Once.FLIP_ANEW:
        ask_yes_or_no(state, state.mover, Context.ACTIVATE)
        state.prompt.context_card, state.prompt.effect_card = tool, NONE
    return tool != NONE


@compiled
def flip_redoably(state: Ptcg, tables: Tables, seat: int, coins: int) -> int:
    """Flip coins and return the heads. If a prompt is then open, call it again after the answer."""
    held = state.held_flip
    if held.is_pending:
        held.is_pending = 0
        if not held.is_redone:
            return held.heads
        state.done |= Once.FLIP_ANEW
    held.heads = 0
    for _ in range(coins):
        held.heads += flip(state, tables, seat)
    if coins:
        offer_new_flips(state, tables)
        if not state.prompt.is_open and ask_for_order(state, tables):
            state.prompt.effect_card = state.effect.source
        held.is_pending, held.is_redone = state.prompt.is_open, 0
    return held.heads
