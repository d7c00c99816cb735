"""The observation of a seat, or of an oracle."""

from typing import Annotated

from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.mahjong.state import SEATS, Board, Front, Hand, Mahjong, seat_wind
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import FLOWERS, KINDS, NO_TILE

ByTile = Annotated[Array[I16], KINDS]


class SeatView(Record):
    concealed: ByTile  # Counts. These first three fields are 0 where they cannot be seen.
    hidden_kongs: ByTile
    answer: I16  # The action with which the seat has answered the present offer.
    melded: ByTile
    pungs: ByTile
    discarded: ByTile
    passed: ByTile
    flowers: Annotated[Array[I16], FLOWERS]
    open_melds: I16
    hidden_kong_count: I16
    wind: I16  # 0 is East, the dealer.
    is_mover: I16


class View(Record):
    seats: Annotated[Array[SeatView], SEATS]  # The observer first, then in turn order.
    drawn: ByTile  # One-hot, like the next.
    offered: ByTile
    stage: I16
    replaced: I16
    round_wind: I16
    wall_left: I16


@compiled
def _show_front(board: Board, front: Front, seat: int, view: SeatView) -> None:
    for tile in range(KINDS):
        view.melded[tile] = front.melded[tile]
        view.pungs[tile] = (front.pungs >> tile) & 1
        view.discarded[tile] = front.discarded[tile]
        view.passed[tile] = (front.passed >> tile) & 1
    for flower in range(FLOWERS):
        view.flowers[flower] = (front.flowers >> flower) & 1
    view.open_melds, view.hidden_kong_count = front.melds, front.hidden_kongs
    view.wind, view.is_mover = seat_wind(board, seat), seat == board.mover


@compiled
def _show_hand(hand: Hand, view: SeatView) -> None:
    for tile in range(KINDS):
        view.concealed[tile] = hand.counts[tile]
        view.hidden_kongs[tile] = (hand.hidden_kongs >> tile) & 1
    view.answer = hand.answer


@compiled
def observe(state: Mahjong, tables: Tables, seat: int, oracle: bool, view: View) -> None:
    board = state.board
    for offset in range(SEATS):
        other = (seat + offset) % SEATS
        _show_front(board, board.fronts[other], other, view.seats[offset])
        if oracle or other == seat:
            _show_hand(state.hands[other], view.seats[offset])
            if state.hands[other].drawn != NO_TILE:
                view.drawn[state.hands[other].drawn] = 1
    if board.offered != NO_TILE:
        view.offered[board.offered] = 1
    view.stage, view.replaced = board.stage, board.replaced
    view.round_wind, view.wall_left = board.round_wind, wide(board.wall_left)
