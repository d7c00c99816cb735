"""Reads a deck list: Kaggle's `deck.csv`, or the text that PTCG Live and Limitless export."""

import re
from dataclasses import dataclass, field

from valuebench.games.ptcg.cards.pool import Printed, pool
from valuebench.games.ptcg.decks.names import cards_named, describe, similar_names

_SEPARATORS = re.compile(r"[\s,;|\"\[\]]+")
_ID = re.compile(r"(\d{1,9})(\.0*)?")
_ENTRY = re.compile(
    r"[*•-]? ?(?P<copies>\d{1,4}) ?[x\N{MULTIPLICATION SIGN}]? (?P<rest>.*[^\d ].*)", re.IGNORECASE
)
_CHOICE = re.compile(r"#(\d{1,9})\b")
_PRINTING = re.compile(r" \(?[a-z0-9-]{2,9} [a-z]{0,4}\d+[a-z]?\)?( ph)?$", re.IGNORECASE)
_SUBTITLE = re.compile(r" ?[(\[][^()\[\]]{2,}[)\]]$")


@dataclass
class Reading:
    cards: list[Printed] = field(default_factory=list)
    doubtful: list[list[Printed]] = field(default_factory=list)  # For each copy not settled, what it may be.
    faults: list[str] = field(default_factory=list)

    def refuse(self, line: int, copies: int, fault: str, candidates: list[Printed] | None = None) -> None:
        self.faults.append(f"Line {line}: {fault}")
        self.doubtful += [candidates or []] * copies

    def add_id(self, line: int, copies: int, number: int) -> None:
        if number in pool():
            self.cards += [pool()[number]] * copies
        else:
            self.refuse(line, copies, f"no card has the ID {number}.")

    def add_named(self, line: int, copies: int, text: str) -> None:
        choice = _CHOICE.search(text)
        name = text = _CHOICE.sub("", text).strip()
        if not cards_named(name):
            name = _SUBTITLE.sub("", _PRINTING.sub("", text))
        fitting = cards_named(name)
        chosen = [card for card in fitting if choice is None or card.id == int(choice[1])]
        if choice and not name:
            self.add_id(line, copies, int(choice[1]))
        elif len(chosen) == 1:
            self.cards += chosen * copies
        elif fitting:
            listed = "".join(f"\n      #{card.id}  {describe(card)}" for card in fitting)
            cause = f"is not card {choice[0]}" if choice else f"fits {len(fitting)} cards"
            advice = f'Choose by adding an ID to the line, as in "{copies} {text} #{fitting[0].id}".'
            self.refuse(line, copies, f"{name} {cause}. {advice}{listed}", fitting)
        else:
            hint = "".join(f" The nearest name is {similar}." for similar in similar_names(name))
            self.refuse(line, copies, f"{name[:60]} is not in the card pool.{hint}")


def read_list(text: str) -> Reading:
    """Lines that start with no number are titles and headings. The count of cards shows if one was not."""
    reading = Reading()
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell for cell in _SEPARATORS.split(line) if cell]
        ids = [_ID.fullmatch(cell) for cell in cells]
        if all(ids):
            for found in filter(None, ids):
                reading.add_id(number, 1, int(found[1]))
        elif entry := _ENTRY.fullmatch(" ".join(cells)):
            reading.add_named(number, int(entry["copies"]), entry["rest"])
    return reading
