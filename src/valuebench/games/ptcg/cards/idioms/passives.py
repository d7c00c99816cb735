"""Shared passives, and the effects that leave one behind."""

from valuebench.games.ptcg.cards.definitions import standing
from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    DEFENDER,
    DISCARD,
    EACH,
    IN_PLAY,
    PLAYER,
    STADIUM,
    THIS,
    UNLIMITED,
    Cards,
    Condition,
    their,
    there_is,
)
from valuebench.games.ptcg.cards.idioms.conditions import ACTIVE_THIS, FELLED_THIS
from valuebench.games.ptcg.cards.kinds import ANY, Kind, named, typed
from valuebench.games.ptcg.cards.language.control import on_heads, steps, when
from valuebench.games.ptcg.cards.language.effects import (
    MY_NEXT_TURN,
    MY_TURN,
    THEIR_NEXT_TURN,
    Effect,
    Passive,
)
from valuebench.games.ptcg.cards.language.pokemon import add_prizes, during, leave_ten_hp
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Test


def guard(*passives: Passive) -> Effect:
    """Put the passives on this Pokémon for the opponent's next turn."""
    return steps(*(during(THEIR_NEXT_TURN, each, on=THIS) for each in passives))


def hinder(passive: Passive) -> Effect:
    """Put the passive on the Defending Pokémon for the opponent's next turn."""
    return during(THEIR_NEXT_TURN, passive, on=DEFENDER)


def brace(amount: int) -> Effect:
    return guard(Passive(Aspect.DAMAGE_TAKEN, amount=-amount))


def weaken(amount: int) -> Effect:
    return hinder(Passive(Aspect.DAMAGE_DONE, amount=-amount))


def expose(amount: int) -> Effect:
    return during(MY_NEXT_TURN, Passive(Aspect.DAMAGE_TAKEN, amount=amount), on=DEFENDER)


def charge_up(amount: int, when: Condition = ALWAYS) -> Effect:
    """Add damage next turn. The official engine gives one attack's bonus to any that is NOT_A_COPY."""
    return during(MY_NEXT_TURN, Passive(Aspect.BONUS_DAMAGE, amount=amount, when=when), on=THIS)


def forbid(kind: Kind) -> Effect:
    return during(THEIR_NEXT_TURN, Passive(Aspect.CANNOT_PLAY, their(PLAYER), against=kind))


# What a card has left behind for later does nothing once that card has gone to a hand or deck.
IS_IN_VIEW = there_is(THIS) | there_is(DISCARD.that(Test.IS_THIS))


def at_end_of_their_turn(effect: Effect) -> Effect:
    """Run the effect as the opponent's next turn ends, with the Defending Pokémon as EACH."""
    return hinder(Passive(Aspect.ON_TURN_END, PLAYER, effect=when(IS_IN_VIEW, effect)))


def bonus_this_turn(amount: int, pokemon: Cards = IN_PLAY, *, against: Kind = ANY) -> Effect:
    return during(MY_TURN, Passive(Aspect.BONUS_DAMAGE, pokemon, amount, against))


def more_prizes_this_turn(amount: int, attacker: Kind) -> Effect:
    return during(MY_TURN, Passive(Aspect.PRIZES, DEFENDER.that(Test.FELLED), amount, attacker))


def untouchable(
    pokemon: Cards = THIS, *, against: Kind = ANY, when: Condition = ALWAYS
) -> tuple[Passive, ...]:
    return tuple(
        Passive(aspect, pokemon, against=against, when=when)
        for aspect in (Aspect.BLOCKS_DAMAGE, Aspect.BLOCKS_EFFECTS)
    )


def cheers(kind: Kind, amount: int) -> Passive:
    return Passive(Aspect.BONUS_DAMAGE, IN_PLAY.of(kind), amount)


def retreats_freely(pokemon: Cards) -> Passive:
    return Passive(Aspect.RETREAT_COST, pokemon, -UNLIMITED)


def costs_one(energy: int, condition: Condition, attack: str = "") -> Passive:
    return Passive(Aspect.ATTACK_PRICE, amount=energy + 1, when=condition, attack=attack)


def strikes_back(effect: Effect, pokemon: Cards = ACTIVE_THIS) -> Passive:
    return Passive(Aspect.ON_DAMAGED, pokemon, effect=effect)


def if_this_is(kind: Kind, *effects: Effect) -> Effect:
    """Run a trigger's effects only on that kind. It still triggers on any, and so must be ordered."""
    return when(there_is(EACH.of(kind)), *effects)


def when_felled(
    effect: Effect, pokemon: Cards = THIS, *, against: Kind = ANY, when: Condition = ALWAYS
) -> Passive:
    return Passive(Aspect.ON_KNOCK_OUT, pokemon.that(Test.FELLED), against=against, when=when, effect=effect)


def when_felled_in_front(effect: Effect, *, when: Condition = ALWAYS) -> Passive:
    """Trigger when an attack Knocks Out this Active Pokémon. In `when`, NUMBER is its Retreat Cost."""
    return Passive(Aspect.ON_ACTIVE_KNOCK_OUT, FELLED_THIS, when=when, effect=effect)


def berry(energy: int) -> tuple[Passive, ...]:
    return Passive(Aspect.DAMAGE_TAKEN, amount=-60, against=typed(energy)), Passive(
        Aspect.SPENT_BY_HIT, against=typed(energy), once=True
    )


ONE_PRIZE_FEWER = add_prizes(-1, EACH)
ENDURES_ON_HEADS = Passive(Aspect.ON_LAST_HP_LOST, effect=on_heads(leave_ten_hp()))
AT_ONCE = Passive(Aspect.ATTACKS_AT_ONCE)
UNTOUCHABLE = guard(*untouchable())
NO_RETREAT = hinder(Passive(Aspect.CANNOT_RETREAT))
NO_ATTACK_NEXT_TURN = during(MY_NEXT_TURN, Passive(Aspect.CANNOT_ATTACK), on=THIS)
NOT_AGAIN_NEXT_TURN = during(MY_NEXT_TURN, Passive(Aspect.CANNOT_ATTACK), on=THIS, flags=Flag.THIS_ATTACK)
FESTIVAL_LEAD = standing(
    "Festival Lead", Passive(Aspect.ATTACKS_TWICE, when=there_is(STADIUM.of(named("Festival Grounds"))))
)
