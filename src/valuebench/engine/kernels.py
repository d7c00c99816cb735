"""The loops that move games on, written once for every game.

This module is a template: `compiler.py` executes one copy of it for each game and device, with `rules` and
`device` set to theirs. The `*_rows` loops are the entry points, and each thread takes its share of the rows.
"""

from typing import Any

from valuebench.engine.contract import GAME_OVER, Rules, State
from valuebench.engine.jit import compiled, wide
from valuebench.engine.jit.copying import copy_row
from valuebench.engine.lane import (
    ACTOR,
    CAPPED,
    EXPERT,
    FINISHED,
    ILLEGAL_ACTION,
    NO_LEGAL_ACTION,
    PLAIN,
    RANDOM,
    RULES_FAULT,
    RUNNING,
    WAIT,
    Episode,
    Lane,
    StepParams,
)
from valuebench.engine.layout import Array
from valuebench.engine.random import derive
from valuebench.engine.turns import decision_key, goes_on, is_due

rules: Rules = globals()["rules"]  # Both are put there before this module runs.
device: Any = globals()["device"]


@compiled
def update_status(state: State, lane: Lane, seat: int) -> None:
    lane.actor, lane.error = state.seat, state.error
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
def act(state: State, lane: Lane, tables: Any, params: StepParams, legal: Array[int]) -> bool:
    """Take one action, if one is due, and say whether `params` call for another."""
    if not is_due(lane, rules.turn(state)):
        return False
    actor = wide(state.seat)
    chooser = params.choosers[actor]
    if chooser == WAIT:
        return False
    count = rules.legal(state, tables, legal)
    if count == 0:
        lane.status = NO_LEGAL_ACTION
        return False
    key = decision_key(lane, actor)
    if chooser == RANDOM:
        lane.action = rules.random(state, tables, legal, count, key)
    elif chooser == EXPERT:
        lane.action = rules.expert(state, tables, legal, count, key)
    elif chooser == PLAIN:
        lane.action = rules.plain(state, tables, legal, count, key)
    action = wide(lane.action)
    if chooser != RANDOM and not is_listed(action, legal, count):
        lane.status = ILLEGAL_ACTION
        return False

    lane.prompts += 0 if state.mid_prompt else 1
    lane.picks[actor] += 1
    lane.steps += 1
    rules.step(state, tables, action)
    update_status(state, lane, wide(params.seat))

    if lane.at_prompt or lane.status == FINISHED:
        returns = rules.returns(state, wide(params.seat))
        lane.total += device.product(lane.factor, float(returns - lane.settled))
        lane.settled = returns
        lane.factor *= params.discount
    if lane.status == RUNNING and lane.steps >= params.max_steps:
        lane.status = CAPPED
    return goes_on(lane, params, chooser)


@compiled
def reopen(state: State, tables: Any, resample: bool) -> None:
    if resample:
        rules.resample(state, tables)
    rules.redraw(state, tables)


def start_rows(states: Any, lanes: Any, tables: Any, seat: int) -> None:
    for row in range(device.worker(), len(states), device.workers()):
        rules.start(states[row], tables[0])
        open_lane(states[row], lanes[row], seat)


def reopen_rows(states: Any, lanes: Any, tables: Any, seat: int, resample: bool) -> None:
    for row in range(device.worker(), len(states), device.workers()):
        reopen(states[row], tables[0], resample)
        open_lane(states[row], lanes[row], seat)


def perturb_rows(origins: Any, presents: Any, lanes: Any, tables: Any, keys: Any, seat: int) -> None:
    for row in range(len(origins)):
        rules.perturb(origins[row], presents[row], tables[0], keys[row])
        open_lane(origins[row], lanes[row], seat)


def advance_rows(states: Any, lanes: Any, tables: Any, rows: Any, params: Any, scratch: Any) -> None:
    """Play the rows on as far as `params` say. On a GPU, `cuda/kernels.py` does this instead."""
    legal = scratch[0]
    for row in rows:
        while act(states[row], lanes[row], tables[0], params[0], legal):
            pass


def locate_rows(states: Any, rows: Any, turns: Any, kinds: Any) -> None:
    for index in range(len(rows)):
        turns[index] = rules.turn(states[rows[index]])
        kinds[index] = rules.decision_kind(states[rows[index]])


def score_rows(states: Any, returns: Any) -> None:
    for row in range(device.worker(), len(states), device.workers()):
        for seat in range(returns.shape[1]):
            returns[row, seat] = rules.returns(states[row], seat)


