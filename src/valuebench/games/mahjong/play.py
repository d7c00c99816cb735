"""Which actions are legal, and what each does.

When a tile is on offer, every seat that could take it is asked in turn order, and no seat learns
another's answer. Then the strongest claim is carried out.
"""

from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import Array
from valuebench.games.mahjong.scoring import best_patterns
from valuebench.games.mahjong.shanten import completes, table_distance
from valuebench.games.mahjong.state import (
    CHOW,
    CLAIM_KONG,
    DEAD_WALL,
    DISCARD_OFFERED,
    KONG,
    KONG_OFFERED,
    OWN_TURN,
    PASS,
    PUNG,
    SEATS,
    UNASKED,
    WIN,
    Board,
    Hand,
    Mahjong,
    add,
)
from valuebench.games.mahjong.tables import Tables
from valuebench.games.mahjong.tiles import COPIES, KINDS, NO_TILE, has, starts_chow
from valuebench.games.mahjong.wall import draw, settle


@compiled
def can_self_draw(hand: Hand, tables: Tables) -> bool:
    return hand.drawn != NO_TILE and table_distance(hand, tables) == 0


@compiled
def kong_tiles(board: Board, hand: Hand, seat: int) -> int:
    """Return the set of tiles with which the seat may declare a kong in its own turn."""
    fours = held = 0
    if hand.drawn != NO_TILE and board.wall_left > DEAD_WALL:
        for tile in range(KINDS):
            fours |= wide(hand.counts[tile] == COPIES) << tile
            held |= wide(hand.counts[tile] > 0) << tile
    return fours | (held & wide(board.fronts[seat].pungs))


@compiled
def claims(board: Board, hand: Hand, tables: Tables, seat: int) -> int:
    """Return the seat's possible claims on the offered tile, as bits counted from the action CHOW."""
    tile = wide(board.offered)
    options = wide(completes(hand, tables, tile)) << (WIN - CHOW)
    if board.stage == KONG_OFFERED or board.wall_left == DEAD_WALL:
        return options
    options |= wide(hand.counts[tile] >= 2) << (PUNG - CHOW) | wide(hand.counts[tile] == 3) << (
        CLAIM_KONG - CHOW
    )
    if seat == (board.mover + 1) % SEATS:
        for place in range(3):
            low = tile - place
            if starts_chow(low) and hand.counts[low + (place + 1) % 3] and hand.counts[low + (place + 2) % 3]:
                options |= 1 << place
    return options


@compiled
def _list(actions: Array[int], count: int, options: int, first: int) -> int:
    """Append the actions of a set whose bits count from the action `first`."""
    while options:
        actions[count] = first
        count += options & 1
        options >>= 1
        first += 1
    return count


@compiled
def legal(state: Mahjong, tables: Tables, actions: Array[int]) -> int:
    seat = wide(state.seat)
    hand = state.hands[seat]
    if state.board.stage != OWN_TURN:
        return _list(actions, 0, claims(state.board, hand, tables, seat) | 1 << (PASS - CHOW), CHOW)
    count = 0
    for tile in range(KINDS):
        actions[count] = tile
        count += wide(hand.counts[tile] > 0)
    winning = wide(can_self_draw(hand, tables)) << (WIN - KONG)
    return _list(actions, count, kong_tiles(state.board, hand, seat) | winning, KONG)


@compiled
def meld_claim(hand: Hand, tile: int, claim: int, sign: int) -> None:
    """Make the meld that `claim` names with the offered tile or, with `sign` -1, take it back."""
    for index in range(COPIES if claim == CLAIM_KONG else 3):
        member = tile - (claim - CHOW) + index if claim < PUNG else tile
        hand.melded[member] += sign
        if index != (claim - CHOW if claim < PUNG else 0):
            add(hand, member, -sign)
    hand.melds += sign


@compiled
def meld_kong(hand: Hand, tile: int, copies: int) -> None:
    """Meld four concealed copies, or one onto a pung. A negative `copies` undoes that."""
    add(hand, tile, -copies)
    hand.melded[tile] += copies
    if abs(copies) == COPIES:
        hand.melds += copies // COPIES
        hand.hidden_kongs ^= 1 << tile


