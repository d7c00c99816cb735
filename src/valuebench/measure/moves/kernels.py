"""The loops behind `name_moves` and `find_moves`. This module is a template, like `engine/kernels.py`."""

from typing import Any

from valuebench.engine.contract import Rules

rules: Rules = globals()["rules"]  # It is put there before this module runs.


def name_rows(states: Any, tables: Any, rows: Any, masks: Any, actions: Any, moves: Any) -> None:
    for index in range(len(rows)):
        state = states[rows[index]]
        moves[index, 0] = key = rules.move_key(state, tables[0], actions[index])
        for action in range(actions[index]):
            if masks[index, action] and rules.move_key(state, tables[0], action) == key:
                moves[index, 1] += 1


def find_rows(states: Any, tables: Any, rows: Any, masks: Any, actions: Any, moves: Any) -> None:
    for index in range(len(rows)):
        state, earlier = states[rows[index]], 0
        for action in range(masks.shape[1]):
            if masks[index, action] and rules.move_key(state, tables[0], action) == moves[index, 0]:
                if earlier == moves[index, 1]:
                    actions[index] = action
                earlier += 1
