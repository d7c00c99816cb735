"""One seat rolls a die three times. Before each roll it answers a prompt of two picks, each 0 or 1.

A roll pays its face (0 to 5) plus the picks. The tables switch on faults and variants.
"""

from valuebench.engine.contract import GAME_OVER, State
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I8, I16, Record
from valuebench.engine.random import roll

SOUND, NO_DICE, ERROR_CODE, NO_ACTIONS, BAD_EXPERT, SELDOM_ENDLESS, ENDLESS = range(7)


class Dice(State):
    rolled: I16
    score: I16
    stuck: I8


class View(Record):
    rolled: I16
    mid_prompt: I16


class Tables(Record):
    variant: I8


@compiled
def start(state, tables):
    pass


@compiled
def legal(state, tables, actions):
    actions[0], actions[1] = 0, 1
    return 0 if tables.variant == NO_ACTIONS and state.rolled == 1 else 2


@compiled
def step(state, tables, action):
    state.score += action
    state.mid_prompt = 1 - state.mid_prompt
    if not state.mid_prompt:
        state.score += wide(state.rolled) if tables.variant == NO_DICE else roll(state, 6)
        state.rolled += 1
        state.error = 7 if tables.variant == ERROR_CODE else 0
        if state.rolled == 3:
            state.stuck = tables.variant == ENDLESS or (
                tables.variant == SELDOM_ENDLESS and roll(state, 300) == 0
            )
            state.seat = 0 if state.stuck else GAME_OVER


@compiled
def returns(state, seat):
    return wide(state.score)


@compiled
def outcome(state, seat):
    return 0


@compiled
def turn(state):
    return 1 + wide(state.rolled)


@compiled
def decision_kind(state):
    return 0


@compiled
def observe(state, tables, seat, oracle, view):
    view.rolled, view.mid_prompt = state.rolled, state.mid_prompt


@compiled
def redraw(state, tables):
    pass


@compiled
def resample(state, tables):
    pass


@compiled
def expert(state, tables, actions, count, key):
    return 2 if tables.variant == BAD_EXPERT else 1
