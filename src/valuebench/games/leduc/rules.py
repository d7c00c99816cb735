"""The rules of Leduc poker: six cards in three ranks, a private card each, and one public card."""

from typing import Annotated, Any, Final

from valuebench.contract import GAME_OVER, I8, I16, Array, Record, State, below, compiled, roll, wide

FOLD: Final = 0
CALL: Final = 1
RAISE: Final = 2

CARDS: Final = 6  # A card's rank is card // 2.
RANKS: Final = 3
NO_CARD: Final = -1
ANTE: Final = 1
MAX_RAISES: Final = 2
BETS_PER_ROUND: Final = 4


class Leduc(State):
    cards: Annotated[Array[I8], 2]
    public: I8
    rigged: I8  # The next public card, if `perturb` has fixed it.
    stakes: Annotated[Array[I8], 2]
    betting_round: I8
    raises: I8  # The raises in this round.
    bets: I8  # The actions in this round.
    history: Annotated[Array[I8], 2 * BETS_PER_ROUND]  # Each action plus 1, or 0.
    payoffs: Annotated[Array[I8], 2]


class View(Record):
    card: Annotated[Array[I16], RANKS]  # One-hot, like the next two.
    public: Annotated[Array[I16], RANKS]
    opponent_card: Annotated[Array[I16], RANKS]  # Only the oracle sees it.
    seat: I16
    stake: I16
    opponent_stake: I16
    history: Annotated[Array[I16], 2 * BETS_PER_ROUND]


@compiled
def deal(state: Leduc, taken: int, also_taken: int) -> int:
    while True:
        card = roll(state, CARDS)
        if card != taken and card != also_taken:
            return card


@compiled
def strength(state: Leduc, seat: int) -> int:
    """Return the rank of the seat's card; a pair with the public card beats every rank."""
    rank = wide(state.cards[seat]) // 2
    return RANKS if rank == state.public // 2 else rank


@compiled
def award(state: Leduc, winner: int) -> None:
    state.payoffs[winner] = state.stakes[1 - winner]
    state.payoffs[1 - winner] = -state.stakes[1 - winner]
    state.seat = GAME_OVER


@compiled
def end_round(state: Leduc) -> None:
    if state.betting_round == 1:
        state.public, state.rigged = state.rigged, NO_CARD
        if state.public == NO_CARD:
            state.public = deal(state, wide(state.cards[0]), wide(state.cards[1]))
        state.betting_round, state.raises, state.bets, state.seat = 2, 0, 0, 0
    elif strength(state, 0) == strength(state, 1):
        state.seat = GAME_OVER
    else:
        award(state, 0 if strength(state, 0) > strength(state, 1) else 1)


@compiled
def start(state: Leduc, tables: Any) -> None:
    state.cards[0] = deal(state, NO_CARD, NO_CARD)
    state.cards[1] = deal(state, wide(state.cards[0]), NO_CARD)
    state.public = state.rigged = NO_CARD
    state.stakes[0] = state.stakes[1] = ANTE
    state.betting_round = 1


@compiled
def legal(state: Leduc, tables: Any, actions: Array[int]) -> int:
    first = FOLD if state.raises else CALL
    last = RAISE if state.raises < MAX_RAISES else CALL
    for action in range(first, last + 1):
        actions[action - first] = action
    return last - first + 1


@compiled
def step(state: Leduc, tables: Any, action: int) -> None:
    seat = wide(state.seat)
    state.history[(state.betting_round - 1) * BETS_PER_ROUND + state.bets] = action + 1
    state.bets += 1
    if action == FOLD:
        award(state, 1 - seat)
        return
    state.stakes[seat] = state.stakes[1 - seat]
    state.seat = 1 - seat
    if action == RAISE:
        state.stakes[seat] += 2 * state.betting_round
        state.raises += 1
    elif state.bets > 1:
        end_round(state)


@compiled
def returns(state: Leduc, seat: int) -> int:
    return wide(state.payoffs[seat])


@compiled
def outcome(state: Leduc, seat: int) -> int:
    return 1 + max(-1, min(1, returns(state, seat)))


@compiled
def turn(state: Leduc) -> int:
    return wide(state.betting_round)


@compiled
def observe(state: Leduc, tables: Any, seat: int, oracle: bool, view: View) -> None:
    view.card[state.cards[seat] // 2] = 1
    if state.public != NO_CARD:
        view.public[state.public // 2] = 1
    if oracle:
        view.opponent_card[state.cards[1 - seat] // 2] = 1
    view.seat, view.stake, view.opponent_stake = seat, state.stakes[seat], state.stakes[1 - seat]
    for index in range(len(state.history)):
        view.history[index] = state.history[index]


@compiled
def redraw(state: Leduc, tables: Any) -> None:
    state.rigged = NO_CARD


@compiled
def resample(state: Leduc, tables: Any) -> None:
    state.cards[1 - state.seat] = deal(state, wide(state.cards[state.seat]), wide(state.public))


@compiled
def perturb(origin: Leduc, present: Leduc, tables: Any, key: int) -> None:
    origin.chance_key, origin.rigged = key, present.public
    origin.cards[1 - present.seat] = deal(origin, wide(present.cards[present.seat]), wide(present.public))


@compiled
def expert(state: Leduc, tables: Any, actions: Array[int], count: int, key: int) -> int:
    """Raise a king or a pair, call with a queen, fold a jack, and bluff one time in five."""
    held = strength(state, wide(state.seat))
    if held >= 2 or below(key, 5) == 0:
        return RAISE if state.raises < MAX_RAISES else CALL
    return FOLD if held == 0 and state.raises else CALL
