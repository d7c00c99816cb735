"""Finds cards by name, however it is spelt."""

import re
import unicodedata
from collections import defaultdict
from difflib import get_close_matches
from functools import cache

from valuebench.games.ptcg.cards.pool import ENERGY_LETTERS, Printed, pool
from valuebench.games.ptcg.rules.terms import CardType

TYPE_NAMES = (
    "Colorless",
    "Grass",
    "Fire",
    "Water",
    "Lightning",
    "Psychic",
    "Fighting",
    "Darkness",
    "Metal",
    "Dragon",
)
_TYPE_WORDS = {letter.lower(): name.lower() for letter, name in zip(ENERGY_LETTERS, TYPE_NAMES, strict=False)}
_TYPE_WORDS |= {"dark": "darkness", "electric": "lightning", "steel": "metal"}
# The pool's names for these differ from those that English cards bear.
_RENAMED = {"growing": "grow", "telepathic": "telepath", "rocky": "rock"}
_CARD_TYPES = ("Pokémon", "Item", "Tool", "Supporter", "Stadium", "Basic Energy", "Special Energy")


def folded(name: str) -> str:
    """Return the name without accents, case, punctuation or spaces, and with Energy types spelt out."""
    name = unicodedata.normalize("NFKD", name.replace("♀", " f").replace("♂", " m")).casefold()
    words = re.findall(r"\w+", re.sub(r"[\u0300-\u036f'`\u2018\u2019\u02bc]", "", name))
    if "energy" in words:
        words = [(_TYPE_WORDS | _RENAMED).get(word, word) for word in words if word != "basic"]
    return "".join(words)


@cache
def _by_name() -> dict[str, list[Printed]]:
    cards = defaultdict(list)
    for card in pool().values():
        cards[folded(card.name)].append(card)
    return dict(cards)


def cards_named(name: str) -> list[Printed]:
    return _by_name().get(folded(name), [])


def similar_names(name: str, most: int = 1) -> list[str]:
    return [_by_name()[key][0].name for key in get_close_matches(folded(name), _by_name(), most, cutoff=0.85)]


def cards_matching(text: str) -> list[Printed]:
    """Find cards by ID, by printing, or by a part of the name of the card, of its Ability or of an attack."""
    if re.fullmatch(r"#?\d{1,9}", text.strip()):
        number = int(text.strip().lstrip("#"))
        return [pool()[number]] if number in pool() else []
    wanted = folded(text)
    return [
        card
        for card in pool().values()
        if any(text.upper().split() == list(each) for each in card.printings)
        or any(
            wanted in folded(name)
            for name in (card.name, *card.skills, *(each.name for each in card.attacks))
        )
    ]


def printings_of(card: Printed) -> str:
    return f"({', '.join(map(str, card.printings))})" if card.printings else ""


def describe(card: Printed) -> str:
    """Describe a card well enough to tell it from others of its name."""
    if card.type != CardType.POKEMON:
        return _CARD_TYPES[card.type] + (", ACE SPEC" if "ace" in card.marks else "")
    stage = "Basic" if card.stage == 1 else f"Stage {card.stage - 1}"
    moves = [f"Ability {name}" for name in card.skills]
    moves += [
        f"{each.name} [{each.cost}]" + (f" {each.damage}" if each.damage else "") for each in card.attacks
    ]
    return f"{stage} {TYPE_NAMES[card.energy]}, {card.hp} HP: {', '.join(moves)}"
