"""A search's options: their names, ranges and defaults, and the search that they describe."""

from bisect import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any, Final, NamedTuple

from valuebench.engine.runner import Runner
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.interface import Env, Guess, Policy
from valuebench.errors import ValuebenchError
from valuebench.nets.net import Net
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.sparse import SparseNetwork
from valuebench.search.argmax import NetworkAlone
from valuebench.search.evaluators import Evaluator, NetworkEvaluator, RulesEvaluator, UniformEvaluator
from valuebench.search.gumbel import MOST_SIMS, Gumbel
from valuebench.search.lines import Planner
from valuebench.search.oneply import OnePly
from valuebench.search.policy import Argmax, Method, Sample, Search
from valuebench.search.puct import Puct
from valuebench.search.refusals import why_not_searchable
from valuebench.search.simulations import Simulations
from valuebench.search.solver import SolvingPuct
from valuebench.search.stepped import SteppedSearch, SteppedSimulations


class _Range(NamedTuple):
    kind: type
    least: float
    most: float


_NUMBERS: Final = {
    "sims": _Range(int, 1, MOST_SIMS),
    "seconds": _Range(float, 0.001, 3600),
    "worlds": _Range(int, 1, 100_000),
    "mix": _Range(float, 0, 1),
    "horizon": _Range(int, 0, 1000),
    "trust": _Range(float, 0, 100),
    "cpuct": _Range(float, 0, 100),
    "fpu": _Range(float, -100, 100),
    "temperature": _Range(float, 0.01, 100),
    "expand": _Range(int, 1, MOST_SIMS),
    "solve": _Range(int, 0, 1),
    "considered": _Range(int, 1, 1000),
    "lines": _Range(int, 0, 1000),
    "scale": _Range(float, 0, 100),
    "noise": _Range(float, 0, 100),
}
_WORDS: Final = {"sees": ("own", "lists", "all")}
_SPELLINGS: Final = {"lambda": "mix", "λ": "mix", "simulations": "sims", "time": "seconds"}
_OF_LEAVES: Final = ("evaluator", "worlds", "mix", "horizon", "rollout", "sees", "known")
OPTIONS: Final = {
    "argmax": ("evaluator",),
    "sample": ("evaluator",),
    "oneply": _OF_LEAVES,
    "puct": ("sims", "seconds", "cpuct", "fpu", "temperature", "expand", "solve", "trust", *_OF_LEAVES),
    "gumbel": ("sims", "seconds", "considered", "lines", "scale", "noise", "trust", *_OF_LEAVES),
}
SHIPPED: Final = "alphamon"  # The evaluator that stands for a game's own weights.
_SIMS_A_SECOND: Final = 4096  # This rough speed sizes a timed search's shards, horizon and lines.
_USUAL_SIMS: Final = {"puct": 48, "gumbel": 256}
# Where a network plays on for some turns, it plays one more from each of these budgets on.
_SIMS_FOR_A_TURN: Final = (16, 256, 1024, 4096)
_SIMS_A_LINE, _FEWEST_LINES, _MOST_LINES = 256, 4, 64
_OWN_POLICIES: Final = ("rules", "plain", "random")
_NETWORK: Final = "network"  # As a rollout, the evaluator's own policy.
# These options take one of the names in any case, or else something of the user's.
_NAMES: Final = {"rollout": (*_OWN_POLICIES, _NETWORK), "evaluator": ("rules", "uniform", SHIPPED)}

EvaluatorLoader = Callable[[Any], Net | Evaluator]  # It loads one by name, file or function.
PolicyLoader = Callable[[Env, Any], Policy]  # It loads any policy for that game.


class _Leaves(NamedTuple):
    """How a search's leaves are made and valued, as the fields of `Simulations` that follow the device."""

    evaluator: Evaluator
    mix: float
    rollout: Policy
    resamples: bool


def _player_of(evaluator: Evaluator) -> NetworkPolicy | None:
    """Return the evaluator's policy, if it is a network that can play inside a kernel."""
    policy = evaluator.net.policy if isinstance(evaluator, NetworkEvaluator) else None
    return NetworkPolicy(policy.compiled) if isinstance(policy, SparseNetwork) else None


