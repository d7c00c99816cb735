"""A state as the official engine's `current` and `select` objects."""

from collections.abc import Sequence
from typing import Any

from valuebench.games.ptcg import terms
from valuebench.games.ptcg.cabt.events import Json
from valuebench.games.ptcg.cabt.naming import AREAS, FIRST_SERIAL, SELECT_TYPES, OptionType, SelectType
from valuebench.games.ptcg.cards.forms import forms, is_fossil
from valuebench.games.ptcg.cards.pool import Printed, pool
from valuebench.games.ptcg.state import Mark, Once, Phase
from valuebench.games.ptcg.terms import DECK_SIZE, NONE, SEATS, Area, CardType, Context

_AILMENTS = ("poisoned", "burned", "asleep", "paralyzed", "confused")
_DONE = {
    "supporterPlayed": Once.SUPPORTER,
    "stadiumPlayed": Once.STADIUM,
    "energyAttached": Once.ENERGY,
    "retreated": Once.RETREAT,
}


def _listed(pile: Any) -> list[int]:
    cards: list[int] = pile["cards"][: pile["count"]].tolist()
    return cards


def card_objects(ids: Sequence[int], *, named: bool) -> list[Json]:
    return [
        {"id": id, "serial": card + FIRST_SERIAL, "playerIndex": card // DECK_SIZE}
        | ({"name": pool()[id].name} if named else {})
        for card, id in enumerate(ids)
    ]


class Position:
    """One moment of a game, read into Python's own types. `objects` holds each card's JSON."""

    def __init__(self, state: Any) -> None:
        self._state, self._prompt = state, state["prompt"]
        self.asked, self.turn = int(self._prompt["asked"]), int(state["turn"])
        self._new_since = self.turn + (self.turn > 0 and int(state["phase"]) == Phase.START_TURN)
        cards, players, slots = state["cards"], state["players"], state["slots"]
        self._rows, self._areas, self._holders, self._next, self._provides, self._units, self._marks = (
            cards[name].tolist() for name in ("id", "area", "holder", "next", "provides", "units", "marks")
        )
        self._top, self._first_attached, self._damage, self._max_hp, self._arrived = (
            slots[name].tolist() for name in ("card", "attached", "damage", "max_hp", "arrived")
        )
        self._lines, self._ailments, self._bench_sizes = (
            players[name].tolist() for name in ("line", "ailments", "bench_size")
        )
        piles = players["piles"]
        self._piles = [
            [pile[:count] for pile, count in zip(*side, strict=True)]
            for side in zip(piles["cards"].tolist(), piles["count"].tolist(), strict=True)
        ]

    def _printed(self, card: int) -> Printed:
        return pool()[forms()[self._rows[card]].card.id]

    def _attached(self, slot: int) -> dict[int, list[int]]:
        parts: dict[int, list[int]] = {Area.ENERGY: [], Area.TOOL: [], Area.PRE_EVOLUTION: []}
        card = self._first_attached[slot]
        while card != NONE:
            parts[self._areas[card]].append(card)
            card = self._next[card]
        return parts

    def _pokemon(self, slot: int, objects: list[Json]) -> Json:
        parts = self._attached(slot)
        top: int = self._top[slot]
        return objects[top] | {
            "hp": max(0, self._max_hp[slot] - self._damage[slot]),
            "maxHp": self._max_hp[slot],
            "appearThisTurn": self._arrived[slot] >= self._new_since,
            "energies": [
                self._provides[card] for card in parts[Area.ENERGY] for _ in range(self._units[card])
            ],
            "energyCards": [objects[card] for card in parts[Area.ENERGY]],
            "tools": [objects[card] for card in parts[Area.TOOL]],
            "preEvolution": [objects[card] for card in parts[Area.PRE_EVOLUTION]],
        }

    def _player(self, seat: int, objects: list[Json], masked: bool) -> Json:
        deck, hand, prizes, discard, _ = self._piles[seat]
        active, *bench = self._lines[seat]
        is_face_down = masked and self.turn == 0
        player: Json = {
            "active": [] if active == NONE else [None if is_face_down else self._pokemon(active, objects)],
            "bench": [self._pokemon(slot, objects) for slot in bench if slot != NONE],
            "benchMax": self._bench_sizes[seat],
            "deckCount": len(deck),
            "discard": [objects[card] for card in discard],
            "prize": [
                None if masked and not self._marks[card] & Mark.FACE_UP else objects[card] for card in prizes
            ],
            "handCount": len(hand),
            "hand": None if masked and seat != self.asked else [objects[card] for card in hand],
            **{name: bool((self._ailments[seat] >> bit) & 1) for bit, name in enumerate(_AILMENTS)},
            "win": 0,
        }
        return player if masked else player | {"deck": [objects[card] for card in deck]}

    def _seen(self, looking: list[Json]) -> list[Json] | list[None]:
        looker = int(self._state["looker"])
        return looking if looker == self.asked else [None] * len(looking) if looker == NONE else []

    def current(self, objects: list[Json], *, masked: bool) -> Json:
        state = self._state
        stadium, done = int(state["stadium"]), int(state["done"])
        looking = [objects[card] for piles in self._piles for card in piles[Area.LOOKING]]
        current = {
            "turn": self.turn,
            "turnActionCount": int(state["prompts_this_turn"]),
            "yourIndex": self.asked,
            "firstPlayer": int(state["first"]),
            **{name: bool(done & bit) for name, bit in _DONE.items()},
            "result": int(state["result"]),
            "draw": 0,
            "round": 1,
            "stadium": [] if stadium == NONE else [objects[stadium]],
            "looking": (self._seen(looking) if masked else looking) or None,
            "players": [self._player(seat, objects, masked) for seat in range(SEATS)],
        }
        return current if masked else current | {"lookingCount": len(looking)}

    def _spot(self, place: int, prefix: str = "") -> Json:
        area, index = (f"{prefix}Area", f"{prefix}Index") if prefix else ("area", "index")
        return {area: AREAS[Area.BENCH if place else Area.ACTIVE], index: max(0, place - 1)}

    def _place(self, card: int) -> int:
        place: int = self._lines[card // DECK_SIZE].index(self._holders[card])
        return place

    def _where(self, card: int) -> Json:
        """Of the card or, if it is attached, of its Pokémon."""
        area = self._areas[card]
        if self._holders[card] != NONE:
            return self._spot(self._place(card))
        return {
            "area": AREAS[area],
            "index": 0 if area == Area.STADIUM else self._piles[card // DECK_SIZE][area].index(card),
        }

    def _main_option(self, action: int, attacks: Sequence[int]) -> Json:
        if action < terms.ABILITY:
            index, target = divmod(action, terms.HAND_STRIDE)
            if target == 0:
                return {"type": int(OptionType.PLAY), "index": index}
            evolves = self._printed(self._piles[self.asked][Area.HAND][index]).type == CardType.POKEMON
            kind = int(OptionType.EVOLVE if evolves else OptionType.ATTACH)
            return {"type": kind, "area": AREAS[Area.HAND], "index": index} | self._spot(target - 1, "inPlay")
        if action < terms.STADIUM_ABILITY:
            place = action - terms.ABILITY
            discards = is_fossil(self._printed(self._top[self._lines[self.asked][place]]))
            return {"type": int(OptionType.DISCARD if discards else OptionType.ABILITY)} | self._spot(place)
        if action == terms.STADIUM_ABILITY:
            return {"type": int(OptionType.ABILITY), "area": AREAS[Area.STADIUM], "index": 0}
        if action < terms.RETREAT:
            return {"type": int(OptionType.ATTACK), "attackId": attacks[action - terms.ATTACK]}
        return {"type": int(OptionType.RETREAT if action == terms.RETREAT else OptionType.END)}

    def _option(self, kind: int, index: int, value: int) -> Json:
        if kind == SelectType.YES_NO:
            return {"type": int(OptionType.YES if value else OptionType.NO)}
        if kind == SelectType.COUNT:
            return {"type": int(OptionType.NUMBER), "number": value}
        if kind == SelectType.SPECIAL_CONDITION:
            return {"type": int(OptionType.SPECIAL_CONDITION), "specialConditionType": value}
        if kind == SelectType.ATTACK:
            attack = self._printed(value).attacks[_listed(self._prompt["partners"])[index]]
            return {"type": int(OptionType.ATTACK), "attackId": attack.id}
        if kind == SelectType.SKILL:
            id, serial = (0, 0) if value == NONE else (self._printed(value).id, value + FIRST_SERIAL)
            return {"type": int(OptionType.SKILL), "cardId": id, "serial": serial}
        if kind == SelectType.EVOLVE:
            target = self._spot(self._place(_listed(self._prompt["partners"])[index]), "inPlay")
            return {"type": int(OptionType.EVOLVE)} | self._where(value) | target
        option, area = self._where(value) | {"playerIndex": value // DECK_SIZE}, self._areas[value]
        if area not in (Area.ENERGY, Area.TOOL):
            return {"type": int(OptionType.CARD)} | option
        among = self._attached(self._holders[value])[area].index(value)
        if area == Area.TOOL:
            return {"type": int(OptionType.TOOL_CARD)} | option | {"toolIndex": among}
        if kind == SelectType.ENERGY:
            return (
                {"type": int(OptionType.ENERGY)}
                | option
                | {"energyIndex": among, "count": self._units[value]}
            )
        return {"type": int(OptionType.ENERGY_CARD)} | option | {"energyIndex": among}

    def select(self, objects: list[Json], actions: Sequence[int], attacks: Sequence[int]) -> Json:
        """`actions` are the legal ones, and `attacks` the Active Pokémon's. A finished game has neither."""
        prompt, context = self._prompt, int(self._prompt["context"])
        kind = SELECT_TYPES[context] if actions else 0
        if context == Context.MAIN or not actions:
            options = [self._main_option(action, attacks) for action in actions]
        else:
            options = [self._option(kind, *each) for each in enumerate(_listed(prompt["options"]))]
        about, effect = (int(prompt[name]) if actions else NONE for name in ("context_card", "effect_card"))
        if not actions and self._state["effect"]["pc"]:  # It has won the game.
            effect = int(self._state["effect"]["source"])
        shows_deck = actions and prompt["shows_deck"]
        return {
            "type": kind,
            "context": context,
            "minCount": int(prompt["least"]),
            "maxCount": int(prompt["most"]),
            "remainDamageCounter": int(prompt["counters_left"]) if actions else 0,
            "remainEnergyCost": int(prompt["energy_left"]) if actions else 0,
            "option": options,
            "deck": [objects[card] for card in self._piles[self.asked][Area.DECK]] if shows_deck else None,
            "contextCard": None if about == NONE else objects[about],
            "effect": None if effect == NONE else objects[effect],
        }
