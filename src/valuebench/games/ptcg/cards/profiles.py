"""Estimates each card's strength in a typical position, for the `rules` policy."""

from collections import defaultdict
from typing import Any

from valuebench.games.ptcg.cards import expressions as e
from valuebench.games.ptcg.cards.definitions import AttackScript, Script
from valuebench.games.ptcg.cards.forecast import Forecast, forecast, summands_of
from valuebench.games.ptcg.cards.language.effects import Effect
from valuebench.games.ptcg.cards.pool import Printed, PrintedAttack, plain_name
from valuebench.games.ptcg.heuristic.advice import Gain, Habit
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Measure, Side, Test
from valuebench.games.ptcg.rules.terms import NONE, Area, CardType

_TYPICAL_COUNTS: dict[int, int] = {Area.HAND: 9, Area.THIS: 3, Area.BENCH: 4}
_TYPICAL_COUNT = 5
_COPIED_POWER = 40
_DAMAGE = (Gain.STRIKE, Gain.SNIPE, Gain.SPREAD)
# What a unit of each is worth, in damage.
_PER_UNIT: dict[int, int] = {Gain.ACCELERATE: 25, Gain.DRAW: 20, Gain.FETCH: 35}
_WORTH_OF_A_PASSIVE = 45
_MOST_SUPPORT = 80
_MOST_PROMISED = 200  # Damage that depends on a count is often far below its typical estimate.
_PER_ENERGY_PC = 12


def _typical(number: e.Number) -> int:
    total = 0
    for each in e.amount_of(number).summands:
        value = 1
        if each.measure != Measure.ONE:
            value = _TYPICAL_COUNT
            if each.cards and each.cards.side == Side.MINE:
                value = _TYPICAL_COUNTS.get(each.cards.area, _TYPICAL_COUNT)
        total += each.scale * min(value, each.cap)
    return total


def _attack_forecasts(printed: PrintedAttack, script: Script) -> list[Forecast]:
    written = {each.name: each for each in script.attacks}.get(
        plain_name(printed.name), AttackScript("", Effect())
    )
    if written.copies:
        return [Forecast(Gain.STRIKE, _COPIED_POWER)]
    return forecast(written.with_damage(printed.damage))


def _power(forecasts: list[Forecast]) -> int:
    """Estimate an attack's typical damage. Of its conditional hits, only the largest counts."""
    hits = [
        (each.when, _typical(each.amount) * each.percent // 100) for each in forecasts if each.gain in _DAMAGE
    ]
    sure = sum(damage for when, damage in hits if when is e.ALWAYS)
    energy = sum(
        _PER_UNIT[Gain.ACCELERATE] * min(3, _typical(each.amount))
        for each in forecasts
        if each.gain == Gain.ACCELERATE
    )
    return sure + energy + max((damage for when, damage in hits if when is not e.ALWAYS), default=0)


def _habits(script: Script, forecasts: list[Forecast]) -> int:
    habits = 0
    for each in forecasts:
        counted = [summand.cards for summand in e.amount_of(each.amount).summands if summand.cards]
        if each.gain in _DAMAGE and any(cards.part == Area.ENERGY for cards in counted):
            habits |= Habit.LIKES_ENERGY
        if each.gain in _DAMAGE and e.HAND in counted:
            habits |= Habit.LIKES_CARDS
        if each.gain == Gain.ACCELERATE and each.cards and each.cards.area == Area.DISCARD:
            habits |= Habit.LIKES_DISCARDED_ENERGY
    by_aspect: dict[int, int] = {
        Aspect.ON_PLAY_TO_BENCH: Habit.WORKS_ON_ARRIVAL,
        Aspect.AFTER_TURN: Habit.FLEETING,
    }
    return habits | sum({by_aspect.get(passive.aspect, 0) for passive in script.passives})


def profile(card: Printed, script: Script) -> dict[str, Any]:
    attacks = [_attack_forecasts(each, script) for each in card.attacks]
    effects = [script.effect, *(passive.effect for passive in script.passives)]
    abilities = [each for effect in effects if effect for each in forecast(effect)]
    powers = [_power(each) for each in attacks]
    support = sum(
        _PER_UNIT.get(each.gain, 1 if each.gain in _DAMAGE else 0) * max(1, _typical(each.amount))
        for each in abilities
    )
    support += _WORTH_OF_A_PASSIVE * sum(each.whom.area != Area.THIS for each in script.passives)
    needed = [each.cards for each in summands_of(script.effect.needs) if each.cards] if script.effect else []
    habits = _habits(script, [*abilities, *(each for forecasts in attacks for each in forecasts)])
    if card.type == CardType.SUPPORTER and any(each.gain == Gain.DRAW for each in abilities):
        habits |= Habit.REFILLS
    if any(cards.test == Test.ACTIVE for cards in needed):
        habits |= Habit.WORKS_WHEN_ACTIVE
    prices = [76 + _PER_ENERGY_PC * len(each.cost) for each in card.attacks]
    return {
        "powers": [*powers, 0, 0][:2],
        "power": max((power * 100 // price for power, price in zip(powers, prices, strict=True)), default=0),
        "support": min(support, _MOST_SUPPORT),
        "habits": habits,
        "fuel": next((cards.provides for cards in needed if cards.provides != NONE), 0),
    }


def add_promises(profiles: dict[int, dict[str, Any]], facts: dict[int, dict[str, Any]]) -> None:
    best: dict[int, int] = defaultdict(int)
    for id, each in profiles.items():
        for ancestor in filter(None, (facts[id]["parent"], facts[id]["grandparent"])):
            best[ancestor] = max(best[ancestor], each["power"])
    for id, each in profiles.items():
        each["promise"] = max(0, min(best[facts[id]["species"]], _MOST_PROMISED) - each["power"])
