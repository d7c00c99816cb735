"""A sparse network's forward pass, for one decision. `training/models.py` has the same network in PyTorch.

Each token is the ReLU of the sum of the rows that its fields pick. The tokens are pooled by group, and go
through the trunk. That gives the values, and a context and a query for the moves. A move's logit is the
query's dot product with the ReLU of the sum of the move's rows, the token that it points to, and the context.
"""

from math import sqrt
from typing import Any, Final

import numpy as np

from valuebench.engine.jit import compiled, inlined, wide
from valuebench.engine.jit.overloads import compile_as
from valuebench.engine.jit.vectors import Vector, add, load, multiply, splat, store, total, where_positive
from valuebench.engine.layout import VECTOR_SIZE
from valuebench.engine.random import below
from valuebench.nets.compiled.records import (
    ANY_NUMBER,
    EXACT_NEGATIVE_STEPS,
    EXACT_STEPS,
    POSITIVE_STEPS,
    Buffer,
    Columns,
    Weights,
    Workspace,
)

EPSILON: Final = 1e-5
_SQUARINGS: Final = 8
_LEAST_LOGIT: Final = -60.0
_DRAWS: Final = 2**30


def unsigned(index: int) -> int:
    """Return an index that is known not to be negative, which spares compiled code a test for that."""
    return index


compile_as(unsigned, lambda index: np.uint64(index), inline=True)


@compiled
def step_of(number: int) -> int:
    """Read small numbers exactly, and others in four steps to an octave, or in one if they are negative."""
    step = 0
    if number < 0:
        while number < -EXACT_NEGATIVE_STEPS:
            number, step = number >> 1, step + 1
        return POSITIVE_STEPS + (EXACT_NEGATIVE_STEPS + step if step else -number)
    if number <= EXACT_STEPS:
        return number
    while number >= 2 * EXACT_STEPS:
        number, step = number >> 1, step + 4
    return EXACT_STEPS + step + number // (EXACT_STEPS // 4) - 3


@inlined
def pick_rows(layout: Columns, token: int, fields: Any, index: int, rows: Any) -> int:
    """List the rows that a token's fields pick, and return their number. A move follows the last token."""
    count, record = 0, fields[index]
    for place in range(layout.bounds[token], layout.bounds[token + 1]):
        column = layout.columns[unsigned(place)]
        value = wide(record[unsigned(column.source)])
        step = step_of(value) if column.most == ANY_NUMBER else min(value, column.most)
        rows[unsigned(count)] = column.first_row + step
        count += step > 0
    return count


@inlined
def sum_rows(table: Any, width: int, rows: Any, count: int, first: int) -> Vector:
    summed = splat(0.0)
    for place in range(count):
        summed = add(summed, load(table, rows[unsigned(place)] * width + first))
    return summed


@inlined
def _has_changed(layout: Columns, token: int, record: Any, work: Workspace) -> bool:
    first, last, changes = layout.bounds[token], layout.bounds[token + 1] - 1, 0
    if first <= last:
        for field in range(layout.columns[first].source, layout.columns[last].source + 1):
            changes |= record[unsigned(field)] ^ work.last_position[unsigned(field)]
    return changes != 0


@compiled
def embed_position(layout: Columns, table: Any, width: int, fields: Any, index: int, work: Workspace) -> None:
    """Bring the tokens and their sums by group up to date, and mark the groups that have changed."""
    record = fields[index]
    for group in range(len(work.is_stale)):
        work.is_stale[group] = False
    for token in range(len(layout.groups)):
        if _has_changed(layout, token, record, work):
            count, work.is_stale[layout.groups[token]] = (
                pick_rows(layout, token, fields, index, work.rows),
                True,
            )
            for first in range(0, width, VECTOR_SIZE):
                summed = sum_rows(table, width, work.rows, count, first)
                store(work.tokens, token * width + first, where_positive(summed, summed))
    for field in range(len(record)):
        work.last_position[field] = record[field]
    for token in range(len(layout.groups)):
        group = layout.groups[token]
        is_first = token == 0 or layout.groups[token - 1] != group
        for first in range(0, width if work.is_stale[group] else 0, VECTOR_SIZE):
            before = splat(0.0) if is_first else load(work.pooled, group * width + first)
            store(work.pooled, group * width + first, add(before, load(work.tokens, token * width + first)))


@inlined
def token_pointed_at(layout: Columns, fields: Any, index: int) -> int:
    return (
        0 if layout.pointer < 0 else max(0, min(wide(fields[index, layout.pointer]), len(layout.groups) - 1))
    )


