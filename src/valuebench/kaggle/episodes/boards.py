"""Turns a frame into the board that the page draws, and lists the printed facts of its cards."""

from collections.abc import Iterable
from typing import Final

from valuebench.engine.traits import Ints
from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, pool
from valuebench.games.ptcg.rules.terms import NONE, Ending
from valuebench.judging.record import Board
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import FIRST_SERIAL
from valuebench.kaggle.formats.position import AILMENT_NAMES, DONE_NAMES

_ENDINGS: Final[dict[int, str]] = {
    Ending.PRIZES: "The last Prize card was taken.",
    Ending.DECK_OUT: "A deck was empty at the start of its player's turn.",
    Ending.NO_POKEMON: "A player had no Pokémon left.",
    Ending.EFFECT: "A card's effect ended the game.",
}


def board_of(frame: Json, audiences: Ints) -> Board:
    """A card is its place in the two deck lists, and `seen` has a digit for each: its bits of `audiences`."""
    current = frame["current"]
    reasons = [log["reason"] for log in frame["logs"] if log["type"] == "Result"]
    return {
        "players": list(map(_player, current["players"])),
        "stadium": _cards(current["stadium"]),
        "looking": _cards(current["looking"] or []),
        "done": [name for name in DONE_NAMES if current[name]],
        "seen": "".join(map(str, audiences.tolist())),
        **({"ending": _ENDINGS[reasons[0]]} if reasons else {}),
    }


def _cards(cards: Iterable[Json]) -> list[int]:
    return [card["serial"] - FIRST_SERIAL for card in cards]


def _player(player: Json) -> Board:
    return {
        **{zone: list(map(_pokemon, player[zone])) for zone in ("active", "bench")},
        **{zone: _cards(player[zone]) for zone in ("hand", "prize", "discard")},
        "deck": sorted(_cards(player["deck"])),
        "benchMax": player["benchMax"],
        "conditions": [name for name in AILMENT_NAMES if player[name]],
    }


def _pokemon(pokemon: Json) -> Board:
    return {
        "card": pokemon["serial"] - FIRST_SERIAL,
        "hp": pokemon["hp"],
        "maxHp": pokemon["maxHp"],
        "energy": "".join(ENERGY_LETTERS[kind] for kind in pokemon["energies"]),
        **{part: _cards(pokemon[part]) for part in ("energyCards", "tools", "preEvolution")},
    }


def printed_facts(ids: Iterable[int]) -> dict[int, Json]:
    """Return the names and numbers on those cards. We hold no rules text."""

    def letter(kind: int) -> str:
        return "" if kind == NONE else ENERGY_LETTERS[kind]

    return {
        card.id: {
            "name": card.name,
            "type": card.type,
            "stage": card.stage,
            "hp": card.hp,
            "energy": letter(card.energy),
            "weakness": letter(card.weakness),
            "resistance": letter(card.resistance),
            "retreat": card.retreat,
            "abilities": card.skills if card.stage else (),
            "attacks": [(each.name, each.cost, each.damage) for each in card.attacks],
        }
        for card in map(pool().__getitem__, sorted(set(ids)))
    }
