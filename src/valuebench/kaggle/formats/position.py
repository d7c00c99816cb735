"""Turns a state into the official engine's `current` object, with its keys in the same order."""

from collections.abc import Sequence
from typing import Any

from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.rules.state import Mark, Once, Phase
from valuebench.games.ptcg.rules.terms import DECK_SIZE, NONE, SEATS, Area
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import FIRST_SERIAL

AILMENT_NAMES = ("poisoned", "burned", "asleep", "paralyzed", "confused")
_AILMENT_FLAGS = [
    {name: bool((bits >> bit) & 1) for bit, name in enumerate(AILMENT_NAMES)}
    for bits in range(2 ** len(AILMENT_NAMES))
]
DONE_NAMES = {
    "supporterPlayed": Once.SUPPORTER,
    "stadiumPlayed": Once.STADIUM,
    "energyAttached": Once.ENERGY,
    "retreated": Once.RETREAT,
}
_PARTS = {"energyCards": Area.ENERGY, "tools": Area.TOOL, "preEvolution": Area.PRE_EVOLUTION}

Part = tuple[int, int, int, int]  # An attached card, its area, and the Energy that it provides, and how much.
Pokemon = tuple[int, int, int, bool, tuple[Part, ...]]  # The top card, HP left and in full, whether new.


def listed(pile: Any) -> list[int]:
    cards: list[int] = pile["cards"][: pile["count"]].tolist()
    return cards


class CardObjects:
    """A game's cards as JSON. Frames name them, and observations do not."""

    def __init__(self, ids: Sequence[int], *, named: bool = False) -> None:
        self._fields = [
            {"id": id, "serial": card + FIRST_SERIAL, "playerIndex": card // DECK_SIZE}
            | ({"name": pool()[id].name} if named else {})
            for card, id in enumerate(ids)
        ]
        self.cards: list[Any] = self._fields

    def pile(self, cards: Sequence[int]) -> list[Any]:
        return list(map(self.cards.__getitem__, cards))

    def pokemon(self, pokemon: Pokemon) -> Any:
        top, hp, max_hp, is_new, parts = pokemon
        energies = [kind for _, area, kind, units in parts if area == Area.ENERGY for _ in range(units)]
        fields = {"hp": hp, "maxHp": max_hp, "appearThisTurn": is_new, "energies": energies}
        attached = {
            name: [self.cards[part[0]] for part in parts if part[1] == area] for name, area in _PARTS.items()
        }
        return self._fields[top] | fields | attached


class Position:
    """A game's state in Python's own types, as of the last `read()`."""

    def __init__(self, state: Any) -> None:
        self.state, self.prompt = state, state["prompt"]
        cards, players, slots = state["cards"], state["players"], state["slots"]
        # These are views, and finding them takes longer than reading them.
        self._columns = (
            *(cards[name] for name in ("area", "next", "provides", "units", "marks")),
            *(slots[name] for name in ("card", "attached", "damage", "max_hp", "arrived")),
            *(players[name] for name in ("line", "ailments", "bench_size")),
            *(players["piles"][name] for name in ("cards", "count")),
        )

    def read(self) -> None:
        state, columns = self.state, [column.tolist() for column in self._columns]
        self.areas, following, provides, self.units, self._marks = columns[:5]
        tops, attached, damage, max_hp, arrived = columns[5:10]
        lines, self._ailments, self._bench_sizes, piles, counts = columns[10:]
        self.asked, self._turn = int(self.prompt["asked"]), int(state["turn"])
        self.piles = [
            [pile[:count] for pile, count in zip(piles[seat], counts[seat], strict=True)]
            for seat in range(SEATS)
        ]
        new_since = self._turn + (self._turn > 0 and int(state["phase"]) == Phase.START_TURN)

        def pokemon(slot: int) -> Pokemon:
            parts, card = [], attached[slot]
            while card != NONE:
                parts.append((card, self.areas[card], provides[card], self.units[card]))
                card = following[card]
            hp = max(0, max_hp[slot] - damage[slot])
            return tops[slot], hp, max_hp[slot], arrived[slot] >= new_since, tuple(parts)

        self.actives = [[pokemon(line[0])] if line[0] != NONE else [] for line in lines]
        self.benches = [[pokemon(slot) for slot in line[1:] if slot != NONE] for line in lines]
        self._stadium, done = int(state["stadium"]), int(state["done"])
        self._header = {
            "turn": self._turn,
            "turnActionCount": int(state["prompts_this_turn"]),
            "yourIndex": self.asked,
            "firstPlayer": int(state["first"]),
            **{name: bool(done & bit) for name, bit in DONE_NAMES.items()},
            "result": int(state["result"]),
            "draw": 0,
            "round": 1,
        }

    def _player(self, seat: int, objects: CardObjects, masked: bool) -> Json:
        deck, hand, prizes, discard, _ = self.piles[seat]
        is_face_down = masked and self._turn == 0
        return {
            "active": [None if is_face_down else objects.pokemon(each) for each in self.actives[seat]],
            "bench": list(map(objects.pokemon, self.benches[seat])),
            "benchMax": self._bench_sizes[seat],
            "deckCount": len(deck),
            "discard": objects.pile(discard),
            "prize": [
                None if masked and not self._marks[card] & Mark.FACE_UP else objects.cards[card]
                for card in prizes
            ],
            "handCount": len(hand),
            "hand": None if masked and seat != self.asked else objects.pile(hand),
            **({} if masked else {"deck": objects.pile(deck)}),
            **_AILMENT_FLAGS[self._ailments[seat]],
            "win": 0,
        }

    def _seen(self, looking: list[Any]) -> list[Any]:
        looker = int(self.state["looker"])
        return looking if looker == self.asked else [None] * len(looking) if looker == NONE else []

    def current(self, objects: CardObjects, *, masked: bool) -> Json:
        looking = objects.pile(self.piles[0][Area.LOOKING] + self.piles[1][Area.LOOKING])
        return {
            **self._header,
            "stadium": [] if self._stadium == NONE else [objects.cards[self._stadium]],
            **({} if masked else {"lookingCount": len(looking)}),
            "looking": (self._seen(looking) if masked and looking else looking) or None,
            "players": [self._player(seat, objects, masked) for seat in range(SEATS)],
        }
