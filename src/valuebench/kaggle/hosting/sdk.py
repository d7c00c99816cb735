"""The competition SDK's `cg.api`, which Kaggle agents import. It loads no engine until one is needed."""

from collections.abc import Callable
from dataclasses import field, make_dataclass
from enum import IntEnum
from functools import cache
from importlib import import_module
from typing import Any


def _enum(name: str, members: str, start: int = 0) -> Any:
    return IntEnum(name, members, start=start, module=__name__)


AreaType = _enum(
    "AreaType", "DECK HAND DISCARD ACTIVE BENCH PRIZE STADIUM ENERGY TOOL PRE_EVOLUTION PLAYER LOOKING", 1
)
EnergyType = _enum(
    "EnergyType",
    "COLORLESS GRASS FIRE WATER LIGHTNING PSYCHIC FIGHTING DARKNESS METAL DRAGON RAINBOW TEAM_ROCKET",
)
CardType = _enum("CardType", "POKEMON ITEM TOOL SUPPORTER STADIUM BASIC_ENERGY SPECIAL_ENERGY")
SpecialConditionType = _enum("SpecialConditionType", "POISON BURN SLEEP PARALYZE CONFUSE")
SelectType = _enum(
    "SelectType",
    "MAIN CARD ATTACHED_CARD CARD_OR_ATTACHED_CARD ENERGY SKILL ATTACK EVOLVE COUNT YES_NO SPECIAL_CONDITION",
)
SelectContext = _enum(
    "SelectContext",
    """MAIN SETUP_ACTIVE_POKEMON SETUP_BENCH_POKEMON SWITCH TO_ACTIVE TO_BENCH TO_FIELD TO_HAND DISCARD
    TO_DECK TO_DECK_BOTTOM TO_PRIZE NOT_MOVE DAMAGE_COUNTER DAMAGE_COUNTER_ANY DAMAGE REMOVE_DAMAGE_COUNTER
    HEAL EVOLVES_FROM EVOLVES_TO DEVOLVE ATTACH_FROM ATTACH_TO DETACH_FROM LOOK EFFECT_TARGET
    DISCARD_ENERGY_CARD DISCARD_TOOL_CARD SWITCH_ENERGY_CARD DISCARD_CARD_OR_ATTACHED_CARD DISCARD_ENERGY
    TO_HAND_ENERGY TO_DECK_ENERGY SWITCH_ENERGY SKILL_ORDER ATTACK DISABLE_ATTACK EVOLVE DRAW_COUNT
    DAMAGE_COUNTER_COUNT REMOVE_DAMAGE_COUNTER_COUNT IS_FIRST MULLIGAN ACTIVATE FIRST_EFFECT MORE_DEVOLVE
    COIN_HEAD AFFECT_SPECIAL_CONDITION RECOVER_SPECIAL_CONDITION""",
)
OptionType = _enum(
    "OptionType",
    """NUMBER YES NO CARD TOOL_CARD ENERGY_CARD ENERGY PLAY ATTACH EVOLVE ABILITY DISCARD RETREAT ATTACK END
    SKILL SPECIAL_CONDITION""",
)
LogType = _enum(
    "LogType",
    """SHUFFLE HAS_BASIC_POKEMON TURN_START TURN_END DRAW DRAW_REVERSE MOVE_CARD MOVE_CARD_REVERSE SWITCH
    CHANGE PLAY ATTACH EVOLVE DEVOLVE MOVE_ATTACHED ATTACK HP_CHANGE POISONED BURNED ASLEEP PARALYZED
    CONFUSED COIN RESULT""",
)

_FIELD_TYPES: dict[Any, dict[str, Any]] = {}


def _record(class_name: str, plain: str, /, **typed: Any) -> Any:
    """Make a dataclass of the SDK's. A field that a reply leaves out is None."""
    fields = [(name, Any, field(default=None)) for name in (*plain.split(), *typed)]
    made = make_dataclass(class_name, fields, namespace={"__module__": __name__})
    made.__module__, _FIELD_TYPES[made] = __name__, dict.fromkeys(plain.split()) | typed
    return made


def _convert(kind: Any, value: Any) -> Any:
    if value is None or kind is None:
        return value
    if isinstance(value, list):
        return [_convert(kind, each) for each in value]
    if kind in _FIELD_TYPES:
        types = _FIELD_TYPES[kind]
        return kind(**{name: _convert(types[name], each) for name, each in value.items() if name in types})
    return kind._value2member_map_.get(value, value)  # Logs have two areas that the SDK does not name.


