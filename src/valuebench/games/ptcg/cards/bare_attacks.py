"""What an attack does when the official engine loses its text.

That happens to an attack that is used while prompts still name the card of a trigger whose coin could have
been flipped anew. The engine then runs part of that trigger in place of the text. What is left is the printed
damage, and coins that decide nothing. Where those fall cannot be told from a card, so it is measured:
`python -m valuebench.kaggle.parity.bare_table` writes the table.
"""

import csv
from functools import cache
from pathlib import Path
from typing import Final

from valuebench.games.ptcg.cards.expressions import DEFENDER, HEADS
from valuebench.games.ptcg.cards.language.control import flip, steps, when
from valuebench.games.ptcg.cards.language.effects import Effect
from valuebench.games.ptcg.cards.language.pokemon import damage
from valuebench.games.ptcg.cards.pool import PrintedAttack
from valuebench.games.ptcg.interpreter.opcodes import Code

BARE_ATTACKS_FILE: Final = Path(__file__).with_name("bare_attacks.csv")
COIN, HIT = "c", "h"  # An attack's events are spelt in these letters.


@cache
def measured_events() -> dict[int, str]:
    """Return the events of each attack that could be measured, by its ID."""
    with BARE_ATTACKS_FILE.open(encoding="utf-8", newline="") as file:
        return {int(row["attack"]): row["events"] for row in csv.DictReader(file)}


def bare_attack(printed: PrintedAttack, full: Effect) -> Effect:
    """Return what is left of the effect `full`. An unmeasured attack flips only if it has no hit."""
    hits = [each for each in full.instructions if each.code == Code.HIT and each.cards == DEFENDER]
    events = measured_events().get(printed.id, HIT if hits else COIN)
    if HIT not in events:
        return flip() if events else Effect()
    hit = damage(printed.damage, ignoring=hits[0].flags if hits else 0)
    rest = steps(hit, flip()) if events.endswith(COIN) else hit
    if not events.startswith(COIN):
        return rest
    return steps(flip(), hit if rest == hit else when(HEADS > 0, rest, otherwise=hit))
