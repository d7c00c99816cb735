"""The two simple policies, `random` and `plain`."""

from typing import Final

from valuebench.engine.jit import compiled
from valuebench.engine.layout import Array
from valuebench.engine.random import below
from valuebench.games.ptcg.interpreter.tables import Tables, facts_of
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import ABILITY, ATTACK, HAND_STRIDE, PICK, RETREAT, STOP, Area, Context

# Some effects can be repeated without end, and some keep a deck from running out.
_LONGEST_TURN: Final = 40  # After this many prompts it plays only cards.
_ENDLESS_TURN: Final = 100
_LONGEST_GAME: Final = 100  # Turns.


@compiled
def random(state: Ptcg, tables: Tables, actions: Array[int], count: int, key: int) -> int:
    """Choose uniformly but, like the official random agent, make the most picks that a prompt allows."""
    if actions[count - 1] == STOP and state.prompts_this_turn > _LONGEST_TURN:
        return STOP
    return actions[below(key, count - 1 if actions[count - 1] == STOP else count)]


@compiled
def plain(state: Ptcg, tables: Tables, actions: Array[int], count: int, key: int) -> int:
    """Play every card and Ability possible, with Energy going on the Active Pokémon, and then attack.

    It takes the last attack, which is as a rule the strongest. It says yes, and otherwise picks at random.
    """
    context = state.prompt.context
    if context >= Context.IS_FIRST:
        return PICK + 1 if context == Context.MULLIGAN else PICK
    if context != Context.MAIN:
        return random(state, tables, actions, count, key)
    is_long = state.prompts_this_turn > _LONGEST_TURN
    if (
        actions[0] < (ABILITY if is_long else ATTACK)
        and state.turn < _LONGEST_GAME
        and state.prompts_this_turn < _ENDLESS_TURN
    ):
        hand = state.players[state.mover].piles[Area.HAND]
        for index in range(count):  # Cards that stay in play come before those that may throw the hand away.
            if actions[index] < ABILITY:
                card = hand.cards[actions[index] // HAND_STRIDE]
                if actions[index] % HAND_STRIDE or facts_of(state, tables, card).stage:
                    return actions[index]
        return actions[0]
    for index in range(count - 1, -1, -1):
        if ATTACK <= actions[index] < RETREAT:
            return actions[index]
    return actions[count - 1]
