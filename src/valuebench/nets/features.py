"""Gives each value of each field of a game's encoding a row of a sparse network's table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Final, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import Game
from valuebench.engine.encoding import Encoding, OneOf, UpTo
from valuebench.engine.layout import Array, Record, dtype_of
from valuebench.engine.traits import Flags, Ints
from valuebench.errors import GameError
from valuebench.nets.compiled.records import ANY_NUMBER, NEGATIVE_STEPS, POSITIVE_STEPS, Column, Columns

POINTER: Final = "token"  # A move's field that names the token that it concerns.
_KNOT_GAP: Final = 4  # A count shares a vector with those that are nearer than this.
_SLOPE_STEPS: Final = 8
_ATTRIBUTE_WEIGHT: Final = 0.5

Mark = OneOf | UpTo | None  # None marks any number.
Floats32 = NDArray[np.float32]


class _Field(NamedTuple):
    name: str  # Columns of one name share their rows.
    mark: Mark


def _parts(hint: Any) -> tuple[Any, int | None]:
    """Return an array's item and length, or else the hint itself and None."""
    if get_origin(hint) is Annotated and get_origin(get_args(hint)[0]) is Array:
        return get_args(get_args(hint)[0])[0], get_args(hint)[1]
    return hint, None


def _fields(hint: Any, path: str, vocabularies: Mapping[str, int]) -> list[_Field]:
    """Return a field for each column. An array of categories is a bag, whose order is not read."""
    item, length = _parts(hint)
    if length is not None:
        bag = _fields(item, path, vocabularies)
        if len(bag) == 1 and isinstance(bag[0].mark, OneOf):
            return bag * length
        return [field for index in range(length) for field in _fields(item, f"{path}.{index}", vocabularies)]
    if isinstance(hint, type):
        hints = get_type_hints(hint, include_extras=True).items()
        return [field for name, each in hints for field in _fields(each, f"{path}.{name}", vocabularies)]
    _, kind, *marks = get_args(hint)
    if kind is not np.int16:
        raise GameError(f"A network reads only I16 fields, and {path} is none.")
    name = path.rstrip(".0123456789").rpartition(".")[2]
    size = vocabularies.get(path.rpartition(".")[2], vocabularies.get(name))
    return [_Field(path, marks[0] if marks else None if size is None else OneOf(size))]


def _tokens(encoding: Encoding, vocabularies: Mapping[str, int]) -> Iterator[tuple[bool, dict[int, _Field]]]:
    """Yield for each token whether it begins a group, and its fields by their index in the position."""
    own, records, first = dict[int, _Field](), [], 0
    for name, hint in get_type_hints(encoding.position, include_extras=True).items():
        item, length = _parts(hint)
        is_record = isinstance(item, type) and issubclass(item, Record)
        for index in range((length or 1) if is_record else 1):
            fields = (
                _fields(item, item.__name__, vocabularies) if is_record else _fields(hint, name, vocabularies)
            )
            placed, first = dict(enumerate(fields, first)), first + len(fields)
            if is_record:
                records.append((index == 0 or name not in encoding.unordered, placed))
            else:
                own |= placed
    yield True, own
    yield from records


def _steps(mark: Mark) -> Ints:
    """Return the steps that a field's rows stand for. Step 0 has no row."""
    if mark is None:
        return np.concatenate([np.arange(1, POSITIVE_STEPS + 1), -np.arange(1, NEGATIVE_STEPS + 1)])
    return np.arange(1, mark.size if isinstance(mark, OneOf) else mark.most + 1)


