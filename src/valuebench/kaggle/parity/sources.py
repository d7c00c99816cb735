"""Where the games of a `parity` run come from, and the digests by which its manifest knows them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from valuebench.engine.sources import source_digest
from valuebench.errors import ValuebenchError
from valuebench.files import sha256_of
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.decks.generator import scripted_cards, whole_pool
from valuebench.kaggle.parity.gate import Generated, RecordedGames
from valuebench.kaggle.parity.trace import SUFFIXES


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def build_digest() -> str:
    """Return a digest of our engine's source and its card tables."""
    return _digest(source_digest(GAME).encode(), program().tables.tobytes())


def recorded_games(path: Path) -> tuple[RecordedGames, str]:
    """Return the games of a trace or of a folder of traces, and a digest of those files."""
    found = (
        sorted(each for each in path.glob("[!.]*") if each.suffix in SUFFIXES) if path.is_dir() else [path]
    )
    if not (found and found[0].exists()):
        raise ValuebenchError(f"There is no trace at {path}.")
    return RecordedGames(found), _digest(*(sha256_of(each).encode() for each in found))


def generated_decks(cards: Sequence[int]) -> tuple[Generated, str]:
    """Return a generator of decks around `cards`, or else from the whole pool, and its description."""
    if unknown := [card for card in cards if card not in whole_pool().ids]:
        raise ValuebenchError(f"No card has the ID {unknown[0]!r}. `valuebench cards NAME` finds a card's.")
    around = f"around the cards {', '.join(map(str, cards))}" if cards else "from the whole pool"
    return Generated(tuple(cards) or scripted_cards()), around
