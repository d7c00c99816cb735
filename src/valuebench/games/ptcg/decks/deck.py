"""Loads decks by name, file or folder, and makes the blank states that hold them."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from operator import index
from pathlib import Path
from typing import Final

from valuebench.engine.layout import Records, copy, zeros
from valuebench.errors import DeckError
from valuebench.games.ptcg.decks.json_lists import lines_of
from valuebench.games.ptcg.decks.legality import faults_of
from valuebench.games.ptcg.decks.names import folded
from valuebench.games.ptcg.decks.reading import ParsedList, read_list
from valuebench.games.ptcg.rules.state import Ptcg

SHIPPED_FOLDER: Final = Path(__file__).with_name("lists")
ALL: Final = "all"  # As a deck's name, it stands for every list that we ship.
# A run that names no deck plays these. Its seeds fix its games, so a newly shipped list is not added here.
DEFAULT_NAMES: Final = (
    *("alakazam", "archaludon", "dragapult", "garchomp"),
    *("grimmsnarl", "kangaskhan", "lucario", "starmie"),
)
MAX_BYTES: Final = 32_768
MAX_DECKS: Final = 200
_MOST_FAULTS: Final = 80
_SUFFIXES: Final = (".csv", ".json", ".txt")


@dataclass(frozen=True)
class Deck:
    name: str
    cards: tuple[int, ...]  # IDs, in the list's order.


DeckSource = str | Path | Deck | Sequence[int]
Pairing = tuple[Deck, Deck]


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED_FOLDER.glob("*.txt"))


def _shipped_file(name: str) -> Path:
    return SHIPPED_FOLDER / f"{name}.txt"


def _names_all(source: DeckSource) -> bool:
    """Say whether the source is the word `all`. A file or a folder of that name comes first."""
    return isinstance(source, str) and source.lower() == ALL and not Path(source).exists()


def _checked(name: str, where: str, reading: ParsedList) -> Deck:
    if not reading.cards and not reading.doubtful:
        raise DeckError(
            f'{where} holds no deck list. Give a card ID a line, or lines such as "4 Ultra Ball".'
        )
    if faults := faults_of(reading):
        raise DeckError("\n  ".join([f"{where} cannot be played:", *faults[:_MOST_FAULTS]]))
    return Deck(name, tuple(card.id for card in reading.cards))


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _parse_file(path: Path) -> ParsedList:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise DeckError(f"{path} is over {MAX_BYTES:,} bytes, too large to be a deck list.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DeckError(f"{path} is not UTF-8 text. Save it with that encoding.") from None
    if not _is_json(path):
        return read_list(text)
    try:
        return read_list("\n".join(lines_of(json.loads(text))), unit="Entry")
    except (ValueError, RecursionError) as error:
        raise DeckError(f"{path} cannot be read as JSON: {error}.") from None


def _read(path: Path) -> Deck:
    name = path.resolve().parent.name if path.stem.lower() == "deck" else path.stem
    return _checked(name, str(path), _parse_file(path))


def load_deck(source: DeckSource) -> Deck:
    """Load a legal, playable deck from a file, the name of one that we ship, or 60 card IDs."""
    if not isinstance(source, str | Path):
        name, cards = (source.name, source.cards) if isinstance(source, Deck) else ("deck", source)
        return _checked(name, "The deck", read_list("\n".join(str(index(card)) for card in cards)))
    if Path(source).exists() and not Path(source).is_dir():
        return _read(Path(source))
    if _names_all(source):
        raise DeckError(f"This takes one deck, and `{ALL}` stands for {len(shipped_names())}.")
    wanted, is_bare = folded(str(source)).replace("_", ""), Path(source).name == str(source)
    for name in shipped_names():
        if is_bare and folded(name).replace("_", "") == wanted:
            return _read(_shipped_file(name))
    raise DeckError(f"There is no deck file {source}. These decks go by name: {', '.join(shipped_names())}.")


def _is_other_data(path: Path) -> bool:
    """Return whether the file is JSON of some other kind, such as an agent's settings beside its deck."""
    if not _is_json(path):
        return False
    if path.stat().st_size > MAX_BYTES:
        return True
    try:
        reading = _parse_file(path)
    except DeckError:
        return False  # It is reported with the faults of the other lists.
    return not reading.cards and not any(reading.doubtful)


def _files_in(source: DeckSource) -> Sequence[DeckSource]:
    if _names_all(source):
        return [_shipped_file(name) for name in shipped_names()]
    if not isinstance(source, str | Path) or not Path(source).is_dir():
        return [source]
    files = []
    for path in sorted(path for path in Path(source).glob("[!.]*") if path.suffix.lower() in _SUFFIXES):
        if _is_other_data(path):
            logging.getLogger(__name__).warning("%s holds no deck list, and is left out.", path)
        else:
            files.append(path)
    if not files:
        raise DeckError(f"{source} holds no deck list in a .csv, .json or .txt file.")
    return files


def load_decks(sources: Iterable[DeckSource]) -> list[Deck]:
    """Load every deck. A folder stands for its lists, `all` for ours, and none for the default eight."""
    listed = [each for source in sources for each in _files_in(source)]
    if len(listed) > MAX_DECKS:
        raise DeckError(f"That is {len(listed):,} decks, and {MAX_DECKS} is the most.")
    decks, faults = [], []
    for source in listed or map(_shipped_file, DEFAULT_NAMES):
        try:
            decks.append(load_deck(source))
        except DeckError as error:
            faults.append(str(error))
    if faults:
        raise DeckError("\n".join(faults))
    return decks


@cache
def shipped_decks() -> tuple[Deck, ...]:
    """Return every list that we ship, whatever files lie in the working directory."""
    return tuple(_read(_shipped_file(name)) for name in shipped_names())


def all_pairings(decks: Sequence[Deck]) -> list[Pairing]:
    return list(product(decks, decks))


def blanks_for(pairings: Sequence[Pairing]) -> Records:
    states = zeros(Ptcg, len(pairings))
    states["cards"]["id"] = [first.cards + second.cards for first, second in pairings]
    return states


def seated(deck: Deck, seat: int, blanks: Records) -> Records:
    """Return copies of the blank states, with that deck in that seat."""
    states = copy(blanks)
    states["cards"]["id"][:, seat * len(deck.cards) :][:, : len(deck.cards)] = deck.cards
    return states


@cache
def shipped_pairings() -> Records:
    return blanks_for(all_pairings(load_decks(())))
