"""The rules of deck building, and whether every card has a script."""

from collections import Counter
from typing import Final

from valuebench.games.ptcg.cards.assembler import missing_parts
from valuebench.games.ptcg.cards.pool import plain_name
from valuebench.games.ptcg.decks.reading import ParsedList
from valuebench.games.ptcg.rules.terms import DECK_SIZE, MOST_COPIES, CardType

_MOST_HEADINGS: Final = 10


def faults_of(reading: ParsedList) -> list[str]:
    """Return every fault of a list. A card that is in doubt gets the benefit of it."""
    cards, faults = reading.cards, list(dict.fromkeys(reading.faults))
    size = len(cards) + len(reading.doubtful)
    if size != DECK_SIZE:
        faults.append(f"It has {size} cards, not {DECK_SIZE}.")
    if size < DECK_SIZE and reading.headings:
        places = ", ".join(f"{reading.unit.lower()} {number}" for number in reading.headings[:_MOST_HEADINGS])
        faults.append(f"No count or ID starts {places}, so no card was read there.")
    named = cards + [candidates[0] for candidates in reading.doubtful if candidates]
    copies = Counter(plain_name(card.name) for card in named if card.type != CardType.BASIC_ENERGY)
    faults += [
        f"It has {count} cards named {name}, and {MOST_COPIES} is the most."
        for name, count in copies.items()
        if count > MOST_COPIES
    ]
    if all(reading.doubtful) and not any(card.stage == 1 and card.type == CardType.POKEMON for card in named):
        faults.append("It has no Basic Pokémon.")
    if len(aces := [card.name for card in named if "ace" in card.marks]) > 1:
        faults.append(
            f"It has {len(aces)} ACE SPEC cards ({', '.join(dict.fromkeys(aces))}), and 1 is the most."
        )
    faults += [
        f"{card.name} (#{card.id}) is not implemented yet."
        for card in dict.fromkeys(cards)
        if missing_parts(card)
    ]
    return faults
