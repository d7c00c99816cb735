"""Finds what `review` was asked to open: a Kaggle episode, or one game of a match."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from valuebench.api.names import load_engine, load_game
from valuebench.api.stored_games import StoredGame, stored_game
from valuebench.engine.compiler import Engine
from valuebench.engine.sources import source_digest
from valuebench.errors import ValuebenchError
from valuebench.files import atomic_file, sha256_of, slug
from valuebench.games.ptcg import GAME
from valuebench.judging.mahjong import played_hand
from valuebench.judging.record import Forfeit, Recording, Subject
from valuebench.kaggle.episodes.decisions import played_game
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.reading import Episode, episode_in, printable, read_episode, told_apart
from valuebench.kaggle.episodes.writing import lay_out, replies_of
from valuebench.kaggle.parity.sources import build_digest
from valuebench.runs.folder import RunFolder
from valuebench.runs.progress import Progress


class Opened(NamedTuple):
    recording: Recording
    label: str  # For the name of the review's folder.
    settings: dict[str, str]  # They tell it from any other recording.


def recording_of(engine: Engine, episode: Episode) -> Recording:
    subject = Subject(
        game=GAME.name,
        episode=episode.name,
        version=episode.version,
        teams=episode.teams,
        winner=episode.winner,
    )
    games = [played_game(engine, each, episode.teams) for each in follow(engine, episode)]
    return Recording(subject, games, episode.games[0].ids)


def open_episode(path: Path, progress: Progress) -> Opened:
    episode = read_episode(path)
    recording = recording_of(load_engine(GAME, progress), episode)
    return Opened(recording, slug(path.stem), {"episode_sha256": sha256_of(path), "build": build_digest()})


def open_game(run: Path, number: int, save_as: Path | None, progress: Progress) -> Opened:
    """Open a game of a match or a gauntlet, and write it to `save_as` as a Kaggle episode."""
    if save_as:
        _check_may_write(save_as)
    stored = stored_game(run, number, progress)
    engine, name = load_engine(load_game(stored.game), progress), f"Game {number} of a match"
    if stored.game == GAME.name:
        recording, content = _ptcg_game(engine, stored, name)
        build = build_digest()
        if save_as:
            with atomic_file(save_as) as file:
                file.write(content)
    elif save_as:
        raise ValuebenchError(
            f"Kaggle's episodes are of ptcg, and this is {stored.game}. Leave out --save-episode."
        )
    else:
        assert stored.states is not None
        teams = told_apart(stored.players)
        hand = played_hand(engine, stored.states, stored.actions.tolist(), teams)
        subject = Subject(game=stored.game, episode=name, version=None, teams=teams, winner=hand.winner)
        recording, build = Recording(subject, [hand]), source_digest(engine.game)
        content = stored.states.tobytes() + repr(teams).encode()
    settings = {"episode_sha256": hashlib.sha256(content).hexdigest(), "build": build}
    return Opened(replace(recording, seat=stored.seat), f"{stored.game}-game-{number}", settings)


def _check_may_write(path: Path) -> None:
    if path.suffix.lower() != ".json" or path.is_dir():
        raise ValuebenchError(f"--save-episode takes the name of a .json file, not {path}.")
    if not path.parent.is_dir():
        raise ValuebenchError(f"There is no folder {path.parent} to write the episode in.")
    if (
        path.exists()
        and RunFolder(path.parent).has_begun
        and not path.read_bytes().startswith(b'{"name":"cabt"')
    ):
        raise ValuebenchError(f"{path} is one of a run's own files. Give --save-episode another name.")


def _ptcg_game(engine: Engine, stored: StoredGame, name: str) -> tuple[Recording, bytes]:
    """Return the game, and its episode as JSON."""
    document, forfeit = stored.episode, Forfeit(*stored.forfeit) if stored.forfeit else None
    if stored.states is not None:
        replies = replies_of(engine, stored.states, stored.actions.tolist())
        document = lay_out(replies, stored.states[0]["cards"]["id"].tolist(), stored.players, forfeit)
    episode = episode_in(document, Path(name))
    # An episode has only three causes of a forfeit, and the match knows the true one.
    recording = recording_of(engine, replace(episode, games=[replace(episode.games[0], forfeit=forfeit)]))
    version = episode.version if stored.episode else None
    subject = replace(recording.subject, version=version, decks=tuple(map(printable, stored.decks)))
    return replace(recording, subject=subject), json.dumps(document, separators=(",", ":")).encode()
