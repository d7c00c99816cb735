"""How far a hand is from winning, and which tiles bring it closer.

A hand's distance is the fewest tiles to add so that it holds five melds and a pair: its shanten plus 1.
No target may need a fifth copy of a tile. The tables know that of concealed tiles. Copies in the
seat's own melds matter seldom, and then a search settles it.

These functions try tiles out in the hand itself, and leave it as they found it.
"""

from typing import Final

import numpy as np

from valuebench.engine.jit import compiled, inlined, wide
from valuebench.games.mahjong.state import MELDS, PLACE_OF, SUIT_OF, Hand, add, held_tiles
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


@inlined
def _all_others(hand: Hand, tables: Tables) -> tuple[int, int, int, int]:
    """Return `_others_class` for each suit, by half as many merges."""
    one, two = _suit_class(hand, tables, 0), _suit_class(hand, tables, 1)
    three, four = _suit_class(hand, tables, 2), _suit_class(hand, tables, 3)
    low, high = _merge(tables, one, two), _merge(tables, three, four)
    return (
        _merge(tables, high, two),
        _merge(tables, high, one),
        _merge(tables, low, four),
        _merge(tables, low, three),
    )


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
    tiles, others = 0, _all_others(hand, tables)
    for suit in range(SUITS):
        row = wide(hand.melds) * MAX_CLASSES + _suit_class(hand, tables, suit)
        shares = wide(tables.best_shares[row * MAX_CLASSES + others[suit]])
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
    others = _all_others(hand, tables)
    while held:
        tile = lowest(held)
        held, suit = held & held - 1, SUIT_OF[tile]
        tiles |= (
            wide(_lacking(hand, tables, _holding(hand, suit) - PLACE_OF[tile], others[suit]) <= limit) << tile
        )
    return tiles


@compiled
def _room(hand: Hand, tile: int) -> int:
    return COPIES - wide(hand.counts[tile]) - wide(hand.melded[tile])


@compiled
def completes(hand: Hand, tables: Tables, tile: int) -> bool:
    if table_distance(hand, tables) > 1:  # The hand's own rows are in the cache, and the next is not.
        return False
    return _room(hand, tile) > 0 and _table_distance_with(hand, tables, tile, 1) == 0


@compiled
def _melded_tiles(hand: Hand) -> int:
    melded = 0
    for tile in range(KINDS):
        melded |= wide(hand.melded[tile] > 0) << tile
    return melded


@compiled
def _have_room(hand: Hand, tables: Tables, away: int, suspects: int) -> bool:
    """Return whether no target that is `away` tiles off needs more of these tiles than the melds leave."""
    while suspects:
        tile = lowest(suspects)
        suspects &= suspects - 1
        too_many = _room(hand, tile) + 1
        if too_many <= away and _table_distance_with(hand, tables, tile, too_many) == away - too_many:
            return False
    return True


@compiled
def tables_are_exact(hand: Hand, tables: Tables) -> bool:
    """Return whether none of the nearest targets needs a copy that lies in a meld."""
    return hand.melds == 0 or _have_room(hand, tables, table_distance(hand, tables), _melded_tiles(hand))


@compiled
def _finish(hand: Hand, tables: Tables, budget: int, melded: int) -> int:
    """Return tiles that lie on ways to complete the hand with at most `budget` more, or _UNREACHABLE.

    The search is depth first, adds tiles in rising order, and ends once the tables are exact. `path` is its
    stack, which fits in one integer because a hand with a meld is at most nine tiles away.
    """
    path = depth = least = 0
    while True:
        away, options = table_distance(hand, tables), 0
        if away <= budget - depth:
            useful = table_useful_tiles(hand, tables) if away else 0
            if _have_room(hand, tables, away, useful & melded):
                for _ in range(depth):
                    add(hand, path % (1 << _TILE_BITS), -1)
                    path, useful = path >> _TILE_BITS, useful | 1 << path % (1 << _TILE_BITS)
                return useful
            options = (useful if away == budget - depth else _EVERY_TILE) >> least << least
        while options and not _room(hand, lowest(options)):
            options &= options - 1
        if options:
            least = lowest(options)
            add(hand, least, 1)
            path, depth = path << _TILE_BITS | least, depth + 1
        elif depth:
            tile = path % (1 << _TILE_BITS)
            add(hand, tile, -1)
            path, depth, least = path >> _TILE_BITS, depth - 1, tile + 1
        else:
            return _UNREACHABLE


@compiled
def distance(hand: Hand, tables: Tables) -> int:
    """Return the fewest tiles that the hand must gain to be complete."""
    away = table_distance(hand, tables)
    if not tables_are_exact(hand, tables):
        while _finish(hand, tables, away, _melded_tiles(hand)) == _UNREACHABLE:
            away += 1
    return away


@compiled
def outlook(hand: Hand, tables: Tables) -> tuple[int, int]:
    """Return the distance, and the set of tiles that lower it."""
    away, untried, melded = (
        table_distance(hand, tables),
        table_useful_tiles(hand, tables),
        _melded_tiles(hand),
    )
    if _have_room(hand, tables, away, untried & melded):
        return away, untried
    useful = _finish(hand, tables, away, melded)
    while useful == _UNREACHABLE:
        away, untried = away + 1, _EVERY_TILE
        useful = _finish(hand, tables, away, melded)
    while untried & ~useful:
        tile = lowest(untried & ~useful)
        untried ^= 1 << tile
        if _room(hand, tile):
            add(hand, tile, 1)
            way = _finish(hand, tables, away - 1, melded)
            add(hand, tile, -1)
            if way != _UNREACHABLE:
                useful |= way | 1 << tile
    return away, useful
