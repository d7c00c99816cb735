"""Writes the card pool's tables from the official engine: names and numbers, and no rules text.

Run it as `python -m valuebench.kaggle.parity.pool_table [PRINTINGS.csv]...`. The engine knows no set
codes, so a card keeps its printings, and gains those in the files, whose columns are `set`, `number` and
`id`.
"""

import csv
import io
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from valuebench.files import write_text
from valuebench.games.ptcg.cards.pool import ATTACKS_FILE, CARDS_FILE, ENERGY_LETTERS, Printing, pool
from valuebench.kaggle.official.library import all_attacks, all_cards

_MARKS = {"ex": "ex", "megaEx": "mega", "tera": "tera", "aceSpec": "ace"}


def _letter(energy: int | None) -> str:
    return "" if energy is None else ENERGY_LETTERS[energy]


def _printings(files: Iterable[Path]) -> dict[int, set[Printing]]:
    printings = defaultdict(set, {card.id: set(card.printings) for card in pool().values()})
    for path in files:
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
            printings[int(row["id"])].add(Printing(row["set"], row["number"]))
    return printings


def _card_row(card: dict[str, Any], printings: set[Printing]) -> dict[str, Any]:
    return {
        "id": card["cardId"],
        "name": card["name"],
        "type": card["cardType"],
        "stage": card["evolutionType"],
        "evolves_from": card["evolvesFrom"],
        "hp": card["hp"],
        "energy": _letter(card["energyType"]),
        "weakness": _letter(card["weakness"]),
        "resistance": _letter(card["resistance"]),
        "retreat": card["retreatCost"],
        "marks": " ".join(mark for field, mark in _MARKS.items() if card[field]),
        "skills": "|".join(skill["name"].strip() for skill in card["skills"]),
        "attacks": " ".join(map(str, card["attacks"])),
        "printings": "|".join(
            map(str, sorted(printings, key=lambda each: (each.set_code, len(each.number), each.number)))
        ),
    }


def _attack_row(attack: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": attack["attackId"],
        "name": attack["name"].strip(),
        "cost": "".join(map(_letter, attack["energies"])),
        "damage": attack["damage"],
        "text": int(bool(attack["text"].strip())),
    }


def _as_csv(rows: list[dict[str, Any]]) -> str:
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def pool_tables(printing_files: Iterable[Path] = ()) -> dict[Path, str]:
    printings = _printings(printing_files)
    return {
        CARDS_FILE: _as_csv([_card_row(card, printings[card["cardId"]]) for card in all_cards()]),
        ATTACKS_FILE: _as_csv([_attack_row(attack) for attack in all_attacks()]),
    }


if __name__ == "__main__":
    for path, table in pool_tables(map(Path, sys.argv[1:])).items():
        write_text(path, table)
