"""Finds the patterns of a winning hand, in its best-scoring reading."""

from valuebench.engine.jit import compiled, wide
from valuebench.games.mahjong import patterns
from valuebench.games.mahjong.patterns import FAN, REPLACES
from valuebench.games.mahjong.shanten import completes
from valuebench.games.mahjong.state import (
    DEAD_WALL,
    KONG_OFFERED,
    MELDS,
    OWN_TURN,
    Board,
    Hand,
    add,
    seat_wind,
)
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import (
    DRAGONS,
    EAST,
    GREEN_DRAGON,
    HONOURS,
    KINDS,
    ONE_SUIT,
    RANKS,
    RED_DRAGON,
    WHITE_DRAGON,
    WINDS,
    count_bits,
    has,
    starts_chow,
)

_NO_READING = -1
_FLOWER_SET = 0b1111


@compiled
def _when(condition: bool, pattern: int) -> int:
    return pattern if condition else 0


@compiled
def fan_of(found: int) -> int:
    fan = 0
    for index in range(len(FAN)):
        fan += FAN[index] * ((found >> index) & 1)
    return fan


@compiled
def _without_replaced(found: int) -> int:
    replaced = 0
    for index in range(len(REPLACES)):
        replaced |= REPLACES[index] * ((found >> index) & 1)
    return found & ~replaced


@compiled
def _timing_patterns(board: Board, seat: int) -> int:
    self_drawn = board.stage == OWN_TURN
    last = board.wall_left == DEAD_WALL
    untouched = board.calls == 0 and board.fronts[seat].discards == 0
    if self_drawn:
        return (
            patterns.SELF_DRAW
            | _when(board.replaced == 1, patterns.REPLACEMENT)
            | _when(last, patterns.LAST_DRAW)
            | _when(untouched, patterns.HEAVENLY if seat == board.dealer else patterns.EARTHLY)
        )
    if board.stage == KONG_OFFERED:
        return patterns.ROBBED_KONG
    return _when(last, patterns.LAST_DISCARD) | _when(untouched, patterns.HUMAN)


@compiled
def _exposure_patterns(board: Board, seat: int) -> int:
    self_drawn = board.stage == OWN_TURN
    if board.fronts[seat].melds == 0:
        return patterns.CONCEALED | _when(self_drawn, patterns.CONCEALED_SELF_DRAW)
    return _when(
        board.fronts[seat].melds == MELDS, patterns.HALF_MELDED if self_drawn else patterns.ALL_MELDED
    )


@compiled
def _flower_patterns(board: Board, seat: int) -> int:
    flowers = wide(board.fronts[seat].flowers)
    seasons, plants = flowers & _FLOWER_SET, flowers >> 4
    return (
        _when(has(seasons, seat_wind(board, seat)), patterns.OWN_SEASON)
        | _when(has(plants, seat_wind(board, seat)), patterns.OWN_PLANT)
        | _when(seasons == _FLOWER_SET, patterns.ALL_SEASONS)
        | _when(plants == _FLOWER_SET, patterns.ALL_PLANTS)
    )


@compiled
def _suit_patterns(hand: Hand) -> int:
    tiles = suits = 0
    for tile in range(KINDS):
        tiles |= wide(hand.counts[tile] + hand.melded[tile] > 0) << tile
    for suit in range(HONOURS):
        suits += wide((tiles >> (suit * RANKS)) & ONE_SUIT != 0)
    if suits == 0:
        return patterns.ALL_HONOURS
    return _when(suits == 1, patterns.HALF_FLUSH if tiles >> EAST else patterns.FULL_FLUSH)


