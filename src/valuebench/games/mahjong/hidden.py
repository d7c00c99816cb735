"""Determinization: sampling the order of the wall, and the tiles that one seat cannot see."""

from valuebench.engine.jit import compiled, wide
from valuebench.engine.random import below, derive, roll, shuffle
from valuebench.games.mahjong.expert import choose_discard
from valuebench.games.mahjong.play import meld_kong
from valuebench.games.mahjong.shanten import distance
from valuebench.games.mahjong.state import HAND_SIZE, SEATS, UNASKED, Hand, Mahjong, add, unseen
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import COPIES, FLOWERS, KINDS, NO_TILE, TILES, has


@compiled
def redraw(state: Mahjong, tables: Tables) -> None:
    shuffle(state, state.wall, wide(state.board.wall_left))
    for place in range(state.board.wall_left, TILES if state.is_imagined else 0):
        state.wall[place] = NO_TILE


@compiled
def _forget_hand(state: Mahjong, seat: int) -> None:
    """Clear the seat's hand but for its open melds. It must then be asked again about an offer."""
    hand, front = state.hands[seat], state.board.fronts[seat]
    for tile in range(KINDS):
        add(hand, tile, -wide(hand.counts[tile]))
        hand.melded[tile] = front.melded[tile]
    hand.melds, hand.hidden_kongs, hand.answer = front.melds, 0, UNASKED


@compiled
def _deal_hidden_kongs(state: Mahjong, seat: int, viewer: int, taken: int) -> int:
    """Pick the seat's face-down kongs among wholly unseen tiles, and return `taken` with them added."""
    left = wide(state.board.fronts[seat].hidden_kongs)
    while left:
        tile = roll(state, KINDS)
        if unseen(state.board, state.hands[viewer], tile) == COPIES and not has(taken, tile):
            add(state.hands[seat], tile, COPIES)
            meld_kong(state.hands[seat], tile, COPIES)
            taken |= 1 << tile
            left -= 1
    return taken


@compiled
def _improve_hand(state: Mahjong, tables: Tables, seat: int, pool: int) -> None:
    """Improve the seat's hand by one draw from the pool and one discard for each turn that it has had.

    A search that took its opponents' hands for random ones would never expect them to win.
    """
    hand, front = state.hands[seat], state.board.fronts[seat]
    for _ in range(front.discards - front.melds):
        pick = roll(state, pool)
        add(hand, wide(state.wall[pick]), 1)
        if distance(hand, tables) > 0:
            state.wall[pick] = choose_discard(state.board, hand, tables, seat)
        add(hand, wide(state.wall[pick]), -1)


@compiled
def resample(state: Mahjong, tables: Tables) -> None:
    """Deal uniformly from the acting seat's unseen tiles. The wall is left for `redraw` to shuffle."""
    board, viewer = state.board, wide(state.seat)
    konged = shown = 0
    for seat in range(SEATS):
        shown |= wide(board.fronts[seat].flowers)
        if seat != viewer:
            _forget_hand(state, seat)
            konged = _deal_hidden_kongs(state, seat, viewer, konged)

    pool = 0  # The wall's array holds the pool, and what is left over is the new wall.
    for tile in range(KINDS):
        for _ in range(0 if has(konged, tile) else unseen(board, state.hands[viewer], tile)):
            state.wall[pool] = tile
            pool += 1
    for seat in range(SEATS):
        for _ in range(0 if seat == viewer else HAND_SIZE - 3 * wide(state.hands[seat].melds)):
            pick = roll(state, pool)
            add(state.hands[seat], wide(state.wall[pick]), 1)
            pool -= 1
            state.wall[pick] = state.wall[pool]
            state.wall[pool] = 0
    for seat in range(SEATS if state.is_imagined else 0):
        if seat != viewer:
            _improve_hand(state, tables, seat, pool)
    for flower in range(FLOWERS):
        if not has(shown, flower):
            state.wall[pool] = KINDS + flower
            pool += 1


@compiled
def _swap_held_tile(hand: Hand, place: int, incoming: int) -> int:
    """Swap the tile at `place` of the sorted hand, and return it. A drawn tile is the first of its kind."""
    tile = 0
    while place >= hand.counts[tile]:
        place -= hand.counts[tile]
        tile += 1
    if place == 0 and hand.drawn == tile:
        hand.drawn = incoming
    add(hand, tile, -1)
    add(hand, incoming, 1)
    return tile


@compiled
def perturb(origin: Mahjong, present: Mahjong, tables: Tables, key: int) -> None:
    """Swap a tile that was dealt to an opponent, or drawn since, with one from the rest of the wall."""
    rest = wide(present.board.wall_left)
    spare = below(derive(key, 0), rest)
    incoming = wide(origin.wall[spare])
    if incoming >= KINDS:
        return
    room = HAND_SIZE + 1  # The dealer's hand is that large.
    place = below(derive(key, 1), (SEATS - 1) * room + wide(origin.board.wall_left) - rest)
    if place < (SEATS - 1) * room:
        seat = (wide(present.seat) + 1 + place // room) % SEATS
        if place % room < HAND_SIZE or seat == origin.board.dealer:
            origin.wall[spare] = _swap_held_tile(origin.hands[seat], place % room, incoming)
    elif origin.wall[rest + place - (SEATS - 1) * room] < KINDS:
        drawn = rest + place - (SEATS - 1) * room
        origin.wall[spare], origin.wall[drawn] = origin.wall[drawn], incoming
