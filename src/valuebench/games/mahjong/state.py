"""The layout of a hand in play, split by who may see what, and the action numbers."""

from typing import Annotated, Final

import numpy as np

from valuebench.engine.contract import State
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I8, I16, I32, I64, Array, Record
from valuebench.games.mahjong.tiles import COPIES, KINDS, RANKS, SUITS, TILES

SEATS: Final = 4
MELDS: Final = 5
HAND_SIZE: Final = 16
DEAD_WALL: Final = 16

# Actions. Those below KONG discard that tile.
KONG: Final = KINDS  # Plus the tile: a concealed kong, or the fourth tile added to a pung.
CHOW: Final = 2 * KINDS  # Plus 0, 1 or 2: the claimed tile is the chow's lowest, middle or highest.
PUNG: Final = CHOW + 3
CLAIM_KONG: Final = PUNG + 1
WIN: Final = PUNG + 2
PASS: Final = PUNG + 3
ACTIONS: Final = PASS + 1
UNASKED: Final = 0  # No answer to an offer is a discard, so 0 is free.

# Stages.
OWN_TURN: Final = 0
DISCARD_OFFERED: Final = 1
KONG_OFFERED: Final = 2

SUIT_OF: Final = np.arange(KINDS) // RANKS
PLACE_OF: Final = (COPIES + 1) ** (np.arange(KINDS) % RANKS)


class Hand(Record):
    """One seat's private state."""

    suits: Annotated[Array[I32], SUITS]  # `counts` again, each suit as one number in base 5.
    counts: Annotated[Array[I8], KINDS]  # Concealed tiles.
    melded: Annotated[Array[I8], KINDS]  # Tiles in melds, face-down kongs included.
    melds: I8
    drawn: I8  # The tile just drawn, or NO_TILE.
    answer: I8  # The seat's answer to the tile on offer.
    hidden_kongs: I64  # A set of tiles.


class Front(Record):
    """The tiles that lie face up in front of one seat."""

    pungs: I64  # A set of tiles; open kongs count.
    passed: I64  # The tiles that were discarded since this seat's hand last changed.
    discarded: Annotated[Array[I8], KINDS]  # Counts of discards, claimed ones included.
    melded: Annotated[Array[I8], KINDS]
    discards: I8
    melds: I8
    hidden_kongs: I8
    flowers: I16  # A set, a bit a flower.


class Board(Record):
    """The public state, which every seat sees."""

    fronts: Annotated[Array[Front], SEATS]
    seen: Annotated[Array[I8], KINDS]  # Face-up tiles.
    wall_left: I16  # It includes the dead wall.
    discards: I16
    dealer: I8
    round_wind: I8
    stage: I8
    mover: I8  # Whose turn it is, or who offers the tile.
    offered: I8
    replaced: I8  # The last draw was a replacement for a kong or a flower.
    calls: I8  # Melds of any kind so far.


class Mahjong(State):
    board: Board
    hands: Annotated[Array[Hand], SEATS]
    patterns: I64  # What the winner scored.
    payoffs: Annotated[Array[I16], SEATS]
    wall: Annotated[Array[I8], TILES]  # Draws come from the end, and replacements from the start.


@compiled
def add(hand: Hand, tile: int, copies: int) -> None:
    """Put concealed tiles into the hand or, with negative `copies`, take them out."""
    hand.counts[tile] += copies
    hand.suits[SUIT_OF[tile]] += copies * PLACE_OF[tile]


@compiled
def held_tiles(hand: Hand) -> int:
    tiles = 0
    for tile in range(KINDS):
        tiles |= wide(hand.counts[tile] > 0) << tile
    return tiles


@compiled
def unseen(board: Board, hand: Hand, tile: int) -> int:
    """Return how many copies of the tile the hand's owner cannot account for."""
    return COPIES * (1 - (wide(hand.hidden_kongs) >> tile & 1)) - board.seen[tile] - hand.counts[tile]


@compiled
def seat_wind(board: Board, seat: int) -> int:
    return (seat - board.dealer) % SEATS
