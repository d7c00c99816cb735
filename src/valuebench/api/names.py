"""Turns GAME and AGENT names into objects."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from valuebench.engine.compiler import Engine, engine_for, is_cached
from valuebench.engine.contract import Game
from valuebench.engine.policy import RANDOM, RULES, BatchedPolicy, Policy, PolicyFunction
from valuebench.errors import ValuebenchError
from valuebench.runs.progress import Progress

GAMES = ("mahjong", "leduc")
_POLICIES = {policy.name: policy for policy in (RULES, RANDOM)}


def load_game(game: str | Game) -> Game:
    """The game of that name. Its `unpack` names the columns of an observation."""
    if isinstance(game, Game):
        return game
    if game.lower() not in GAMES:
        raise ValuebenchError(
            f"There is no game {game!r}. Choose {' or '.join(GAMES)}, or `analyze` a table of its replays."
        )
    found: Game = importlib.import_module(f"valuebench.games.{game.lower()}").GAME
    return found


def load_engine(game: Game, progress: Progress) -> Engine:
    if not is_cached(game):
        progress.say(f"Compiling {game.name} to machine code. It takes up to half a minute, this once.")
    return engine_for(game)


def load_policy(policy: str | PolicyFunction) -> Policy:
    if callable(policy):
        return BatchedPolicy(getattr(policy, "__name__", type(policy).__name__), policy)
    if policy.lower() in _POLICIES:
        return _POLICIES[policy.lower()]
    file, _, name = policy.rpartition(":")
    if not file.endswith(".py"):
        raise ValuebenchError(f"There is no policy {policy!r}. Choose rules, random or file.py:name.")
    function = _load_from_file(Path(file).expanduser(), name)
    if not callable(function):
        raise ValuebenchError(f"{policy} must be a function from observations and masks to probabilities.")
    return BatchedPolicy(f"{Path(file).name}:{name}", function)


def _load_from_file(path: Path, name: str) -> Any:
    if not path.is_file():
        raise ValuebenchError(f"There is no file {path}.")
    spec = importlib.util.spec_from_file_location(f"valuebench_user_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # As for a script, the file may import its neighbours.
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise ValuebenchError(f"Importing {path} raised {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ValuebenchError(f"{path} defines no {name!r}.")
    return getattr(module, name)
