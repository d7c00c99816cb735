"""Dealing, drawing, and the end of a hand: everything that happens without a decision."""

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.jit import compiled, wide
from valuebench.engine.random import roll, shuffle
from valuebench.games.mahjong import patterns
from valuebench.games.mahjong.scoring import fan_of
from valuebench.games.mahjong.state import DEAD_WALL, HAND_SIZE, OWN_TURN, SEATS, Mahjong, add
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import COPIES, FLOWERS, KINDS, NO_TILE, TILES, count_bits


@compiled
def settle(state: Mahjong, winner: int, payer: int, found: int) -> None:
    """End the hand. Where `payer` is the winner, all three others pay."""
    dealer = wide(state.board.dealer)
    for seat in range(SEATS):
        if seat != winner and payer in (seat, winner):
            owed = found | (patterns.DEALER if dealer in (seat, winner) else 0)
            state.payoffs[seat] = -1 - fan_of(owed)
            state.payoffs[winner] -= state.payoffs[seat]
            state.patterns |= owed
    state.seat = GAME_OVER


@compiled
def _take_own_tile(state: Mahjong, seat: int) -> int:
    """Draw in a search's world, where each seat owns every fourth tile so that a claim shifts no draw."""
    place = seat
    while state.wall[place] == NO_TILE:
        place = place + SEATS if place + SEATS < TILES else (place + 1) % SEATS
    tile, state.wall[place] = wide(state.wall[place]), NO_TILE
    return tile


@compiled
def _take_tile(state: Mahjong, seat: int, replacement: bool) -> int:
    state.board.wall_left -= 1
    if state.is_imagined:
        return _take_own_tile(state, seat)
    left = wide(state.board.wall_left)
    tile = wide(state.wall[0 if replacement else left])
    if replacement:
        for index in range(left):
            state.wall[index] = state.wall[index + 1]
    state.wall[left] = 0
    return tile


@compiled
def _show_flower(state: Mahjong, seat: int, flower: int) -> None:
    """Lay a flower out. The eighth ends the hand if one seat holds seven or all of them."""
    fronts = state.board.fronts
    fronts[seat].flowers |= 1 << (flower - KINDS)
    for winner in range(SEATS):
        held = count_bits(wide(fronts[winner].flowers))
        for payer in range(SEATS):
            if (
                held >= FLOWERS - 1
                and count_bits(wide(fronts[winner].flowers | fronts[payer].flowers)) == FLOWERS
            ):
                if held == FLOWERS:
                    settle(state, winner, winner, patterns.EIGHT_FLOWERS)
                else:
                    settle(state, winner, payer, patterns.SEVEN_FLOWERS)
                return


@compiled
def draw(state: Mahjong, seat: int, replacement: bool) -> None:
    """Give the seat its turn with a new tile, replacing flowers. An empty live wall ends the hand."""
    board = state.board
    state.seat = board.mover = seat
    board.stage, board.offered = OWN_TURN, NO_TILE
    while board.wall_left > DEAD_WALL and state.seat != GAME_OVER:
        tile = _take_tile(state, seat, replacement)
        if tile < KINDS:
            add(state.hands[seat], tile, 1)
            state.hands[seat].drawn = tile
            board.replaced = replacement
            return
        _show_flower(state, seat, tile)
        replacement = True
    state.seat = GAME_OVER


@compiled
def deal(state: Mahjong) -> None:
    """Deal sixteen tiles a seat from the wall as it stands, dealer first, and then the dealer's draw."""
    for dealt in range(SEATS * HAND_SIZE + 1):
        seat = (wide(state.board.dealer) + dealt // HAND_SIZE) % SEATS
        state.hands[state.board.mover].drawn = NO_TILE
        draw(state, seat, False)
        if state.seat == GAME_OVER:
            return


@compiled
def start(state: Mahjong, tables: Tables) -> None:
    state.board.dealer = roll(state, SEATS)
    state.board.round_wind = roll(state, SEATS)
    for index in range(TILES):
        state.wall[index] = index // COPIES if index < KINDS * COPIES else index - KINDS * (COPIES - 1)
    state.board.wall_left = TILES
    shuffle(state, state.wall, TILES)
    deal(state)
