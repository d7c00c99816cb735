"""The sparse half of a network on the CPU, and its gradient. `embedding.py` calls these, and defines them.

Arrays of floats are flat, and every row is `width` long.
"""

from typing import Any

from valuebench.engine.jit import inlined
from valuebench.engine.jit.vectors import Vector, add, load, multiply, splat, store, total, where_positive
from valuebench.engine.layout import VECTOR_SIZE
from valuebench.nets.compiled.forward import embed_position, pick_rows, sum_rows, token_pointed_at, unsigned
from valuebench.nets.compiled.records import Columns, Workspace


@inlined
def _add_to(floats: Any, first: int, vector: Vector) -> None:
    store(floats, first, add(load(floats, first), vector))


def fold_rows(offsets: Any, sources: Any, factors: Any, width: int, parameters: Any, table: Any) -> None:
    for row in range(len(offsets) - 1):
        for first in range(0, width, VECTOR_SIZE):
            summed = splat(0.0)
            for entry in range(offsets[row], offsets[row + 1]):
                part = load(parameters, sources[entry] * width + first)
                summed = add(summed, multiply(splat(factors[entry]), part))
            store(table, row * width + first, summed)


def unfold_rows(
    offsets: Any, sources: Any, factors: Any, width: int, met: Any, table: Any, parameters: Any
) -> None:
    """Add the table's gradient to the parameters', and clear it. Only the rows that were `met` have any."""
    for row in range(len(met)):
        for first in range(0, width if met[row] else 0, VECTOR_SIZE):
            gradient = load(table, row * width + first)
            store(table, row * width + first, splat(0.0))
            for entry in range(offsets[row], offsets[row + 1]):
                _add_to(parameters, sources[entry] * width + first, multiply(splat(factors[entry]), gradient))
        met[row] = False


def embed_rows(
    layout: Columns, table: Any, width: int, inputs: Any, pooled: Any, embedded: Any, work: Workspace
) -> None:
    positions, moves, owners = inputs
    move = 0
    for index in range(len(positions)):
        embed_position(layout, table, width, positions, index, work)
        for first in range(0, len(work.pooled), VECTOR_SIZE):
            store(pooled, index * len(work.pooled) + first, load(work.pooled, first))
        while move < len(owners) and owners[move] == index:
            count = pick_rows(layout, len(layout.groups), moves, move, work.rows)
            token = token_pointed_at(layout, moves, move)
            for first in range(0, width, VECTOR_SIZE):
                summed = sum_rows(table, width, work.rows, count, first)
                store(embedded, move * width + first, add(summed, load(work.tokens, token * width + first)))
            move += 1


@inlined
def _scatter(gradient: Vector, rows: Any, count: int, width: int, first: int, met: Any, table: Any) -> None:
    for place in range(count):
        row = rows[unsigned(place)]
        _add_to(table, row * width + first, gradient)
        met[unsigned(row)] = True


def embed_gradient(
    layout: Columns,
    table: Any,
    width: int,
    inputs: Any,
    of_pooled: Any,
    of_embedded: Any,
    met: Any,
    of_table: Any,
    work: Workspace,
) -> None:
    """Add to the table's gradient, given those of `embed_rows`' outputs. `work.tokens` holds the tokens'."""
    positions, moves, owners = inputs
    move = 0
    for index in range(len(positions)):
        for token in range(len(layout.groups)):
            group = index * len(work.pooled) + layout.groups[token] * width
            for first in range(0, width, VECTOR_SIZE):
                store(work.tokens, token * width + first, load(of_pooled, group + first))
        while move < len(owners) and owners[move] == index:
            count = pick_rows(layout, len(layout.groups), moves, move, work.rows)
            for first in range(0, width, VECTOR_SIZE):
                gradient = load(of_embedded, move * width + first)
                _add_to(work.tokens, token_pointed_at(layout, moves, move) * width + first, gradient)
                _scatter(gradient, work.rows, count, width, first, met, of_table)
            move += 1
        for token in range(len(layout.groups)):
            count = pick_rows(layout, token, positions, index, work.rows)
            for first in range(0, width if count else 0, VECTOR_SIZE):
                summed = sum_rows(table, width, work.rows, count, first)
                gradient = where_positive(summed, load(work.tokens, token * width + first))
                _scatter(gradient, work.rows, count, width, first, met, of_table)


def score_moves(width: int, owners: Any, moves: Any, heads: Any, logits: Any) -> None:
    """`heads` is [decisions, outputs], and each of its rows begins with a context and a query."""
    for move in range(len(owners)):
        head, products = owners[move] * heads.shape[1], splat(0.0)
        for first in range(0, width, VECTOR_SIZE):
            summed = add(load(moves, move * width + first), load(heads, head + first))
            query = load(heads, head + width + first)
            products = add(products, multiply(where_positive(summed, summed), query))
        logits[move] = total(products)


def score_gradient(
    width: int, owners: Any, moves: Any, heads: Any, of_logits: Any, of_moves: Any, of_heads: Any
) -> None:
    for move in range(len(owners)):
        head, factor = owners[move] * heads.shape[1], splat(of_logits[move])
        for first in range(0, width, VECTOR_SIZE):
            summed = add(load(moves, move * width + first), load(heads, head + first))
            gradient = where_positive(summed, multiply(factor, load(heads, head + width + first)))
            store(of_moves, move * width + first, gradient)
            _add_to(of_heads, head + first, gradient)
            _add_to(of_heads, head + width + first, multiply(factor, where_positive(summed, summed)))