@compiled
def _honour_patterns(board: Board, seat: int, pungs: int, pair: int) -> int:
    dragons, winds = count_bits(pungs & DRAGONS), count_bits(pungs & WINDS)
    return (
        _when(has(pungs, EAST + seat_wind(board, seat)), patterns.SEAT_WIND)
        | _when(has(pungs, EAST + wide(board.round_wind)), patterns.ROUND_WIND)
        | _when(has(pungs, WHITE_DRAGON), patterns.WHITE_PUNG)
        | _when(has(pungs, GREEN_DRAGON), patterns.GREEN_PUNG)
        | _when(has(pungs, RED_DRAGON), patterns.RED_PUNG)
        | _when(dragons == 2 and has(DRAGONS, pair), patterns.SMALL_DRAGONS)
        | _when(dragons == 3, patterns.BIG_DRAGONS)
        | _when(winds == 3 and has(WINDS, pair), patterns.SMALL_WINDS)
        | _when(winds == 4, patterns.BIG_WINDS)
    )


@compiled
def _chow_starts(hand: Hand, pair: int, pungs: int) -> int:
    """Return the tiles at which chows start once the pair and the pungs are set aside, or _NO_READING."""
    starts = begun_last = begun_before = 0
    for tile in range(KINDS):
        begun = wide(hand.counts[tile]) - begun_last - begun_before
        begun -= (2 if tile == pair else 0) + (3 if has(pungs, tile) else 0)
        if begun < 0 or (begun > 0 and not starts_chow(tile)):
            return _NO_READING
        starts |= wide(begun > 0) << tile
        begun_before, begun_last = begun_last, begun
    return starts


@compiled
def _reading_patterns(
    board: Board, hand: Hand, seat: int, tile: int, pair: int, pungs: int, chows: int
) -> int:
    front = board.fronts[seat]
    claimed = board.stage != OWN_TURN
    concealed = pungs | wide(hand.hidden_kongs)
    every_pung = concealed | wide(front.pungs)
    # A claimed tile opens the pung that it completes, unless it can be read into a chow.
    if claimed and (chows | chows << 1 | chows << 2) & (1 << tile) == 0:
        concealed &= ~(1 << tile)
    rank = tile % RANKS
    two_sided = (has(chows, tile) and rank < 6) or (has(chows << 2, tile) and rank > 2)
    plain = every_pung == 0 and pair < EAST and front.flowers == 0
    return (
        _honour_patterns(board, seat, every_pung, pair)
        | _when(plain and claimed and two_sided, patterns.ALL_CHOWS)
        | _when(count_bits(every_pung) == MELDS, patterns.ALL_PUNGS)
        | _when(count_bits(concealed) == 3, patterns.THREE_CONCEALED)
        | _when(count_bits(concealed) == 4, patterns.FOUR_CONCEALED)
        | _when(count_bits(concealed) == 5, patterns.FIVE_CONCEALED)
    )


@compiled
def _count_waits(hand: Hand, tables: Tables, tile: int) -> int:
    add(hand, tile, -1)
    waits = 0
    for wait in range(KINDS):
        waits += wide(completes(hand, tables, wait))
    add(hand, tile, 1)
    return waits


@compiled
def best_patterns(board: Board, hand: Hand, tables: Tables, seat: int, tile: int) -> int:
    """Return the best patterns of a hand that holds its winning `tile`, without the dealer's fan."""
    shared = (
        _timing_patterns(board, seat)
        | _exposure_patterns(board, seat)
        | _flower_patterns(board, seat)
        | _suit_patterns(hand)
        | _when(_count_waits(hand, tables, tile) == 1, patterns.SINGLE_WAIT)
    )
    triples = 0
    for kind in range(KINDS):
        triples |= wide(hand.counts[kind] >= 3) << kind
    best = 0
    for pair in range(KINDS):
        pungs = triples
        while hand.counts[pair] >= 2:  # Every subset of the triples, down to the empty one.
            chows = _chow_starts(hand, pair, pungs)
            if chows != _NO_READING:
                found = _without_replaced(
                    shared | _reading_patterns(board, hand, seat, tile, pair, pungs, chows)
                )
                if fan_of(found) > fan_of(best):
                    best = found
            if pungs == 0:
                break
            pungs = (pungs - 1) & triples
    return best
