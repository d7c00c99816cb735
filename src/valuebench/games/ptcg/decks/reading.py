"""Reads a deck list: Kaggle's `deck.csv`, or the text that PTCG Live and Limitless export."""

import re
from dataclasses import dataclass, field
from typing import Final

from valuebench.games.ptcg.cards.pool import Printed, pool
from valuebench.games.ptcg.decks.labels import Label, parse_label
from valuebench.games.ptcg.decks.names import cards_named, describe, printings_of, similar_names
from valuebench.games.ptcg.rules.terms import DECK_SIZE

_SEPARATORS = re.compile(r"[\s,;|\"]+")
_ID = re.compile(r"#?(\d{1,9}(\.\d*)?(e\+?0?\d)?)", re.IGNORECASE)  # NumPy saves 722 as 7.22e+02.
_ENTRY = re.compile(
    r"[*•-]? ?(?P<copies>\d{1,4})(\.0*)? ?[x\N{MULTIPLICATION SIGN}]? (?P<rest>.*[^\d ].*)", re.IGNORECASE
)
_LONGEST_QUOTE: Final = 60


@dataclass
class ParsedList:
    """The cards of a list, and the faults of its lines."""

    unit: str = "Line"  # What a fault's number counts.
    cards: list[Printed] = field(default_factory=list)
    doubtful: list[list[Printed]] = field(default_factory=list)  # The candidates for each unsettled copy.
    faults: list[str] = field(default_factory=list)
    headings: list[int] = field(default_factory=list)  # The numbers of the lines that gave no card.

    def refuse(self, line: int, copies: int, fault: str, candidates: list[Printed] | None = None) -> None:
        self.faults.append(f"{self.unit} {line}: {fault}")
        self.doubtful += [candidates or []] * copies

    def add_id(self, line: int, copies: int, number: int) -> None:
        if number in pool():
            self.cards += [pool()[number]] * copies
        else:
            self.refuse(line, copies, f"no card has the ID {number}.")

    def add_labelled(self, line: int, copies: int, label: Label) -> None:
        namesakes = cards_named(label.name)
        fitting = [card for card in namesakes if label.fits(card)]
        if label.id is not None and not label.name:
            self.add_id(line, copies, label.id)
        elif len(fitting) == 1:
            self.cards += fitting * copies
        elif namesakes:
            self.refuse(line, copies, _unsettled(label, copies, fitting, namesakes), namesakes)
        else:
            name = label.name[:_LONGEST_QUOTE]
            # The search is slow, and a file with more faults than a deck has cards is no list.
            nearest = similar_names(name) if len(self.faults) < DECK_SIZE else []
            hint = "".join(f" The nearest name is {similar}." for similar in nearest)
            self.refuse(line, copies, f"{name} is not in the card pool.{hint}")

    def add_counted_ids(self, rows: dict[int, list[int]]) -> None:
        """Add a table of two numbers a line. Its column of counts is the one that adds up to a deck."""
        totals = [sum(column) for column in zip(*rows.values(), strict=True)]
        if totals.count(DECK_SIZE) != 1:
            fault = (
                f"the lines hold two numbers each, which add up to {totals[0]:,} and {totals[1]:,}. "
                f"Give a card ID a line, or an ID and its count, with counts that add up to {DECK_SIZE}."
            )
            self.refuse(min(rows), DECK_SIZE, fault)
            return
        counts = totals.index(DECK_SIZE)
        for line, row in rows.items():
            self.add_id(line, row[counts], row[1 - counts])


def _unsettled(label: Label, copies: int, fitting: list[Printed], namesakes: list[Printed]) -> str:
    """Say why the label gives no one card, and list those of its name."""
    if fitting:
        cause = f"fits {len(fitting)} cards. Choose"
    elif label.id is not None:
        cause = f"is not card #{label.id}. Choose"
    else:
        cause = "is not the pool's card of that name. Play one of the pool's in its place"
    cards = fitting or namesakes
    listed = "".join(f"\n      #{card.id}  {describe(card)}  {printings_of(card)}".rstrip() for card in cards)
    return f'{label} {cause} by adding an ID to the line, as in "{copies} {label} #{cards[0].id}".{listed}'


def _numbers_in(line: str) -> list[int]:
    """Return the line's numbers, or none if it holds anything else."""
    found = [_ID.fullmatch(cell) for cell in line.replace("[", " ").replace("]", " ").split()]
    numbers = [float(each[1]) for each in found if each]
    return [*map(int, numbers)] if all(found) and all(each.is_integer() for each in numbers) else []


def read_list(text: str, unit: str = "Line") -> ParsedList:
    """Read every line. One that starts with no number is taken for a heading."""
    reading = ParsedList(unit)
    lines = {number: _SEPARATORS.sub(" ", line).strip() for number, line in enumerate(text.splitlines(), 1)}
    # "4 #119" is a count and an ID, whatever the other lines hold.
    rows = {number: ids for number, line in lines.items() if " #" not in line and (ids := _numbers_in(line))}
    is_table = {len(row) for row in rows.values()} == {2}
    if is_table:
        reading.add_counted_ids(rows)
    for number, line in lines.items():
        if number in rows:
            for id in () if is_table else rows[number]:
                reading.add_id(number, 1, id)
        elif entry := _ENTRY.fullmatch(line):
            reading.add_labelled(number, int(entry["copies"]), parse_label(entry["rest"]))
        elif line:
            reading.headings.append(number)
    return reading