@cache
def _attributes(mark: Mark) -> NDArray[Any]:
    """Return what each of a field's rows has in common with others, [rows, attributes]."""
    steps = _steps(mark)
    if isinstance(mark, OneOf):
        given = np.asarray(mark.attributes()) if mark.attributes else np.zeros((mark.size, 0))
        if given.ndim != 2 or len(given) != mark.size or not np.isfinite(given).all():
            raise GameError(
                f"The attributes of a OneOf({mark.size}) must be that many rows of finite numbers."
            )
        return _ATTRIBUTE_WEIGHT * given[1:]
    knots = np.arange(steps.min() // _KNOT_GAP, steps.max() // _KNOT_GAP + 2) * _KNOT_GAP
    nearness = np.maximum(0, 1 - abs(steps[:, None] - knots) / _KNOT_GAP)
    return np.column_stack([steps / max(_SLOPE_STEPS, steps.max() / 3), nearness[:, nearness.any(0)]])


class Fold(NamedTuple):
    """A sparse matrix that makes the table from its parameters: a row's own, and those of its attributes."""

    offsets: Ints  # Where each row's entries begin, and then their end.
    parameters: Ints
    weights: Floats32
    # By parameter: it is a row's own, where there are attributes. It starts at 0, so that they stand in.
    is_special: Flags

    def apply(self, parameters: Floats32) -> Floats32:
        table, sizes = (
            np.zeros((len(self.offsets) - 1, parameters.shape[1]), np.float32),
            np.diff(self.offsets),
        )
        for entry in range(sizes.max(initial=0)):
            rows = np.flatnonzero(sizes > entry)
            places = self.offsets[rows] + entry
            table[rows] += self.weights[places, None] * parameters[self.parameters[places]]
        return table


def _fold(marks: list[Mark]) -> Fold:
    described = {mark: _attributes(mark) for mark in marks}
    entries = {
        mark: np.nonzero(np.column_stack([np.ones(len(each)), each])) for mark, each in described.items()
    }
    sizes, parameters, weights, is_special, first = [], [], [], [], 0
    for mark in marks:
        (rows, columns), (count, shared) = entries[mark], described[mark].shape
        sizes.append(np.bincount(rows, minlength=count))
        parameters.append(first + np.where(columns == 0, rows, count + columns - 1))
        weights.append(np.column_stack([np.ones(count), described[mark]])[rows, columns])
        is_special.append(np.repeat([shared > 0, False], [count, shared]))
        first += count + shared
    offsets = np.concatenate([[0], np.concatenate(sizes).cumsum()])
    return Fold(
        offsets,
        np.concatenate(parameters),
        np.concatenate(weights, dtype=np.float32),
        np.concatenate(is_special),
    )


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """How a network reads one of a game's encodings. It holds only data, so it can go to any worker."""

    reads_summary: bool  # Else it reads the game's own encoding.
    layout: Columns
    fold: Fold
    seats: int
    blocks: dict[str, list[int]]  # Each field's numbers of rows and of attributes, in the parameters' order.

    @property
    def groups(self) -> int:
        return int(self.layout.groups[-1]) + 1

    def places_of(self, blocks: Mapping[str, list[int]]) -> Ints | None:
        """Return where the parameters of those fields are, or None if this map lacks or has changed one."""
        if any(self.blocks.get(name) != sizes for name, sizes in blocks.items()):
            return None
        ends = dict(zip(self.blocks, np.cumsum([*map(sum, self.blocks.values())]).tolist(), strict=True))
        return np.concatenate(
            [np.arange(ends[name] - sum(sizes), ends[name]) for name, sizes in blocks.items()]
        )


def encoding_of(game: Game, reads_summary: bool) -> Encoding:
    if game.senses.encoding and not reads_summary:
        return game.senses.encoding
    return Encoding(position=game.summary, move=game.option, encode=None, unordered=game.senses.unordered)


def feature_map(game: Game, *, reads_summary: bool = False) -> FeatureMap:
    """Return the map of the game's own encoding or, if asked or if it has none, of its summary."""
    return _feature_map(game, reads_summary or not game.senses.encoding)


@cache
def _feature_map(game: Game, reads_summary: bool) -> FeatureMap:
    encoding = encoding_of(game, reads_summary)
    vocabularies = {**(game.senses.vocabularies if reads_summary else {}), "action": game.actions}
    begins, tokens = zip(*_tokens(encoding, vocabularies), strict=True)
    move = _fields(encoding.move, "move", vocabularies)
    names = [field.name.removeprefix("move.") for field in move]
    # Where a game describes its moves, an action's number is only a place in a list.
    unread = {POINTER, *("action",) * (len(move) > 1)}
    parts = [*tokens, {index: field for index, field in enumerate(move) if names[index] not in unread}]
    fields = dict.fromkeys(field for part in parts for field in part.values())
    sizes = [len(_steps(field.mark)) for field in fields]
    rows = dict(zip(fields, zip(np.cumsum([0, *sizes[:-1]]) - 1, sizes, strict=True), strict=True))
    columns = [
        (index, rows[field][0], rows[field][1] if field.mark else ANY_NUMBER)
        for part in parts
        for index, field in part.items()
    ]
    layout = Columns(
        np.array(columns, dtype_of(Column)),
        np.cumsum([0, *map(len, parts)]),
        np.cumsum(begins) - 1,
        names.index(POINTER) if POINTER in names else -1,
    )
    blocks = {field.name: [*_attributes(field.mark).shape] for field in fields}
    if len(blocks) < len(fields):
        raise GameError("Two of the records that a network reads have the same name.")
    return FeatureMap(reads_summary, layout, _fold([field.mark for field in fields]), game.seats, blocks)
