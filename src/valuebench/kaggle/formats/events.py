"""Turns journal entries into the official engine's logs."""

from collections.abc import Sequence
from typing import Any

from valuebench.games.ptcg.rules.terms import Event
from valuebench.kaggle.formats.naming import AREAS, EVENT_NAMES, FIRST_SERIAL

Json = dict[str, Any]
Logged = tuple[Json, int]  # A log with nothing hidden, and the audience that may see its card.

_SEAT_ONLY = (Event.SHUFFLE, Event.TURN_START, Event.TURN_END)
_FLAGS: dict[int, str] = {Event.HAS_BASIC_POKEMON: "hasBasicPokemon", Event.COIN: "head"}


def official_log(entry: Sequence[int], ids: Sequence[int]) -> Logged:
    kind, seat, audience, card, first, second = entry

    def named(which: int, role: str = "") -> Json:
        return {f"cardId{role}": ids[which], f"serial{role}": which + FIRST_SERIAL}

    log: Json = {"type": kind, "playerIndex": seat}
    if kind == Event.MOVE_CARD:
        log |= named(card) | {"fromArea": AREAS[first], "toArea": AREAS[second]}
    elif kind in (Event.DRAW, Event.PLAY):
        log |= named(card)
    elif kind in (Event.ATTACH, Event.EVOLVE, Event.DEVOLVE):
        log |= named(card) | named(first, "Target")
    elif kind == Event.HP_CHANGE:
        log |= named(card) | {"value": first, "putDamageCounter": bool(second)}
    elif kind == Event.ATTACK:
        log |= named(card) | {"attackId": first}
    elif kind == Event.CHANGE:
        log |= named(card, "Before") | named(first, "After")
    elif kind == Event.SWITCH:
        log |= named(card, "Active") | named(first, "Bench")
    elif kind == Event.MOVE_ATTACHED:
        log |= named(card) | named(first, "Before") | named(second, "After")
    elif kind in _FLAGS:
        log[_FLAGS[kind]] = bool(first)
    elif kind == Event.RESULT:
        log = {"type": kind, "result": first, "reason": second}
    elif kind not in _SEAT_ONLY:
        log |= {"isRecover": bool(first)} | named(card)
    return log, audience


def as_seen_by(seat: int, logged: Logged) -> Json:
    log, audience = logged
    if (audience >> seat) & 1:
        return log.copy()
    return {key: value for key, value in log.items() if key not in ("cardId", "serial")} | {
        "type": log["type"] + 1
    }


def as_in_frame(logged: Logged) -> Json:
    return logged[0] | {"type": EVENT_NAMES[logged[0]["type"]]}
