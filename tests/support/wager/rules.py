"""An open coin decides who wins a point. Each seat may first stall, or take a fair bet at long odds."""

from valuebench.contract import GAME_OVER, I16, Record, State, compiled, roll

PASS, STALL, BET = range(3)
ODDS = 50


class Wager(State):
    lead: I16  # Seat 0's.
    gift: I16  # To each seat, so that the returns need not sum to zero.


class View(Record):
    lead: I16


@compiled
def start(state, tables):
    state.lead = 2 * roll(state, 2) - 1


@compiled
def legal(state, tables, actions):
    actions[0], actions[1], actions[2] = PASS, STALL, BET
    return 3


@compiled
def step(state, tables, action):
    if action == BET:
        won = ODDS - 1 if roll(state, ODDS) == 0 else -1
        state.lead += won if state.seat == 0 else -won
    if action != STALL:
        state.seat = 1 if state.seat == 0 else GAME_OVER


@compiled
def returns(state, seat):
    if state.seat != GAME_OVER:
        return 0
    return state.gift + (state.lead if seat == 0 else -state.lead)


@compiled
def turn(state):
    return 1


@compiled
def observe(state, tables, seat, oracle, view):
    view.lead = state.lead if seat == 0 else -state.lead


@compiled
def expert(state, tables, actions, count, key):
    return PASS
