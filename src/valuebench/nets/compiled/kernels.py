"""The loops in which a sparse network plays, and in which decisions are recorded.

This module is a template, like `engine/kernels.py`. It is executed once for each game and encoding.
"""

from typing import Any, Final

from valuebench.engine.contract import BLIND, MAX_SEATS, RULED_OUT, Rules, State
from valuebench.engine.jit import compiled, wide
from valuebench.engine.jit.calling import call_kernel
from valuebench.engine.jit.copying import copy_row
from valuebench.engine.lane import NETWORK, WAIT, Lane
from valuebench.engine.random import below, derive
from valuebench.engine.turns import decision_key, goes_on, is_due
from valuebench.nets.compiled.forward import forward, most_likely, sample
from valuebench.nets.compiled.records import Buffer, Columns, Recording, Weights, Workspace

rules: Rules = globals()["rules"]  # These four are put there before this module runs.
own_encode: Any = globals()["own_encode"]
own_allows: Any = globals()["own_allows"]
has_summary: bool = globals()["has_summary"]
_advance = globals().get("own_advance", call_kernel)  # A GPU cannot call by address.

_BARRED: Final = -1
_RECORDING, _DRAWS = -1, 2**30  # The stream under a decision's key, and the resolution of its rate.


@compiled
def _observe(state: State, tables: Any, sight: int, view: Any) -> None:
    rules.observe(state, tables, wide(state.seat), sight != BLIND, view)


_summarize = rules.summarize if has_summary else _observe


@compiled
def _summarize_and_describe(
    state: State, tables: Any, sight: int, position: Any, moves: Any, count: int
) -> None:
    _summarize(state, tables, sight, position)
    for index in range(count):
        rules.describe(state, tables, wide(moves[index].action), moves[index])


@compiled
def _is_not_ruled_out(state: State, tables: Any, action: int) -> bool:
    return rules.rate(state, tables, action) > RULED_OUT


_encode, _allows = own_encode or _summarize_and_describe, own_allows or _is_not_ruled_out


@compiled
def _merge_actions(state: State, tables: Any, legal: int, bars: bool, buffer: Buffer, work: Workspace) -> int:
    # A step of a line fits only its own turn and seat, so that it never chooses for the opponent.
    first, count, moment = buffer.fill[0].moves, 0, rules.turn(state) * MAX_SEATS + state.seat
    for place in range(legal):
        action, move = work.legal[place], _BARRED
        if not bars or _allows(state, tables, action):
            work.move_keys[count], move = rules.move_key(state, tables, action), 0
            while work.move_keys[move] != work.move_keys[count]:
                move += 1
            if move == count:
                for field in range(buffer.move_fields.shape[1]):
                    buffer.move_fields[first + count, field] = 0
                buffer.moves[first + count].action = action
                buffer.step_keys[first + count] = derive(work.move_keys[count], moment)
                count += 1
        work.move_of[place] = move
    return count


@compiled
def _list_moves(state: State, tables: Any, row: int, buffer: Buffer, work: Workspace) -> int:
    """Begin the buffer's next decision with its distinct moves. Return the number of legal actions."""
    decision, legal = buffer.decisions[buffer.fill[0].decisions], rules.legal(state, tables, work.legal)
    count = _merge_actions(state, tables, legal, legal > 1, buffer, work)
    decision.count = count if count else _merge_actions(state, tables, legal, False, buffer, work)
    decision.row, decision.actor, decision.chosen, decision.probability = row, state.seat, 0, 1.0
    return legal


@compiled
def _evaluate(
    state: State, tables: Any, sight: int, layout: Columns, weights: Weights, buffer: Buffer, work: Workspace
) -> None:
    """Encode the buffer's next decision, and apply the network to it if there is one."""
    index, first = buffer.fill[0].decisions, buffer.fill[0].moves
    for field in range(buffer.position_fields.shape[1]):
        buffer.position_fields[index, field] = 0
    _encode(
        state, tables, sight, buffer.positions[index], buffer.moves[first:], buffer.decisions[index].count
    )
    if weights.layers:
        forward(layout, weights, buffer, work)


@compiled
def _is_full(buffer: Buffer, work: Workspace) -> bool:
    fill = buffer.fill[0]
    return bool(fill.decisions == len(buffer.decisions) or fill.moves + len(work.legal) > len(buffer.moves))


@compiled
def _commit(buffer: Buffer) -> None:
    fill = buffer.fill[0]
    fill.moves += buffer.decisions[fill.decisions].count
    fill.decisions += 1


