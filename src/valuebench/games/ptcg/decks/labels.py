"""Parses how a deck list names a card, as in "Snover MEG 35 #722", and finds the cards that fit."""

import re
from dataclasses import dataclass
from typing import Final

from valuebench.games.ptcg.cards.pool import Printed, Printing
from valuebench.games.ptcg.decks.names import cards_named
from valuebench.games.ptcg.rules.terms import CardType

_MOST_WORDS: Final = 8  # No card's name has more.
_NO_PRINTING: Final = Printing("", "")
_ID = re.compile(r"#(\d{1,9})\b")
_SUBTITLE = re.compile(r"^[(\[][^()\[\]]+[)\]]")
# A code is short, so that the "Cart" of "Switch Cart 154" is not taken for one.
_SET_CODE = r"(?!ex\b|gx\b)(?:[a-z]{2,3}|swsh|151)(?:alt|\d{1,2}(?:pt5|[a-z])?|-[a-z]{2,3})?"
_PRINTING = re.compile(
    rf"(?:(?P<set>{_SET_CODE})(?:[ -]|$))?(?:(?P<number>[a-z]{{0,4}}\d{{1,4}}[a-z]?)(?:/\w+)?)?(?: ph)?",
    re.IGNORECASE,
)
_ANY_PRINTING = re.compile(rf"(?: \W?{_SET_CODE}\W?)?[ -][a-z]{{0,4}}\d\S{{0,8}}(?: ph)?$", re.IGNORECASE)
# PTCG Live has codes of its own for the promotional sets.
_SET_ALIASES: Final = {"PR-SV": "SVP", "PR-ME": "MEP"}


@dataclass(frozen=True)
class Label:
    """A card as a deck list gives it. A part that the list leaves out is empty."""

    name: str
    details: str = ""  # All that follows the name, but for the ID.
    printing: Printing = _NO_PRINTING
    id: int | None = None

    def __str__(self) -> str:
        return f"{self.name} {self.details}".strip()

    def fits(self, card: Printed) -> bool:
        """Return whether a card of this name is the one meant. Only Pokémon differ between printings."""
        if self.id is not None:
            return card.id == self.id
        if card.type != CardType.POKEMON or not self.details:
            return True
        set_code, number = self.printing
        return any(self.printing) and any(
            set_code in ("", each.set_code) and number in ("", each.number) for each in card.printings
        )


def _printing_in(details: str) -> Printing | None:
    """Return None if the text is more than a subtitle in brackets, a set code and a number."""
    for text in (details, _SUBTITLE.sub("", details)):
        if found := _PRINTING.fullmatch(" ".join(re.findall(r"[^\s()\[\]]+", text))):
            set_code = (found["set"] or "").upper()
            return Printing(_SET_ALIASES.get(set_code, set_code), (found["number"] or "").lstrip("0"))
    return None


def parse_label(text: str) -> Label:
    """Take the longest name of a card that the text starts with, if only a printing and an ID follow it."""
    id = int(found[1]) if (found := _ID.search(text)) else None
    # Older exports give basic Energy a set that is itself called Energy.
    words = re.sub(r"(?i)\b(energy) energy\b", r"\1", _ID.sub("", text)).split()
    for length in range(min(len(words), _MOST_WORDS), 0, -1):
        name, details = " ".join(words[:length]), " ".join(words[length:])
        if cards_named(name) and (printing := _printing_in(details)):
            return Label(name, details, printing, id)
    return Label(_ANY_PRINTING.sub("", " ".join(words)), id=id)
