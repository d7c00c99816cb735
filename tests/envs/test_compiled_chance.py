"""A compiled game that shuffles in play needs a `redraw`, to be measured or to be searched."""

from pathlib import Path

import pytest

import valuebench
from support.running import assert_close, ceiling

SHUFFLES_IN_PLAY = """
import sys
from typing import Annotated
from valuebench.contract import GAME_OVER, I16, Array, Game, Record, State, compiled, shuffle

class S(State):
    deck: Annotated[Array[I16], 5]
    steps: I16
class View(Record):
    steps: I16
@compiled
def start(state, tables):
    for card in range(5):
        state.deck[card] = card
@compiled
def legal(state, tables, actions):
    actions[0] = 0
    return 1
@compiled
def step(state, tables, action):
    state.steps += 1
    if state.steps == 1:
        shuffle(state, state.deck, 5)
    else:
        state.seat = GAME_OVER
@compiled
def returns(state, seat): return state.deck[0] if state.steps == 2 else 0
@compiled
def turn(state): return 1
@compiled
def observe(state, tables, seat, oracle, view): view.steps = state.steps
{redraw}
GAME = Game(name="late", rules=sys.modules[__name__], state=S, view=View, seats=2, actions=1,
            perfect_information=True)
"""
REDRAW = "@compiled\ndef redraw(state, tables): shuffle(state, state.deck, 5)"


def test_without_a_redraw_it_is_refused():
    Path("late.py").write_text(SHUFFLES_IN_PLAY.format(redraw=""))
    with pytest.raises(valuebench.GameError, match=r"at step 1 \(deck\), and has no `redraw`"):
        ceiling("late.py:GAME")
    with pytest.raises(valuebench.GameError, match="has no `redraw`"):
        valuebench.match("late.py:GAME", "gumbel", "random", progress=False)


def test_with_one_all_of_its_return_is_luck():
    Path("late.py").write_text(SHUFFLES_IN_PLAY.format(redraw=REDRAW))
    assert_close(ceiling("late.py:GAME", games=300, workers=1).ceiling, 0)
