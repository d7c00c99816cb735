"""Verbs that fill a list, by a prompt or without."""

from valuebench.games.ptcg.cards.expressions import CHOSEN, DECK, UNLIMITED, Cards, Number, there_is
from valuebench.games.ptcg.cards.language.control import if_you_do, steps, when
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, op
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag
from valuebench.games.ptcg.rules.terms import Area, Context


def select(cards: Cards, *, most: int = UNLIMITED, into: Cards = CHOSEN, flags: int = 0) -> Effect:
    """Put the cards in the list `into`, without a prompt."""
    return op(Instruction(Code.SELECT, cards, most, into=into, flags=flags), there_is(cards))


def pick(cards: Cards, amount: Number = 1) -> Effect:
    """Put that many of the cards in CHOSEN, at random."""
    return op(Instruction(Code.PICK, cards, amount), there_is(cards))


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
    """Prompt for `least` to `most` of the cards. A search of the deck for a kind of card may always fail."""
    needs = there_is(cards)
    if cards.area == Area.DECK:
        least, flags, needs = least if cards == DECK else 0, flags | Flag.SHOWS_DECK, there_is(DECK)
    return op(
        Instruction(Code.CHOOSE, cards, most, least, flags=flags, detail=context, into=into, about=about),
        needs,
    )


def choose_number(most: Number, context: int, *, least: int = 1, about: Cards | None = None) -> Effect:
    return op(Instruction(Code.CHOOSE_NUMBER, amount=most, least=least, detail=context, about=about))


def choose_attack(pokemon: Cards, context: int, *, least: int = 1, flags: int = 0) -> Effect:
    return op(Instruction(Code.CHOOSE_ATTACK, pokemon, least=least, detail=context, flags=flags))


def copy_attack(pokemon: Cards, *, least: int = 1, flags: int = 0) -> Effect:
    """Choose and use an attack of those Pokémon. This ends the script."""
    chosen = choose_attack(pokemon, Context.ATTACK, least=least, flags=flags | Flag.UNSIGNED)
    return steps(chosen, if_you_do(op(Instruction(Code.USE_ATTACK))))


def copy_card(cards: Cards) -> Effect:
    """Go on with the script of the first of the cards. This ends the present script."""
    return when(there_is(cards), op(Instruction(Code.USE_CARD, cards)))
