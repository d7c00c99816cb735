"""Features of each legal action."""

from valuebench.engine.contract import Option
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I16
from valuebench.games.mahjong.play import meld_claim, meld_kong
from valuebench.games.mahjong.shanten import outlook
from valuebench.games.mahjong.state import CHOW, KONG, OWN_TURN, PUNG, WIN, Hand, Mahjong, add, unseen
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import KINDS, lowest


class Move(Option):
    kind: I16  # 0 discard, 1 kong, 2 chow, 3 pung, 4 claimed kong, 5 win, 6 pass.
    tile: I16  # Discarded, melded, on offer or drawn.
    held: I16  # Its concealed copies before, and those that the seat cannot account for.
    unseen: I16
    distance: I16  # Afterwards: how many tiles the hand lacks,
    useful: I16  # and how many unseen tiles would bring it closer.


@compiled
def _make(hand: Hand, action: int, tile: int, held: int, sign: int) -> None:
    """With `sign` -1, takes it back."""
    if action < KONG:
        add(hand, tile, -sign)
    elif action < CHOW:
        meld_kong(hand, tile, held * sign)
    elif action < WIN:
        meld_claim(hand, tile, action, sign)


@compiled
def describe(state: Mahjong, tables: Tables, action: int, move: Move) -> None:
    board, hand = state.board, state.hands[state.seat]
    tile = action % KINDS if action < CHOW else wide(hand.drawn if board.stage == OWN_TURN else board.offered)
    move.kind = action // KINDS if action < PUNG else 3 + action - PUNG
    move.tile, move.held, move.unseen = tile, hand.counts[tile], unseen(board, hand, tile)
    if action == WIN:
        return
    _make(hand, action, tile, move.held, 1)
    move.distance, useful = outlook(hand, tables)
    _make(hand, action, tile, move.held, -1)
    while useful:
        move.useful += unseen(board, hand, lowest(useful))
        useful &= useful - 1
