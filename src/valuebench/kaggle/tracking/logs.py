"""Turns the official engine's logs into journal entries, which reverses `kaggle/formats/events.py`."""

from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from valuebench.games.ptcg.rules.terms import NONE, Area, Event
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.formats.naming import AREAS, FIRST_SERIAL

_OUR_AREAS: Final = {official: ours for ours, official in AREAS.items()}
_OPEN: Final[dict[int, int]] = {Event.DRAW_REVERSE: Event.DRAW, Event.MOVE_CARD_REVERSE: Event.MOVE_CARD}
_ROLES: Final[dict[int, tuple[str, ...]]] = {
    Event.ATTACH: ("", "Target"),
    Event.EVOLVE: ("", "Target"),
    Event.DEVOLVE: ("", "Target"),
    Event.CHANGE: ("Before", "After"),
    Event.SWITCH: ("Active", "Bench"),
    Event.MOVE_ATTACHED: ("", "Before", "After"),
}
_VALUES: Final = ("value", "putDamageCounter", "attackId", "hasBasicPokemon", "head", "isRecover")
SOMEWHERE: Final = -2  # The log does not say which pile an attached card came from.


class LogEntry(NamedTuple):
    """A journal entry without its audience. Its card is NONE if the player was not shown it."""

    kind: int
    seat: int
    card: int
    first: int = 0
    second: int = 0

    @property
    def cards(self) -> tuple[int, ...]:
        return self[2 : 2 + len(_ROLES.get(self.kind, ("",)))]

    @property
    def source(self) -> int:
        """The area that its card leaves, or NONE."""
        if self.kind == Event.MOVE_CARD:
            return self.first
        if self.kind in (Event.DRAW, Event.PLAY):
            return Area.DECK if self.kind == Event.DRAW else Area.HAND
        return SOMEWHERE if self.kind in (Event.ATTACH, Event.EVOLVE, Event.CHANGE) else NONE

    @property
    def mover(self) -> int:
        """The card that leaves `source`."""
        return self.first if self.kind == Event.CHANGE else self.card


def parse_log(log: Json) -> LogEntry:
    kind = _OPEN.get(log["type"]) or int(log["type"])
    values = [
        log.get(f"serial{role}", FIRST_SERIAL + NONE) - FIRST_SERIAL for role in _ROLES.get(kind, ("",))
    ]
    if kind == Event.MOVE_CARD:
        values += [_OUR_AREAS[log["fromArea"]], _OUR_AREAS[log["toArea"]]]
    return LogEntry(
        kind, log.get("playerIndex", NONE), *values, *(int(log[key]) for key in _VALUES if key in log)
    )


def number_of(card: Json) -> int:
    return int(card["serial"]) - FIRST_SERIAL


def named_cards(shown: Any) -> Iterator[tuple[int, int]]:
    """Yield each card's number and ID, from anywhere in an observation."""
    if isinstance(shown, list):
        for each in shown:
            yield from named_cards(each)
    elif isinstance(shown, dict):
        for key, value in shown.items():
            if key.startswith("serial") and value >= FIRST_SERIAL:
                yield value - FIRST_SERIAL, shown.get("id") or shown[f"cardId{key.removeprefix('serial')}"]
            elif isinstance(value, list | dict):
                yield from named_cards(value)
