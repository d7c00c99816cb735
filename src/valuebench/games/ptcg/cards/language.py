"""The verbs of the card language. Each gives an Effect, and `assembler.py` turns those into Op records."""

from dataclasses import dataclass, field, replace

from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    ALWAYS,
    BENCH,
    BENCH_ROOM,
    CHOSEN,
    DECK,
    DEFENDER,
    EACH,
    HAND,
    HEADS,
    IT_WORKED,
    LOOKING,
    NUMBER,
    ROUNDS,
    TARGETS,
    THIS,
    UNLIMITED,
    Cards,
    Condition,
    Number,
    count,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.opcodes import Code, Flag, Side, Test
from valuebench.games.ptcg.terms import Area, Context

MY_TURN, THEIR_NEXT_TURN, MY_NEXT_TURN = 0, 1, 2

_MOVE_CONTEXTS: dict[int, int] = {
    Area.HAND: Context.TO_HAND,
    Area.BENCH: Context.TO_BENCH,
    Area.DISCARD: Context.DISCARD,
    Area.DECK: Context.TO_DECK,
}


@dataclass(frozen=True)
class Passive:
    """A change of `aspect` by `amount`, or with `effect` a trigger. A yes-or-no aspect needs no amount."""

    aspect: int
    whom: Cards = THIS
    amount: Number = 1
    against: Kind | None = ANY  # None for the passive's own card.
    when: Condition = ALWAYS
    this_attack: bool = False
    stacks: bool = True
    effect: "Effect | None" = None


@dataclass(frozen=True)
class Instruction:
    code: int
    cards: Cards | None = None
    amount: Number | None = 0  # None for the attack's printed damage.
    least: Number = 0
    check: Condition = ALWAYS
    jump: int = 0  # From the instruction that follows.
    flags: int = 0
    detail: int = 0
    into: Cards = CHOSEN
    about: Cards | None = None
    passive: Passive | None = None


@dataclass(frozen=True)
class Effect:
    instructions: tuple[Instruction, ...] = ()
    needs: Condition = field(default=ALWAYS)  # What it takes for a card that begins so to be playable.

    def needing(self, needs: Condition) -> "Effect":
        return replace(self, needs=needs)


def _one(instruction: Instruction, needs: Condition = ALWAYS) -> Effect:
    return Effect((instruction,), needs)


def _whose(cards: Cards) -> int:
    return Flag.THEIRS if cards.side == Side.THEIRS else 0


# Control


def steps(*effects: Effect) -> Effect:
    instructions = tuple(each for effect in effects for each in effect.instructions)
    return Effect(instructions, effects[0].needs if effects else ALWAYS)


def _jump(distance: int, unless: Condition = ~ALWAYS) -> Effect:
    return _one(Instruction(Code.JUMP, check=unless, jump=distance))


def when(condition: Condition, *effects: Effect, otherwise: Effect | None = None) -> Effect:
    body = steps(*effects, *([_jump(len(otherwise.instructions))] if otherwise else []))
    return steps(_jump(len(body.instructions), condition), body, otherwise or Effect())


def if_able(*effects: Effect) -> Effect:
    return when(effects[0].needs, *effects)


def if_you_do(*effects: Effect) -> Effect:
    return when(IT_WORKED, *effects)


def _loop(head: Instruction, body: Effect) -> Effect:
    length = len(body.instructions)
    return steps(_one(replace(head, jump=length + 1)), body, _jump(-length - 2))


def _set_rounds(amount: Number) -> Effect:
    return _one(Instruction(Code.SET_ROUNDS, amount=amount))


def repeat(times: Number, *effects: Effect) -> Effect:
    """ROUNDS counts those still to come."""
    body = steps(_set_rounds(ROUNDS - 1), *effects)
    return steps(_set_rounds(times), _loop(Instruction(Code.JUMP, check=ROUNDS > 0), body))


def for_each(cards: Cards, *effects: Effect) -> Effect:
    """EACH stands for each of the cards in turn."""
    return _loop(Instruction(Code.NEXT, cards), steps(*effects))


def set_number(amount: Number) -> Effect:
    return _one(Instruction(Code.SET, amount=amount))


def use_up() -> Effect:
    return _one(Instruction(Code.USE_UP))


def flip(*, until_tails: bool = False) -> Effect:
    return _one(Instruction(Code.FLIP, amount=int(until_tails)))


