"""Shared ways to do damage, place counters, heal and afflict."""

from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    BENCH,
    CHOSEN,
    DEFENDER,
    EACH,
    HEADS,
    IN_PLAY,
    IT_WORKED,
    MEMO,
    NUMBER,
    THIS,
    UNLIMITED,
    Cards,
    Condition,
    Number,
    counters_on,
    their,
    there_is,
    total,
)
from valuebench.games.ptcg.cards.kinds import Kind
from valuebench.games.ptcg.cards.language.choices import choose, select
from valuebench.games.ptcg.cards.language.control import ask, flip, for_each, if_you_do, remember, steps, when
from valuebench.games.ptcg.cards.language.effects import Effect
from valuebench.games.ptcg.cards.language.piles import move
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict,
    damage,
    gust,
    heal,
    knock_out,
    lift_counters,
    more,
    place_counters,
    promote,
    switch,
)
from valuebench.games.ptcg.interpreter.opcodes import Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import COUNTER, Ailment, Area, Context

ANY_EFFECTS = Flag.IGNORE_EFFECTS
WEAKNESS_AND_RESISTANCE = Flag.IGNORE_WEAKNESS | Flag.IGNORE_RESISTANCE

POISON = afflict(Ailment.POISONED)
BURN = afflict(Ailment.BURNED)
PUT_TO_SLEEP = afflict(Ailment.ASLEEP)
PARALYZE = afflict(Ailment.PARALYZED)
CONFUSE = afflict(Ailment.CONFUSED)
FALL_ASLEEP = afflict(Ailment.ASLEEP, THIS)
SWITCH_THIS = switch()
PUSH_BACK = promote(their(BENCH), flags=Flag.THEIRS | Flag.UNLESS_SHIELDED)


def can_catch(ailment: int, pokemon: Cards = DEFENDER) -> Condition:
    return there_is(pokemon.but_not(Test.POISONED + ailment))


def recoil(amount: Number) -> Effect:
    return damage(amount, to=THIS).needing(ALWAYS)


def more_on_heads(amount: int, coins: int = 1) -> Effect:
    return steps(flip(coins), more(amount * HEADS))


def for_each_heads(amount: int, *, coins: Number) -> Effect:
    return steps(flip(coins), damage(amount * HEADS))


def more_if(condition: Condition, amount: int, *, ignoring: int = 0) -> Effect:
    return when(condition, more(amount, ignoring=ignoring), otherwise=damage(ignoring=ignoring))


def more_against(kind: Kind, amount: int) -> Effect:
    return more_if(there_is(DEFENDER.of(kind)), amount)


def damage_if(condition: Condition) -> Effect:
    return when(condition, damage())


def may_instead(*effects: Effect) -> Effect:
    """Let the player choose the effects in place of the printed damage."""
    return steps(
        when(effects[0].needs, ask()),
        when(NUMBER > 0, steps(*effects).given(effects[0].needs), otherwise=damage()),
    )


def drag_off(amount: int) -> Effect:
    """Switch in a Benched foe and damage it. The official engine treats that as damage to the Bench."""
    return steps(gust(), if_you_do(damage(amount, ignoring=Flag.ASIDE)))


def aim_counters(amount: Number, pokemon: Cards, targets: int = 1) -> Effect:
    return steps(
        choose(pokemon, Context.DAMAGE_COUNTER, targets, least=targets, flags=Flag.ALWAYS_COUNTS),
        place_counters(amount, CHOSEN),
    )


def wear_down_to(hp: int, pokemon: Cards) -> Effect:
    return for_each(pokemon, place_counters(total(Measure.TENS_OF_HP, EACH) - hp // COUNTER, EACH))


def knock_out_one(pokemon: Cards) -> Effect:
    return steps(choose(pokemon, Context.DISCARD, flags=Flag.ALWAYS_COUNTS), knock_out(CHOSEN))


def lift_all_counters(pokemon: Cards) -> Effect:
    """Take all damage counters off one of the Pokémon. MEMO becomes their number."""
    chosen = choose(pokemon.that(Test.DAMAGED), Context.REMOVE_DAMAGE_COUNTER)
    return steps(
        chosen, remember(counters_on(CHOSEN)), lift_counters(MEMO, CHOSEN), when(~IT_WORKED, remember(0))
    )


def heal_one(amount: int, pokemon: Cards = IN_PLAY) -> Effect:
    return steps(
        choose(pokemon.that(Test.DAMAGED), Context.HEAL, flags=Flag.ALWAYS_COUNTS), heal(amount, CHOSEN)
    )


def heal_and_discard_energy(pokemon: Cards) -> Effect:
    return steps(
        select(pokemon.that(Test.DAMAGED)), heal(UNLIMITED, pokemon), move(CHOSEN.energy(), Area.DISCARD)
    )
