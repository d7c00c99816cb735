"""Finds the kinds of card that a script refers to, without which much of it would never run."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Final

from valuebench.games.ptcg.cards.definitions import Script
from valuebench.games.ptcg.cards.expressions import Cards
from valuebench.games.ptcg.cards.kinds import ANY, SPECIAL_ENERGY, STADIUM_CARD, TOOL, Kind, basic_energy
from valuebench.games.ptcg.cards.language.effects import Instruction, Passive
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.cards.scripts import SCRIPTS
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Code, Flag, Measure, Side, Test
from valuebench.games.ptcg.rules.terms import NONE, Ailment, Area

_COMMON: Final = 400  # Any deck has some of a kind with so many cards.
_ABOUT_AILMENTS: Final = (Aspect.BLOCKS_AILMENTS, Aspect.BLOCKS_SLEEP, Aspect.POISON, Aspect.KEEPS_CONFUSION)
_BY_GAUGE: Final[dict[int, Kind]] = {
    Measure.TOOLS: TOOL,
    Measure.SPECIAL_ENERGY: SPECIAL_ENERGY,
    Measure.TOOLS_AND_SPECIAL_ENERGY: TOOL | SPECIAL_ENERGY,
}


def _parts(node: object) -> Iterator[object]:
    yield node
    children = [getattr(node, each.name) for each in fields(node)] if is_dataclass(node) else node
    for child in children if isinstance(children, list | tuple) else ():
        yield from _parts(child)


@cache
def _afflicting(*ailments: int) -> Kind:
    def afflicts(part: object) -> bool:
        return isinstance(part, Instruction) and part.code == Code.AFFLICT and part.detail in ailments

    return Kind(sum(1 << id for id, script in SCRIPTS.items() if any(map(afflicts, _parts(script)))))


@cache
def _worth_several_energy() -> Kind:
    def adds_units(script: Script) -> bool:
        is_rare = "ace" in pool()[script.id].marks
        return not is_rare and any(each.aspect == Aspect.ENERGY_UNITS for each in script.passives)

    return Kind(sum(1 << id for id, script in SCRIPTS.items() if adds_units(script)))


def _wishes(part: object) -> Iterator[tuple[bool, Kind]]:
    """Yield each kind that a part of a script refers to, after whether the opponent should hold it."""
    if isinstance(part, Passive):
        yield part.aspect not in (Aspect.ENERGY_UNITS, Aspect.EVOLVES_AT_ONCE), part.against or ANY
        if part.aspect in _ABOUT_AILMENTS:
            causes = _afflicting(Ailment.POISONED, Ailment.ASLEEP, Ailment.CONFUSED)
            yield part.whom.side != Side.THEIRS, causes
    if isinstance(part, Instruction) and part.cards and part.flags & Flag.SHOWS_ENERGY_LEFT:
        yield part.cards.side == Side.THEIRS, _worth_several_energy()
    if isinstance(part, Cards):
        is_theirs = part.side == Side.THEIRS
        yield is_theirs, part.kind
        yield is_theirs, TOOL if part.part == Area.TOOL else part.part_kind
        yield is_theirs, STADIUM_CARD if part.area == Area.STADIUM else _BY_GAUGE.get(part.gauge, ANY)
        if part.provides != NONE:
            yield is_theirs, basic_energy(part.provides)
        if Test.POISONED <= part.test <= Test.CONFUSED:
            yield not is_theirs, _afflicting(part.test - Test.POISONED)
        if part.gauge == Measure.AILMENTS:
            yield not is_theirs, _afflicting(Ailment.POISONED, Ailment.BURNED, Ailment.CONFUSED)


@cache
def companions(id: int) -> list[tuple[bool, list[int]]]:
    """Return, for each kind that the card refers to, whether the opponent should hold it, and its IDs."""
    wishes = dict.fromkeys(wish for part in _parts(SCRIPTS.get(id)) for wish in _wishes(part))
    members = [(is_theirs, [each for each in pool() if each in kind]) for is_theirs, kind in wishes]
    return [(is_theirs, ids) for is_theirs, ids in members if 0 < len(ids) < _COMMON]
