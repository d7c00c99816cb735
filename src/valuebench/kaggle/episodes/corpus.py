"""Loads a folder of episodes as the games from which `ceiling` and `train` take their positions."""

import hashlib
import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np

from valuebench.engine.compiler import engine_for
from valuebench.engine.contract import GAME_OVER
from valuebench.engine.layout import Records, dtype_of, take
from valuebench.engine.sources import source_digest
from valuebench.engine.traits import Ints
from valuebench.errors import EpisodeError
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.reading import SUFFIXES, read_episode
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, Shard
from valuebench.runs.progress import Progress

MAX_EPISODES: Final = 50_000
_WORTH_PROCESSES: Final = 32  # Fewer episodes do not repay each process's loading of the engine.
_MOST_NAMED: Final = 3
_PROTOCOL: Final = 2  # Raise it when the same files and rules would give other positions.


class RecordedPlay(NamedTuple):
    choices: list[list[int]]  # For each state, as far as they are known.
    result: int  # As a state has it. A game that left our rules, or was forfeited, has none.


@dataclass(frozen=True)
class Corpus:
    """The distinct games of a folder of episodes, as our engine's states."""

    games: list[bytes]  # Each game's states, compressed: neighbours differ in a few bytes.
    plays: list[RecordedPlay]
    match_sizes: list[int]  # The number of games in each episode.
    notes: list[str]

    @property
    def episodes(self) -> int:
        return len(self.match_sizes)

    @property
    def first_games(self) -> Ints:
        """For each game, the number of its episode's first game."""
        return np.repeat(np.cumsum([0, *self.match_sizes[:-1]]), self.match_sizes)

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(hashlib.sha256(game).digest() for game in self.games)).hexdigest()[:16]

    def states(self, game: int) -> Records:
        return np.frombuffer(zlib.decompress(self.games[game]), dtype_of(Ptcg))


def episode_files(source: Path) -> list[Path]:
    if not source.exists():
        raise EpisodeError(f"There is no folder of episodes {source}.")
    if not source.is_dir():
        return [source]
    found = (path for path in source.rglob("[!.]*") if path.name.lower().endswith(SUFFIXES))
    paths = sorted(path for path in found if not RunFolder(path.parent).has_begun)
    if not paths:
        raise EpisodeError(f"{source} holds no episode: no file ends in {' or '.join(SUFFIXES)}.")
    if len(paths) > MAX_EPISODES:
        raise EpisodeError(f"That is {len(paths):,} episodes, and {MAX_EPISODES:,} is the most.")
    return paths


def _stamp(paths: list[Path]) -> str:
    """Return a digest that changes with any of the files, and with our engine's code and cards."""
    digest = hashlib.sha256(f"{_PROTOCOL} {source_digest(GAME)}".encode() + program().tables.tobytes())
    for path in filter(Path.exists, paths):
        status = path.stat()
        digest.update(repr((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    digest.update(repr(paths).encode())
    return digest.hexdigest()[:16]


def load_corpus(paths: list[Path], folder: RunFolder, workers: int, progress: Progress) -> Corpus:
    """Read the episodes, and cache them in the run folder. The corpus's notes say what was left out."""
    executor, stage = Executor(folder, workers, progress, len(paths) >= _WORTH_PROCESSES), _stamp(paths)
    executor.complete(stage, f"Reading {len(paths):,} episodes", len(paths), partial(_shard, paths))
    rows = [json.loads(shard["row"].item()) for shard in folder.read_shards(stage, len(paths))]
    refusals = [row["refusal"] for row in rows if "refusal" in row]
    usable = [row for row in rows if "games" in row]
    distinct = list({tuple(row["games"]): row for row in usable}.values())
    departures = [each for row in distinct for each in row["departures"]]
    notes = [
        _some("Files left out", refusals),
        _some("Games that leave our rules, and give positions only up to there", departures),
        f"Copies of another episode left out: {len(usable) - len(distinct):,}."
        * (len(usable) > len(distinct)),
    ]
    corpus = Corpus(
        [b64decode(game) for row in distinct for game in row["games"]],
        [RecordedPlay(*play) for row in distinct for play in row["plays"]],
        [len(row["games"]) for row in distinct],
        [*filter(None, notes)],
    )
    if len(corpus.games) < 2:
        fault = f"It takes two games or more, and the episodes give {len(corpus.games)}."
        raise EpisodeError(" ".join([fault, *corpus.notes]))
    return corpus


def _some(heading: str, items: list[str]) -> str:
    more = f" And {len(items) - _MOST_NAMED:,} more." if len(items) > _MOST_NAMED else ""
    return f"{heading}: {len(items):,}. {' '.join(items[:_MOST_NAMED])}{more}" if items else ""


def _shard(paths: list[Path], index: int) -> Shard:
    return {"row": np.array(json.dumps(_read(paths[index])).encode())}


def _read(path: Path) -> dict[str, Any]:
    try:
        games = follow(engine_for(GAME), read_episode(path))
    except EpisodeError as error:
        return {"refusal": " ".join(str(error).split())}
    prompts = [take(game.states, np.flatnonzero(game.states["seat"] != GAME_OVER)) for game in games]
    return {
        "games": [b64encode(zlib.compress(states.tobytes())).decode() for states in prompts if len(states)],
        "plays": [
            (game.choices, int(game.states["result"][-1]))
            for game, states in zip(games, prompts, strict=True)
            if len(states)
        ],
        "departures": [f"{path.name} at step {game.departure.step}." for game in games if game.departure],
    }
