"""Splits what a card needs into gates, which the engine tests for a whole hand at once, and the rest."""

from functools import reduce
from operator import and_

from valuebench.games.ptcg.cards import expressions as e
from valuebench.games.ptcg.cards.definitions import Script
from valuebench.games.ptcg.cards.pool import Printed
from valuebench.games.ptcg.interpreter.opcodes import Gate
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import CardType

Split = tuple[int, e.Condition]

_GATES: dict[e.Condition, int] = {
    e.there_is(e.DECK): Gate.DECK,
    e.BENCH_ROOM > 0: Gate.BENCH_ROOM,
    e.there_is(e.BENCH): Gate.BENCH,
    e.there_is(e.their(e.BENCH)): Gate.THEIR_BENCH,
    e.there_is(e.FALLEN): Gate.LOST_A_POKEMON,
    e.there_is(e.ACTIVE): 0,
}
# These leave out the card itself, and so fit only one that is in the hand.
_HAND_GATES = _GATES | {
    e.there_is(e.DECK) | e.there_is(e.HAND): Gate.DECK_OR_HAND,
    e.count(e.HAND) >= 2: Gate.TWO_OTHER_CARDS,
}
_BY_TYPE: dict[int, int] = {
    CardType.SUPPORTER: Gate.SUPPORTER_UNUSED,
    CardType.STADIUM: Gate.STADIUM_UNUSED,
    CardType.BASIC_ENERGY: Gate.ENERGY_UNUSED,
    CardType.SPECIAL_ENERGY: Gate.ENERGY_UNUSED,
}


def _split(needs: e.Condition, gates: dict[e.Condition, int]) -> Split:
    parts = e.conjuncts(needs)
    rest = reduce(and_, (part for part in parts if part not in gates), e.ALWAYS)
    return sum({gates.get(part, 0) for part in parts}), rest


def to_play(card: Printed, script: Script) -> Split:
    gates, rest = 0, script.playable_if
    if rest == ~e.ALWAYS:
        return Gate.NEVER, e.ALWAYS
    if card.type == CardType.STADIUM and rest is not e.ALWAYS:  # That stands for the rule of one a turn.
        return 0, rest
    if card.stage == 1:
        gates = Gate.BENCH_ROOM
    elif card.type in (CardType.ITEM, CardType.SUPPORTER) and script.effect:
        gates, rest = _split(script.effect.needs, _HAND_GATES)
    if card.type == CardType.SUPPORTER and not script.traits & Trait.ON_FIRST_TURN:
        gates |= Gate.PAST_TURN_ONE
    return gates | _BY_TYPE.get(card.type, 0), rest


def to_use(script: Script) -> Split:
    return _split(script.effect.needs, _GATES) if script.effect else (Gate.NEVER, e.ALWAYS)
