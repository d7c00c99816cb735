"""Shared conditions, and shared sets of cards."""

from valuebench.games.ptcg.cards.expressions import (
    BENCH,
    COST,
    DEFENDER,
    DISCARD,
    FALLEN,
    HAND,
    IN_PLAY,
    LAST_ATTACK,
    PRIZE_CARDS,
    THIS,
    TURN,
    Cards,
    Condition,
    count,
    equal,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.kinds import (
    MEGA,
    SUPPORTER,
    WITH_ABILITY,
    name_has,
    named,
    typed,
    with_ability,
    with_ids,
)
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.interpreter.opcodes import Measure, Test
from valuebench.games.ptcg.rules.terms import COUNTER, MOST_COPIES

IS_ACTIVE = there_is(THIS.that(Test.ACTIVE))
IS_BENCHED = there_is(THIS.that(Test.BENCHED))
LOST_A_POKEMON = there_is(FALLEN)
BEHIND_ON_PRIZES = count(PRIZE_CARDS) > count(their(PRIZE_CARDS))
EQUAL_HANDS = equal(count(HAND), count(their(HAND)))
SECOND_PLAYERS_FIRST_TURN = equal(TURN, 2)

ACTIVE_THIS = THIS.that(Test.ACTIVE)
FELLED_THIS = THIS.that(Test.FELLED)
FELLED = FALLEN.that(Test.WAS_FELLED)
AILING_DEFENDER = DEFENDER.where(Measure.AILMENTS, 1)
EVOLVED_FOES = their(IN_PLAY).where(Measure.STAGES, 1)
FACE_DOWN_PRIZES = their(PRIZE_CARDS).but_not(Test.FACE_UP)
DISCARDED_SNEAKS = DISCARD.of(with_ability("Hide 'n' Sneak"))
SAFE_FROM_ABILITIES = with_ability("Hide 'n' Sneak") | WITH_ABILITY & with_ids(1040)
ROCKET_SUPPORTER = SUPPORTER & name_has("Team Rocket")


def is_benched(name: str) -> Condition:
    return there_is(BENCH.of(named(name)))


def is_not_all_in_view(name: str) -> Condition:
    return count(DISCARD.of(named(name))) + count(IN_PLAY.of(named(name))) < MOST_COPIES


def has_all_in_play(*names: str) -> Condition:
    first = there_is(IN_PLAY.of(named(names[0])))
    return first & has_all_in_play(*names[1:]) if names[1:] else first


def has_mega(energy: int) -> Condition:
    return there_is(IN_PLAY.of(MEGA & typed(energy)))


def has_just_evolved_from(name: str) -> Condition:
    return there_is(THIS.that(Test.ARRIVED_THIS_TURN).stages(named(name)))


def has_extra_energy(amount: int) -> Condition:
    return units(THIS.energy()) >= COST + amount


def with_hp_up_to(most: int, pokemon: Cards) -> Cards:
    """Return the Pokémon that have at most that much HP left."""
    return pokemon.where(Measure.TENS_OF_HP, high=most // COUNTER)


def has_used(attack: str) -> Condition:
    """Return the condition that the player used this attack in their last turn."""
    (id,) = {each.id for card in pool().values() for each in card.attacks if each.name == attack}
    return equal(LAST_ATTACK, id)
