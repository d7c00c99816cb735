"""Reads a game's chance outcomes back from the official engine's frames."""

from collections.abc import Sequence

from valuebench.games.ptcg.cabt.battle import Draw
from valuebench.games.ptcg.cabt.events import Json
from valuebench.games.ptcg.cabt.naming import AREAS, FIRST_SERIAL
from valuebench.games.ptcg.tables import Chance
from valuebench.games.ptcg.terms import SEATS, Area

_INTO_DECK = (AREAS[Area.DECK], AREAS[Area.DECK_BOTTOM])


def _deck(frame: Json, seat: int) -> list[int]:
    return [card["serial"] - FIRST_SERIAL for card in frame["current"]["players"][seat]["deck"]]


def _draws_before(frame: Json) -> list[Draw]:
    """Undoes the frame's logs, last first. Of a deck shuffled again, only the cards drawn are known."""
    if not any(log["type"] in ("Shuffle", "Coin") for log in frame["logs"]):
        return []
    known, draws = [_deck(frame, seat) for seat in range(SEATS)], []
    for log in reversed(frame["logs"]):
        seat, card = log.get("playerIndex", 0), log.get("serial", 0) - FIRST_SERIAL
        if log["type"] == "Coin":
            draws.append(Draw(Chance.COIN, seat, int(log["head"])))
        elif log["type"] == "Shuffle":
            draws.append(Draw(Chance.SHUFFLE, seat, top=known[seat]))
            known[seat] = []
        elif log["type"] == "Draw" or log.get("fromArea") == AREAS[Area.DECK]:
            known[seat].append(card)
        elif log.get("toArea") in _INTO_DECK and card in known[seat]:
            known[seat].remove(card)
    return draws[::-1]


def tape_of(frames: Sequence[Json]) -> list[list[Draw]]:
    """The outcomes that lead up to each frame. The opening shuffles have no log."""
    opening = [Draw(Chance.SHUFFLE, seat, top=_deck(frames[0], seat)) for seat in range(SEATS)]
    return [opening, *map(_draws_before, frames[1:])]
