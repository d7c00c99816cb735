"""Verbs for sequences, branches, loops, coins and registers."""

from dataclasses import replace

from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    HEADS,
    IT_WORKED,
    NUMBER,
    ROUNDS,
    SOURCE,
    UNLIMITED,
    Cards,
    Condition,
    Number,
    there_is,
)
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, op
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag
from valuebench.games.ptcg.rules.terms import Context


def steps(*effects: Effect) -> Effect:
    instructions = tuple(each for effect in effects for each in effect.instructions)
    return Effect(instructions, effects[0].needs if effects else ALWAYS)


def _jump(distance: int, unless: Condition = ~ALWAYS) -> Effect:
    return op(Instruction(Code.JUMP, check=unless, jump=distance))


def when(condition: Condition, *effects: Effect, otherwise: Effect | None = None) -> Effect:
    body = steps(*effects, *([_jump(len(otherwise.instructions))] if otherwise else []))
    whole = steps(_jump(len(body.instructions), condition), body, otherwise or Effect())
    if otherwise:
        return whole
    return whole.needing(condition if condition == body.needs else condition & body.needs)


def if_able(*effects: Effect) -> Effect:
    return when(effects[0].needs, *effects)


def if_you_do(*effects: Effect) -> Effect:
    return when(IT_WORKED, *effects)


def _loop(head: Instruction, body: Effect) -> Effect:
    length = len(body.instructions)
    return steps(op(replace(head, jump=length + 1)), body, _jump(-length - 2))


def _set_rounds(amount: Number) -> Effect:
    return op(Instruction(Code.SET_ROUNDS, amount=amount))


def stop_repeating() -> Effect:
    return _set_rounds(0)


def repeat(times: Number, *effects: Effect) -> Effect:
    """Run the effects that many times. ROUNDS counts the rounds still to come."""
    body = steps(_set_rounds(ROUNDS - 1), *effects)
    return steps(_set_rounds(times), _loop(Instruction(Code.JUMP, check=ROUNDS > 0), body))


def while_you_do(first: Effect, *effects: Effect) -> Effect:
    rest = when(IT_WORKED, *effects, otherwise=stop_repeating())
    return repeat(UNLIMITED, first, rest).needing(first.needs)


def for_each(cards: Cards, *effects: Effect) -> Effect:
    """Run the effects once for each of the cards, which they find as EACH."""
    return _loop(Instruction(Code.NEXT, cards), steps(*effects)).needing(there_is(cards))


def set_number(amount: Number) -> Effect:
    return op(Instruction(Code.SET, amount=amount))


def remember(amount: Number) -> Effect:
    """Store the amount in MEMO."""
    return op(Instruction(Code.SET_MEMO, amount=amount))


def measure_retreat(pokemon: Cards) -> Effect:
    """Set NUMBER to the Pokémon's Retreat Cost."""
    return op(Instruction(Code.SET_RETREAT, pokemon))


def end_turn() -> Effect:
    return op(Instruction(Code.END_TURN))


def win() -> Effect:
    return op(Instruction(Code.WIN))


def refresh() -> Effect:
    return op(Instruction(Code.REFRESH))


def use_up() -> Effect:
    return op(Instruction(Code.USE_UP))


def flip(coins: Number = 1, flags: int = 0) -> Effect:
    """Flip coins, and count them in HEADS. The second op is for a player who may flip again."""
    first = Instruction(Code.FLIP, amount=coins, flags=flags)
    return Effect((first, replace(first, flags=flags | Flag.AGAIN)))


def flip_until_tails() -> Effect:
    return flip(1, Flag.UNTIL_TAILS)


def ask(context: int = Context.ACTIVATE, *, about: Cards | None = None, flags: int = 0) -> Effect:
    """Ask a question, and set NUMBER to 1 for yes. A prompt about the effect's own card names no effect."""
    flags |= Flag.UNSIGNED if about == SOURCE else 0
    return op(Instruction(Code.ASK, detail=context, about=about, flags=flags))


def on_heads(*effects: Effect, otherwise: Effect | None = None) -> Effect:
    return steps(flip(), when(HEADS > 0, *effects, otherwise=otherwise)).needing(effects[0].needs)


def you_may(*effects: Effect, about: Cards | None = None) -> Effect:
    """Ask whether to run the effects, if the first can be done. A trigger's prompt is `about` its card."""
    return when(effects[0].needs, ask(about=about), when(NUMBER > 0, steps(*effects).given(effects[0].needs)))


def either(first: Effect, second: Effect, *, about: Cards | None = None) -> Effect:
    """Run one of two effects, and ask which if both can be done."""
    asked = when(second.needs, ask(Context.FIRST_EFFECT, about=about), otherwise=set_number(1))
    which = when(first.needs, asked, otherwise=set_number(0))
    return steps(which, when(NUMBER > 0, first, otherwise=second)).needing(first.needs | second.needs)