Card = _record("Card", "id serial playerIndex")
Pokemon = _record(
    "Pokemon",
    "id serial playerIndex hp maxHp appearThisTurn",
    energies=EnergyType,
    energyCards=Card,
    tools=Card,
    preEvolution=Card,
)
PlayerState = _record(
    "PlayerState",
    "benchMax deckCount handCount poisoned burned asleep paralyzed confused win",
    active=Pokemon,
    bench=Pokemon,
    discard=Card,
    prize=Card,
    hand=Card,
)
State = _record(
    "State",
    """turn turnActionCount yourIndex firstPlayer supporterPlayed stadiumPlayed energyAttached retreated
    result draw round""",
    stadium=Card,
    looking=Card,
    players=PlayerState,
)
Option = _record(
    "Option",
    "number index playerIndex toolIndex energyIndex count inPlayIndex attackId cardId serial",
    type=OptionType,
    area=AreaType,
    inPlayArea=AreaType,
    specialConditionType=SpecialConditionType,
)
SelectData = _record(
    "SelectData",
    "minCount maxCount remainDamageCounter remainEnergyCost",
    type=SelectType,
    context=SelectContext,
    option=Option,
    deck=Card,
    contextCard=Card,
    effect=Card,
)
Log = _record(
    "Log",
    """playerIndex hasBasicPokemon cardId serial cardIdActive serialActive cardIdBench serialBench
    cardIdBefore serialBefore cardIdAfter serialAfter cardIdTarget serialTarget attackId value
    putDamageCounter isRecover head result reason""",
    type=LogType,
    fromArea=AreaType,
    toArea=AreaType,
)
Observation = _record(
    "Observation", "search_begin_input step remainingOverageTime", select=SelectData, logs=Log, current=State
)
SearchState = _record("SearchState", "searchId", observation=Observation)
Skill = _record("Skill", "name text")
CardData = _record(
    "CardData",
    """cardId name pokemonType evolutionType retreatCost hp basic stage1 stage2 ex megaEx tera aceSpec
    evolvesFrom attacks""",
    cardType=CardType,
    weakness=EnergyType,
    resistance=EnergyType,
    energyType=EnergyType,
    skills=Skill,
)
Attack = _record("Attack", "attackId name text damage", energies=EnergyType)


def _official(name: str) -> Callable[[], Any]:
    function: Callable[[], Any] = getattr(import_module("valuebench.kaggle.official.library"), name)
    return function


def all_card_data() -> Any:
    """Return every card's data. It comes from the official engine, which has the rules text."""
    return _convert(CardData, _official("all_cards")())


def all_attack() -> Any:
    return _convert(Attack, _official("all_attacks")())


def to_observation_class(obs: dict[str, Any]) -> Any:
    return _convert(Observation, obs)


OUR_PREFIX = "valuebench:"  # Of a `search_begin_input` from our engine.
_searches: list[Any] = []


@cache
def _search_on(is_ours: bool) -> Any:
    return import_module(
        "valuebench.kaggle.hosting.sdk_search" if is_ours else "valuebench.kaggle.official.search"
    ).Search()


def search_begin(
    agent_observation: Any,
    your_deck: list[int],
    your_prize: list[int],
    opponent_deck: list[int],
    opponent_prize: list[int],
    opponent_hand: list[int],
    opponent_active: list[int],
    manual_coin: bool = False,
) -> Any:
    """Begin a search on the game's own engine. The lists are guesses of the hidden cards' IDs."""
    blob, current = agent_observation.search_begin_input, agent_observation.current
    if blob is None:
        raise ValueError("A search begins from an observation that the agent was given.")
    own, other = current.players[current.yourIndex], current.players[1 - current.yourIndex]
    guesses = {
        "your_deck": (your_deck, own.deckCount if agent_observation.select.deck is None else 0),
        "your_prize": (your_prize, len(own.prize)),
        "opponent_deck": (opponent_deck, other.deckCount),
        "opponent_prize": (opponent_prize, len(other.prize)),
        "opponent_hand": (opponent_hand, other.handCount),
        "opponent_active": (opponent_active, other.active.count(None)),
    }
    for name, (ids, size) in guesses.items():
        if len(ids) < size:
            raise ValueError(f"{name} has {len(ids)} cards, and needs {size}.")
    _searches[:] = [_search_on(blob.startswith(OUR_PREFIX))]
    zones = [[int(id) for id in ids[:size]] for ids, size in guesses.values()]
    return _convert(SearchState, _searches[0].begin(blob, zones, manual_coin))


def search_step(search_id: int, select: list[int]) -> Any:
    if not _searches:
        raise ValueError("No search has begun.")
    return _convert(SearchState, _searches[0].step(search_id, select))


def search_release(search_id: int) -> None:
    for search in _searches:
        search.release(search_id)


def search_end() -> None:
    for search in _searches:
        search.end()
