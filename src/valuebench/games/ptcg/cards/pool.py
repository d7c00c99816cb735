"""The official pool's names and numbers. `python -m valuebench.kaggle.parity.pool_table` writes the tables.

The set codes and collector numbers are from TCGdex's card database (MIT licence), as of August 2026.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

from valuebench.games.ptcg.rules.terms import NONE

CARDS_FILE: Final = Path(__file__).with_name("cards.csv")
ATTACKS_FILE: Final = Path(__file__).with_name("attacks.csv")
ENERGY_LETTERS: Final = "CGRWLPFDMN*T"


class Printing(NamedTuple):
    """A card's place in an English set, such as MEG 35."""

    set_code: str
    number: str

    def __str__(self) -> str:
        return f"{self.set_code} {self.number}"


@dataclass(frozen=True)
class PrintedAttack:
    id: int
    name: str
    cost: str  # In ENERGY_LETTERS.
    damage: int
    has_text: bool


@dataclass(frozen=True)
class Printed:
    """What is printed on a card, without its rules text."""

    id: int
    name: str
    type: int
    stage: int  # 1 for a Basic Pokémon, 0 for what is no Pokémon.
    evolves_from: str
    hp: int
    energy: int
    weakness: int
    resistance: int
    retreat: int
    marks: frozenset[str]  # Any of "ex", "mega", "tera" and "ace".
    skills: tuple[str, ...]  # The names of a Pokémon's Abilities; for other cards, of their texts.
    attacks: tuple[PrintedAttack, ...]
    printings: tuple[Printing, ...]  # Only a Pokémon has these. Other cards are the same in every printing.


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def pool() -> dict[int, Printed]:
    attacks = {
        row["id"]: PrintedAttack(
            int(row["id"]), row["name"], row["cost"], int(row["damage"]), row["text"] == "1"
        )
        for row in _rows(ATTACKS_FILE)
    }
    return {
        int(row["id"]): Printed(
            name=row["name"],
            evolves_from=row["evolves_from"],
            marks=frozenset(row["marks"].split()),
            skills=tuple(filter(None, row["skills"].split("|"))),
            attacks=tuple(attacks[number] for number in row["attacks"].split()),
            printings=tuple(Printing(*each.split()) for each in row["printings"].split("|") if each),
            **{field: int(row[field]) for field in ("id", "type", "stage", "hp", "retreat")},
            **{
                field: ENERGY_LETTERS.index(row[field]) if row[field] else NONE
                for field in ("energy", "weakness", "resistance")
            },
        )
        for row in _rows(CARDS_FILE)
    }


@cache
def plain_name(name: str) -> str:
    """Return the name with straight apostrophes, since the pool spells them in two ways."""
    return name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
