"""Effects that many cards share."""

from valuebench.games.ptcg.cards.expressions import (
    CHOSEN,
    FALLEN,
    HAND,
    HEADS,
    LOOKING,
    THIS,
    Amount,
    Cards,
    Condition,
    their,
    there_is,
)
from valuebench.games.ptcg.cards.kinds import Kind
from valuebench.games.ptcg.cards.language import (
    MY_NEXT_TURN,
    Effect,
    Passive,
    choose,
    damage,
    draw,
    during,
    flip,
    look_at_top,
    move,
    shuffle_back_the_rest,
    shuffle_hand_in,
    steps,
    switch,
    take,
    when,
)
from valuebench.games.ptcg.opcodes import Aspect, Flag
from valuebench.games.ptcg.terms import Area, Context

ANY_EFFECTS = Flag.IGNORE_EFFECTS
WEAKNESS_AND_RESISTANCE = Flag.IGNORE_WEAKNESS | Flag.IGNORE_RESISTANCE

NO_ATTACK_NEXT_TURN = during(MY_NEXT_TURN, Passive(Aspect.CANNOT_ATTACK), on=THIS)
NOT_AGAIN_NEXT_TURN = during(MY_NEXT_TURN, Passive(Aspect.CANNOT_ATTACK, this_attack=True), on=THIS)
SWITCH_THIS = switch()
LOST_A_POKEMON = there_is(FALLEN)


def recoil(amount: int) -> Effect:
    return damage(amount, to=THIS)


def more_on_heads(base: int, more: int) -> Effect:
    return steps(flip(), damage(base + more * HEADS))


def more_if(condition: Condition, base: int, more: int) -> Effect:
    return when(condition, damage(base + more), otherwise=damage(base))


def discard_for_damage(energy: Cards, most: int, amount: Amount) -> Effect:
    """The cards are chosen first, and discarded after the damage that counts them."""
    chosen = choose(energy, Context.DISCARD_ENERGY_CARD, most, least=0)
    return steps(chosen, damage(amount), move(CHOSEN, Area.DISCARD))


def everyone_shuffles_hand_in() -> Effect:
    mine, theirs = shuffle_hand_in(), shuffle_hand_in(their(HAND))
    return steps(mine, theirs).needing(mine.needs | theirs.needs)


def each_draws(mine: int, theirs: int) -> Effect:
    return steps(draw(mine), draw(theirs, into=their(HAND)))


def dig(depth: int, kind: Kind, most: int) -> Effect:
    return steps(
        look_at_top(depth), take(LOOKING.of(kind), Area.HAND, most, least=0), shuffle_back_the_rest()
    )
