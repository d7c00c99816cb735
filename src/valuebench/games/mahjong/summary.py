"""A position as our networks read it: the table, and a record for each seat."""

from typing import Annotated, Final

from valuebench.engine.contract import BLIND, ORDER, Senses
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.mahjong.expert import choose_discard
from valuebench.games.mahjong.scoring import best_patterns, fan_of
from valuebench.games.mahjong.shanten import outlook, spare_tiles
from valuebench.games.mahjong.state import OWN_TURN, SEATS, Hand, Mahjong, add, seat_wind, unseen
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import DRAGONS, EAST, KINDS, NO_TILE, count_bits, has, lowest
from valuebench.games.mahjong.view import ByTile

_FARTHEST: Final = 8
_COMING: Final = 6  # A summary looks this many rounds of draws ahead.


class SeatSummary(Record):
    """One seat's features. Those from `distance` on are 0 if unseen, and count a due discard as made."""

    melds: I16
    discards: I16
    own_flowers: I16
    scoring_pungs: I16  # Only open pungs count.
    is_dealer: I16
    is_mover: I16
    distance: I16  # One more than the tiles that it lacks, as an ID.
    useful_kinds: I16
    live: I16  # Useful tiles in the wall or, under BLIND, among the unseen ones.
    live_waits: I16  # The same, if one tile would win.
    pairs: I16  # Live tiles that are useful and could be claimed for a pung.
    spare: I16
    scoring_pairs: I16
    fan: I16  # The hand's fan, if it is waiting or complete.
    wants_next: I16  # 1 if the tile on offer, or about to be discarded, is useful.
    wins_next: I16
    offered_by_others: I16  # Useful tiles that the others can spare.
    waits_with_others: I16  # The same, if one would win.
    dangerous: I16  # Its spare tiles that others are waiting for.
    useful_in: Annotated[Array[I16], _COMING]  # 1 for each round whose draw is useful, if nobody claims.
    concealed: ByTile


class Summary(Record):
    stage: I16
    wall_left: I16
    seats: Annotated[Array[SeatSummary], SEATS]  # The acting seat first, then in turn order.
    unseen: ByTile


SENSES: Final = Senses(
    summary=Summary,
    vocabularies={"distance": _FARTHEST + 2, "stage": 3, "kind": 7, "tile": KINDS},
    best_sight=ORDER,
)


@compiled
def scoring_tiles(state: Mahjong, seat: int) -> int:
    board = state.board
    return DRAGONS | 1 << EAST + seat_wind(board, seat) | 1 << EAST + wide(board.round_wind)


@compiled
def _summarize_front(state: Mahjong, seat: int, summary: SeatSummary) -> None:
    front, wind = state.board.fronts[seat], seat_wind(state.board, seat)
    summary.melds, summary.discards = front.melds + front.hidden_kongs, front.discards
    summary.own_flowers = count_bits(wide(front.flowers) & 0b10001 << wind)
    summary.scoring_pungs = count_bits(wide(front.pungs) & scoring_tiles(state, seat))
    summary.is_dealer, summary.is_mover = wind == 0, seat == state.board.mover


@compiled
def fan_with(state: Mahjong, tables: Tables, hand: Hand, seat: int, tile: int) -> int:
    add(hand, tile, 1)
    fan = fan_of(best_patterns(state.board, hand, tables, seat, tile))
    add(hand, tile, -1)
    return fan


@compiled
def _summarize_hand(state: Mahjong, tables: Tables, seat: int, next_tile: int, whole: Summary) -> int:
    """Fill in the summary of the seat's hand, and return its useful tiles."""
    hand, summary = state.hands[seat], whole.seats[(seat - state.seat) % SEATS]
    away, useful = outlook(hand, tables)
    summary.distance, summary.useful_kinds = 1 + min(away, _FARTHEST), count_bits(useful)
    summary.spare = count_bits(spare_tiles(hand, tables, away))
    for tile in range(KINDS):
        summary.concealed[tile] = hand.counts[tile]
        summary.live += whole.unseen[tile] * has(useful, tile)
        summary.pairs += whole.unseen[tile] * (has(useful, tile) and hand.counts[tile] >= 2)
        summary.scoring_pairs += max(0, hand.counts[tile] - 1) * has(scoring_tiles(state, seat), tile)
    summary.wants_next = seat != state.board.mover and next_tile != NO_TILE and has(useful, next_tile)
    if away == 1 and useful:
        summary.live_waits, summary.wins_next = summary.live, summary.wants_next
        summary.fan = fan_with(state, tables, hand, seat, next_tile if summary.wins_next else lowest(useful))
    elif away == 0 and hand.drawn != NO_TILE:
        summary.fan = fan_of(best_patterns(state.board, hand, tables, seat, wide(hand.drawn)))
    return useful


@compiled
def _summarize_draws(state: Mahjong, seat: int, useful: int, summary: SeatSummary) -> None:
    place = wide(state.board.wall_left) - 1 - (seat - state.board.mover - 1) % SEATS
    for ahead in range(min(_COMING, 1 + place // SEATS)):
        summary.useful_in[ahead] = has(useful, wide(state.wall[place - SEATS * ahead]))


@compiled
def _compare_hands(state: Mahjong, tables: Tables, seat: int, useful: int, whole: Summary) -> None:
    summary = whole.seats[(seat - state.seat) % SEATS]
    for offset in range(1, SEATS):
        other = whole.seats[(seat + offset - state.seat) % SEATS]
        shared = count_bits(
            useful & spare_tiles(state.hands[(seat + offset) % SEATS], tables, other.distance - 1)
        )
        summary.offered_by_others += shared
        if summary.distance == 2:
            summary.waits_with_others += shared
            other.dangerous += shared


@compiled
def _count_unseen(state: Mahjong, sight: int, summary: Summary) -> None:
    for tile in range(KINDS if sight == BLIND else 0):
        summary.unseen[tile] = unseen(state.board, state.hands[state.seat], tile)
    for place in range(0 if sight == BLIND else state.board.wall_left):
        if state.wall[place] < KINDS:
            summary.unseen[state.wall[place]] += 1


@compiled
def summarize(state: Mahjong, tables: Tables, sight: int, summary: Summary) -> None:
    board, hand, actor = state.board, state.hands[state.seat], wide(state.seat)
    summary.stage, summary.wall_left = board.stage, board.wall_left
    _count_unseen(state, sight, summary)
    next_tile, discards = wide(board.offered), board.stage == OWN_TURN and outlook(hand, tables)[0] > 0
    if discards:
        next_tile = choose_discard(board, hand, tables, actor)
        add(hand, next_tile, -1)  # Put back below.
    for offset in range(SEATS):
        seat = (actor + offset) % SEATS
        _summarize_front(state, seat, summary.seats[offset])
        if sight != BLIND or offset == 0:
            useful = _summarize_hand(state, tables, seat, next_tile, summary)
            if sight == ORDER:
                _summarize_draws(state, seat, useful, summary.seats[offset])
    for seat in range(0 if sight == BLIND else SEATS):
        _compare_hands(state, tables, seat, outlook(state.hands[seat], tables)[1], summary)
    if discards:
        add(hand, next_tile, 1)
