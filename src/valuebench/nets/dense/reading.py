"""Cuts a game's summary into tokens: one for each record in it, and one for its own fields."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import Game
from valuebench.engine.layout import dtype_of
from valuebench.engine.traits import Ints

Shorts = NDArray[np.int16]
HINTS: Final = ("rating", "behind", "is_experts")  # What `rules` makes of a move. They follow its features.
POINTER: Final = "token"  # An option's field that names the token that it concerns.


class Options(NamedTuple):
    """The distinct moves of some positions, one after another."""

    features: Shorts
    owners: Ints  # Each one's position. They ascend.


@dataclass(frozen=True)
class Family:
    """Tokens that share their weights. Columns are [tokens, fields]."""

    name: str
    numbers: Ints
    ids: Mapping[str, Ints]

    @property
    def tokens(self) -> int:
        return len(self.numbers)


@dataclass(frozen=True)
class Reading:
    families: tuple[Family, ...]
    pooling: NDArray[np.float32]  # [the trunk's inputs, tokens]: which tokens are added up.
    option: Family
    pointer: int | None
    vocabularies: Mapping[str, int]
    seats: int
    digest: str  # Weights fit only the fields that they were trained on.

    @property
    def tokens(self) -> int:
        return int(self.pooling.shape[1])


def _leaves(dtype: np.dtype[Any], name: str = "") -> list[str]:
    """The name of each column's own field."""
    if dtype.subdtype:
        return _leaves(dtype.subdtype[0], name) * int(dtype.shape[0])
    return [leaf for each in dtype.names for leaf in _leaves(dtype[each], each)] if dtype.names else [name]


def _family(name: str, columns: Ints, leaves: list[str], vocabularies: Mapping[str, int]) -> Family:
    fields = np.array(leaves, str)[columns[0]]
    ids = {field: columns[:, fields == field] for field in vocabularies if field in fields}
    return Family(name, columns[:, ~np.isin(fields, list(ids))], ids)


@cache
def reading_of(game: Game, hints: bool) -> Reading:
    whole, vocabularies = dtype_of(game.summary), dict(game.senses.vocabularies)
    leaves, names = _leaves(whole), whole.names or ()
    column = {name: whole.fields[name][1] // 2 + np.arange(whole[name].itemsize // 2) for name in names}  # type: ignore[index]
    own = [each for name in names if not whole[name].base.names for each in column[name]]
    families, sizes = [_family("summary", np.array([own], np.int64), leaves, vocabularies)], [1]
    records = [name for name in names if whole[name].base.names]
    for dtype, alike in groupby(records, lambda name: whole[name].base):
        tokens = {name: column[name].reshape(-1, dtype.itemsize // 2) for name in alike}
        families.append(_family(next(iter(tokens)), np.vstack([*tokens.values()]), leaves, vocabularies))
        for name, each in tokens.items():
            sizes += [len(each)] if name in game.senses.unordered else [1] * len(each)
    pooling = np.repeat(np.diag(np.array(sizes, np.float32) ** -0.5), sizes, 1)

    fields = [*_leaves(dtype_of(game.option)), *HINTS]
    # Where a game describes its options, their numbers are only places in a list.
    unread = {POINTER, *(() if hints else HINTS), *("action",) * (game.option_size > 1)}
    read = np.array([[index for index, field in enumerate(fields) if field not in unread]])
    option = _family("option", read, fields, vocabularies | {"action": game.actions})
    seen = leaves, fields, sorted(vocabularies.items()), sizes, game.actions, game.seats
    return Reading(
        tuple(families),
        pooling,
        option,
        fields.index(POINTER) if POINTER in fields else None,
        vocabularies | {"action": game.actions},
        game.seats,
        hashlib.sha256(repr(seen).encode()).hexdigest()[:16],
    )
