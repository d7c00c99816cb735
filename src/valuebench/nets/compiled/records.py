"""The arguments of the networks' kernels. An array of floats is flat, unless its shape is given."""

from typing import Any, Final, NamedTuple

from valuebench.engine.layout import F32, F64, I8, I16, I32, I64, Record

ANY_NUMBER: Final = -1  # As `Column.most`.
# A number of any size is read as one of these many steps. The exact ones come first.
EXACT_STEPS, POSITIVE_STEPS = 32, 72
EXACT_NEGATIVE_STEPS, NEGATIVE_STEPS = 8, 21
FREE_STEP: Final = -1  # A step of a line that the network chooses.


class Column(Record):
    """Says which row of the table a field's value picks: the one that is so far after `first_row`."""

    source: I32  # The field's index in its record.
    first_row: I32
    most: I32


class Columns(NamedTuple):
    """How a position is cut into tokens."""

    columns: Any
    bounds: Any  # Where each token's columns begin, then where a move's do, and then their end.
    groups: Any  # The group of each token. A group's tokens are added up.
    pointer: int  # The index of a move's field `token`, or -1.


class Weights(NamedTuple):
    table: Any  # [rows, width], with each row's attributes added in.
    dense: Any  # Each layer's bias, followed by its matrix of [inputs, outputs].
    width: int
    trunk: int
    layers: int  # 0 stands for no network, where decisions are only recorded.


class Workspace(NamedTuple):
    """One thread's scratch arrays, for one set of weights.

    Most of a position is as it was at the last decision, so what was worked out for that part is kept.
    """

    legal: Any
    move_of: Any  # The index of each legal action's move, or -1 if it is barred.
    move_keys: Any
    rows: Any  # The rows of a matrix that are about to be added up.
    last_position: Any
    tokens: Any
    pooled: Any
    is_stale: Any  # By group: one of its tokens has changed.
    products: Any  # [groups, trunk]: each group's part of the first layer's sums.
    hidden: Any
    sums: Any  # A layer's outputs. The last are the context of the moves, their query, and the values.


class Recording(Record):
    """Which decisions are recorded, and how the network chooses."""

    rate: F64  # The chance that a decision is recorded.
    seats: I64  # A bit for each seat whose decisions may be.
    with_forced: I64  # 1 to record decisions that have only one move, too.
    samples: I64  # 1 to sample the network's move, and 0 to play its most likely one.
    sight: I64


class Decision(Record):
    row: I32  # Of its game.
    probability: F32  # The network's, of the move that it chose.
    count: I16  # Of its moves.
    chosen: I16
    actor: I8


class Fill(Record):
    """How far a buffer is filled, and how many of a call's rows are done."""

    decisions: I64
    moves: I64
    rows: I64


class Buffer(NamedTuple):
    """Room for decisions, one after another, and for their moves."""

    fill: Any
    decisions: Any
    outputs: Any  # [decisions, seats]: the value head's, from the acting seat on.
    earned: Any  # [decisions, seats]: the rewards before each.
    states: Any  # It has no room, unless states are kept.
    positions: Any
    position_fields: Any  # The same memory, as [decisions, fields].
    moves: Any
    move_fields: Any
    step_keys: Any  # For each move, its key as a step of a line.
    logits: Any