@compiled
def _multiply(matrix: Any, inputs: Any, outputs: Any, work: Workspace) -> None:
    """Multiply a ReLU's outputs by a matrix, skipping their zeros."""
    count, size = 0, len(outputs)
    for place in range(len(inputs)):
        work.rows[unsigned(count)] = place
        count += inputs[unsigned(place)] > 0
    for first in range(0, size, VECTOR_SIZE):
        summed = splat(0.0)
        for place in range(count):
            row = wide(work.rows[unsigned(place)])
            summed = add(summed, multiply(splat(inputs[unsigned(row)]), load(matrix, row * size + first)))
        store(outputs, first, summed)


@inlined
def _first_layer(weights: Weights, work: Workspace) -> int:
    """Apply the first layer to the groups, and return the next layer's start."""
    width, trunk = weights.width, weights.trunk
    for group in range(len(work.is_stale)):
        if work.is_stale[group]:
            inputs = work.pooled[group * width : (group + 1) * width]
            _multiply(weights.dense[(1 + group * width) * trunk :], inputs, work.products[group], work)
    for first in range(0, trunk, VECTOR_SIZE):
        summed = load(weights.dense, first)
        for group in range(len(work.is_stale)):
            summed = add(summed, load(work.products, group * trunk + first))
        store(work.sums, first, summed)
    return (len(work.pooled) + 1) * trunk


@compiled
def _later_layer(dense: Any, start: int, size: int, work: Workspace) -> int:
    """Apply the layer at `start` to the last one's outputs, and return the next layer's start."""
    _multiply(dense[start + size :], work.hidden, work.sums[:size], work)
    for first in range(0, size, VECTOR_SIZE):
        store(work.sums, first, add(load(work.sums, first), load(dense, start + first)))
    return start + (len(work.hidden) + 1) * size


@compiled
def _activate(work: Workspace) -> None:
    """Divide the sums by their root mean square, and apply a ReLU."""
    squares = splat(0.0)
    for first in range(0, len(work.hidden), VECTOR_SIZE):
        squares = add(squares, multiply(load(work.sums, first), load(work.sums, first)))
    scale = splat(1 / sqrt(total(squares) / len(work.hidden) + EPSILON))
    for first in range(0, len(work.hidden), VECTOR_SIZE):
        scaled = multiply(load(work.sums, first), scale)
        store(work.hidden, first, where_positive(scaled, scaled))


@inlined
def _logit(layout: Columns, weights: Weights, fields: Any, index: int, work: Workspace) -> float:
    width, products = weights.width, splat(0.0)
    count = pick_rows(layout, len(layout.groups), fields, index, work.rows)
    token = token_pointed_at(layout, fields, index)
    for first in range(0, width, VECTOR_SIZE):
        move = add(
            sum_rows(weights.table, width, work.rows, count, first), load(work.tokens, token * width + first)
        )
        move = add(move, load(work.sums, first))
        products = add(products, multiply(where_positive(move, move), load(work.sums, width + first)))
    return total(products)


@compiled
def forward(layout: Columns, weights: Weights, buffer: Buffer, work: Workspace) -> None:
    """Write the values and the logits of the decision that is about to be added to the buffer."""
    index, first = buffer.fill[0].decisions, buffer.fill[0].moves
    embed_position(layout, weights.table, weights.width, buffer.position_fields, index, work)
    start = _first_layer(weights, work)
    for layer in range(1, weights.layers + 1):
        _activate(work)
        size = weights.trunk if layer < weights.layers else 2 * weights.width + VECTOR_SIZE
        start = _later_layer(weights.dense, start, size, work)
    for seat in range(buffer.outputs.shape[1]):
        buffer.outputs[index, seat] = work.sums[2 * weights.width + seat]
    for move in range(first, first + buffer.decisions[index].count):
        buffer.logits[move] = _logit(layout, weights, buffer.move_fields, move, work)


@inlined
def _exp(number: float) -> float:
    """Return e to a power of at most 0. Unlike a library's, it gives the same bits on every machine."""
    small = max(number, _LEAST_LOGIT) / (1 << _SQUARINGS)
    power = 1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small * (1 / 24 + small / 120))))
    for _ in range(_SQUARINGS):
        power *= power
    return power


@compiled
def most_likely(logits: Any, first: int, count: int) -> int:
    best = 0
    for move in range(1, count):
        if logits[first + move] > logits[first + best]:
            best = move
    return best


@compiled
def sample(logits: Any, first: int, count: int, key: int) -> tuple[int, float]:
    """Sample a move from the softmax of its logits, and return it with its probability."""
    highest, whole = logits[first + most_likely(logits, first, count)], 0.0
    for move in range(count):
        whole += _exp(logits[first + move] - highest)
    left, move = whole * (below(key, _DRAWS) + 0.5) / _DRAWS, 0
    while True:
        odds = _exp(logits[first + move] - highest)
        if left < odds or move == count - 1:
            return move, odds / whole
        left, move = left - odds, move + 1