def observe_rows(
    states: Any, tables: Any, rows: Any, seat: int, oracle: bool, views: Any, masks: Any, scratch: Any
) -> None:
    """Fill zeroed views and masks. A seat that is not to act has no legal action."""
    legal = scratch[device.worker()]
    for index in range(device.worker(), len(rows), device.workers()):
        state = states[rows[index]]
        viewer = wide(state.seat) if seat == ACTOR else seat
        rules.observe(state, tables[0], viewer, oracle, views[index])
        for position in range(rules.legal(state, tables[0], legal) if viewer == state.seat else 0):
            masks[index, legal[position]] = True


def describe_rows(states: Any, tables: Any, rows: Any, width: int, options: Any, scratch: Any) -> None:
    """Fill the zeroed `options`, `width` for each row, with the features of the legal actions."""
    legal = scratch[device.worker()]
    for index in range(device.worker(), len(rows), device.workers()):
        state = states[rows[index]]
        count = rules.legal(state, tables[0], legal)
        for position in range(width):
            option = options[index * width + position]
            option.action = legal[position] if position < count else -1
            if position < count:
                rules.describe(state, tables[0], wide(legal[position]), option)


def list_actions(
    states: Any, tables: Any, rows: Any, keys: Any, choices: Any, ends: Any, scratch: Any
) -> None:
    """List the rows' legal actions one after another, and write where each row's list ends to `ends`."""
    legal, end = scratch[0], 0
    for index in range(len(rows)):
        state = states[rows[index]]
        count = rules.legal(state, tables[0], legal)
        favourite = rules.expert(state, tables[0], legal, count, keys[index])
        for position in range(count):
            choice, action = choices[end + position], legal[position]
            choice.action, choice.is_experts = action, action == favourite
            choice.move_key = rules.move_key(state, tables[0], action)
            choice.rating = rules.rate(state, tables[0], action) if count > 1 else 0
        end = ends[index] = end + count


def summarize_rows(states: Any, tables: Any, rows: Any, sight: int, summaries: Any) -> None:
    for index in range(device.worker(), len(rows), device.workers()):
        rules.summarize(states[rows[index]], tables[0], sight, summaries[index])


def action_features(states: Any, tables: Any, rows: Any, options: Any) -> None:
    """Describe one action of each row. `options` is zeroed, but for those actions."""
    for index in range(len(rows)):
        rules.describe(states[rows[index]], tables[0], wide(options[index].action), options[index])


def give_rows(states: Any, lanes: Any, tables: Any, actions: Any, refused: Any, scratch: Any) -> None:
    """Store each lane's next action, and mark the illegal ones as `refused`."""
    legal = scratch[device.worker()]
    for row in range(device.worker(), len(states), device.workers()):
        refused[row] = not is_listed(actions[row], legal, rules.legal(states[row], tables[0], legal))
        lanes[row].action = 0 if refused[row] else actions[row]


@compiled
def _begin_episode(state: State, lane: Lane, tables: Any, episode: Episode, key: int, seats: int) -> None:
    state.chance_key, episode.number = key, episode.number + 1
    rules.start(state, tables)
    lane.status, lane.steps = RUNNING, 0
    open_lane(state, lane, 0)
    for seat in range(seats):
        episode.paid[seat] = 0


def auto_reset(
    states: Any, lanes: Any, tables: Any, episodes: Any, blanks: Any, rewards: Any, news: Any
) -> None:
    """Pay out the rewards since the last call, and start a new game where one has ended or none begun.

    `news` gets each lane's status before that, then the seat to act, and whether it is in mid-prompt.
    """
    for row in range(device.worker(), len(states), device.workers()):
        state, lane, episode = states[row], lanes[row], episodes[row]
        news[row, 0] = lane.status
        for seat in range(rewards.shape[1] if episode.number else 0):
            returns = rules.returns(state, seat)
            rewards[row, seat], episode.paid[seat] = returns - episode.paid[seat], returns
        if episode.number == 0 or lane.status in (FINISHED, CAPPED):
            key = derive(episode.key, episode.number)
            blank = derive(key, -1) % len(blanks) if episode.blank < 0 else episode.blank
            copy_row(blanks, blank, states, row)
            _begin_episode(state, lane, tables[0], episode, key, rewards.shape[1])
            news[row, 0] = max(news[row, 0], lane.status)
        news[row, 1], news[row, 2] = state.seat, state.mid_prompt
