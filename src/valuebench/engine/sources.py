"""Hashes all that a game's machine code is made from, to name its cache."""

import hashlib
import sys
import uuid
from functools import cache
from types import FunctionType
from typing import Any, Final

import numba
import numpy as np

from valuebench.engine.contract import Game, Rules
from valuebench.engine.jit import COMPILED_FILES, COMPILED_FUNCTIONS
from valuebench.engine.layout import dtype_of
from valuebench.errors import GameError
from valuebench.provenance.identity import Identity
from valuebench.provenance.places import PACKAGE, is_ours

_ENGINE: Final = PACKAGE / "engine"
# The engine's files that hold compiled code, or shape it.
_ENGINE_FILES: Final = (
    *(f"{name}.py" for name in ("compiler", "contract", "defaults", "kernels", "lane", "layout")),
    *(f"{name}.py" for name in ("one_thread", "random", "turns", "jit/*")),
)
_ENCODING_FOLDER: Final = "encoding"  # In one of our games. Only the networks' kernels are made from it.

_first_digests: dict[FunctionType, str] = {}


def _rules(game: Game) -> dict[str, FunctionType]:
    names = (name for name in vars(Rules) if not name.startswith("_"))
    return {name: getattr(game.rules, name) for name in names if game.defines(name)}


def is_built_in(game: Game) -> bool:
    """Say whether all of the game's code is ours, its tables and starting states included."""
    functions = [*_rules(game).values(), *filter(None, (game.fill_tables, game.blanks))]
    uncached = (
        each if hasattr(each, "__code__") else getattr(each, "__wrapped__", each) for each in functions
    )
    return all(hasattr(each, "__code__") and is_ours(each.__code__.co_filename) for each in uncached)


@cache
def source_digest(game: Game) -> str:
    """Digest the engine's files, those of our games, and the user's rules by value with all that they use.

    Numba's own cache would miss a change to a callee or a constant in another file.
    """
    layouts = [dtype_of(each).descr for each in (game.state, game.view, game.option, game.summary)]
    rules = Identity(_rules(game), layouts, game.tables and dtype_of(game.tables).descr)
    return _digest_with_our_files(rules, but=_ENCODING_FOLDER)


def tables_digest(game: Game) -> str:
    """Digest the code and data from which one of our games may fill its tables, such as its cards."""
    paths = (PACKAGE / "games" / game.name).rglob("*")
    files = sorted(path for path in paths if path.suffix in (".py", ".csv", ".json"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def value_digest(value: Any) -> str:
    """Digest a user's functions by value, and ours by the files of their game."""
    return _digest_with_our_files(Identity(value))


@cache
def engine_digest() -> str:
    """Digest what shapes all compiled code: the compiler's version, and the engine's files."""
    build = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK, __file__)
    files = sorted(path for pattern in _ENGINE_FILES for path in _ENGINE.glob(pattern))
    return hashlib.sha256(repr(build).encode() + b"".join(path.read_bytes() for path in files)).hexdigest()


def _digest_with_our_files(identity: Identity, but: str = "") -> str:
    digest = hashlib.sha256(
        f"{engine_digest()}{uuid.uuid4() if identity.doubt else identity.digest}".encode()
    )
    compiled_files = {path.resolve() for path in COMPILED_FILES}
    parents = (folder for path in identity.our_files for folder in path.resolve().parents)
    games = {folder for folder in parents if folder.parent == PACKAGE / "games"}
    folders = games | {path.parent for path in compiled_files if any(map(path.is_relative_to, games))}
    for source in sorted(
        source for folder in folders if folder.name != but for source in folder.glob("*.py")
    ):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def check_is_unchanged(game: Game) -> None:
    """Refuse rules whose constants have changed in this process, since Numba compiles a function once."""
    for function in COMPILED_FUNCTIONS.intersection(Identity(_rules(game)).functions):
        digest = Identity(function).digest
        if _first_digests.setdefault(function, digest) != digest:
            raise GameError(
                f"Something that `{function.__name__}` uses has changed since it was compiled, and compiled "
                "code keeps the old value. Define the game's functions and its Game again."
            )
