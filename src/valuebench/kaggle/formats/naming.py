"""The official engine's numbers and names for our terms. Observations use numbers, and frames names."""

from enum import IntEnum
from typing import Final

from valuebench.engine.jit import names_in
from valuebench.games.ptcg.rules.terms import Area, Context, Event

FIRST_SERIAL: Final = 3

AREAS: Final[dict[int, int]] = {
    Area.DECK: 1,
    Area.HAND: 2,
    Area.DISCARD: 3,
    Area.ACTIVE: 4,
    Area.BENCH: 5,
    Area.PRIZE: 6,
    Area.STADIUM: 7,
    Area.ENERGY: 8,
    Area.TOOL: 9,
    Area.PRE_EVOLUTION: 10,
    Area.LOOKING: 12,
    Area.RESOLVING: 13,
    Area.DECK_BOTTOM: 14,
}


class SelectType(IntEnum):
    MAIN = 0
    CARD = 1
    ATTACHED_CARD = 2
    CARD_OR_ATTACHED_CARD = 3
    ENERGY = 4
    SKILL = 5
    ATTACK = 6
    EVOLVE = 7
    COUNT = 8
    YES_NO = 9
    SPECIAL_CONDITION = 10


class OptionType(IntEnum):
    NUMBER = 0
    YES = 1
    NO = 2
    CARD = 3
    TOOL_CARD = 4
    ENERGY_CARD = 5
    ENERGY = 6
    PLAY = 7
    ATTACH = 8
    EVOLVE = 9
    ABILITY = 10
    DISCARD = 11
    RETREAT = 12
    ATTACK = 13
    END = 14
    SKILL = 15
    SPECIAL_CONDITION = 16


# Each type's contexts are consecutive, and start here.
_FIRST_CONTEXTS: Final = (
    Context.MAIN,
    Context.SETUP_ACTIVE_POKEMON,
    Context.DISCARD_ENERGY_CARD,
    Context.DISCARD_CARD_OR_ATTACHED_CARD,
    Context.DISCARD_ENERGY,
    Context.SKILL_ORDER,
    Context.ATTACK,
    Context.EVOLVE,
    Context.DRAW_COUNT,
    Context.IS_FIRST,
    Context.AFFECT_SPECIAL_CONDITION,
)
SELECT_TYPES: Final = {
    context: sum(first <= context for first in _FIRST_CONTEXTS) - 1 for context in names_in(Context)
}


def _spelt(names: dict[int, str]) -> dict[int, str]:
    return {number: name.title().replace("_", "") for number, name in names.items()}


CONTEXT_NAMES: Final = _spelt(names_in(Context))
EVENT_NAMES: Final = _spelt(names_in(Event))
SELECT_NAMES: Final = _spelt({each.value: each.name for each in SelectType})
OPTION_NAMES: Final = _spelt({each.value: each.name for each in OptionType})
