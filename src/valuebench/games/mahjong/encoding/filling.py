"""Encodes a position and its moves from the acting seat's side."""

from typing import Final

from valuebench.engine.contract import BLIND
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import Array
from valuebench.games.mahjong.counting import live_count, unseen_bits, ways_to_wait
from valuebench.games.mahjong.encoding.records import (
    FARTHEST,
    KINDS_OF_MOVE,
    TELLS,
    THREATS,
    TILE_CLASSES,
    Move,
    Opponent,
    Position,
)
from valuebench.games.mahjong.options import tile_of, try_out
from valuebench.games.mahjong.shanten import outlook, table_distance, table_useful_tiles
from valuebench.games.mahjong.state import (
    CHOW,
    DEAD_WALL,
    KONG,
    PASS,
    PUNG,
    SEATS,
    WIN,
    Front,
    Mahjong,
    seat_wind,
    unseen,
)
from valuebench.games.mahjong.summary import fan_with, scoring_tiles
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import COPIES, EAST, KINDS, RANKS, count_bits, has, lowest

_WAITING: Final = 2  # As a `Distance`.
_DISCARDS_A_THREAT, _NEAR_A_FLUSH = 6, 6
_OWN_FLOWERS: Final = 0b10001


@compiled
def allows(state: Mahjong, tables: Tables, action: int) -> bool:
    return True


@compiled
def _visible_fan(state: Mahjong, seat: int) -> int:
    front = state.board.fronts[seat]
    flowers = wide(front.flowers) & _OWN_FLOWERS << seat_wind(state.board, seat)
    return count_bits(flowers) + count_bits(wide(front.pungs) & scoring_tiles(state, seat))


@compiled
def _encode_opponent(state: Mahjong, tables: Tables, sight: int, seat: int, token: Opponent) -> None:
    board, front = state.board, state.board.fronts[seat]
    token.melds, token.discards = 1 + front.melds + front.hidden_kongs, front.discards
    token.passed, token.fan = count_bits(wide(front.passed)), _visible_fan(state, seat)
    token.is_dealer, token.is_mover = seat == board.dealer, seat == board.mover
    if sight != BLIND:
        away, useful = outlook(state.hands[seat], tables)
        token.distance = 1 + min(away, FARTHEST)
        token.useful = live_count(unseen_bits(board, state.hands[seat]), useful)


@compiled
def _tiles_of_suit(state: Mahjong, suit: int) -> int:
    hand, count = state.hands[state.seat], 0
    for tile in range(suit * RANKS, min(KINDS, (suit + 1) * RANKS)):
        count += hand.counts[tile] + hand.melded[tile]
    return count


@compiled
def _encode_hand(state: Mahjong, position: Position) -> int:
    """Encode the seat's own hand, and return the set of tiles of which it holds two or more."""
    seat, pairs, pungs = wide(state.seat), 0, 0
    hand, front = state.hands[seat], state.board.fronts[seat]
    for tile in range(KINDS):
        pairs |= wide(hand.counts[tile] >= 2) << tile
        pungs |= wide(hand.counts[tile] >= 3) << tile
    position.melds, position.is_concealed = 1 + hand.melds, front.melds == 0
    position.is_dealer = seat == state.board.dealer
    position.fan = _visible_fan(state, seat) + count_bits(pungs & scoring_tiles(state, seat))
    position.scoring_pairs = count_bits(pairs & ~pungs & scoring_tiles(state, seat))
    position.pairs, position.pungs = count_bits(pairs & ~pungs), count_bits(pungs | wide(front.pungs))
    suits = _tiles_of_suit(state, 0), _tiles_of_suit(state, 1), _tiles_of_suit(state, 2)
    position.off_suit = suits[0] + suits[1] + suits[2] - max(suits)
    position.honours, position.has_flowers = _tiles_of_suit(state, 3), front.flowers != 0
    return pairs


@compiled
def _class_of(state: Mahjong, tile: int) -> int:
    if tile < EAST:
        return min(tile % RANKS, RANKS - 1 - tile % RANKS)
    is_double = tile - EAST == state.board.round_wind == seat_wind(state.board, state.seat)
    return TILE_CLASSES - 3 + has(scoring_tiles(state, state.seat), tile) + is_double