def on_heads(*effects: Effect, otherwise: Effect | None = None) -> Effect:
    return steps(flip(), when(HEADS > 0, *effects, otherwise=otherwise)).needing(effects[0].needs)


def you_may(*effects: Effect, about: Cards | None = None) -> Effect:
    """Asks, if the first effect can be done. A trigger's prompt is `about` its card."""
    ask = Instruction(Code.ASK, detail=Context.ACTIVATE, about=about, flags=Flag.UNSIGNED if about else 0)
    return when(effects[0].needs, _one(ask), when(NUMBER > 0, *effects))


# Choices


def select(cards: Cards) -> Effect:
    """CHOSEN becomes all of them."""
    return _one(Instruction(Code.SELECT, cards), there_is(cards))


def choose(
    cards: Cards,
    context: int,
    most: Number = 1,
    *,
    least: Number = 1,
    into: Cards = CHOSEN,
    about: Cards | None = None,
    flags: int = 0,
) -> Effect:
    """A search of the deck may always fail, and so needs no more than a deck."""
    needs = there_is(cards)
    if cards.area == Area.DECK:
        least, flags, needs = 0, flags | Flag.SHOWS_DECK, there_is(DECK)
    return _one(
        Instruction(Code.CHOOSE, cards, most, least, flags=flags, detail=context, into=into, about=about),
        needs,
    )


def choose_number(most: Number, context: int, *, about: Cards) -> Effect:
    return _one(Instruction(Code.CHOOSE_NUMBER, amount=most, detail=context, about=about))


# Cards


def draw(amount: Number, *, into: Cards = HAND) -> Effect:
    return _one(
        Instruction(Code.DRAW, amount=amount, flags=_whose(into)), there_is(replace(into, area=Area.DECK))
    )


def draw_until(size: int) -> Effect:
    return draw(size - count(HAND)).needing(there_is(DECK) & (count(HAND) < size))


def shuffle(deck: Cards = DECK) -> Effect:
    return _one(Instruction(Code.SHUFFLE, flags=_whose(deck)))


def move(cards: Cards, to: int, flags: int = 0) -> Effect:
    return _one(Instruction(Code.MOVE, cards, flags=flags, detail=to), there_is(cards))


def look_at_top(amount: int) -> Effect:
    return _one(
        Instruction(Code.MOVE, amount=amount, flags=Flag.FROM_TOP, detail=Area.LOOKING), there_is(DECK)
    )


def mill(amount: int) -> Effect:
    """Discards from the top of the deck. CHOSEN becomes those cards."""
    top = Instruction(Code.SELECT, amount=amount, flags=Flag.FROM_TOP)
    return steps(_one(top, there_is(DECK)), move(CHOSEN, Area.DISCARD))


def take(cards: Cards, to: int, most: Number = 1, *, least: Number = 1, flags: int = Flag.REVEAL) -> Effect:
    return steps(choose(cards, _MOVE_CONTEXTS[to], most, least=least, flags=flags), move(CHOSEN, to, flags))


def search(*kinds: Kind, up_to: int = 1) -> Effect:
    """One search for each kind, to the hand."""
    return steps(*(take(DECK.of(kind), Area.HAND, up_to) for kind in kinds), shuffle())


def search_to_bench(kind: Kind, up_to: int = UNLIMITED) -> Effect:
    found = take(DECK.of(kind), Area.BENCH, BENCH_ROOM.up_to(up_to))
    return steps(found, shuffle()).needing((BENCH_ROOM > 0) & found.needs)


def shuffle_back_the_rest() -> Effect:
    return if_able(move(LOOKING, Area.DECK), shuffle())


def discard(amount: int, cards: Cards = HAND) -> Effect:
    return take(cards, Area.DISCARD, amount, least=amount).needing(count(cards) >= amount)


def discard_down_to(size: int, hand: Cards) -> Effect:
    """The hand's owner chooses."""
    excess = count(hand) - size
    chosen = choose(hand, Context.DISCARD, excess, least=excess, flags=_whose(hand))
    return steps(chosen, move(CHOSEN, Area.DISCARD)).needing(count(hand) > size)


def _has_any_card(hand: Cards) -> Condition:
    return there_is(replace(hand, area=Area.DECK)) | there_is(hand)


def discard_hand() -> Effect:
    return move(HAND, Area.DISCARD).needing(_has_any_card(HAND))


def shuffle_hand_in(hand: Cards = HAND) -> Effect:
    return steps(move(hand, Area.DECK), shuffle(hand)).needing(_has_any_card(hand))


