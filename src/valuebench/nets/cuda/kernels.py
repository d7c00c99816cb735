"""The GPU's loops around those of `nets/compiled/kernels.py`, whose copy for the same game is `common`.

Each thread has an equal part of every array of `buffers` and `works`, with room for one decision.
"""

from typing import Any, Final

from valuebench.engine.cuda import driver
from valuebench.engine.jit import compiled, inlined
from valuebench.nets.compiled.records import Buffer, Columns, Weights, Workspace
from valuebench.nets.cuda.claims import CLAIMED, IDLE, KEPT, MOVE_BITS, NEXT_ROW

common: Any = globals()["common"]  # It is put there before this module runs.
cuda: Any = driver.cuda()

_play_rows, _evaluate_rows = compiled(common.play_rows), compiled(common.evaluate_rows)
_MOVES: Final = 2**MOVE_BITS - 1


@inlined
def _part(array: Any, thread: int, threads: int) -> tuple[Any]:
    """Return the thread's part of an array. Numba lets a function return a view only inside a tuple."""
    size = len(array) // threads
    return (array[thread * size : (thread + 1) * size],)


@inlined
def _own_buffer(buffers: Buffer, thread: int) -> Buffer:
    threads = len(buffers.fill)
    return Buffer(
        _part(buffers.fill, thread, threads)[0],
        _part(buffers.decisions, thread, threads)[0],
        _part(buffers.outputs, thread, threads)[0],
        _part(buffers.earned, thread, threads)[0],
        buffers.states,
        _part(buffers.positions, thread, threads)[0],
        _part(buffers.position_fields, thread, threads)[0],
        _part(buffers.moves, thread, threads)[0],
        _part(buffers.move_fields, thread, threads)[0],
        _part(buffers.step_keys, thread, threads)[0],
        _part(buffers.logits, thread, threads)[0],
    )


@compiled
def _clear(array: Any) -> None:
    for index in range(len(array)):
        array[index] = 0


@inlined
def _new_workspace(works: Workspace, thread: int, threads: int) -> Workspace:
    work = Workspace(
        _part(works.legal, thread, threads)[0],
        _part(works.move_of, thread, threads)[0],
        _part(works.move_keys, thread, threads)[0],
        _part(works.rows, thread, threads)[0],
        _part(works.last_position, thread, threads)[0],
        _part(works.tokens, thread, threads)[0],
        _part(works.pooled, thread, threads)[0],
        _part(works.is_stale, thread, threads)[0],
        _part(works.products, thread, threads)[0],
        _part(works.hidden, thread, threads)[0],
        _part(works.sums, thread, threads)[0],
    )
    _clear(work.last_position)
    _clear(work.tokens)
    _clear(work.pooled)
    for group in range(len(work.products)):
        _clear(work.products[group])
    return work


@compiled
def _copy(source: Any, index: int, target: Any, place: int) -> None:
    for column in range(source.shape[1]):
        target[place, column] = source[index, column]


@compiled
def _hand_in(own: Buffer, shared: Buffer, counters: Any) -> bool:
    """Move the thread's decision into the shared buffer, and say whether that had room."""
    fill = own.fill[0]
    wanted = fill.moves + (1 << MOVE_BITS)
    claim = cuda.atomic.add(counters, CLAIMED, wanted)
    index, first = claim >> MOVE_BITS, claim & _MOVES
    if index >= len(shared.decisions) or first + fill.moves > len(shared.move_fields):
        return False  # Every later claim fails too, so those that are kept leave no gap.
    cuda.atomic.max(counters, KEPT, claim + wanted)
    shared.decisions[index] = own.decisions[0]
    _copy(own.outputs, 0, shared.outputs, index)
    _copy(own.earned, 0, shared.earned, index)
    _copy(own.position_fields, 0, shared.position_fields, index)
    for move in range(fill.moves):
        _copy(own.move_fields, move, shared.move_fields, first + move)
    fill.decisions = fill.moves = 0
    return True


def play(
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
    buffers: Buffer,
    works: Workspace,
    shared: Buffer,
    places: Any,
    counters: Any,
) -> None:
    """Play the rows. A thread takes the next when its own is done, and keeps its place among them.

    One that finds the shared buffer full stops, and goes on from there when it is launched again.
    """
    thread = cuda.grid(1)
    if thread >= len(places):
        return
    own, work = _own_buffer(buffers, thread), _new_workspace(works, thread, len(places))
    fill, legal = own.fill[0], scratch[thread : thread + 1]
    while fill.decisions == 0 or _hand_in(own, shared, counters):
        if places[thread] == IDLE or fill.rows:
            places[thread], fill.rows = cuda.atomic.add(counters, NEXT_ROW, 1), 0
        if places[thread] >= len(rows):
            return
        row = rows[places[thread] : places[thread] + 1]
        _play_rows(
            0, states, lanes, tables, row, params, step, legal, recordings, lines, layout, weights, own, work
        )


def appraise(
    states: Any,
    tables: Any,
    rows: Any,
    sight: int,
    layout: Columns,
    weights: Weights,
    buffers: Buffer,
    works: Workspace,
    outputs: Any,
) -> None:
    """Write the value head's outputs for each of the rows."""
    thread, threads = cuda.grid(1), len(buffers.fill)
    if thread >= threads:
        return
    own, work = _own_buffer(buffers, thread), _new_workspace(works, thread, threads)
    for index in range(thread, len(rows), threads):
        own.fill[0].decisions = own.fill[0].moves = own.fill[0].rows = 0
        _evaluate_rows(states, tables, rows[index : index + 1], sight, layout, weights, own, work)
        _copy(own.outputs, 0, outputs, index)