@compiled
def _encode_tile(state: Mahjong, tile: int, move: Move) -> None:
    board, hand, kind = state.board, state.hands[state.seat], _class_of(state, tile)
    copies = hand.counts[tile] + (COPIES + 1) * (move.action >= KONG)
    move.tile = 1 + kind + TILE_CLASSES * copies
    move.unseen = 1 + kind + TILE_CLASSES * unseen(board, hand, tile)
    move.suit, move.links = _tiles_of_suit(state, tile // RANKS), unseen(board, hand, tile)
    if tile < EAST:
        pattern, inward = min(wide(hand.counts[tile]), 3) - 1, 1 if tile % RANKS <= RANKS // 2 else -1
        for gap in (-2, -1, 1, 2):
            is_ranked = 0 <= tile % RANKS + inward * gap < RANKS
            pattern = 3 * pattern + (min(hand.counts[tile + inward * gap], 2) if is_ranked else 0)
            move.links += unseen(board, hand, tile + inward * gap) if is_ranked else 0
        move.neighbours = 1 + pattern if move.action < KONG else 0


@compiled
def _discarded_at(front: Front, tile: int, gap: int) -> int:
    """Return on how many sides of a tile the seat has discarded the one that is so many ranks away."""
    below = tile < EAST and tile % RANKS >= gap and front.discarded[tile - gap] > 0
    above = tile < EAST and tile % RANKS + gap < RANKS and front.discarded[tile + gap] > 0
    return wide(below) + wide(above)


@compiled
def _tell(front: Front, tile: int) -> int:
    near = 3 * _discarded_at(front, tile, 1) + _discarded_at(front, tile, 2)
    return 4 * near + 2 * min(1, _discarded_at(front, tile, 3)) + wide(front.discarded[tile] > 0)


@compiled
def _encode_danger(state: Mahjong, tile: int, position: Position, move: Move) -> None:
    danger = 0
    for offset in range(SEATS - 1):
        front, opponent = state.board.fronts[(state.seat + 1 + offset) % SEATS], position.opponents[offset]
        ways = ways_to_wait(state.board, state.hands[state.seat], tile, wide(front.passed))
        move.ways[offset] = (ways + 1) // 2
        progress = opponent.discards + 3 * opponent.melds
        danger += ways * progress * progress  # On a GPU, ** would go through floats.
        if ways:
            threat = min(progress // _DISCARDS_A_THREAT, THREATS - 1)
            move.tells[offset] = 1 + _tell(front, tile) + TELLS * threat
    move.danger = (danger + 255) // 256


@compiled
def _encode_result(
    state: Mahjong, tables: Tables, bits: tuple[int, int, int], pairs: int, move: Move
) -> None:
    """Encode the hand after the move. The tables' distance is exact but for rare hands, and far quicker."""
    hand, action = state.hands[state.seat], wide(move.action)
    tile = tile_of(state, action)
    held = wide(hand.counts[tile])
    try_out(hand, action, tile, held, 1)
    away, useful = table_distance(hand, tables), table_useful_tiles(hand, tables)
    move.distance, move.useful = 1 + min(away, FARTHEST), live_count(bits, useful)
    move.useful_kinds = count_bits(useful)
    move.claimable = live_count(bits, useful & pairs & ~(wide(hand.counts[tile] < 2) << tile))
    if away == 1 and useful and (action < KONG or action == PASS):
        move.waits = move.useful
        if hand.counts[lowest(useful)] < COPIES:
            move.fan = fan_with(state, tables, hand, state.seat, lowest(useful))
    try_out(hand, action, tile, held, -1)


@compiled
def encode(
    state: Mahjong, tables: Tables, sight: int, position: Position, moves: Array[Move], count: int
) -> None:
    board, pairs = state.board, _encode_hand(state, position)
    bits, best = unseen_bits(board, state.hands[state.seat]), 0
    position.stage, position.draws_left = 1 + board.stage, (board.wall_left - DEAD_WALL + 3) // SEATS
    for offset in range(SEATS - 1):
        _encode_opponent(state, tables, sight, (state.seat + 1 + offset) % SEATS, position.opponents[offset])
    for index in range(count):
        move, action = moves[index], wide(moves[index].action)
        kind = action // KINDS if action < CHOW else 2 if action < PUNG else 3 + action - PUNG
        move.kind, move.distance = 1 + kind + KINDS_OF_MOVE * position.is_concealed, 1
        if action != WIN:
            _encode_result(state, tables, bits, pairs, move)
        if action < WIN:
            _encode_tile(state, tile_of(state, action), move)
        if action < KONG:
            _encode_danger(state, action, position, move)
            if action < EAST and move.suit > position.off_suit:
                move.leaves_flush = max(0, _NEAR_A_FLUSH - position.off_suit)
        if (move.distance, -move.useful) < (moves[best].distance, -moves[best].useful):
            best = index
    position.distance, position.useful = moves[best].distance, moves[best].useful
    position.waits = position.useful if position.distance == _WAITING else 0
    for index in range(count):
        move = moves[index]
        move.setback = move.distance - position.distance
        move.shortfall = 0 if move.setback else position.useful - move.useful
