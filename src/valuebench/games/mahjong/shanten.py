"""How far a hand is from winning, and which tiles bring it closer.

A hand's distance is the fewest tiles to add so that it holds five melds and a pair: its shanten plus 1.
No target may need a fifth copy of a tile. The tables know that of concealed tiles. Copies in the
seat's own melds matter seldom, and then a search settles it.

These functions try tiles out in the hand itself, and leave it as they found it.
"""

from typing import Final

import numpy as np

from valuebench.engine.jit import compiled, wide
from valuebench.games.mahjong.state import MELDS, PLACE_OF, Hand, add, held_tiles
from valuebench.games.mahjong.tables import CLASS_SHIFT, HONOURS_START, MAX_CLASSES, ROW_STRIDE, Tables
from valuebench.games.mahjong.tiles import COPIES, HONOURS, KINDS, ONE_SUIT, RANKS, SUITS, lowest

_EVERY_TILE: Final = (1 << KINDS) - 1
_TILE_BITS: Final = 6
_UNREACHABLE: Final = -1
_ENTRIES: Final = MELDS + 1
# Widens each of six bits to nine, so that a set of a row's entries selects their ranks in a `Holding`.
_RANKS_OF_ENTRIES: Final = np.array(
    [
        sum(ONE_SUIT << RANKS * bit for bit in range(_ENTRIES) if bits >> bit & 1)
        for bits in range(1 << _ENTRIES)
    ]
)


@compiled
def _merge(tables: Tables, one: int, other: int) -> int:
    return wide(tables.merged[one * MAX_CLASSES + other])


@compiled
def _holding(hand: Hand, suit: int) -> int:
    return wide(hand.suits[suit]) + (HONOURS_START if suit == HONOURS else 0)


@compiled
def _class_of(tables: Tables, holding: int) -> int:
    return wide(tables.holdings[holding].with_pair_and_class) >> CLASS_SHIFT


@compiled
def _suit_class(hand: Hand, tables: Tables, suit: int) -> int:
    return _class_of(tables, _holding(hand, suit))


@compiled
def _others_class(hand: Hand, tables: Tables, suit: int) -> int:
    """Return the class of the three other suits together."""
    far_pair = _merge(tables, _suit_class(hand, tables, suit ^ 2), _suit_class(hand, tables, suit ^ 3))
    return _merge(tables, far_pair, _suit_class(hand, tables, suit ^ 1))


@compiled
def _lacking(hand: Hand, tables: Tables, holding: int, others: int) -> int:
    whole = _merge(tables, others, _class_of(tables, holding))
    return wide(tables.lacking[whole * ROW_STRIDE + hand.melds])


@compiled
def table_distance(hand: Hand, tables: Tables) -> int:
    """Return a lower bound on the distance, which is 0 exactly when the hand is complete."""
    return _lacking(hand, tables, _holding(hand, 0), _others_class(hand, tables, 0))


@compiled
def _table_distance_with(hand: Hand, tables: Tables, tile: int, copies: int) -> int:
    suit = tile // RANKS
    holding = _holding(hand, suit) + copies * PLACE_OF[tile]
    return _lacking(hand, tables, holding, _others_class(hand, tables, suit))


@compiled
def table_useful_tiles(hand: Hand, tables: Tables) -> int:
    """Return the set of tiles that lower `table_distance`."""
    tiles = 0
    for suit in range(SUITS):
        row = wide(hand.melds) * MAX_CLASSES + _suit_class(hand, tables, suit)
        shares = wide(tables.best_shares[row * MAX_CLASSES + _others_class(hand, tables, suit)])
        holding = tables.holdings[_holding(hand, suit)]
        ranks = holding.without_pair & _RANKS_OF_ENTRIES[shares % (1 << _ENTRIES)]
        ranks |= holding.with_pair_and_class & _RANKS_OF_ENTRIES[shares >> _ENTRIES]
        ranks |= ranks >> 3 * RANKS
        tiles |= ((ranks | ranks >> RANKS | ranks >> 2 * RANKS) & ONE_SUIT) << suit * RANKS
    return wide(tiles)


@compiled
def spare_tiles(hand: Hand, tables: Tables, limit: int) -> int:
    """Return the set of tiles whose discard leaves `table_distance` at most `limit`."""
    held, tiles = held_tiles(hand), 0
    while held:
        tile = lowest(held)
        held &= held - 1
        tiles |= wide(_table_distance_with(hand, tables, tile, -1) <= limit) << tile
    return tiles


@compiled
def _room(hand: Hand, tile: int) -> int:
    return COPIES - wide(hand.counts[tile]) - wide(hand.melded[tile])


@compiled
def completes(hand: Hand, tables: Tables, tile: int) -> bool:
    return _room(hand, tile) > 0 and _table_distance_with(hand, tables, tile, 1) == 0


@compiled
def tables_are_exact(hand: Hand, tables: Tables) -> bool:
    """Return whether none of the nearest targets needs a copy that lies in a meld."""
    melded = 0
    for tile in range(KINDS):
        melded |= wide(hand.melded[tile] > 0) << tile
    suspects = table_useful_tiles(hand, tables) & melded
    while suspects:
        tile = lowest(suspects)
        suspects &= suspects - 1
        too_many = _room(hand, tile) + 1
        if _table_distance_with(hand, tables, tile, too_many) == table_distance(hand, tables) - too_many:
            return False
    return True


@compiled
def _worth_trying(hand: Hand, tables: Tables, budget: int) -> int:
    """Return the tiles that may lie on a way to complete the hand with `budget` more."""
    slack = budget - table_distance(hand, tables)
    return _EVERY_TILE if slack > 0 else table_useful_tiles(hand, tables) if slack == 0 else 0


@compiled
def _finish(hand: Hand, tables: Tables, budget: int) -> int:
    """Return the tiles of one way to complete the hand with at most `budget` more, or _UNREACHABLE.

    The search is depth first, and adds tiles in rising order. `path` is its stack, which fits in one integer
    because a hand with a meld is at most nine tiles away.
    """
    path = depth = least = way = 0
    found = False
    while True:
        found = found or table_distance(hand, tables) == 0
        options = 0 if found else _worth_trying(hand, tables, budget - depth) >> least << least
        if options:
            least = lowest(options)
            if _room(hand, least):
                add(hand, least, 1)
                path, depth = path << _TILE_BITS | least, depth + 1
            else:
                least += 1
        elif depth:
            tile = path % (1 << _TILE_BITS)
            add(hand, tile, -1)
            path, depth, least = path >> _TILE_BITS, depth - 1, tile + 1
            way |= wide(found) << tile
        else:
            return way if found else _UNREACHABLE


@compiled
def distance(hand: Hand, tables: Tables) -> int:
    """Return the fewest tiles that the hand must gain to be complete."""
    away = table_distance(hand, tables)
    if not tables_are_exact(hand, tables):
        while _finish(hand, tables, away) == _UNREACHABLE:
            away += 1
    return away


@compiled
def outlook(hand: Hand, tables: Tables) -> tuple[int, int]:
    """Return the distance, and the set of tiles that lower it."""
    if tables_are_exact(hand, tables):
        return table_distance(hand, tables), table_useful_tiles(hand, tables)
    away = distance(hand, tables)
    untried, useful = _worth_trying(hand, tables, away), 0
    while untried:
        tile = lowest(untried)
        if _room(hand, tile):
            add(hand, tile, 1)
            way = _finish(hand, tables, away - 1)
            add(hand, tile, -1)
            if way != _UNREACHABLE:
                useful |= way | 1 << tile
        untried &= (untried - 1) & ~useful
    return away, useful
