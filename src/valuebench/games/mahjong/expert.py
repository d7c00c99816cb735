"""The `rules` policy. It is handed the board and its own hand, so it cannot see anything else.

It takes every win, keeps its distance least and its unseen useful tiles most, claims what brings it
closer, and weighs each discard's danger: a little when it is close, and above all when it is far behind.
"""

from typing import Final

from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import Array
from valuebench.games.mahjong.counting import live_count, unseen_bits, ways_to_wait
from valuebench.games.mahjong.play import can_self_draw, claims, kong_tiles, meld_claim, meld_kong
from valuebench.games.mahjong.shanten import (
    distance,
    outlook,
    spare_tiles,
    table_useful_tiles,
    tables_are_exact,
)
from valuebench.games.mahjong.state import (
    CHOW,
    CLAIM_KONG,
    KONG,
    OWN_TURN,
    PASS,
    SEATS,
    WIN,
    Board,
    Hand,
    Mahjong,
    add,
    held_tiles,
    seat_wind,
    unseen,
)
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import EAST, KINDS, RANKS, WHITE_DRAGON, has, lowest

# The terms of a discard's score, in points.
STEP_CLOSER: Final = 1 << 20
USEFUL_TILE: Final = 256
FOLDING_STEP: Final = 1024
FOLDING_CAUTION: Final = 16

FOLD_DISTANCE: Final = 3
FOLD_THREAT: Final = 14
QUIET_THREAT: Final = 6


@compiled
def _threat(board: Board, seat: int) -> int:
    """Score how likely the seat is to be waiting, from its discards and its melds."""
    front = board.fronts[seat]
    return max(0, wide(front.discards) + 3 * wide(front.melds + front.hidden_kongs) - QUIET_THREAT)


@compiled
def _danger(board: Board, hand: Hand, seat: int, tile: int) -> int:
    danger = 0
    for offset in range(1, SEATS):
        other = (seat + offset) % SEATS
        threat = _threat(board, other)
        if threat:
            danger += threat * ways_to_wait(board, hand, tile, wide(board.fronts[other].passed))
    return danger


@compiled
def _should_fold(board: Board, seat: int, away: int) -> bool:
    for offset in range(1, SEATS):
        if away >= FOLD_DISTANCE and _threat(board, (seat + offset) % SEATS) >= FOLD_THREAT:
            return True
    return False


@compiled
def _promise(board: Board, hand: Hand, seat: int, tile: int) -> int:
    """Score a spare tile's potential: middle ranks beat ends, and scoring honours beat others."""
    if tile < EAST:
        rank = tile % RANKS
        return 8 * (2 + min(rank, RANKS - 1 - rank, 2)) + unseen(board, hand, tile)
    scores = tile >= WHITE_DRAGON or tile - EAST in (seat_wind(board, seat), wide(board.round_wind))
    return (4 if scores else 2) * unseen(board, hand, tile)


@compiled
def choose_discard(board: Board, hand: Hand, tables: Tables, seat: int) -> int:
    least = distance(hand, tables)
    folding = _should_fold(board, seat, least)
    keeps_distance = least > 0 and not folding  # A hand completed by a claimed meld must still discard.
    candidates = spare_tiles(hand, tables, least) if keeps_distance else held_tiles(hand)
    # Discarding a spare tile adds no nearest target, so exact tables stay exact.
    exact = keeps_distance and tables_are_exact(hand, tables)
    bits = unseen_bits(board, hand)
    best, best_worth = 0, -(1 << 62)
    while candidates:
        tile = lowest(candidates)
        candidates &= candidates - 1
        add(hand, tile, -1)
        away, useful = (least, table_useful_tiles(hand, tables)) if exact else outlook(hand, tables)
        add(hand, tile, 1)
        live = live_count(bits, useful)
        worth = live - FOLDING_STEP * away if folding else USEFUL_TILE * live - STEP_CLOSER * away
        if worth > best_worth:
            worth -= _danger(board, hand, seat, tile) * (FOLDING_CAUTION if folding else away)
            worth -= _promise(board, hand, seat, tile)
            if worth > best_worth:
                best, best_worth = tile, worth
    return best


@compiled
def _choose_in_turn(board: Board, hand: Hand, tables: Tables, seat: int) -> int:
    if can_self_draw(hand, tables):
        return WIN
    kongs = kong_tiles(board, hand, seat)
    for tile in range(KINDS if kongs else 0):
        if has(kongs, tile):
            before, copies = distance(hand, tables), wide(hand.counts[tile])
            meld_kong(hand, tile, copies)
            after = distance(hand, tables)
            meld_kong(hand, tile, -copies)
            if after <= before and not _should_fold(board, seat, before):
                return KONG + tile
    return choose_discard(board, hand, tables, seat)


@compiled
def _choose_claim(board: Board, hand: Hand, tables: Tables, seat: int) -> int:
    """Return the best claim, or PASS. A chow or pung must lower the distance; a kong must not raise it."""
    options = claims(board, hand, tables, seat)
    if has(options, WIN - CHOW):
        return WIN
    away = distance(hand, tables)
    best, best_worth = PASS, -1
    for claim in range(CHOW, WIN):
        if has(options, claim - CHOW):
            meld_claim(hand, wide(board.offered), claim, 1)
            after, useful = outlook(hand, tables)
            meld_claim(hand, wide(board.offered), claim, -1)
            worth = STEP_CLOSER * (away - after) + live_count(unseen_bits(board, hand), useful)
            gains = after < away or (after == away and claim == CLAIM_KONG)
            if gains and worth > best_worth and not _should_fold(board, seat, after):
                best, best_worth = claim, worth
    return best


@compiled
def expert(state: Mahjong, tables: Tables, actions: Array[int], count: int, key: int) -> int:
    seat = wide(state.seat)
    if state.board.stage == OWN_TURN:
        return _choose_in_turn(state.board, state.hands[seat], tables, seat)
    return _choose_claim(state.board, state.hands[seat], tables, seat)
