"""Checks our action mask and option features against the options of an official observation."""

from typing import Final

import numpy as np

from valuebench.engine.features import Features
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.features.options import Kind
from valuebench.games.ptcg.rules.terms import Area
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS, OptionType, SelectType
from valuebench.kaggle.formats.stepper import official_order

_MAIN_KINDS: Final[dict[int, int]] = {
    OptionType.PLAY: Kind.PLAY,
    OptionType.ATTACH: Kind.ATTACH,
    OptionType.EVOLVE: Kind.EVOLVE,
    OptionType.ABILITY: Kind.ABILITY,
    OptionType.DISCARD: Kind.ABILITY,
    OptionType.ATTACK: Kind.ATTACK,
    OptionType.RETREAT: Kind.RETREAT,
    OptionType.END: Kind.END_TURN,
}
_NUMBERS: Final[dict[int, int]] = {OptionType.YES: 1, OptionType.NO: 0}
_ZONES: Final = {
    AREAS[Area.HAND]: "hand",
    AREAS[Area.DISCARD]: "discard",
    AREAS[Area.PRIZE]: "prize",
    AREAS[Area.ACTIVE]: "active",
    AREAS[Area.BENCH]: "bench",
}


def _card_at(observation: Json, seat: int, area: int, index: int) -> Json:
    """Return the card at that place of an observation. One that is face down has the ID 0."""
    current = observation["current"]
    shared = {
        AREAS[Area.DECK]: observation["select"]["deck"],
        AREAS[Area.LOOKING]: current["looking"],
        AREAS[Area.STADIUM]: current["stadium"],
    }
    zone = shared[area] if area in shared else current["players"][seat][_ZONES[area]]
    return (zone and zone[index]) or {"id": 0}


def _expected(observation: Json, option: Json) -> dict[str, int]:
    """Return the features that follow from the official option."""
    kind, seat = option["type"], observation["current"]["yourIndex"]
    number = option.get("number", option.get("specialConditionType", _NUMBERS.get(kind)))
    if number is not None:
        return {"kind": Kind.PICK_NUMBER, "number": number}
    picked = Kind.PICK_ATTACK if kind == OptionType.ATTACK else Kind.PICK_CARD
    is_main = observation["select"]["type"] == SelectType.MAIN
    expected = {"kind": _MAIN_KINDS[kind] if is_main else picked, "attack": option.get("attackId", 0)}
    if "cardId" in option:
        expected["card"] = option["cardId"]
    elif "index" in option:
        owner = option.get("playerIndex", seat)
        card = _card_at(observation, owner, option.get("area", AREAS[Area.HAND]), option["index"])
        for place, parts in (("energyIndex", "energyCards"), ("toolIndex", "tools")):
            card = card[parts][option[place]] if place in option else card
        expected["card"] = card["id"]
    if "inPlayArea" in option:
        target = _card_at(observation, seat, option["inPlayArea"], option["inPlayIndex"])
        expected |= {"target": target["id"], "hp_left": target["hp"], "energy": len(target["energies"])}
    return expected


def feature_differences(observation: Json, features: Features) -> list[str]:
    select, mask = observation["select"], features.mask[0]
    expected = [_expected(observation, option) for option in select["option"]]
    expected += [{"kind": Kind.STOP}] * (select["minCount"] == 0)
    ours = {row[0]: dict(zip(GAME.option_fields, row, strict=True)) for row in features.options[0].tolist()}
    if list(ours) != np.flatnonzero(mask).tolist() or len(ours) != len(expected):
        return [
            f"features: {len(expected)} official options, {mask.sum()} in our mask, {len(ours)} described"
        ]
    return [
        f"features.options[{index}].{name}: official {value}, ours {ours[action][name]}"
        for index, (action, official) in enumerate(zip(official_order(mask), expected, strict=True))
        for name, value in official.items()
        if ours[action][name] != value
    ]
