"""How a game shows positions and moves to a sparse network. docs/guides/training.md explains it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from numpy.typing import NDArray

from valuebench.engine.layout import I16, Record


@dataclass(frozen=True)
class OneOf:
    """Marks a field as a category from 1 to `size` - 1, as in `Annotated[I16, OneOf(5)]`. 0 means none."""

    size: int
    # Returns numbers that describe each category, [size, attributes]. A network learns a vector for each
    # attribute too, and so knows something of a category that it has never met.
    attributes: Callable[[], NDArray[Any]] | None = None


@dataclass(frozen=True)
class UpTo:
    """Marks a field as a count. Near counts share what is learnt, and higher ones are read as `most`."""

    most: int


Flag = Annotated[I16, OneOf(2)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoding:
    """A game's sparse features. Each field that is not 0 picks one row of the network's table.

    Fields are I16, and one that is marked neither `OneOf` nor `UpTo` may hold any number. The position's own
    fields are token 0, and each record in it is another token. A move's field `token` points to one.
    """

    position: type[Record]
    move: type[Record]  # An `Option`.
    # encode(state, tables, sight, position, moves, count) is `@compiled`. It fills the position and `count`
    # moves from the acting seat's side. They are zeroed, but for each move's action.
    encode: Callable[..., None] | None
    # allows(state, tables, action) is `@compiled`, and bars a legal action, such as one that could loop.
    # Without it, an action is barred if `rate` rules it out.
    allows: Callable[..., bool] | None = None
    unordered: tuple[str, ...] = ()  # The position's arrays of records whose tokens are added up.
