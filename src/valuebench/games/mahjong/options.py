"""Features of each legal action."""

from typing import Final

from valuebench.engine.contract import Option
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I16
from valuebench.games.mahjong.play import meld_claim, meld_kong
from valuebench.games.mahjong.shanten import outlook
from valuebench.games.mahjong.state import CHOW, KONG, OWN_TURN, PUNG, WIN, Hand, Mahjong, add, unseen
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import KINDS

# The prior's terms are log-odds, in hundredths.
_STEP: Final = 300
_ALL_USEFUL: Final = 500
_HALFWAY_USEFUL: Final = 16  # With this many useful tiles, a hand gets half of _ALL_USEFUL.


class Move(Option):
    kind: I16  # 0 discard, 1 kong, 2 chow, 3 pung, 4 claimed kong, 5 win, 6 pass.
    tile: I16  # The tile that is discarded, melded, on offer or drawn.
    held: I16  # Its concealed copies before the action.
    unseen: I16  # Its copies that the seat cannot account for.
    distance: I16  # How many tiles the hand lacks after the action.
    useful: I16  # How many unseen tiles would then bring it closer.


@compiled
def try_out(hand: Hand, action: int, tile: int, held: int, sign: int) -> None:
    """Apply the action to the hand or, with `sign` -1, undo it."""
    if action < KONG:
        add(hand, tile, -sign)
    elif action < CHOW:
        meld_kong(hand, tile, held * sign)
    elif action < WIN:
        meld_claim(hand, tile, action, sign)


@compiled
def tile_of(state: Mahjong, action: int) -> int:
    board, hand = state.board, state.hands[state.seat]
    return action % KINDS if action < CHOW else wide(hand.drawn if board.stage == OWN_TURN else board.offered)


@compiled
def _afterwards(state: Mahjong, tables: Tables, action: int) -> tuple[int, int]:
    """Return the hand's distance after the action, and how many unseen tiles would lower it."""
    hand, tile = state.hands[state.seat], tile_of(state, action)
    held = wide(hand.counts[tile])
    try_out(hand, action, tile, held, 1)
    distance, useful = outlook(hand, tables)
    try_out(hand, action, tile, held, -1)
    live = 0
    for each in range(KINDS):
        live += unseen(state.board, hand, each) * (useful >> each & 1)
    return distance, live


@compiled
def describe(state: Mahjong, tables: Tables, action: int, move: Move) -> None:
    hand, tile = state.hands[state.seat], tile_of(state, action)
    move.kind = action // KINDS if action < PUNG else 3 + action - PUNG
    move.tile, move.held, move.unseen = tile, hand.counts[tile], unseen(state.board, hand, tile)
    if action != WIN:
        move.distance, move.useful = _afterwards(state, tables, action)


@compiled
def rate(state: Mahjong, tables: Tables, action: int) -> int:
    if action == WIN:
        return _ALL_USEFUL
    distance, live = _afterwards(state, tables, action)
    return _ALL_USEFUL * live // (live + _HALFWAY_USEFUL) - _STEP * distance