@compiled
def _choose(lane: Lane, key: int, recording: Recording, buffer: Buffer) -> None:
    decision, first = buffer.decisions[buffer.fill[0].decisions], buffer.fill[0].moves
    if decision.count > 1 and recording.samples:
        decision.chosen, decision.probability = sample(buffer.logits, first, decision.count, key)
    elif decision.count > 1:
        decision.chosen = most_likely(buffer.logits, first, decision.count)
    lane.action = buffer.moves[first + decision.chosen].action if decision.count else 0


@compiled
def _follow(line: Any, lane: Lane, buffer: Buffer) -> bool:
    """Choose the line's next step, if it has one that is among the moves."""
    first = buffer.fill[0].moves
    for move in range(buffer.decisions[buffer.fill[0].decisions].count if lane.steps < len(line) else 0):
        if buffer.step_keys[first + move] == line[lane.steps]:
            lane.action = buffer.moves[first + move].action
            return True
    return False


@compiled
def _keep_state(states: Any, row: int, buffer: Buffer) -> None:
    index = buffer.fill[0].decisions
    for seat in range(buffer.earned.shape[1]):
        buffer.earned[index, seat] = rules.returns(states[row], seat)
    if len(buffer.states):
        copy_row(states, row, buffer.states, index)


@compiled
def _commit_action(action: int, legal: int, buffer: Buffer, work: Workspace) -> None:
    """Add the decision to the buffer, unless its action was one that a network may not choose."""
    for place in range(legal):
        if work.legal[place] == action and work.move_of[place] != _BARRED:
            buffer.decisions[buffer.fill[0].decisions].chosen = work.move_of[place]
            _commit(buffer)


def play_rows(
    advance: int,
    states: Any,
    lanes: Any,
    tables: Any,
    rows: Any,
    params: Any,
    step: Any,
    scratch: Any,
    recordings: Any,
    lines: Any,
    layout: Columns,
    weights: Weights,
    buffer: Buffer,
    work: Workspace,
) -> None:
    """Play the rows as `advance_rows` does, with the network as a chooser, until the buffer is full.

    `advance` is the address of that kernel, and `step` tells it to take one action, given the network's.
    `lines`, [lanes, steps], holds the keys of moves that the network plays in place of its own.
    """
    recording, fill = recordings[0], buffer.fill[0]
    while fill.rows < len(rows):
        row = rows[fill.rows]
        state, lane = states[row], lanes[row]
        while is_due(lane, rules.turn(state)) and params[0].choosers[state.seat] != WAIT:
            if _is_full(buffer, work):
                return
            actor = wide(state.seat)
            chooser, key, legal = params[0].choosers[actor], decision_key(lane, actor), 0
            is_recorded = recording.seats >> actor & 1 == 1
            is_recorded &= below(derive(key, _RECORDING), _DRAWS) < recording.rate * _DRAWS
            if is_recorded or chooser == NETWORK:
                legal = _list_moves(state, tables[0], row, buffer, work)
                has_choice = buffer.decisions[fill.decisions].count > 1
                is_recorded &= has_choice or recording.with_forced == 1
                is_chosen = _follow(lines[row], lane, buffer)
                if is_recorded or (has_choice and chooser == NETWORK and not is_chosen):
                    _evaluate(state, tables[0], recording.sight, layout, weights, buffer, work)
                if chooser == NETWORK and not is_chosen:
                    _choose(lane, key, recording, buffer)
            if is_recorded:
                _keep_state(states, row, buffer)
            _advance(advance, (states, lanes, tables, rows[fill.rows : fill.rows + 1], step, scratch))
            if is_recorded:
                _commit_action(lane.action, legal, buffer, work)
            if not goes_on(lane, params[0], chooser):
                break
        fill.rows += 1


def evaluate_rows(
    states: Any,
    tables: Any,
    rows: Any,
    sight: int,
    layout: Columns,
    weights: Weights,
    buffer: Buffer,
    work: Workspace,
) -> None:
    """Add each row's pending decision to the buffer, until that is full."""
    fill = buffer.fill[0]
    while fill.rows < len(rows) and not _is_full(buffer, work):
        row = rows[fill.rows]
        _list_moves(states[row], tables[0], row, buffer, work)
        _evaluate(states[row], tables[0], sight, layout, weights, buffer, work)
        _commit(buffer)
        fill.rows += 1
