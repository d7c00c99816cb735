"""Counts the tiles that a seat has not seen, and the waits that others could make of them."""

from valuebench.engine.jit import compiled, wide
from valuebench.games.mahjong.state import Board, Hand, unseen
from valuebench.games.mahjong.tiles import EAST, KINDS, RANKS, count_bits, has


@compiled
def unseen_bits(board: Board, hand: Hand) -> tuple[int, int, int]:
    """Return the counts of unseen copies in binary, as three sets of tiles worth 1, 2 and 4."""
    ones = twos = fours = 0
    for tile in range(KINDS):
        copies = wide(unseen(board, hand, tile))
        ones |= (copies & 1) << tile
        twos |= (copies >> 1 & 1) << tile
        fours |= (copies >> 2) << tile
    return ones, twos, fours


@compiled
def live_count(bits: tuple[int, int, int], tiles: int) -> int:
    return count_bits(tiles & bits[0]) + 2 * count_bits(tiles & bits[1]) + 4 * count_bits(tiles & bits[2])


@compiled
def ways_to_wait(board: Board, hand: Hand, tile: int, passed: int) -> int:
    """Weigh the waits on `tile` that are still possible for a seat that has let `passed` go."""
    if has(passed, tile):
        return 0
    copies = unseen(board, hand, tile)
    ways = 2 * copies
    if tile < EAST:
        rank = tile % RANKS
        if rank >= 2 and not (rank >= 3 and has(passed, tile - 3)):
            ways += unseen(board, hand, tile - 2) * unseen(board, hand, tile - 1)
        if rank <= 6 and not (rank <= 5 and has(passed, tile + 3)):
            ways += unseen(board, hand, tile + 1) * unseen(board, hand, tile + 2)
        if 1 <= rank <= 7:
            ways += unseen(board, hand, tile - 1) * unseen(board, hand, tile + 1) // 2
    return ways
