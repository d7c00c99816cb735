"""Verbs that move cards between piles."""

from dataclasses import replace

from valuebench.games.ptcg.cards.expressions import (
    BENCH_ROOM,
    CHOSEN,
    DECK,
    HAND,
    LOOKING,
    UNLIMITED,
    Cards,
    Condition,
    Number,
    count,
    there_is,
)
from valuebench.games.ptcg.cards.kinds import SUMMONED, Kind
from valuebench.games.ptcg.cards.language.choices import choose, pick, select
from valuebench.games.ptcg.cards.language.control import steps, when
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, op, whose
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag
from valuebench.games.ptcg.rules.terms import Area, Context

_MOVE_CONTEXTS: dict[int, int] = {
    Area.HAND: Context.TO_HAND,
    Area.BENCH: Context.TO_BENCH,
    Area.DISCARD: Context.DISCARD,
    Area.DECK: Context.TO_DECK,
    Area.DECK_BOTTOM: Context.TO_DECK_BOTTOM,
    Area.PRIZE: Context.TO_PRIZE,
}


def draw(amount: Number, *, into: Cards = HAND) -> Effect:
    return op(
        Instruction(Code.DRAW, amount=amount, flags=whose(into)), there_is(replace(into, area=Area.DECK))
    )


def draw_until(size: Number) -> Effect:
    return draw(size - count(HAND)).needing(there_is(DECK) & (count(HAND) < size))


def shuffle(deck: Cards = DECK, flags: int = 0) -> Effect:
    return op(Instruction(Code.SHUFFLE, flags=flags | whose(deck)))


def move(cards: Cards, to: int, flags: int = 0) -> Effect:
    return op(Instruction(Code.MOVE, cards, flags=flags, detail=to), there_is(cards))


def move_to_bottom_shuffled(cards: Cards) -> Effect:
    mixed = when(count(CHOSEN) > 1, pick(CHOSEN, UNLIMITED))
    return steps(select(cards), mixed, move(CHOSEN, Area.DECK_BOTTOM, Flag.UNSEEN))


def peek(cards: Cards, flags: int = 0) -> Effect:
    return op(Instruction(Code.PEEK, cards, flags=flags))


def look_at_top(amount: Number, deck: Cards = DECK, flags: int = 0) -> Effect:
    """Look at the top cards of the deck or, with Flag.FROM_BOTTOM, at the bottom ones."""
    flags |= whose(deck) | (0 if flags & Flag.FROM_BOTTOM else Flag.FROM_TOP)
    return op(Instruction(Code.MOVE, amount=amount, flags=flags, detail=Area.LOOKING), there_is(deck))


def select_top(amount: Number, deck: Cards = DECK, end: int = Flag.FROM_TOP) -> Effect:
    return op(Instruction(Code.SELECT, amount=amount, flags=end | whose(deck)), there_is(deck))


def mill(amount: Number, deck: Cards = DECK) -> Effect:
    """Discard from the top of the deck. CHOSEN becomes those cards."""
    return steps(select_top(amount, deck), move(CHOSEN, Area.DISCARD))


def take(cards: Cards, to: int, most: Number = 1, *, least: Number = 1, flags: int = Flag.REVEAL) -> Effect:
    """Choose cards, and move them to the area `to`."""
    moved = CHOSEN.of(~SUMMONED) if to == Area.BENCH else CHOSEN  # It may be picked, and stays.
    return steps(choose(cards, _MOVE_CONTEXTS[to], most, least=least, flags=flags), move(moved, to, flags))


def search(*kinds: Kind, up_to: Number = 1, flags: int = 0) -> Effect:
    """Search the deck once for each kind, put the cards in the hand, and shuffle."""
    return steps(
        *(take(DECK.of(kind), Area.HAND, up_to, flags=flags | Flag.REVEAL) for kind in kinds), shuffle()
    )


def search_to_bench(kind: Kind, up_to: int = UNLIMITED) -> Effect:
    found = take(DECK.of(kind), Area.BENCH, BENCH_ROOM.up_to(up_to))
    return steps(found, shuffle()).needing((BENCH_ROOM > 0) & found.needs)


def shuffle_back_the_rest(looking: Cards = LOOKING, flags: int = 0) -> Effect:
    return steps(move(looking, Area.DECK, flags), shuffle(looking))


def discard(amount: int, cards: Cards = HAND) -> Effect:
    return take(cards, Area.DISCARD, amount, least=amount).needing(count(cards) >= amount)


def discard_down_to(size: int, hand: Cards) -> Effect:
    """Make the hand's owner discard cards of their choice until `size` are left."""
    excess = count(hand) - size
    chosen = choose(hand, Context.DISCARD, excess, least=excess, flags=whose(hand))
    return steps(chosen, move(CHOSEN, Area.DISCARD)).needing(count(hand) > size)


def _has_any_card(hand: Cards) -> Condition:
    return there_is(replace(hand, area=Area.DECK)) | there_is(hand)


def discard_hand() -> Effect:
    return move(HAND, Area.DISCARD).needing(_has_any_card(HAND))


def shuffle_hand_in(hand: Cards = HAND) -> Effect:
    return steps(move(hand, Area.DECK), shuffle(hand)).needing(_has_any_card(hand))
