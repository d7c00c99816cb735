"""Measure how much of a game's outcome any value function could learn, before you train one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from valuebench.errors import (
    DeckError,
    DeviceError,
    EpisodeError,
    GameError,
    RunError,
    TableError,
    ValuebenchError,
    WeightsError,
)

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "AtlasResult",
    "AuditResult",
    "Battle",
    "BenchResult",
    "Bracket",
    "BundleResult",
    "CardsResult",
    "CeilingResult",
    "CheckResult",
    "ComparisonResult",
    "CriticsResult",
    "DeckError",
    "DecksResult",
    "DeviceError",
    "DeviceParityResult",
    "EpisodeError",
    "Estimate",
    "EvolveResult",
    "Game",
    "GameError",
    "LadderResult",
    "MatchResult",
    "Normal",
    "ParityResult",
    "PpoResult",
    "RatingsResult",
    "ReanalyzeResult",
    "ReviewResult",
    "RunError",
    "SavedSnapshots",
    "SearchLadderResult",
    "TableError",
    "TrainResult",
    "ValuebenchError",
    "VectorEnv",
    "WeightsError",
    "ablate",
    "agent",
    "analyze",
    "atlas",
    "audit",
    "battle",
    "bench",
    "bundle",
    "cards",
    "ceiling",
    "ceiling_callback",
    "check",
    "cluster",
    "compare_critics",
    "crossvalidate",
    "decks",
    "evolve",
    "gauntlet",
    "gymnasium_env",
    "gymnasium_vector_env",
    "ladder",
    "load_game",
    "load_snapshots",
    "match",
    "nash",
    "parity",
    "pettingzoo_env",
    "ppo",
    "reanalyze",
    "review",
    "sb3_vector_env",
    "search_ladder",
    "searcher",
    "train",
    "vector_env",
]

if TYPE_CHECKING:
    from valuebench.api.analyze import analyze
    from valuebench.api.atlas import AtlasResult, atlas
    from valuebench.api.audit import AuditResult, audit
    from valuebench.api.bundle import BundleResult, bundle
    from valuebench.api.callback import ceiling_callback
    from valuebench.api.cards import CardsResult, DecksResult, battle, cards, decks
    from valuebench.api.ceiling import ceiling
    from valuebench.api.check import CheckResult, check
    from valuebench.api.clusters import cluster
    from valuebench.api.envs import (
        gymnasium_env,
        gymnasium_vector_env,
        pettingzoo_env,
        sb3_vector_env,
        searcher,
        vector_env,
    )
    from valuebench.api.gauntlet import RatingsResult, gauntlet, nash
    from valuebench.api.ladder import LadderResult, ladder
    from valuebench.api.match import MatchResult, match
    from valuebench.api.names import load_game
    from valuebench.api.parity import DeviceParityResult, ParityResult, parity
    from valuebench.api.ppo import PpoResult, ppo
    from valuebench.api.result import CeilingResult
    from valuebench.api.review import ReviewResult, review
    from valuebench.api.train import TrainResult, train
    from valuebench.benchmarks.bench import BenchResult, bench
    from valuebench.engine.contract import Game
    from valuebench.envs.distributions import Normal
    from valuebench.envs.vector import VectorEnv
    from valuebench.experiments.compare_critics import ComparisonResult, compare_critics
    from valuebench.experiments.critics import CriticsResult, ablate, crossvalidate
    from valuebench.experiments.evolve import EvolveResult, evolve
    from valuebench.experiments.reanalyze import ReanalyzeResult, reanalyze
    from valuebench.experiments.search_ladder import SearchLadderResult, search_ladder
    from valuebench.kaggle.formats.battle import Battle
    from valuebench.measure.export import SavedSnapshots, load_snapshots
    from valuebench.search.config import Agent, agent
    from valuebench.stats.estimate import Bracket, Estimate

# Imported on first use, so that `valuebench --help` waits for neither Numba nor pandas.
_EXPORTS = {
    "search.config": ("Agent", "agent"),
    "api.analyze": ("analyze",),
    "api.atlas": ("AtlasResult", "atlas"),
    "api.audit": ("AuditResult", "audit"),
    "api.bundle": ("BundleResult", "bundle"),
    "api.callback": ("ceiling_callback",),
    "api.cards": ("CardsResult", "DecksResult", "battle", "cards", "decks"),
    "api.ceiling": ("ceiling",),
    "api.check": ("CheckResult", "check"),
    "api.clusters": ("cluster",),
    "api.envs": (
        "gymnasium_env",
        "gymnasium_vector_env",
        "pettingzoo_env",
        "sb3_vector_env",
        "searcher",
        "vector_env",
    ),
    "api.gauntlet": ("RatingsResult", "gauntlet", "nash"),
    "api.ladder": ("LadderResult", "ladder"),
    "api.match": ("MatchResult", "match"),
    "api.names": ("load_game",),
    "api.parity": ("DeviceParityResult", "ParityResult", "parity"),
    "api.ppo": ("PpoResult", "ppo"),
    "api.result": ("CeilingResult",),
    "api.review": ("ReviewResult", "review"),
    "api.train": ("TrainResult", "train"),
    "benchmarks.bench": ("BenchResult", "bench"),
    "engine.contract": ("Game",),
    "envs.distributions": ("Normal",),
    "envs.vector": ("VectorEnv",),
    "experiments.compare_critics": ("ComparisonResult", "compare_critics"),
    "experiments.critics": ("CriticsResult", "ablate", "crossvalidate"),
    "experiments.evolve": ("EvolveResult", "evolve"),
    "experiments.reanalyze": ("ReanalyzeResult", "reanalyze"),
    "experiments.search_ladder": ("SearchLadderResult", "search_ladder"),
    "kaggle.formats.battle": ("Battle",),
    "measure.export": ("SavedSnapshots", "load_snapshots"),
    "stats.estimate": ("Bracket", "Estimate"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'valuebench' has no attribute {name!r}")
    return getattr(import_module(f"valuebench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
