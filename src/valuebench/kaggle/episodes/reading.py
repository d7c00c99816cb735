"""Reads a Kaggle episode of `cabt`, and splits it into its games."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Final

import pyarrow as pa

from valuebench.errors import DeckError, EpisodeError
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, SEATS
from valuebench.judging.record import Forfeit
from valuebench.kaggle.formats.events import Json

MAX_BYTES: Final = 2**28
_SMALL_BYTES: Final = 2**22
SUFFIXES: Final = (".json", ".json.gz", ".json.zst")
# What a file of the wrong shape raises, somewhere along the way through it.
MALFORMED: Final = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
FORFEITS: Final = {"TIMEOUT": "ran out of time", "INVALID": "gave an illegal answer", "ERROR": "crashed"}
_LONGEST_NAME: Final = 80


@dataclass(frozen=True)
class RecordedGame:
    """One game of an episode. Frame i is the position at step `first_step + i`."""

    ids: list[int]  # Both deck lists.
    first_step: int
    frames: list[Json]
    observations: list[Json]  # The acting seat's, one for each choice.
    choices: list[Any]  # As the agents gave them.
    winner: int | None  # A seat, DRAWN_GAME, or None if the record stops short.
    forfeit: Forfeit | None


@dataclass(frozen=True)
class Episode:
    name: str
    version: int  # Of the official engine.
    teams: tuple[str, ...]
    games: list[RecordedGame]

    @property
    def winner(self) -> int | None:
        winners = [game.winner for game in self.games]
        if self.games[-1].forfeit or winners[-1] is None:
            return winners[-1]
        lead = winners.count(0) - winners.count(1)
        return int(lead < 0) if lead else DRAWN_GAME


def read_episode(path: Path) -> Episode:
    """Read an episode, and check that every card of its decks is implemented."""
    return episode_in(_parse(path), path)


def episode_in(document: Any, path: Path) -> Episode:
    """Return the episode that a JSON document holds. `path` names it."""
    if not (isinstance(document, dict) and "steps" in document and "name" in document):
        raise EpisodeError(f"{path} is JSON, but no Kaggle episode: it lacks `name` or `steps`.")
    if document["name"] != "cabt":
        raise EpisodeError(
            f"{path} is an episode of {document['name']!r:.{_LONGEST_NAME}}, not of the Pokémon TCG ('cabt')."
        )
    try:
        games = _games(document["steps"], path)
        _check_decks(games, path)
        version = 2 if "round" in games[0].frames[0]["current"] else 1  # Early episodes state no version.
        return Episode(printable(path.name), version, _teams(document.get("info") or {}), games)
    except MALFORMED as error:
        raise damaged(path, error) from None


def damaged(name: str | Path, error: Exception) -> EpisodeError:
    cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
    return EpisodeError(f"{name} is damaged, or is not as Kaggle wrote it: {cause:.200}.")


def _parse(path: Path) -> Any:
    if path.is_dir():
        raise EpisodeError(f"{path} is a folder. Give one episode, or use `ceiling ptcg --episodes`.")
    if not path.exists():
        raise EpisodeError(f"There is no episode file {path}.")
    too_large = EpisodeError(f"{path} is over {MAX_BYTES // 2**20} MiB, too large to be an episode.")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    try:
        with pa.input_stream(path) as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise EpisodeError(f"{path} cannot be read: {error}") from None
    if len(content) > MAX_BYTES:
        raise too_large
    # Parsing takes up to thirty times a file's size. A small file is parsed anyway, to say what it is.
    if len(content) > _SMALL_BYTES and not (b'"cabt"' in content and b'"steps"' in content):
        raise EpisodeError(f"{path} is no episode of the Pokémon TCG: it lacks `cabt` or `steps`.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        if content[:64].lstrip().startswith(b"{"):
            raise EpisodeError(f"{path} is cut off or damaged ({error}). Download it again.") from None
        raise EpisodeError(f"{path} is {'not JSON' if content else 'empty'}, so it is no episode.") from None


def printable(name: Any) -> str:
    return "".join(character if character.isprintable() else " " for character in str(name)[:_LONGEST_NAME])


def told_apart(names: Sequence[Any]) -> tuple[str, ...]:
    """Return the players' names as printable text, with the seat added to any that is blank or shared."""
    shown = [printable(name).strip() for name in names]
    return tuple(
        f"seat {seat}" if not name else name if shown.count(name) == 1 else f"{name} (seat {seat})"
        for seat, name in enumerate(shown)
    )


def _teams(info: Json) -> tuple[str, ...]:
    names = info.get("TeamNames") or []
    return told_apart(names if len(names) == SEATS else [""] * SEATS)


def _forfeit(last_step: list[Json]) -> Forfeit | None:
    for seat in range(SEATS):
        if cause := FORFEITS.get(last_step[seat]["status"]):
            return Forfeit(seat, cause)
    return None


def _games(steps: list[list[Json]], path: Path) -> list[RecordedGame]:
    frames, forfeit = steps[0][0].get("visualize"), _forfeit(steps[-1])
    if not frames and forfeit and len(steps) <= 2:
        raise EpisodeError(f"{path} holds no game: asked for its deck, seat {forfeit.seat} {forfeit.cause}.")
    if not frames:
        raise EpisodeError(
            f"{path} lacks the frames with the hidden cards (`visualize`), which Kaggle adds to the "
            "first step once the match is over. It is unfinished, or they were taken out."
        )
    ends = [index for index, frame in enumerate(frames[:-1], 1) if frame["current"]["result"] >= 0]
    return [
        # A game's last frame shares its step with the next game's first.
        _game(frames[first:last], steps, 1 + first - number, forfeit if last == len(frames) else None)
        for number, (first, last) in enumerate(pairwise([0, *ends, len(frames)]))
    ]


def _game(
    frames: list[Json], steps: list[list[Json]], first_step: int, forfeit: Forfeit | None
) -> RecordedGame:
    if first_step + len(frames) > len(steps):
        raise ValueError(f"it has only {len(steps):,} steps, too few for its frames")
    observations, choices = [], []
    for step, frame in enumerate(frames[:-1], first_step):
        seat = frame["current"]["yourIndex"]
        action = steps[step + 1][seat]["action"]
        observations.append(steps[step][seat]["observation"])
        choices.append(action["action"] if isinstance(action, dict) else action)
    cards = [card for player in frames[0]["current"]["players"] for card in player["deck"]]
    ids = [card["id"] for card in sorted(cards, key=lambda card: card["serial"])]
    if (result := frames[-1]["current"]["result"]) in (*range(SEATS), DRAWN_GAME):
        return RecordedGame(ids, first_step, frames, observations, choices, int(result), None)
    winner = 1 - forfeit.seat if forfeit else None
    return RecordedGame(ids, first_step, frames, observations, choices, winner, forfeit)


def _check_decks(games: list[RecordedGame], path: Path) -> None:
    ids, faults = games[0].ids, []
    if any(game.ids != ids for game in games):
        raise ValueError("its decks change from game to game")
    for seat, cards in enumerate((ids[: len(ids) // SEATS], ids[len(ids) // SEATS :])):
        try:
            load_deck(cards)
        except DeckError as error:
            faults.append(f"{path}, seat {seat}: {error}")
    if faults:
        raise EpisodeError("\n".join(faults))