@dataclass(frozen=True)
class Agent:
    """The name of a search method with its options, not yet bound to a game."""

    method: str
    options: Mapping[str, Any]

    @property
    def _sims(self) -> int:
        """The simulations of a decision. Under a time budget, that is a rough estimate."""
        if seconds := self.options.get("seconds"):
            return max(1, int(seconds * _SIMS_A_SECOND))
        return int(self.options.get("sims", _USUAL_SIMS.get(self.method, 0)))

    def build(
        self,
        name: str,
        engine: Runner,
        network: EvaluatorLoader,
        guess: Guess | None,
        policies: PolicyLoader | None = None,
    ) -> Search:
        """Return the search for a compiled game. Without `policies`, the rollout is one of the game's own."""
        env, game, option = CompiledEnv(engine), engine.game, self.options.get
        leaves = self._leaves(env, network, policies, game.weights, game.senses.horizon)
        guess = guess if option("sees", "own") == "own" else None
        simulations = Simulations(env, env, *leaves, guess, option("worlds"))
        plans = Planner.of(simulations) is not None
        method, player = self._method(leaves.evaluator, plans=plans), _player_of(leaves.evaluator)
        if player and isinstance(method, Argmax | Sample):
            return NetworkAlone(
                name, method, simulations, replace(player, samples=isinstance(method, Sample))
            )
        return Search(name, method, simulations)

    def build_stepped(self, name: str, env: Env, network: EvaluatorLoader, policies: PolicyLoader) -> Search:
        """Return the search for a game that is not compiled."""
        leaves = self._leaves(env, network, policies)
        simulations = SteppedSimulations(env, env, *leaves, worlds=self.options.get("worlds"))
        return SteppedSearch(name, self._method(leaves.evaluator, solves=not leaves.resamples), simulations)

    def _leaves(
        self,
        env: Env,
        network: EvaluatorLoader,
        policies: PolicyLoader | None,
        weights: Any = None,
        horizon: int = 0,
    ) -> _Leaves:
        option, has_rules = self.options.get, "rules" in env.policies
        weights = None if "trust" in self.options else weights
        source = option("evaluator", weights or ("rules" if has_rules else "uniform"))
        for needed in (option("rollout"), source):
            if needed in _OWN_POLICIES and needed not in env.policies:
                raise ValuebenchError(f"{env.traits.name} has no policy {needed!r} for {self.method} to use.")
        sees_all = option("sees") == "all"
        if refusal := why_not_searchable(env, sees_all=sees_all):
            raise ValuebenchError(refusal)
        if option("solve") and not (sees_all or env.traits.perfect_information):
            raise ValuebenchError("solve=1 is for games that hide nothing from the search.")
        evaluator = self._evaluator(source, network, horizon)
        lacks_values = source == "rules" or (
            isinstance(evaluator, NetworkEvaluator) and not evaluator.net.critic
        )
        mix = option("mix", 1.0 if lacks_values or source == "uniform" else 0.0)
        if lacks_values and mix < 1:
            raise ValuebenchError("Such weights or rules give no values, so mix must be 1.")
        player = _player_of(evaluator)
        rollout = option("rollout", _NETWORK if player else "rules" if has_rules else "random")
        if rollout == _NETWORK and not player:
            raise ValuebenchError("rollout=network takes weights of format 2 as the evaluator.")
        policy: Policy
        if player and rollout == _NETWORK:
            policy = player
        elif rollout in _OWN_POLICIES:
            policy = env.policies[rollout]
        elif policies:
            policy = policies(env, rollout)
        else:
            raise ValuebenchError(f"Here, rollout must be {' or '.join(env.policies)}.")
        return _Leaves(evaluator, mix, policy, not (sees_all or env.traits.perfect_information))

    def _evaluator(self, source: Any, network: EvaluatorLoader, horizon: int) -> Evaluator:
        option = self.options.get
        found: Net | Evaluator
        if source == "rules":
            found = RulesEvaluator(option("trust", 1.5))
        else:
            found = UniformEvaluator() if source == "uniform" else network(source)
        if "trust" in self.options and source != "rules":
            raise ValuebenchError("trust is an option of evaluator=rules.")
        if isinstance(found, Net):
            if horizon and isinstance(found.policy, SparseNetwork):
                horizon += bisect(_SIMS_FOR_A_TURN, self._sims)
            return NetworkEvaluator(found, option("horizon", horizon))
        if "horizon" in self.options:
            raise ValuebenchError("horizon is an option of weights from `valuebench train`.")
        return found

    def _method(self, evaluator: Evaluator, *, solves: bool = False, plans: bool = False) -> Method:
        """Return the algorithm. `solves` is the default of the option `solve`.

        `plans` says that a network plays on for some turns. Its prior is then far surer than it should be
        beside those simulations, and so counts for less.
        """
        plays_on = isinstance(evaluator, RulesEvaluator) or evaluator.horizons[-1] > 0
        option, sims, seconds = self.options.get, self._sims, self.options.get("seconds")
        if self.method == "puct":
            expand, temperature = (
                option("expand", 24 if plays_on else 1),
                option("temperature", 4.0 if plans else 1.0),
            )
            kind, cpuct = (SolvingPuct, 3.0) if option("solve", solves) else (Puct, 1.0 if plans else 2.0)
            return kind(sims, seconds, option("cpuct", cpuct), option("fpu", 0.0), expand, temperature)
        if self.method == "gumbel":
            if option("lines") and not plans:
                raise ValuebenchError(
                    "lines takes a network that plays on to a horizon, in a game that is won or lost."
                )
            affordable = min(sims // _SIMS_A_LINE, _MOST_LINES)
            lines = option("lines", affordable if plans and affordable >= _FEWEST_LINES else 0)
            halving = option("considered", 16), option("scale", 0.08), option("noise", 0.0)
            trusting = 0.5 if plans and "scale" not in self.options else None
            return Gumbel(sims, seconds, *halving, lines=lines, trusting_scale=trusting)
        if self.method == "oneply":
            return OnePly(option("worlds", 16))
        return Sample() if self.method == "sample" else Argmax()


def _checked(name: str, value: Any) -> Any:
    """Return an option's value in its own type, or raise if it is out of range."""
    if name in _NUMBERS:
        kind, least, most = _NUMBERS[name]
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = float("nan")
        if not (isfinite(number) and least <= number <= most and kind(number) == number):
            what = "a whole number" if kind is int else "a number"
            raise ValuebenchError(f"{name} must be {what} from {least:,} to {most:,}, not {value!r}.")
        return kind(number)
    if name in _WORDS and str(value).lower() not in _WORDS[name]:
        raise ValuebenchError(f"{name} must be {' or '.join(_WORDS[name])}, not {value!r}.")
    is_word = name in _WORDS or str(value).lower() in _NAMES.get(name, ())
    return value.lower() if is_word and isinstance(value, str) else value


def names_a_search(text: str) -> bool:
    return text.partition(":")[0].strip().lower() in OPTIONS


def agent(name: str, /, **options: Any) -> Agent:
    """Describe a search, as `agent("puct:sims=48")` or `agent("puct", sims=48)`.

    The options are in docs/reference/search.md.
    """
    if not names_a_search(name):
        raise ValuebenchError(f"There is no search {name!r}. Choose {', '.join(OPTIONS)}.")
    method, _, text = name.partition(":")
    method, checked = method.strip().lower(), {}
    written = [part.partition("=")[::2] for part in text.split(",") if part.strip()]
    for key, value in [*((key, value.strip()) for key, value in written), *options.items()]:
        option = _SPELLINGS.get(key.strip().lower(), key.strip().lower())
        if option not in OPTIONS[method]:
            raise ValuebenchError(
                f"{method} has no option {key.strip()!r}. It has {', '.join(OPTIONS[method])}, "
                f"written as in puct:sims=48,fpu=0.2."
            )
        if option in checked:
            raise ValuebenchError(f"{option} is given twice.")
        checked[option] = _checked(option, value)
    if {"sims", "seconds"} <= checked.keys():
        raise ValuebenchError("Give sims or seconds, not both.")
    return Agent(method, checked)
