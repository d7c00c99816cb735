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
    "check",
    "cluster",
    "compare_critics",
    "crossvalidate",
    "decks",
    "evolve",
    "gauntlet",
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
    "search_ladder",
    "searcher",
    "train",
    "vector_env",
]

if TYPE_CHECKING:
    from valuebench.agents.settings import Agent, agent
    from valuebench.api.analyze import analyze
    from valuebench.api.atlas import AtlasResult, atlas
    from valuebench.api.audit import AuditResult, audit
    from valuebench.api.bench import BenchResult, bench
    from valuebench.api.bundle import BundleResult, bundle
    from valuebench.api.cards import CardsResult, DecksResult, battle, cards, decks
    from valuebench.api.ceiling import ceiling
    from valuebench.api.check import CheckResult, check
    from valuebench.api.clusters import cluster
    from valuebench.api.compare_critics import ComparisonResult, compare_critics
    from valuebench.api.critics import CriticsResult, ablate, crossvalidate
    from valuebench.api.device_parity import DeviceParityResult
    from valuebench.api.envs import pettingzoo_env, searcher, vector_env
    from valuebench.api.evolve import EvolveResult, evolve
    from valuebench.api.gauntlet import RatingsResult, gauntlet, nash
    from valuebench.api.ladder import LadderResult, ladder
    from valuebench.api.match import MatchResult, match
    from valuebench.api.names import load_game
    from valuebench.api.parity import ParityResult, parity
    from valuebench.api.ppo import PpoResult, ppo
    from valuebench.api.reanalyze import ReanalyzeResult, reanalyze
    from valuebench.api.result import CeilingResult
    from valuebench.api.review import ReviewResult, review
    from valuebench.api.search_ladder import SearchLadderResult, search_ladder
    from valuebench.api.train import TrainResult, train
    from valuebench.engine.contract import Game
    from valuebench.envs.vector import VectorEnv
    from valuebench.games.ptcg.cabt.battle import Battle
    from valuebench.measure.export import SavedSnapshots, load_snapshots
    from valuebench.stats.estimate import Bracket, Estimate

# Imported on first use, so that `valuebench --help` waits for neither Numba nor pandas.
_HOMES = {
    "EvolveResult": "api.evolve",
    "evolve": "api.evolve",
    "ComparisonResult": "api.compare_critics",
    "compare_critics": "api.compare_critics",
    "PpoResult": "api.ppo",
    "ppo": "api.ppo",
    "cluster": "api.clusters",
    "search_ladder": "api.search_ladder",
    "SearchLadderResult": "api.search_ladder",
    "reanalyze": "api.reanalyze",
    "ReanalyzeResult": "api.reanalyze",
    "ablate": "api.critics",
    "crossvalidate": "api.critics",
    "CriticsResult": "api.critics",
    "train": "api.train",
    "TrainResult": "api.train",
    "searcher": "api.envs",
    "Agent": "agents.settings",
    "agent": "agents.settings",
    "BundleResult": "api.bundle",
    "bundle": "api.bundle",
    "RatingsResult": "api.gauntlet",
    "gauntlet": "api.gauntlet",
    "nash": "api.gauntlet",
    "LadderResult": "api.ladder",
    "ladder": "api.ladder",
    "vector_env": "api.envs",
    "pettingzoo_env": "api.envs",
    "VectorEnv": "envs.vector",
    "DeviceParityResult": "api.device_parity",
    "battle": "api.cards",
    "cards": "api.cards",
    "decks": "api.cards",
    "CardsResult": "api.cards",
    "DecksResult": "api.cards",
    "match": "api.match",
    "MatchResult": "api.match",
    "parity": "api.parity",
    "ParityResult": "api.parity",
    "review": "api.review",
    "ReviewResult": "api.review",
    "Battle": "games.ptcg.cabt.battle",
    "analyze": "api.analyze",
    "atlas": "api.atlas",
    "AtlasResult": "api.atlas",
    "audit": "api.audit",
    "AuditResult": "api.audit",
    "bench": "api.bench",
    "BenchResult": "api.bench",
    "ceiling": "api.ceiling",
    "check": "api.check",
    "CheckResult": "api.check",
    "load_game": "api.names",
    "CeilingResult": "api.result",
    "Game": "engine.contract",
    "load_snapshots": "measure.export",
    "SavedSnapshots": "measure.export",
    "Bracket": "stats.estimate",
    "Estimate": "stats.estimate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'valuebench' has no attribute {name!r}")
    return getattr(import_module(f"valuebench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
