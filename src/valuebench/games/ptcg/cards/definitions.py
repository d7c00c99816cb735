"""Ties effects to cards. Scripts name a card by its ID and its name, and the two must agree."""

from dataclasses import dataclass

from valuebench.games.ptcg.cards.expressions import ALWAYS, DEFENDER, NOT_USED_UP, SOURCE, Cards, Condition
from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.cards.language import Effect, Passive, damage, steps, use_up, when, you_may
from valuebench.games.ptcg.opcodes import Aspect, Code
from valuebench.games.ptcg.tables import Trait


@dataclass(frozen=True)
class AttackScript:
    name: str
    effect: Effect
    copies: Cards | None = None

    def with_damage(self, printed: int) -> Effect:
        """An attack that does no damage may be used only if its first effect can be done."""
        hits = any(each.code == Code.HIT and each.cards == DEFENDER for each in self.effect.instructions)
        effect = steps(damage(), self.effect) if printed and not hits else self.effect
        return (
            effect.needing(ALWAYS) if any(each.code == Code.HIT for each in effect.instructions) else effect
        )


@dataclass(frozen=True)
class Script:
    id: int
    name: str
    effect: Effect | None = None  # Of playing an Item or Supporter, or of using any other card's Ability.
    passives: tuple[Passive, ...] = ()
    attacks: tuple[AttackScript, ...] = ()
    abilities: tuple[str, ...] = ()
    traits: int = 0
    shares_use: bool = False
    fits: Kind = ANY
    units: int = 1


@dataclass(frozen=True)
class Ability:
    name: str
    effect: Effect | None = None
    passives: tuple[Passive, ...] = ()
    traits: int = 0
    shares_use: bool = False


def _playable(effects: tuple[Effect, ...], cost: Effect | None, only_if: Condition) -> Effect:
    """It may be used if its cost can be paid and its first effect done."""
    whole = steps(*([cost] if cost else []), *effects)
    return whole.needing(only_if & (cost.needs if cost else ALWAYS) & effects[0].needs)


def attack(name: str, *effects: Effect) -> AttackScript:
    """If no effect does `damage` to the Defending Pokémon, the printed damage comes first."""
    return AttackScript(name, steps(*effects))


def copying_attack(name: str, pokemon: Cards) -> AttackScript:
    return AttackScript(name, Effect(), copies=pokemon)


def ability(
    name: str,
    *effects: Effect,
    cost: Effect | None = None,
    only_if: Condition = ALWAYS,
    repeats: bool = False,
    one_of_its_name: bool = False,
) -> Ability:
    traits = 0 if repeats else Trait.ONCE_A_TURN
    return Ability(name, _playable(effects, cost, only_if), traits=traits, shares_use=one_of_its_name)


def standing(name: str, *passives: Passive, traits: int = 0) -> Ability:
    return Ability(name, passives=passives, traits=traits)


def on_evolving(name: str, *effects: Effect) -> Ability:
    return standing(name, Passive(Aspect.ON_EVOLVE, effect=you_may(*effects, about=SOURCE)))


def on_benching(name: str, *effects: Effect, one_of_its_name: bool = False) -> Ability:
    effect = when(NOT_USED_UP, you_may(*effects, use_up(), about=SOURCE))
    return Ability(
        name, passives=(Passive(Aspect.ON_PLAY_TO_BENCH, effect=effect),), shares_use=one_of_its_name
    )


def pokemon(id: int, name: str, *parts: AttackScript | Ability) -> Script:
    attacks = tuple(part for part in parts if isinstance(part, AttackScript))
    for part in parts:
        if isinstance(part, Ability):
            return Script(
                id, name, part.effect, part.passives, attacks, (part.name,), part.traits, part.shares_use
            )
    return Script(id, name, attacks=attacks)


def trainer(
    id: int,
    name: str,
    *effects: Effect,
    cost: Effect | None = None,
    only_if: Condition = ALWAYS,
    traits: int = 0,
) -> Script:
    """An Item, a Supporter, or a Stadium that each player may use once a turn."""
    return Script(id, name, _playable(effects, cost, only_if), traits=traits)


def permanent(id: int, name: str, *passives: Passive, fits: Kind = ANY, units: int = 1) -> Script:
    """A Tool, a Special Energy or a Stadium that works by being in play."""
    return Script(id, name, passives=passives, fits=fits, units=units)
