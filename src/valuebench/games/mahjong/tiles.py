"""Tile numbers: three suits of nine ranks, four winds, three dragons, then eight flowers."""

from typing import Final

from valuebench.engine.jit import compiled

RANKS: Final = 9
SUITS: Final = 4  # Characters, dots, bamboo, and the honours as a fourth.
HONOURS: Final = 3
EAST: Final = 27
WHITE_DRAGON: Final = 31
GREEN_DRAGON: Final = 32
RED_DRAGON: Final = 33
KINDS: Final = 34
COPIES: Final = 4
FLOWERS: Final = 8  # Numbered from KINDS: four seasons, then four plants, each in the winds' order.
TILES: Final = KINDS * COPIES + FLOWERS
NO_TILE: Final = -1

# Sets of tiles, a bit a kind.
ONE_SUIT: Final = (1 << RANKS) - 1
WINDS: Final = 0b1111 << EAST
DRAGONS: Final = 0b111 << WHITE_DRAGON


@compiled
def has(tiles: int, tile: int) -> bool:
    return (tiles >> tile) & 1 == 1


@compiled
def count_bits(tiles: int) -> int:
    count = 0
    while tiles:  # LLVM turns this loop into one instruction.
        tiles &= tiles - 1
        count += 1
    return count


@compiled
def lowest(tiles: int) -> int:
    return count_bits((tiles & -tiles) - 1)


@compiled
def starts_chow(tile: int) -> bool:
    return 0 <= tile < EAST and tile % RANKS < RANKS - 2
