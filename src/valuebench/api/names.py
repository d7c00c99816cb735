"""Turns GAME and AGENT names into a simulator."""

import ast
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from valuebench.api.decks import seat_decks
from valuebench.api.factories import Factory, as_factory, carrying_registration, is_gymnasium_id, name_of
from valuebench.api.files import file_digest, is_file_name, load_from_file, short_name
from valuebench.api.searches import as_search, build_search, search_for, with_files_read
from valuebench.engine.compiler import Engine, engine_for, is_cached
from valuebench.engine.contract import Game
from valuebench.engine.sources import check_is_unchanged, is_built_in
from valuebench.envs.compiled.env import CompiledEnv, policies_of
from valuebench.envs.interface import Env, Policy
from valuebench.envs.policies import BatchedPolicy
from valuebench.envs.python.plain_class import ClassGame
from valuebench.envs.sb3 import frozen_if_model, is_model, model_of
from valuebench.envs.simulator import CompiledSimulator, Simulator
from valuebench.errors import ValuebenchError, describe, lacking
from valuebench.provenance.inputs import Source, depend_on
from valuebench.runs.progress import Progress
from valuebench.search.config import OPTIONS, Agent

GAMES = ("mahjong", "ptcg", "leduc")
_FORMS = (
    "mahjong, ptcg, leduc, riichi, openspiel:NAME, pgx:NAME, pettingzoo:NAME, gymnasium:ID or file.py:Name"
)


def load_game(game: str | Game) -> Game:
    """Return the compiled game of that name. Its `unpack` names the columns of an observation."""
    if isinstance(game, Game):
        return game
    if game.lower() not in GAMES:
        raise ValuebenchError(f"There is no game {game!r}. Write {_FORMS}.")
    found: Game = importlib.import_module(f"valuebench.games.{game.lower()}").GAME
    return found


def load_engine(game: Game, progress: Progress) -> Engine:
    """Return the game's engine, and tell the user if it has to be compiled first."""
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
    game, policy = as_factory(game) or game, frozen_if_model(policy)
    if isinstance(game, str) and not _family_of(game) and not is_file_name(game) and is_gymnasium_id(game):
        game = f"gymnasium:{game}"
    seating, source = seat_decks(game, decks), Source()
    with source.loading():
        for given in (game, policy):
            is_ours = isinstance(given, Game) and is_built_in(given)
            if not (is_ours or given is None or isinstance(given, str | Agent)):
                depend_on(given)
        simulator = _build(game, policy, progress or Progress(shown=False), declared or {})
    simulator.source = source
    env = simulator.env
    if seating and isinstance(env, CompiledEnv):
        env.blanks, env.decks = seating.blanks(), seating.description
    changes = dict(declared or {})
    if isinstance(game, str) and is_file_name(game) and not _family_of(game):
        changes["version"] = file_digest(game)
    if changes:
        env.traits = replace(env.traits, **changes)
    if (search := as_search(policy)) and isinstance(env, CompiledEnv):
        env.check_chance()  # A search would read a deck that is not redrawn.
        policy = with_files_read(search, env.engine.game)
    policy = model_of(simulator.policy) or policy  # Its file might train another model if it were run again.
    recipe = partial(load_simulator, game, policy, declared, decks=seating.decks if seating else ())
    simulator.recipe = carrying_registration(game, recipe) if isinstance(game, str) else recipe
    return run_past_time_limits(simulator, horizon)


def run_past_time_limits(simulator: Simulator, horizon: int | None) -> Simulator:
    """Let the simulator's games run so many decisions past a time limit, in workers too. Return it."""
    if horizon:
        simulator.env.run_past_time_limits(horizon)
        recipe: Callable[..., Simulator] = simulator.recipe
        simulator.recipe = partial(recipe, horizon=horizon)
    return simulator


def trained_discount(simulator: Simulator) -> float:
    """Return the discount of the model that plays, or 1 for any other policy."""
    return model.rollouts.gamma if (model := model_of(simulator.policy)) else 1.0


def _family_of(name: str) -> str | None:
    return family if (family := name.partition(":")[0].lower()) in _FAMILIES else None


def load_compiled(
    game: Any, user: str, progress: Progress, policy: Any = None, decks: Any = ()
) -> CompiledSimulator:
    """Load a game that must be a compiled one. `user` names the command that needs it, for the error."""
    simulator = load_simulator(game, policy, progress=progress, decks=decks)
    if not isinstance(simulator, CompiledSimulator):
        raise ValuebenchError(f"{user} takes a compiled game, such as ptcg, mahjong or leduc.")
    return simulator


