"""The loops that move games on, written once for every game.

This module is a template: `compiler.py` executes one copy of it for each game, with `rules` set to
that game's. The functions of one lane suit any device; the `*_rows` loops are the CPU's entry points.
"""

from typing import Any

from valuebench.engine.contract import GAME_OVER, Rules, State
from valuebench.engine.jit import compiled, wide
from valuebench.engine.lane import (
    CAPPED,
    EXPERT,
    FINISHED,
    GIVEN,
    ILLEGAL_ACTION,
    NO_LEGAL_ACTION,
    PLAIN,
    RANDOM,
    RULES_FAULT,
    RUNNING,
    WAIT,
    Lane,
    Orders,
)
from valuebench.engine.layout import Array
from valuebench.engine.random import derive

rules: Rules = globals()["rules"]  # Put there before this module runs.


@compiled
def update_status(state: State, lane: Lane, seat: int) -> None:
    lane.at_prompt = state.seat == seat and not state.mid_prompt
    if state.error:
        lane.status = RULES_FAULT
    elif state.seat == GAME_OVER:
        lane.status = FINISHED
        lane.outcome = rules.outcome(state, seat)


@compiled
def open_lane(state: State, lane: Lane, seat: int) -> None:
    lane.settled = rules.returns(state, seat)
    lane.factor = 1.0
    update_status(state, lane, seat)


@compiled
def is_listed(action: int, legal: Array[int], count: int) -> bool:
    for index in range(count):
        if legal[index] == action:
            return True
    return False


@compiled
def advance(state: State, lane: Lane, tables: Any, orders: Orders, legal: Array[int]) -> None:
    """Plays one lane to its end, to a pause, or under GIVEN for one action."""
    while lane.status == RUNNING:
        actor = wide(state.seat)
        chooser = orders.choosers[actor]
        if chooser == WAIT:
            return
        count = rules.legal(state, tables, legal)
        if count == 0:
            lane.status = NO_LEGAL_ACTION
            return
        key = derive(derive(lane.policy_key, actor), wide(lane.picks[actor]))
        if chooser == RANDOM:
            lane.action = rules.random(state, tables, legal, count, key)
        elif chooser == EXPERT:
            lane.action = rules.expert(state, tables, legal, count, key)
        elif chooser == PLAIN:
            lane.action = rules.plain(state, tables, legal, count, key)
        action = wide(lane.action)
        if chooser != RANDOM and not is_listed(action, legal, count):
            lane.status = ILLEGAL_ACTION
            return

        lane.prompts += 0 if state.mid_prompt else 1
        lane.picks[actor] += 1
        lane.steps += 1
        rules.step(state, tables, action)
        update_status(state, lane, wide(orders.seat))

        if lane.at_prompt or lane.status == FINISHED:
            returns = rules.returns(state, wide(orders.seat))
            lane.total += lane.factor * (returns - lane.settled)
            lane.settled = returns
            lane.factor *= orders.discount
        if lane.status == RUNNING and lane.steps >= orders.max_steps:
            lane.status = CAPPED
        if chooser == GIVEN or (orders.pause and lane.at_prompt):
            return


def start_rows(states: Any, lanes: Any, tables: Any, seat: int) -> None:
    for row in range(len(states)):
        rules.start(states[row], tables[0])
        open_lane(states[row], lanes[row], seat)


def reopen_rows(states: Any, lanes: Any, tables: Any, seat: int, resample: bool) -> None:
    for row in range(len(states)):
        if resample:
            rules.resample(states[row], tables[0])
        rules.redraw(states[row], tables[0])
        open_lane(states[row], lanes[row], seat)


def perturb_rows(origins: Any, presents: Any, lanes: Any, tables: Any, keys: Any, seat: int) -> None:
    for row in range(len(origins)):
        rules.perturb(origins[row], presents[row], tables[0], keys[row])
        open_lane(origins[row], lanes[row], seat)


def advance_rows(states: Any, lanes: Any, tables: Any, rows: Any, orders: Any, legal: Any) -> None:
    for row in rows:
        advance(states[row], lanes[row], tables[0], orders[0], legal)


def locate_rows(states: Any, rows: Any, turns: Any, kinds: Any) -> None:
    for index in range(len(rows)):
        turns[index] = rules.turn(states[rows[index]])
        kinds[index] = rules.decision_kind(states[rows[index]])


def observe_rows(
    states: Any, tables: Any, rows: Any, oracle: bool, views: Any, masks: Any, legal: Any
) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        rules.observe(state, tables[0], wide(state.seat), oracle, views[index])
        for position in range(rules.legal(state, tables[0], legal)):
            masks[index, legal[position]] = True
