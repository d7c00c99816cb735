"""The fields of an encoded position and of an encoded move."""

from typing import Annotated, Final

from valuebench.engine.contract import Option
from valuebench.engine.encoding import Flag, OneOf, UpTo
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.mahjong.state import MELDS, SEATS
from valuebench.games.mahjong.tiles import COPIES

FARTHEST: Final = 8
KINDS_OF_MOVE: Final = 7
TILE_CLASSES: Final = 8  # A rank's distance from the end of its suit, or how often an honour would score.
TELLS, THREATS = 2 * 3 * 3 * 2, 4

Distance = Annotated[I16, OneOf(FARTHEST + 2)]  # One more than the tiles that a hand lacks.
Few = Annotated[I16, UpTo(8)]
Several = Annotated[I16, UpTo(20)]
Tiles = Annotated[I16, UpTo(64)]


class Opponent(Record):
    melds: Annotated[I16, OneOf(MELDS + 2)]
    discards: Several
    passed: Several  # The kinds of tile discarded since its hand last changed.
    fan: Few  # In plain view.
    is_dealer: Flag
    is_mover: Flag
    distance: Distance  # Only an oracle has these two.
    useful: Tiles


class Position(Record):
    """`distance` and `useful` are those after the best move."""

    stage: Annotated[I16, OneOf(4)]
    draws_left: Several
    distance: Distance
    useful: Tiles
    waits: Several  # `useful`, if one tile would win.
    melds: Annotated[I16, OneOf(MELDS + 2)]
    is_concealed: Flag
    is_dealer: Flag
    fan: Few  # From flowers and from pungs of honours.
    scoring_pairs: Few
    pairs: Few
    pungs: Few
    off_suit: Several  # The suited tiles outside its longest suit.
    honours: Few
    has_flowers: Flag
    opponents: Annotated[Array[Opponent], SEATS - 1]


class Move(Option):
    kind: Annotated[I16, OneOf(1 + 2 * KINDS_OF_MOVE)]  # Crossed with whether the hand is concealed.
    tile: Annotated[
        I16, OneOf(1 + TILE_CLASSES * (COPIES + 1) * 2)
    ]  # Crossed with its copies, and with claiming.
    unseen: Annotated[I16, OneOf(1 + TILE_CLASSES * (COPIES + 1))]  # Crossed with its class.
    neighbours: Annotated[I16, OneOf(1 + 3 * 3**4)]  # The copies held of it, and of two ranks on each side.
    links: Several  # The unseen tiles that would go with it.
    suit: Several  # The hand's tiles of its suit.
    distance: Distance  # After the move, as are the next six.
    useful: Tiles
    waits: Several
    claimable: Several  # Useful tiles that it could claim for a pung.
    fan: Few  # If it is waiting, or wins.
    setback: Few  # How much farther it is than after the best move.
    shortfall: Several  # How many fewer useful tiles it has than after that move, if it is as near.
    ways: Annotated[
        Array[Several], SEATS - 1
    ]  # In which each opponent could be waiting on the tile, in twos.
    danger: Tiles  # Their sum, weighted by how far on each opponent is.
    # For each opponent, what it has discarded of the tile and its neighbours, crossed with how far on it is.
    tells: Annotated[Array[Annotated[I16, OneOf(1 + TELLS * THREATS)]], SEATS - 1]
    useful_kinds: Several
    leaves_flush: Few  # If it discards from the longest suit of a hand that is near a flush: how near.
