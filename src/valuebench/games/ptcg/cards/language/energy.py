"""Verbs that attach Energy and pay with it."""

from valuebench.games.ptcg.cards.expressions import (
    CHOSEN,
    EACH,
    IT_WORKED,
    NUMBER,
    TARGETS,
    THIS,
    Cards,
    Number,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.language.choices import choose
from valuebench.games.ptcg.cards.language.control import (
    for_each,
    if_you_do,
    repeat,
    set_number,
    steps,
    stop_repeating,
    when,
)
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, op
from valuebench.games.ptcg.cards.language.piles import move
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag
from valuebench.games.ptcg.rules.terms import Area, Context

PAYING_CONTEXTS: dict[int, int] = {
    Area.DISCARD: Context.DISCARD_ENERGY,
    Area.DECK: Context.TO_DECK_ENERGY,
    Area.HAND: Context.TO_HAND_ENERGY,
}


def attach(cards: Cards, to: Cards) -> Effect:
    return op(Instruction(Code.ATTACH, cards, detail=to.area))


def attach_to_one(
    energy: Cards, pokemon: Cards, *, most: Number = 1, least: int = 1, flags: int = 0
) -> Effect:
    chosen = choose(energy, Context.ATTACH_TO, most, least=least)
    if pokemon == THIS:
        return steps(chosen, attach(CHOSEN, THIS))
    target = choose(pokemon, Context.ATTACH_FROM, into=TARGETS, flags=flags | Flag.ALWAYS_COUNTS)
    return steps(chosen, if_you_do(target, attach(CHOSEN, TARGETS))).needing(chosen.needs & target.needs)


def attach_each_chosen(pokemon: Cards, flags: int = 0) -> Effect:
    target = choose(pokemon, Context.ATTACH_FROM, into=TARGETS, about=EACH, flags=flags | Flag.ALWAYS_COUNTS)
    return for_each(CHOSEN, target, attach(EACH, TARGETS))


def attach_one(energy: Cards, pokemon: Cards) -> Effect:
    return attach_freely(energy, pokemon, most=1)


def attach_freely(energy: Cards, pokemon: Cards, *, most: Number, least: int = 1, flags: int = 0) -> Effect:
    """Attach the chosen Energy cards to the Pokémon in any way that the player likes."""
    chosen = choose(
        energy, Context.ATTACH_TO, most, least=least, flags=flags & (Flag.THEIRS | Flag.ALWAYS_COUNTS)
    )
    return steps(chosen, attach_each_chosen(pokemon, flags)).needing(chosen.needs & there_is(pokemon))


def pay_energy(amount: Number, energy: Cards, to: int = Area.DISCARD, flags: int = 0) -> Effect:
    """Pay with Energy cards one at a time. Once they provide enough, one may go on up to `amount` cards."""
    chosen = choose(energy, PAYING_CONTEXTS[to], least=NUMBER.up_to(1), flags=flags | Flag.SHOWS_ENERGY_LEFT)
    if amount == 1:
        return steps(set_number(1), chosen, move(CHOSEN, to)).needing(there_is(energy))
    paid = when(IT_WORKED, set_number(NUMBER - units(CHOSEN)), move(CHOSEN, to), otherwise=stop_repeating())
    return steps(set_number(amount), repeat(amount, chosen, paid)).needing(there_is(energy))


def gather_energy(
    amount: Number,
    energy: Cards,
    context: int = Context.SWITCH_ENERGY,
    least: Number | None = None,
) -> Effect:
    """Choose cards as `pay_energy` does, but only collect them in CHOSEN."""
    flags = Flag.SHOWS_ENERGY_LEFT | Flag.ADDS | Flag.NEW_ONLY
    chosen = choose(energy, context, least=NUMBER.up_to(1) if least is None else least, flags=flags)
    if amount == 1:
        return steps(set_number(1), chosen).needing(there_is(energy))
    counted = when(IT_WORKED, set_number(amount - units(CHOSEN)), otherwise=stop_repeating())
    return steps(set_number(amount), repeat(amount, chosen, counted)).needing(there_is(energy))
