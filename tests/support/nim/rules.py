from valuebench.contract import GAME_OVER, I8, I16, Record, State, compiled, roll, wide

BET = 0  # It wins on two faces of three.


class Nim(State):
    stones: I8
    moves: I8
    winner: I8  # Plus 1.


class View(Record):
    stones: I16
    moves: I16


@compiled
def start(state, tables):
    state.stones = 1 + roll(state, 9)


@compiled
def legal(state, tables, actions):
    first, last = 1 if state.moves else BET, min(3, wide(state.stones))
    for action in range(first, last + 1):
        actions[action - first] = action
    return last - first + 1


@compiled
def step(state, tables, action):
    state.stones -= action
    state.moves += 1
    if action == BET or state.stones == 0:
        state.winner = 1 + (state.seat if action != BET or roll(state, 3) else 1 - state.seat)
        state.seat = GAME_OVER
    else:
        state.seat = 1 - state.seat


@compiled
def returns(state, seat):
    return 0 if state.winner == 0 else 1 if state.winner == seat + 1 else -1


@compiled
def turn(state):
    return 1 + wide(state.moves)


@compiled
def observe(state, tables, seat, oracle, view):
    view.stones, view.moves = state.stones, state.moves
