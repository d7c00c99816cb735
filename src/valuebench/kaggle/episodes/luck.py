"""Describes in words what chance did between two positions."""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Final

from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.rules.terms import Area
from valuebench.kaggle.episodes.prompts import UNSEEN, listing
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS

_MOST_NAMED: Final = 8


def _event(log: Json, was_searching: bool) -> str | None:
    if log["type"] in ("Draw", "Coin"):
        return "draws {}" if log["type"] == "Draw" else "flips {}"
    if log.get("fromArea") == AREAS[Area.PRIZE]:
        return "takes {} from the Prize cards"
    if log.get("fromArea") != AREAS[Area.DECK] or was_searching:
        return None
    return "has {} prized" if log["toArea"] == AREAS[Area.PRIZE] else "turns up {}"


def _cards(names: list[str]) -> str:
    return listing(names) if len(set(names)) <= _MOST_NAMED else f"{len(names)} cards"


def luck_in_words(before: Json, after: Json, teams: Sequence[str], unseen: Container[int] = ()) -> str:
    """Describe it, without naming the cards whose serials are `unseen`."""
    events: dict[tuple[int, str], list[str]] = defaultdict(list)
    for log in after["logs"]:
        if event := _event(log, before["select"]["deck"] is not None):
            outcome = ("heads" if log["head"] else "tails") if "head" in log else pool()[log["cardId"]].name
            events[log["playerIndex"], event].append(UNSEEN if log.get("serial") in unseen else outcome)
        elif log["type"] == "HasBasicPokemon" and not log["hasBasicPokemon"]:
            events.pop((log["playerIndex"], "draws {}"), None)  # That hand goes back.
            events[log["playerIndex"], "has {}"].append("a hand without a Basic Pokémon")
    told = [f"{teams[seat]} {event.format(_cards(names))}" for (seat, event), names in events.items()]
    return "; ".join(told) or "a card is picked at random"
