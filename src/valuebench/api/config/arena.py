"""The options of the commands that play agents against each other and rate them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from valuebench.api.config.base import Option
from valuebench.api.config.measuring import DeclaredOptions
from valuebench.api.config.shared import (
    COMMON,
    MAX_GAMES,
    AnyGame,
    ClusterOptions,
    DecimalOptions,
    Decks,
    OutputOptions,
    RunOptions,
)
from valuebench.errors import ValuebenchError

MAX_GAUNTLET_GAMES = 10_000_000  # Over all pairs.
LUCK_PLAYOUTS = 64


@dataclass(kw_only=True)
class ArenaOptions(DeclaredOptions, RunOptions):
    engine: Annotated[str, Option(choices=("ours", "official"))] = "ours"
    """Chooses the engine that plays ptcg. Only ours takes a seed."""
    bank: Annotated[float, Option(metavar="SECONDS")] = 600
    """Sets a Kaggle agent's time for a whole game, in seconds."""
    critic: Annotated[Any, Option(metavar="WEIGHTS", default="the weights that we ship")] = None
    """Chooses the critic that measures luck. It is weights, or file.py:name as for a search's evaluator."""
    luck_playouts: Annotated[int | None, Option(limits=(0, 10_000), default=str(LUCK_PLAYOUTS))] = None
    """Sets how many playouts measure the luck around each move, in a compiled game. With 0, the critic alone
    does."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not getattr(self, "luck_adjusted", None) and (
            self.critic is not None or self.luck_playouts is not None
        ):
            raise ValuebenchError("--critic and --luck-playouts are for --luck-adjusted.")


@dataclass
class MatchConfig(ArenaOptions):
    """Play one agent against another, with paired seeds and alternating seats."""

    command = "match"
    recorded = ("sequential", "replays", "seed")

    game: AnyGame
    a: Any
    """The agent that is scored is rules, random, plain, a search such as puct:sims=48, file.py:name, or a
    Kaggle agent's folder."""
    b: Any
    """This agent sits in every other seat."""
    _: KW_ONLY
    games: Annotated[int | None, Option(limits=(1, MAX_GAMES))] = None
    """Sets how many games are played. The default is 1000, or at most 20000 with --sequential."""
    decks: Decks = ()
    sequential: bool = False
    """Stops as soon as the two agents can be told apart."""
    edge: float | None = None
    """Also reports how many games it takes to detect an edge of this size, such as 0.02."""
    replays: Annotated[int, Option(limits=(0, 100_000))] = 0
    """Also measures A's gain, by this many replays of each move that B would not make."""
    luck_adjusted: bool = False
    """Also gives the result with the luck taken out, which is as fair and has a narrower interval."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.luck_adjusted and self.sequential:
            raise ValuebenchError("--luck-adjusted takes a match of fixed length. Leave out --sequential.")
        if self.edge is not None and not 1e-6 <= self.edge <= 1e6:
            raise ValuebenchError(
                f"--edge must be above zero, such as 0.02 for a score of 0.52, not {self.edge!r}."
            )


@dataclass
class GauntletConfig(ArenaOptions, ClusterOptions):
    """Play a round robin of agents and decks, and rate them."""

    command = "gauntlet"
    recorded = ("games", "seed")

    game: AnyGame
    entries: Annotated[Sequence[Any], Option(metavar="AGENT[@DECK]...", repeated=True)]
    """Each agent is rules, random, plain, a search such as puct:sims=48, file.py:name, or a Kaggle agent's
    folder."""
    _: KW_ONLY
    games: Annotated[int, Option(limits=(1, MAX_GAUNTLET_GAMES))] = 200
    """Sets how many games each pair plays."""
    decks: Annotated[Any, Option(flag="--deck", metavar="DECK", repeated=True)] = ()
    """Enters each agent that names no deck once with each of these. Without any, such an agent takes the
    eight default decks in turn."""
    luck_adjusted: Annotated[bool | None, Option(flag="--luck-adjusted/--no-luck-adjusted")] = None
    """Takes the luck out of every pair's result, or of none. The default is to do so where it saves time,
    which is for a search or a Kaggle agent in a game whose weights we ship."""


@dataclass
class NashConfig(DecimalOptions, OutputOptions):
    """Rate agents from a table of results, by Nash averaging and Bradley-Terry."""

    command = "nash"
    recorded = ("decimal",)
    ignored = COMMON

    results: str | Path
    """The table has the columns a, b and score, which is a's from 0 to 1. A row is one game or, with a column
    games, the mean of so many."""


@dataclass
class LadderConfig(DecimalOptions, OutputOptions):
    """Measure the noise of a live ladder, and compare offline metrics with it."""

    command = "ladder"
    recorded = ("decimal",)
    ignored = COMMON

    ratings: str | Path
    """The table has a row for each submission, with agent, rating and any offline metrics."""
    _: KW_ONLY
    history: Annotated[str | Path | None, Option(metavar="TABLE")] = None
    """Adds a table of ratings over time, with submission, rating, and step or time."""