def _build(game: Any, policy: Any, progress: Progress, declared: dict[str, Any]) -> Simulator:
    family, _, spec = game.partition(":") if isinstance(game, str) else ("", "", game)
    family = family.lower()
    if isinstance(game, str) and family not in _FAMILIES:
        game = load_from_file(game) if is_file_name(game) else load_game(game)
    if hasattr(game, "new_initial_state"):
        family, spec = "openspiel", game
    elif factory := as_factory(game):
        family, spec = "gymnasium", factory
    if family in _FAMILIES:
        with needing(family):
            return _seated(_FAMILIES[family](spec), policy, declared)
    if isinstance(game, type):
        return _seated(ClassGame(game), policy, declared)
    if not isinstance(game, Game):
        raise ValuebenchError(
            f"{short_name(game)} is no game: give a class, a `valuebench.Game`, an OpenSpiel game, or an "
            "environment or a function that makes one."
        )
    if search := as_search(policy):
        engine = load_engine(game, progress)
        return CompiledSimulator(engine, build_search(search, engine, load_policy))
    given = _loaded(policy)
    if is_model(given):
        engine = load_engine(game, progress)
        return CompiledSimulator(engine, given.policy_in(CompiledEnv(engine)))
    chosen = _named_policy(policies_of(game), policy, given)  # This refuses a wrong name before compiling.
    return CompiledSimulator(load_engine(game, progress), chosen)


@contextmanager
def needing(family: str) -> Iterator[None]:
    """Turn a failure to load a family's library or game into a clear error."""
    try:
        yield
    except ValuebenchError:
        raise
    except ModuleNotFoundError as error:
        if family == "gymnasium" and error.name != family:  # Our extra holds no environment's own library.
            raise ValuebenchError(f"The environment needs the module {error.name}. Install it.") from error
        raise lacking(error.name, family) from error
    except Exception as error:
        raise ValuebenchError(f"Loading the game raised {describe(error)[:400]}") from error


def _seated(env: Env, policy: Any, declared: dict[str, Any]) -> Simulator:
    env.traits = replace(env.traits, **declared)  # A search needs to know whether the game hides anything.
    return Simulator(env, load_policy(env, policy))


def load_policy(env: Env, policy: Any) -> Policy:
    """Return the policy that a name, a function or a model stands for in that game."""
    if search := as_search(policy):
        return search_for(search, env, load_policy)
    given = _loaded(policy)
    if is_model(given):
        played: Policy = given.policy_in(env)
        return played
    if env.traits.name.startswith("openspiel:"):
        from valuebench.envs import openspiel

        assert isinstance(env, openspiel.SpielEnv)
        is_cfr = isinstance(policy, str) and policy.lower() == "cfr"
        if adopted := openspiel.adopt(env, short_name(policy), openspiel.solve(env) if is_cfr else given):
            return adopted
    return _named_policy(env.policies, policy, given)


def _loaded(policy: Any) -> Any:
    is_in_file = isinstance(policy, str) and is_file_name(policy)
    return load_from_file(policy) if is_in_file else frozen_if_model(policy)


def _named_policy(own: dict[str, Policy], policy: Any, loaded: Any) -> Policy:
    """Return one of the game's own policies, by default the first, or else the user's batched function."""
    if policy is None:
        return next(iter(own.values()))
    if isinstance(policy, str) and not is_file_name(policy):
        if policy.lower() not in own:
            names = ", ".join([*own, *OPTIONS])
            raise ValuebenchError(f"This game has no policy {policy!r}. Choose {names} or file.py:name.")
        return own[policy.lower()]
    if not callable(loaded):
        raise ValuebenchError(
            f"{short_name(policy)} must be a function from observations and masks to probabilities, or a "
            "Stable-Baselines3 model."
        )
    return BatchedPolicy(short_name(policy), loaded)


def _openspiel(game: Any) -> Env:
    from valuebench.envs.openspiel import SpielEnv

    return SpielEnv(game)


def _pgx(name: str) -> Env:
    from valuebench.envs.pgx import PgxEnv

    return PgxEnv(name)


def _riichi(rest: str) -> Env:
    from valuebench.envs.riichi import RiichiGame

    if rest:
        raise ValuebenchError("riichi takes no parameters.")
    return RiichiGame()


def _environment(family: str, text: str | Factory) -> Env:
    """Load a factory, an ID or `file.py:maker`, with any options as in `FrozenLake-v1(is_slippery=False)`."""
    from valuebench.envs import farama

    if isinstance(text, Factory):
        return farama.gymnasium_game(name_of(text), text, {})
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
    if not is_file_name(target):
        return make(name, target, options)
    found = load_from_file(target)
    return make(name, as_factory(found) or Factory(found), options)


_FAMILIES: dict[str, Callable[[Any], Env]] = {
    "openspiel": _openspiel,
    "pgx": _pgx,
    "riichi": _riichi,
    "gymnasium": partial(_environment, "gymnasium"),
    "pettingzoo": partial(_environment, "pettingzoo"),
}
