"""Turns a prompt into the official engine's `select` object, with its keys in the same order."""

from collections.abc import Sequence
from functools import cache

from valuebench.games.ptcg.cards.forms import is_fossil
from valuebench.games.ptcg.cards.pool import Printed
from valuebench.games.ptcg.rules import terms
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, PILES, Area, CardType, Context
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import (
    AREAS,
    CONTEXT_NAMES,
    FIRST_SERIAL,
    OPTION_NAMES,
    SELECT_NAMES,
    SELECT_TYPES,
    OptionType,
    SelectType,
)
from valuebench.kaggle.formats.position import CardObjects, Position, listed


@cache
def _spot(place: int, prefix: str = "") -> Json:
    area, index = (f"{prefix}Area", f"{prefix}Index") if prefix else ("area", "index")
    return {area: AREAS[Area.BENCH if place else Area.ACTIVE], index: max(0, place - 1)}


class Selection:
    """Writes the prompt of a position, for a game whose cards are `printed`."""

    def __init__(self, position: Position, printed: Sequence[Printed]) -> None:
        self._position, self._prompt, self._printed = position, position.prompt, printed

    def _in_play(self, card: int) -> tuple[int, list[int]]:
        """Return the place of the card's Pokémon, and the cards attached there in the card's area."""
        position, seat = self._position, card // DECK_SIZE
        line = enumerate([*position.actives[seat], *position.benches[seat]], not position.actives[seat])
        place, parts = next(
            (place, parts) for place, (top, *_, parts) in line if card in (top, *(part[0] for part in parts))
        )
        return place, [part[0] for part in parts if part[1] == position.areas[card]]

    def _where(self, card: int) -> Json:
        """Return the area and index of the card or, if it is attached, of its Pokémon."""
        area = self._position.areas[card]
        if area < PILES:
            return {"area": AREAS[area], "index": self._position.piles[card // DECK_SIZE][area].index(card)}
        return {"area": AREAS[area], "index": 0} if area == Area.STADIUM else _spot(self._in_play(card)[0])

    def _main_option(self, action: int, attacks: Sequence[int]) -> Json:
        position = self._position
        if action < terms.ABILITY:
            index, target = divmod(action, terms.HAND_STRIDE)
            if target == 0:
                return {"type": OptionType.PLAY, "index": index}
            evolves = self._printed[position.piles[position.asked][Area.HAND][index]].type == CardType.POKEMON
            kind = OptionType.EVOLVE if evolves else OptionType.ATTACH
            return {"type": kind, "area": AREAS[Area.HAND], "index": index, **_spot(target - 1, "inPlay")}
        if action < terms.STADIUM_ABILITY:
            place = action - terms.ABILITY
            top = [*position.actives[position.asked], *position.benches[position.asked]][place][0]
            kind = OptionType.DISCARD if is_fossil(self._printed[top]) else OptionType.ABILITY
            return {"type": kind} | _spot(place)
        if action == terms.STADIUM_ABILITY:
            return {"type": OptionType.ABILITY, "area": AREAS[Area.STADIUM], "index": 0}
        if action < terms.RETREAT:
            return {"type": OptionType.ATTACK, "attackId": attacks[action - terms.ATTACK]}
        return {"type": OptionType.RETREAT if action == terms.RETREAT else OptionType.END}

    def _option(self, kind: int, index: int, value: int) -> Json:
        if kind == SelectType.YES_NO:
            return {"type": OptionType.YES if value else OptionType.NO}
        if kind == SelectType.COUNT:
            return {"type": OptionType.NUMBER, "number": value}
        if kind == SelectType.SPECIAL_CONDITION:
            return {"type": OptionType.SPECIAL_CONDITION, "specialConditionType": value}
        if kind == SelectType.ATTACK:
            attack = self._printed[value].attacks[listed(self._prompt["partners"])[index]]
            return {"type": OptionType.ATTACK, "attackId": attack.id}
        if kind == SelectType.SKILL:
            id, serial = (0, 0) if value == NONE else (self._printed[value].id, value + FIRST_SERIAL)
            return {"type": OptionType.SKILL, "cardId": id, "serial": serial}
        if kind == SelectType.EVOLVE:
            target = _spot(self._in_play(listed(self._prompt["partners"])[index])[0], "inPlay")
            return {"type": OptionType.EVOLVE} | self._where(value) | target
        option, area = self._where(value) | {"playerIndex": value // DECK_SIZE}, self._position.areas[value]
        if area not in (Area.ENERGY, Area.TOOL):
            return {"type": OptionType.CARD} | option
        among = self._in_play(value)[1].index(value)
        if area == Area.TOOL:
            return {"type": OptionType.TOOL_CARD} | option | {"toolIndex": among}
        if kind == SelectType.ENERGY:
            units = self._position.units[value]
            return {"type": OptionType.ENERGY} | option | {"energyIndex": among, "count": units}
        return {"type": OptionType.ENERGY_CARD} | option | {"energyIndex": among}

    def in_observation(self, objects: CardObjects, actions: Sequence[int], attacks: Sequence[int]) -> Json:
        """Return `select`, given the legal actions and the Active Pokémon's attacks, if the game is on."""
        position, prompt, context = self._position, self._prompt, int(self._prompt["context"])
        kind = SELECT_TYPES[context] if actions else 0
        if context == Context.MAIN or not actions:
            options = [self._main_option(action, attacks) for action in actions]
        else:
            options = [self._option(kind, *each) for each in enumerate(listed(prompt["options"]))]
        about, effect = int(prompt["context_card"]), int(prompt["effect_card"])
        if not actions:
            running = position.state["effect"]  # An effect that is still running has won the game.
            about, effect = NONE, int(running["source"] if running["pc"] else prompt["left_over"] - 1)
        shows_deck = prompt["shows_deck" if actions else "keeps_deck"]
        return {
            "type": kind,
            "context": context,
            "minCount": int(prompt["least"]),
            "maxCount": int(prompt["most"]),
            "remainDamageCounter": int(prompt["counters_left"]) if actions else 0,
            "remainEnergyCost": int(prompt["energy_left"]) if actions else 0,
            "option": options,
            "deck": objects.pile(position.piles[position.asked][Area.DECK]) if shows_deck else None,
            "contextCard": None if about == NONE else objects.cards[about],
            "effect": None if effect == NONE else objects.cards[effect],
        }


def select_in_frame(select: Json) -> Json:
    return select | {
        "type": SELECT_NAMES[select["type"]] if select["option"] else "None",
        "context": CONTEXT_NAMES[select["context"]],
        "option": [option | {"type": OPTION_NAMES[option["type"]]} for option in select["option"]],
    }
