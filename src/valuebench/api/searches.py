"""Turns an AGENT name such as `puct:sims=48` into a search."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from valuebench.api.decks import as_sources, seat_decks
from valuebench.api.files import is_file_name, load_from_file, short_name
from valuebench.api.weights import load_weights, names_weights, weights_name
from valuebench.arena.returns import sums_to_zero
from valuebench.engine.contract import Game
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.interface import Env
from valuebench.errors import ValuebenchError
from valuebench.nets.net import Net
from valuebench.provenance.inputs import depend_on
from valuebench.search.config import SHIPPED, Agent, PolicyLoader, agent, names_a_search
from valuebench.search.evaluators import FunctionEvaluator
from valuebench.search.policy import Search
from valuebench.search.stepped import GeneralSumEvaluator

if TYPE_CHECKING:
    from valuebench.games.ptcg.decks.deck import Deck


def as_search(policy: Any) -> Agent | None:
    if isinstance(policy, Agent):
        return policy
    return agent(policy) if isinstance(policy, str) and names_a_search(policy) else None


def check_is_blind(search: Agent | None) -> None:
    """Refuse a search that sees hidden cards, since the official engine shows none."""
    if search and search.options.get("sees", "own") != "own":
        raise ValuebenchError("The official engine shows no hidden card. Leave out `sees`.")


def name_of(search: Agent) -> str:
    """Return the search's name with its options, and without any path."""

    def spelt(name: str, value: Any) -> str:
        if name == "evaluator" and names_weights(value):
            return weights_name(value)
        if isinstance(value, Agent):
            return f"({name_of(value)})"
        if name == "known":
            return f"{len(_added_lists(search))} lists"
        if isinstance(value, float):
            return f"{value:g}"
        return str(value) if isinstance(value, int) else short_name(value)

    options = ",".join(f"{name}={spelt(name, value)}" for name, value in search.options.items())
    return f"{search.method}:{options}" if options else search.method


def _evaluator(game: Game, source: Any) -> Net | FunctionEvaluator:
    if isinstance(source, Net) or names_weights(source):
        net = source if isinstance(source, Net) else load_weights(game, source)
        if isinstance(source, Net) or source not in (SHIPPED, game.weights):
            depend_on(net.digest)
        return net
    return FunctionEvaluator(
        short_name(source), _function(source, "alphamon, rules, uniform, FILE.safetensors")
    )


def _stepped_evaluator(env: Env, source: Any) -> FunctionEvaluator:
    if isinstance(source, Net) or names_weights(source):
        raise ValuebenchError(f"Our weights are for compiled games, and {env.traits.name} is none.")
    function = _function(source, "rules, uniform" if "rules" in env.policies else "uniform")
    kind = FunctionEvaluator if env.traits.seats == 2 and sums_to_zero(env) else GeneralSumEvaluator
    return kind(short_name(source), function)


def _function(source: Any, others: str) -> Callable[..., Any]:
    function = load_from_file(source) if isinstance(source, str) and is_file_name(source) else source
    depend_on(function)
    if not callable(function):
        raise ValuebenchError(f"There is no evaluator {source!r}. Choose {others} or file.py:name.")
    return cast("Callable[..., Any]", function)


def _added_lists(search: Agent) -> list["Deck"]:
    sources = as_sources(search.options.get("known", ()))
    seating = seat_decks("ptcg", sources) if sources else None
    return seating.decks if seating else []


def with_files_read(search: Agent, game: Game) -> Agent:
    """Return the search with its weights and lists loaded, since a worker may lack them or find others."""
    read: dict[str, Any] = {"known": _added_lists(search)} if "known" in search.options else {}
    if names_weights(evaluator := search.options.get("evaluator")):
        read["evaluator"] = load_weights(game, evaluator)
    return Agent(search.method, {**search.options, **read})


def known_lists(search: Agent | None) -> list[tuple[int, ...]]:
    from valuebench.games.ptcg.decks.deck import shipped_decks

    return [deck.cards for deck in (*shipped_decks(), *(_added_lists(search) if search else ()))]


def build_search(search: Agent, engine: Runner, policies: PolicyLoader | None = None) -> Search:
    """Return the search for a compiled game. `policies` loads a rollout that is not the game's own."""
    guess = None
    _depend_on_rollout(search)
    if engine.game.name == "ptcg":
        from valuebench.games.ptcg.belief.guessing import DeckGuesser

        if added := _added_lists(search):
            depend_on([deck.cards for deck in added])
        guess = DeckGuesser(known_lists(search))
    else:
        _refuse_known(search)
    return search.build(name_of(search), engine, partial(_evaluator, engine.game), guess, policies)


def search_for(search: Agent, env: Env, policies: PolicyLoader) -> Search:
    """Return the search for a game of any kind."""
    if isinstance(env, CompiledEnv):
        return build_search(search, env.engine, policies)
    _refuse_known(search)
    _depend_on_rollout(search)
    return search.build_stepped(name_of(search), env, partial(_stepped_evaluator, env), policies)


def _depend_on_rollout(search: Agent) -> None:
    """Count a rollout that was given as an object among the run's inputs. A file counts when it is loaded."""
    if not isinstance(rollout := search.options.get("rollout", ""), str | Agent):
        depend_on(rollout)


def _refuse_known(search: Agent) -> None:
    if "known" in search.options:
        raise ValuebenchError("known is for ptcg only.")