@compiled
def _take_discard(state: Mahjong, seat: int, claim: int) -> None:
    board = state.board
    front, tile = board.fronts[seat], wide(board.offered)
    meld_claim(state.hands[seat], tile, claim, 1)
    board.seen[tile] -= 1
    for index in range(COPIES if claim == CLAIM_KONG else 3):
        member = tile - (claim - CHOW) + index if claim < PUNG else tile
        front.melded[member] += 1
        board.seen[member] += 1
    if claim >= PUNG:
        front.pungs |= 1 << tile
    front.melds += 1
    board.calls += 1
    state.seat = board.mover = seat
    board.stage, board.offered = OWN_TURN, NO_TILE


@compiled
def _offer(state: Mahjong, seat: int, tile: int, stage: int) -> None:
    board = state.board
    add(state.hands[seat], tile, -1)
    state.hands[seat].drawn = NO_TILE
    board.seen[tile] += 1
    board.fronts[seat].passed = 0
    board.stage, board.offered = stage, tile
    if stage == DISCARD_OFFERED:
        board.fronts[seat].discarded[tile] += 1
        board.fronts[seat].discards += 1
        board.discards += 1


@compiled
def _ask_next(state: Mahjong, tables: Tables) -> bool:
    """Hand the decision to the next seat that could claim and has not answered, if there is one."""
    for offset in range(1, SEATS):
        seat = (wide(state.board.mover) + offset) % SEATS
        if state.hands[seat].answer == UNASKED:
            if claims(state.board, state.hands[seat], tables, seat):
                state.seat = seat
                return True
            state.hands[seat].answer = PASS
    return False


@compiled
def _strongest_claim(state: Mahjong) -> tuple[int, int]:
    """Clear the answers, and return the winning claimant and claim. Of two wins, the nearer seat's counts."""
    claimant, strongest = wide(state.board.mover), UNASKED
    for offset in range(1, SEATS):
        seat = (wide(state.board.mover) + offset) % SEATS
        answer = wide(state.hands[seat].answer)
        state.hands[seat].answer = UNASKED
        if strongest < answer < PASS:  # The actions are numbered in order of priority.
            claimant, strongest = seat, answer
    return claimant, strongest


@compiled
def _win(state: Mahjong, tables: Tables, seat: int) -> None:
    board, hand = state.board, state.hands[seat]
    tile = wide(hand.drawn if board.stage == OWN_TURN else board.offered)
    if board.stage != OWN_TURN:
        add(hand, tile, 1)
        board.seen[tile] -= 1
    settle(state, seat, wide(board.mover), best_patterns(board, hand, tables, seat, tile))


@compiled
def _close_offer(state: Mahjong, tables: Tables) -> None:
    board = state.board
    mover, tile = wide(board.mover), wide(board.offered)
    claimant, claim = _strongest_claim(state)
    if claim == WIN:
        _win(state, tables, claimant)
        return
    for seat in range(SEATS):
        board.fronts[seat].passed |= 1 << tile
    if board.stage == KONG_OFFERED:
        state.hands[mover].melded[tile] += 1
        board.fronts[mover].melded[tile] += 1
        draw(state, mover, True)
    elif claim == UNASKED:
        draw(state, (mover + 1) % SEATS, False)
    else:
        _take_discard(state, claimant, claim)
        if claim == CLAIM_KONG:
            draw(state, claimant, True)


@compiled
def _conceal_kong(state: Mahjong, seat: int, tile: int) -> None:
    meld_kong(state.hands[seat], tile, COPIES)
    state.board.fronts[seat].hidden_kongs += 1
    state.board.calls += 1
    draw(state, seat, True)


@compiled
def step(state: Mahjong, tables: Tables, action: int) -> None:
    seat = wide(state.seat)
    if state.board.stage != OWN_TURN:
        state.hands[seat].answer = action
    elif action < KONG:
        _offer(state, seat, action, DISCARD_OFFERED)
    elif action == WIN:
        _win(state, tables, seat)
    elif has(wide(state.board.fronts[seat].pungs), action - KONG):
        _offer(state, seat, action - KONG, KONG_OFFERED)
    else:
        _conceal_kong(state, seat, action - KONG)
    if state.board.stage != OWN_TURN and not _ask_next(state, tables):
        _close_offer(state, tables)