# Energy and evolution


def attach(cards: Cards, to: Cards) -> Effect:
    return _one(Instruction(Code.ATTACH, cards, detail=to.area))


def attach_to_one(energy: Cards, pokemon: Cards, *, most: int = 1, least: int = 1) -> Effect:
    chosen = choose(energy, Context.ATTACH_TO, most, least=least)
    if pokemon == THIS:
        return steps(chosen, attach(CHOSEN, THIS))
    target = choose(pokemon, Context.ATTACH_FROM, into=TARGETS)
    return steps(chosen, if_you_do(target, attach(CHOSEN, TARGETS))).needing(chosen.needs & target.needs)


def attach_freely(energy: Cards, pokemon: Cards, *, most: int, least: int = 1, flags: int = 0) -> Effect:
    """In any way you like."""
    chosen = choose(energy, Context.ATTACH_TO, most, least=least)
    target = choose(pokemon, Context.ATTACH_FROM, into=TARGETS, about=EACH, flags=flags | Flag.ALWAYS_COUNTS)
    return steps(chosen, for_each(CHOSEN, target, attach(EACH, TARGETS))).needing(chosen.needs & target.needs)


def pay_energy(amount: Number, energy: Cards, to: int = Area.DISCARD) -> Effect:
    """One card at a time. Once they provide that much, one may stop, or go on up to that many cards."""
    context = Context.DISCARD_ENERGY if to == Area.DISCARD else Context.TO_DECK_ENERGY
    chosen = choose(energy, context, least=NUMBER.up_to(1), flags=Flag.SHOWS_ENERGY_LEFT)
    paid = when(IT_WORKED, set_number(NUMBER - units(CHOSEN)), move(CHOSEN, to), otherwise=_set_rounds(0))
    return steps(set_number(amount), repeat(amount, chosen, paid)).needing(there_is(energy))


def evolve(cards: Cards, onto: Cards) -> Effect:
    return _one(Instruction(Code.EVOLVE, cards, detail=onto.area))


def evolve_skipping_a_stage(stage_2: Cards) -> Effect:
    fitting = stage_2.that(Test.CROWNS_A_BASIC)
    return steps(
        _one(Instruction(Code.CHOOSE_EVOLUTION, fitting), there_is(fitting)), evolve(CHOSEN, TARGETS)
    )


# Pokémon


def promote(bench: Cards, context: int = Context.SWITCH, flags: int = 0) -> Effect:
    return steps(choose(bench, context, flags=flags), _one(Instruction(Code.SWITCH, CHOSEN, flags=flags)))


def switch(kind: Kind = ANY) -> Effect:
    """Switches one's own Active Pokémon with a Benched one, both of that kind."""
    return promote(BENCH.of(kind)).needing(there_is(BENCH.of(kind)) & there_is(ACTIVE.of(kind)))


def gust() -> Effect:
    return promote(their(BENCH))


def damage(amount: Number | None = None, *, to: Cards = DEFENDER, ignoring: int = 0) -> Effect:
    """By default, what is printed."""
    return _one(Instruction(Code.HIT, to, amount, flags=ignoring))


def snipe(amount: int, pokemon: Cards) -> Effect:
    return steps(choose(pokemon, Context.DAMAGE), damage(amount, to=CHOSEN))


def place_counters(amount: Number, pokemon: Cards) -> Effect:
    return _one(Instruction(Code.PLACE_COUNTERS, pokemon, amount))


def spread_counters(amount: int, pokemon: Cards) -> Effect:
    chosen = choose(pokemon, Context.DAMAGE_COUNTER_ANY, flags=Flag.SHOWS_COUNTERS_LEFT)
    return repeat(amount, set_number(ROUNDS + 1), chosen, place_counters(1, CHOSEN))


def heal(amount: Number, pokemon: Cards) -> Effect:
    return _one(Instruction(Code.HEAL, pokemon, amount), there_is(pokemon.that(Test.DAMAGED)))


def afflict(ailment: int, pokemon: Cards = DEFENDER) -> Effect:
    return _one(Instruction(Code.AFFLICT, pokemon, detail=ailment))


def during(turn: int, passive: Passive, *, on: Cards | None = None) -> Effect:
    """Leaves a passive for one turn: on Pokémon, for as long as they stay Active, or else on the players."""
    return _one(Instruction(Code.LINGER, on, detail=turn, passive=passive))
