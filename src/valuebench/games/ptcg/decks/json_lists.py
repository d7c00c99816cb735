"""Turns a deck list in JSON into the lines of a list in text, so that one reader serves both."""

from collections.abc import Iterator
from typing import Any, Final

from valuebench.games.ptcg.decks.names import folded

_COUNTS: Final = ("count", "copies", "quantity", "qty", "amount")
_IDS: Final = ("id", "cardid")
_LABELS: Final = (("name", "cardname", "card"), ("set", "setcode"), ("number", "collectornumber"))
_SECTIONS: Final = ("deck", "decklist", "list", "card", "cardid", "id", "pokemon", "trainer", "energy")


def _field(entry: dict[str, Any], names: tuple[str, ...], default: Any) -> Any:
    return next((entry[name] for name in names if entry.get(name) is not None), default)


def _lines_of_object(value: dict[str, Any], is_listed: bool) -> Iterator[str]:
    fields = {folded(key).replace("_", ""): each for key, each in value.items()}
    sections = [
        each
        for key, each in fields.items()
        if key.removesuffix("s") in _SECTIONS and type(each) in (list, dict)
    ]
    label = " ".join(str(_field(fields, names, "")) for names in _LABELS).strip()
    id = str(_field(fields, _IDS, ""))
    if sections:
        for section in sections:
            yield from lines_of(section)
    elif is_listed and (label or id):
        # An ID that is no number is some other database's.
        yield f"{_field(fields, _COUNTS, 1)} {label}" + f" #{id}" * id.isdecimal()
    else:
        yield from (f"{count} {'#' * card.isdecimal()}{card}" for card, count in value.items())


def lines_of(value: Any, *, is_listed: bool = False) -> Iterator[str]:
    """Yield a line for each entry: an ID, a line of text, an object for a card, or a card with its count."""
    if isinstance(value, dict):
        yield from _lines_of_object(value, is_listed)
    elif not isinstance(value, list):
        yield from str(value).splitlines()
    elif is_listed and len(value) == 2:
        yield f"{value[0]} {value[1]}"
    else:
        for each in value:
            yield from lines_of(each, is_listed=True)
