"""Turns GAME and AGENT names into a simulator."""

import ast
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from valuebench.adapters import stepwise
from valuebench.adapters.python_class import ClassGame
from valuebench.adapters.stepwise import StepwiseSimulator
from valuebench.agents.settings import OPTIONS, Agent
from valuebench.api.decks import seat_decks
from valuebench.api.files import file_digest, is_file_name, load_from_file, short_name
from valuebench.api.searches import as_search, build_search, with_files_read
from valuebench.engine.compiled import CompiledSimulator
from valuebench.engine.compiler import Engine, engine_for, is_cached
from valuebench.engine.contract import Game
from valuebench.engine.policy import PLAIN, RANDOM, RULES, UNIFORM, BatchedPolicy
from valuebench.engine.simulator import Simulator
from valuebench.engine.sources import check_is_unchanged, is_built_in
from valuebench.errors import ValuebenchError, describe, lacking
from valuebench.provenance.inputs import Source, depend_on
from valuebench.runs.progress import Progress

GAMES = ("mahjong", "ptcg", "leduc")
_FORMS = (
    "mahjong, ptcg, leduc, riichi, openspiel:NAME, pgx:NAME, pettingzoo:NAME, gymnasium:ID or file.py:Name"
)

Known = TypeVar("Known")


def load_game(game: str | Game) -> Game:
    """The compiled game of that name. Its `unpack` names the columns of an observation."""
    if isinstance(game, Game):
        return game
    if game.lower() not in GAMES:
        raise ValuebenchError(f"There is no game {game!r}. Write {_FORMS}.")
    found: Game = importlib.import_module(f"valuebench.games.{game.lower()}").GAME
    return found


def load_engine(game: Game, progress: Progress) -> Engine:
    check_is_unchanged(game)
    if not is_cached(game):
        seconds = game.compile_seconds
        progress.say(f"Compiling {game.name} to machine code. It takes up to {seconds} seconds, this once.")
        with progress.waiting("Compiling"):
            return engine_for(game)
    was_loaded = engine_for.cache_info().misses
    engine = engine_for(game)
    if engine_for.cache_info().misses == was_loaded and not is_built_in(game):
        engine.refill_tables()  # What they are read from may have changed since the last call.
    return engine


def load_simulator(
    game: Any,
    policy: Any = None,
    declared: dict[str, Any] | None = None,
    progress: Progress | None = None,
    decks: Any = (),
    horizon: int | None = None,
) -> Simulator:
    """Return the game with its policy, which by default is `rules`, or else `random`.

    `declared` overrides the game's traits. With a `horizon`, play runs so many decisions past a time limit.
    """
    seating, source = seat_decks(game, decks), Source()
    with source.loading():
        for given in (game, policy):
            if not (
                given is None
                or isinstance(given, str | Agent)
                or (isinstance(given, Game) and is_built_in(given))
            ):
                depend_on(given)
        simulator = _build(game, policy, progress or Progress(shown=False))
    simulator.source = source
    if seating and isinstance(simulator, CompiledSimulator):
        simulator.blanks, simulator.decks = seating.blanks(), seating.description
    changes = dict(declared or {})
    if isinstance(game, str) and is_file_name(game) and game.partition(":")[0].lower() not in _FAMILIES:
        changes["version"] = file_digest(game)
    if changes:
        simulator.traits = replace(simulator.traits, **changes)
    if horizon:
        simulator.run_past_time_limits(horizon)
    if (search := as_search(policy)) and isinstance(simulator, CompiledSimulator):
        simulator.check_chance()  # A search would read a deck that is not redrawn.
        policy = with_files_read(search, simulator.engine.game)
    simulator.recipe = partial(
        load_simulator, game, policy, declared, decks=seating.decks if seating else (), horizon=horizon
    )
    return simulator


def load_compiled(game: Any, user: str, progress: Progress) -> CompiledSimulator:
    """`user` names what needs it."""
    simulator = load_simulator(game, progress=progress)
    if not isinstance(simulator, CompiledSimulator):
        raise ValuebenchError(f"{user} takes a compiled game, such as ptcg, mahjong or leduc.")
    return simulator


