"""`cards` and `decks` look up Pokémon TCG cards and deck lists, and `battle` plays one game step by step."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from rich.console import Group

from valuebench.api.config.base import command
from valuebench.api.config.ptcg import CardsConfig, DecksConfig
from valuebench.api.decks import as_sources
from valuebench.api.names import load_engine
from valuebench.api.options import whole_number
from valuebench.engine.random import KEY_LIMIT, derive_keys
from valuebench.errors import ValuebenchError
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.cards.assembler import missing_parts
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.deck import Deck, DeckSource, load_deck, load_decks, shipped_decks
from valuebench.games.ptcg.decks.names import cards_matching, describe, similar_names
from valuebench.kaggle.formats.battle import Battle
from valuebench.report import terminal
from valuebench.runs.progress import Progress


@dataclass(frozen=True)
class FoundCard:
    id: int
    name: str
    description: str
    implemented: bool
    printings: tuple[str, ...]  # A Pokémon's set codes and numbers.


@dataclass(frozen=True, repr=False)
class CardsResult:
    """The cards that fit a query."""

    cards: tuple[FoundCard, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"cards": [asdict(card) for card in self.cards]}

    def __rich__(self) -> Group:
        rows = [
            (
                card.name,
                str(card.id),
                card.description,
                ", ".join(card.printings),
                "yes" if card.implemented else "no",
            )
            for card in self.cards
        ]
        return Group(terminal.table(("Card", "ID", "What it is", "Printings", "Implemented"), [*rows]))

    def __repr__(self) -> str:
        return terminal.as_text(self)


@dataclass(frozen=True, repr=False)
class DecksResult:
    """Deck lists that were read and found legal."""

    decks: tuple[Deck, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"decks": [{"name": deck.name, "cards": list(deck.cards)} for deck in self.decks]}

    def __rich__(self) -> Group:
        """Show each deck in a form that can be read back as a list."""
        lines = []
        for deck in self.decks:
            lines.append(terminal.plain(f"Deck {deck.name}: legal, and ready to play", "bold"))
            lines += [
                terminal.plain(f"{copies} {pool()[id].name} #{id}")
                for id, copies in Counter(deck.cards).items()
            ]
            lines.append(terminal.plain(""))
        return Group(*lines[:-1])

    def __repr__(self) -> str:
        return terminal.as_text(self)


@command(CardsConfig)
def cards(config: CardsConfig) -> CardsResult:
    """Find cards by ID, by printing, or by a part of the name of the card, an attack or an Ability."""
    query = str(config.query)
    found = cards_matching(query)
    if not found:
        hint = f" Near it: {', '.join(near)}." if (near := similar_names(query, 3)) else ""
        raise ValuebenchError(f"No card fits {query!r}.{hint}")
    return CardsResult(
        tuple(
            FoundCard(
                card.id, card.name, describe(card), not missing_parts(card), tuple(map(str, card.printings))
            )
            for card in found
        )
    )


@command(DecksConfig)
def decks(config: DecksConfig) -> DecksResult:
    """Read deck lists, and check that each is legal and can be played."""
    sources = as_sources(config.sources)
    return DecksResult(tuple(load_decks(sources)) if sources else shipped_decks())


def battle(first: DeckSource, second: DeckSource, *, seed: int = 0, progress: bool = True) -> Battle:
    """Start one game on our engine, with observations and answers in the official engine's format."""
    ids = load_deck(first).cards + load_deck(second).cards
    key = int(derive_keys(whole_number("seed", seed, 0, KEY_LIMIT - 1), 0)[0])
    return Battle(load_engine(GAME, Progress(shown=progress)), ids, key=key)
