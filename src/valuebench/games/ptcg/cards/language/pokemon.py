"""Verbs that act on Pokémon in play."""

from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    BENCH,
    CHOSEN,
    DEFENDER,
    ROUNDS,
    TARGETS,
    THIS,
    Cards,
    Number,
    their,
    there_is,
    total,
)
from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.cards.language.choices import choose
from valuebench.games.ptcg.cards.language.control import repeat, set_number, steps, when
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, Passive, op
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import AILMENTS, COUNTER, EVERY_AILMENT, NONE, Context


def devolve(pokemon: Cards, to: int) -> Effect:
    return op(Instruction(Code.DEVOLVE, pokemon, detail=to), there_is(pokemon.where(Measure.STAGES, 1)))


def exchange(card: Cards, other: Cards) -> Effect:
    """Put the card in the place of a Pokémon or a Prize card."""
    return op(Instruction(Code.REPLACE, card, detail=other.area))


def evolve(cards: Cards, onto: Cards) -> Effect:
    return op(Instruction(Code.EVOLVE, cards, detail=onto.area))


def evolve_skipping_a_stage(stage_2: Cards) -> Effect:
    fitting = stage_2.that(Test.CROWNS_A_BASIC)
    return steps(op(Instruction(Code.CHOOSE_EVOLUTION, fitting), there_is(fitting)), evolve(CHOSEN, TARGETS))


def make_active(pokemon: Cards, flags: int = 0) -> Effect:
    return op(Instruction(Code.SWITCH, pokemon, flags=flags))


def promote(bench: Cards, context: int = Context.SWITCH, flags: int = 0) -> Effect:
    return steps(choose(bench, context, flags=flags), make_active(CHOSEN, flags))


def switch(kind: Kind = ANY) -> Effect:
    """Switch one's own Active Pokémon with a Benched one, both of that kind."""
    return promote(BENCH.of(kind)).needing(there_is(BENCH.of(kind)) & there_is(ACTIVE.of(kind)))


def gust() -> Effect:
    """Switch in one of the opponent's Benched Pokémon, which the player chooses."""
    return promote(their(BENCH))


def damage(amount: Number | None = None, *, to: Cards = DEFENDER, ignoring: int = 0) -> Effect:
    """Do an attack's damage, which by default is the printed damage."""
    flags = ignoring | Flag.ASIDE * (to != DEFENDER)
    return op(Instruction(Code.HIT, to, amount or 0, adds_printed=amount is None, flags=flags), there_is(to))


def more(amount: Number, *, ignoring: int = 0) -> Effect:
    """Do the printed damage plus `amount`."""
    return op(Instruction(Code.HIT, DEFENDER, amount, adds_printed=True, flags=ignoring))


def snipe(amount: Number, pokemon: Cards, targets: int = 1, *, ignoring: int = 0) -> Effect:
    """Do damage to `targets` of the Pokémon, which the player chooses."""
    counts = pokemon == BENCH or pokemon.kind != ANY
    chosen = choose(pokemon, Context.DAMAGE, targets, least=targets, flags=Flag.ALWAYS_COUNTS * counts)
    return steps(chosen, damage(amount, to=CHOSEN, ignoring=ignoring))


def knock_out(pokemon: Cards) -> Effect:
    return op(Instruction(Code.KNOCK_OUT, pokemon), there_is(pokemon))


def leave_ten_hp() -> Effect:
    return op(Instruction(Code.LEAVE_TEN_HP, THIS))


def add_prizes(amount: int, pokemon: Cards) -> Effect:
    return op(Instruction(Code.ADD_PRIZES, pokemon, amount))


def place_counters(amount: Number, pokemon: Cards, flags: int = 0) -> Effect:
    return op(Instruction(Code.PLACE_COUNTERS, pokemon, amount, flags=flags))


def spread_counters(amount: int, pokemon: Cards) -> Effect:
    chosen = choose(pokemon, Context.DAMAGE_COUNTER_ANY, flags=Flag.SHOWS_COUNTERS_LEFT)
    return repeat(amount, set_number(ROUNDS + 1), chosen, place_counters(1, CHOSEN))


def heal(amount: Number, pokemon: Cards = THIS, flags: int = 0) -> Effect:
    return op(Instruction(Code.HEAL, pokemon, amount, flags=flags), there_is(pokemon.that(Test.DAMAGED)))


def lift_counters(amount: Number, pokemon: Cards) -> Effect:
    """Take damage counters off, to move them elsewhere. This does not count as healing."""
    return heal(COUNTER * amount, pokemon, Flag.MOVES_COUNTERS)


def afflict(ailment: int, pokemon: Cards = DEFENDER, *, counters: int = 1) -> Effect:
    """Give a Special Condition. For poison, `counters` is how many each Pokémon Checkup places."""
    return op(Instruction(Code.AFFLICT, pokemon, counters - 1, detail=ailment))


def afflict_with_one_of(*ailments: int) -> Effect:
    among = sum(1 << each for each in ailments)
    return steps(
        op(Instruction(Code.CHOOSE_AILMENT, amount=among, detail=Context.AFFECT_SPECIAL_CONDITION)),
        afflict(NONE),
    )


def recover(pokemon: Cards) -> Effect:
    return op(Instruction(Code.RECOVER, pokemon, detail=AILMENTS))


def recover_from_one(pokemon: Cards) -> Effect:
    chosen = Instruction(
        Code.CHOOSE_AILMENT, pokemon, EVERY_AILMENT, detail=Context.RECOVER_SPECIAL_CONDITION
    )
    return when(
        total(Measure.AILMENTS, pokemon) > 0,
        Effect((chosen, Instruction(Code.RECOVER, pokemon, detail=NONE))),
    )


def during(turn: int, passive: Passive, *, on: Cards | None = None, flags: int = 0) -> Effect:
    """Leave a passive for one turn: on Pokémon, for as long as they stay Active, or else on the players."""
    return op(Instruction(Code.LINGER, on, detail=turn, passive=passive, flags=flags))
