"""The GPU's own loops. A template like `engine/kernels.py`, whose copy for the same game is `common`."""

from typing import Any, Final

import numba

from valuebench.engine.contract import Game, Rules
from valuebench.engine.cuda import driver
from valuebench.engine.jit import inlined
from valuebench.engine.jit.copying import copy_row
from valuebench.engine.lane import AS_IT_IS, RESAMPLE, START
from valuebench.engine.layout import dtype_of
from valuebench.engine.runner import SCRATCH_SLACK

rules: Rules = globals()["rules"]  # These three are put there before this module runs.
game: Game = globals()["game"]
common: Any = globals()["common"]
cuda: Any = driver.cuda()

_STATE: Final = numba.from_dtype(dtype_of(game.state))
_LEGAL: Final = game.actions + SCRATCH_SLACK
_IDLE: Final = -1


@inlined
def _play(launch: Any, pool: Any, is_local: bool, is_wave: bool) -> None:
    """Play the rows. A thread takes the next when its own is done, so that no long game holds up a warp.

    A game taken AS_IT_IS lives in `states[row]`. Any other is opened from one of `origins`, and only its lane
    is kept. A thread plays in `pool`, which is `states` unless it `is_local`. A wave takes each game
    one prompt on.
    """
    rows, tasks, origins, states, lanes, tables, params, cursor = launch
    legal, row, place = cuda.local.array(_LEGAL, numba.int16), _IDLE, 0
    while True:
        if row == _IDLE:
            index = cuda.atomic.add(cursor, 0, 1)
            if index >= len(rows):
                return
            row = rows[index]
            task = tasks[row]
            place = 0 if is_local else row if task.opening == AS_IT_IS else cuda.grid(1)
            if task.opening != AS_IT_IS:
                copy_row(origins, task.origin, pool, place)
                pool[place].chance_key = task.chance_key
                if task.opening == START:
                    rules.start(pool[place], tables[0])
                else:
                    pool[place].rolls = 0
                    common.reopen(pool[place], tables[0], task.opening == RESAMPLE)
                common.open_lane(pool[place], lanes[row], params[0].seat)
            elif is_local:
                copy_row(states, row, pool, 0)
        goes_on = common.act(pool[place], lanes[row], tables[0], params[0], legal)
        if not goes_on or (is_wave and not pool[place].mid_prompt):
            tasks[row].goes_on = goes_on
            if is_local and tasks[row].opening == AS_IT_IS:
                copy_row(pool, 0, states, row)
            row = _IDLE


def play(launch: Any, is_wave: bool) -> None:
    """Play on a copy in the thread's local memory, which the GPU interleaves with that of its neighbours."""
    _play(launch, cuda.local.array(1, _STATE, alignment=8), True, is_wave)


def play_in_place(launch: Any, is_wave: bool) -> None:
    """Play in the launch's states. It is a kernel of its own, so that its stack needs no room for one."""
    _play(launch, launch[3], False, is_wave)


def group(rows: Any, tasks: Any, states: Any, by_kind: bool, offsets: Any, grouped: Any) -> None:
    """List the rows that go on, each kind of decision from its offset. Offsets of zero count each kind."""
    for index in range(cuda.grid(1), len(rows), cuda.gridsize(1)):
        row = rows[index]
        if tasks[row].goes_on:
            kind = rules.decision_kind(states[row]) if by_kind else 0
            grouped[cuda.atomic.add(offsets, kind, 1)] = row


def gather(states: Any, rows: Any, gathered: Any) -> None:
    for index in range(cuda.grid(1), len(rows), cuda.gridsize(1)):
        copy_row(states, rows[index], gathered, index)


def branch(origins: Any, owners: Any, chance_keys: Any, states: Any) -> None:
    for row in range(cuda.grid(1), len(owners), cuda.gridsize(1)):
        copy_row(origins, owners[row], states, row)
        states[row].chance_key, states[row].rolls = chance_keys[row], 0