def _build(game: Any, policy: Any, progress: Progress) -> Simulator:
    if isinstance(game, str):
        family, _, rest = game.partition(":")
        if family.lower() in _FAMILIES:
            with needing(family.lower()):
                return _FAMILIES[family.lower()](rest, policy)
        game = load_from_file(game) if is_file_name(game) else load_game(game)
    if isinstance(game, Game):
        rules, plain = RULES if game.defines("expert") else None, PLAIN if game.defines("plain") else None
        if search := as_search(policy):
            engine = load_engine(game, progress)
            return CompiledSimulator(engine, build_search(search, engine))
        player = _policy(policy, {"rules": rules, "random": RANDOM, "plain": plain}, searches=True)
        return CompiledSimulator(load_engine(game, progress), player)
    if hasattr(game, "new_initial_state"):
        with needing("openspiel"):
            return _openspiel(game, policy)
    if isinstance(game, type):
        return StepwiseSimulator(ClassGame(game), _policy(policy, {"random": stepwise.RANDOM}))
    raise ValuebenchError(
        f"{short_name(game)} is no game: give a class, a `valuebench.Game` or an OpenSpiel game."
    )


@contextmanager
def needing(family: str) -> Iterator[None]:
    try:
        yield
    except ValuebenchError:
        raise
    except ModuleNotFoundError as error:
        raise lacking(error.name, family) from error
    except Exception as error:
        raise ValuebenchError(f"Loading the game raised {describe(error)[:400]}") from error


def _policy(
    policy: Any, known: dict[str, Known | None], loaded: Any = None, *, searches: bool = False
) -> Known | BatchedPolicy:
    """`known` holds the game's own policies, the default first."""
    available = {name: each for name, each in known.items() if each is not None}
    if policy is None:
        return next(iter(available.values()))
    if as_search(policy):
        raise ValuebenchError("A search takes a compiled game, such as ptcg, mahjong or leduc.")
    if isinstance(policy, str) and not is_file_name(policy):
        if policy.lower() not in available:
            names = [*available, *(OPTIONS if searches else ())]
            raise ValuebenchError(
                f"This game has no policy {policy!r}. Choose {', '.join(names)} or file.py:name."
            )
        return available[policy.lower()]
    function = loaded or (load_from_file(policy) if isinstance(policy, str) else policy)
    if not callable(function):
        raise ValuebenchError(
            f"{short_name(policy)} must be a function from observations and masks to probabilities."
        )
    return BatchedPolicy(short_name(policy), function)


def _openspiel(name: Any, policy: Any) -> Simulator:
    from valuebench.adapters import openspiel

    game = openspiel.SpielGame(name)
    given = load_from_file(policy) if isinstance(policy, str) and is_file_name(policy) else policy
    if isinstance(policy, str) and policy.lower() == "cfr":
        given = openspiel.solve(game)
    if adopted := openspiel.adopt(game, short_name(policy), given):
        return openspiel.SpielSimulator(game, *adopted)
    known = {"rules": openspiel.expert_for(game), "random": stepwise.RANDOM}
    return openspiel.SpielSimulator(game, _policy(policy, known, given))


def _pgx(name: str, policy: Any) -> Simulator:
    from valuebench.adapters import pgx

    return pgx.PgxSimulator(name, _policy(policy, {"random": UNIFORM}))


def _riichi(rest: str, policy: Any) -> Simulator:
    from valuebench.adapters import riichi

    if rest:
        raise ValuebenchError("riichi takes no parameters.")
    return StepwiseSimulator(
        riichi.RiichiGame(), _policy(policy, {"rules": riichi.RULES, "random": stepwise.RANDOM})
    )


def _environment(family: str, text: str, policy: Any) -> Simulator:
    """`text` is an ID or `file.py:maker`, with any options as in `FrozenLake-v1(is_slippery=False)`."""
    from valuebench.adapters import farama

    target, bracket, arguments = text.partition("(")
    try:
        call = ast.parse(f"f({arguments}" if bracket else "f()", mode="eval").body
        if not isinstance(call, ast.Call) or call.args:
            raise ValueError(arguments)
        options = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError):
        raise ValuebenchError(
            f"Write the options of {target} as in {target}(size=8, name='a', flag=True)."
        ) from None
    make = farama.gymnasium_game if family == "gymnasium" else farama.pettingzoo_game
    name = f"{family}:{short_name(target)}{bracket}{arguments}"
    game = make(name, load_from_file(target) if is_file_name(target) else target, options)
    if table := game.table():
        return farama.TabularSimulator(game.traits, table, _policy(policy, {"random": UNIFORM}))
    return StepwiseSimulator(game, _policy(policy, {"random": stepwise.RANDOM}))


_FAMILIES: dict[str, Callable[[str, Any], Simulator]] = {
    "openspiel": _openspiel,
    "pgx": _pgx,
    "riichi": _riichi,
    "gymnasium": partial(_environment, "gymnasium"),
    "pettingzoo": partial(_environment, "pettingzoo"),
}
