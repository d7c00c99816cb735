"""Ties effects to cards. Scripts name a card by its ID and its name, and the two must agree."""

from dataclasses import dataclass, replace

from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    DEFENDER,
    NOT_USED_UP,
    SOURCE,
    THIS,
    Cards,
    Condition,
)
from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.cards.language.choices import copy_attack
from valuebench.games.ptcg.cards.language.control import steps, use_up, when, you_may
from valuebench.games.ptcg.cards.language.effects import Effect, Passive
from valuebench.games.ptcg.cards.language.piles import move
from valuebench.games.ptcg.cards.language.pokemon import damage
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Code, Flag
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import Area


@dataclass(frozen=True)
class AttackScript:
    name: str
    effect: Effect
    copies: Cards | None = None
    only_if: Condition | None = None  # It replaces what the first effect needs.
    passives: tuple[Passive, ...] = ()

    def with_damage(self, printed: int) -> Effect:
        """Add the printed damage. An attack with none may be used only if its first effect can be done."""
        hits = any(each.code == Code.HIT and each.cards == DEFENDER for each in self.effect.instructions)
        effect = steps(damage(), self.effect) if printed and not hits else self.effect
        instructions = (
            replace(each, amount=each.amount + printed) if each.adds_printed else each
            for each in effect.instructions
        )
        needs = self.only_if or (ALWAYS if hits or printed else effect.needs)
        return Effect(tuple(instructions), needs).given(ALWAYS if self.copies else needs)


@dataclass(frozen=True)
class Script:
    """Everything that one card does, as its script defines it."""

    id: int
    name: str
    effect: Effect | None = None  # Playing an Item or Supporter runs it, as does using an Ability.
    passives: tuple[Passive, ...] = ()
    attacks: tuple[AttackScript, ...] = ()
    abilities: tuple[str, ...] = ()
    traits: int = 0
    shares_use: bool = False
    fits: Kind = ANY
    units: int = 1
    alias: str = ""
    playable_if: Condition = ALWAYS  # For a card that stays in play.


@dataclass(frozen=True)
class Ability:
    name: str
    effect: Effect | None = None
    passives: tuple[Passive, ...] = ()
    traits: int = 0
    shares_use: bool = False
    fits: Kind = ANY
    alias: str = ""
    playable_if: Condition = ALWAYS


def _playable(effects: tuple[Effect, ...], cost: Effect | None, only_if: Condition) -> Effect:
    """Join a cost and effects into one effect, which needs the cost payable and the first doable."""
    whole = steps(*([cost] if cost else []), *effects)
    needs = only_if & (cost.needs if cost else ALWAYS) & effects[0].needs
    return whole.needing(needs).given(needs)


def attack(
    name: str, *effects: Effect, only_if: Condition | None = None, always: Passive | None = None
) -> AttackScript:
    """Define an attack. If no effect does `damage` to the defender, the printed damage comes first.

    `always` is a passive that concerns this attack alone, such as one on its cost.
    """
    return AttackScript(
        name, steps(*effects), None, only_if, (replace(always, attack=name),) if always else ()
    )


def copying_attack(name: str, pokemon: Cards, *, only_if: Condition = ALWAYS) -> AttackScript:
    """Define an attack that the main prompt replaces with those Pokémon's. It asks only if it is copied."""
    return AttackScript(
        name, when(only_if, copy_attack(pokemon, flags=Flag.NAMED_IF_SKIPPED)), pokemon, only_if
    )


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
    """Define an Ability that works by being in play."""
    return Ability(name, passives=passives, traits=traits)


def optional(aspect: int, *effects: Effect, only_if: Condition = ALWAYS) -> Passive:
    """Define a trigger that asks the player first."""
    first = effects[0].needing(only_if & effects[0].needs)
    return Passive(aspect, effect=you_may(first, *effects[1:], about=SOURCE))


def on_evolving(name: str, *effects: Effect, only_if: Condition = ALWAYS) -> Ability:
    return standing(name, optional(Aspect.ON_EVOLVE, *effects, only_if=only_if))


def on_stepping(name: str, aspect: int, *effects: Effect, whom: Cards = THIS) -> Ability:
    """Define an Ability that triggers once a turn, as a Pokémon moves to or from the Active Spot."""
    effect = when(NOT_USED_UP, you_may(*effects, use_up(), about=SOURCE))
    return Ability(name, passives=(Passive(aspect, whom, effect=effect),))


def on_benching(name: str, *effects: Effect, one_of_its_name: bool = False) -> Ability:
    once = when(NOT_USED_UP, you_may(*effects, use_up(), about=SOURCE))
    effect = once if one_of_its_name else you_may(*effects, about=SOURCE)
    return Ability(
        name, passives=(Passive(Aspect.ON_PLAY_TO_BENCH, effect=effect),), shares_use=one_of_its_name
    )


def pokemon(id: int, name: str, *parts: AttackScript | Ability) -> Script:
    attacks = tuple(part for part in parts if isinstance(part, AttackScript))
    for part in parts:
        if isinstance(part, Ability):
            return replace(Script(id, **vars(part)), name=name, attacks=attacks, abilities=(part.name,))
    return Script(id, name, attacks=attacks)


def trainer(
    id: int,
    name: str,
    *effects: Effect,
    cost: Effect | None = None,
    only_if: Condition = ALWAYS,
    traits: int = 0,
) -> Script:
    """Define an Item, a Supporter, or a Stadium that each player may use once a turn."""
    return Script(id, name, _playable(effects, cost, only_if), traits=traits)


def permanent(
    id: int,
    name: str,
    *passives: Passive,
    fits: Kind = ANY,
    units: int = 1,
    traits: int = 0,
    playable_if: Condition = ALWAYS,
    attacks: tuple[AttackScript, ...] = (),
) -> Script:
    """Define a Tool, a Special Energy or a Stadium that works by being in play."""
    return Script(
        id,
        name,
        passives=passives,
        fits=fits,
        units=units,
        traits=traits,
        playable_if=playable_if,
        attacks=attacks,
    )


def fossil(id: int, name: str, ability: Ability) -> Script:
    """Define an Item that is played as a Basic Pokémon."""
    script = pokemon(id, name, ability)
    return replace(script, effect=move(THIS, Area.DISCARD).needing(ALWAYS), traits=Trait.GOES_TO_BENCH)
