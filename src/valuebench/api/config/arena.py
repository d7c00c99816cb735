"""The options of the commands that play agents against each other and rate them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from valuebench.api.config.base import Option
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
_AGENTS = "rules, random, plain, a search such as puct:sims=48, file.py:name, or a Kaggle agent's folder"


@dataclass(kw_only=True)
class ArenaOptions(RunOptions):
    engine: Annotated[
        str,
        Option("Chooses the engine that plays ptcg. Only ours takes a seed.", choices=("ours", "official")),
    ] = "ours"
    bank: Annotated[
        float, Option("Sets a Kaggle agent's time for a whole game, in seconds.", metavar="SECONDS")
    ] = 600


@dataclass
class MatchConfig(ArenaOptions):
    """Play one agent against another, with paired seeds and alternating seats."""

    command = "match"
    recorded = ("sequential", "replays", "seed")

    game: AnyGame
    a: Annotated[Any, Option(f"The agent that is scored is {_AGENTS}.")]
    b: Annotated[Any, Option("This agent sits in every other seat.")]
    _: KW_ONLY
    games: Annotated[
        int | None,
        Option(
            "Sets how many games are played.",
            (1, MAX_GAMES),
            default="1000, or at most 20000 with --sequential",
        ),
    ] = None
    decks: Decks = ()
    sequential: Annotated[bool, Option("Stops as soon as the two agents can be told apart.")] = False
    edge: Annotated[
        float | None,
        Option("Also reports how many games it takes to detect an edge of this size, such as 0.02."),
    ] = None
    replays: Annotated[
        int,
        Option(
            "Also measures A's gain, by this many replays of each move that B would not make.", (0, 100_000)
        ),
    ] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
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
    entries: Annotated[
        Sequence[Any], Option(f"Each agent is {_AGENTS}.", metavar="AGENT[@DECK]...", repeated=True)
    ]
    _: KW_ONLY
    games: Annotated[int, Option("Sets how many games each pair plays.", (1, MAX_GAUNTLET_GAMES))] = 200
    decks: Annotated[
        Any,
        Option(
            "Enters each agent that names no deck once with each of these. Without any, such an agent takes "
            "the decks that we ship in turn.",
            flag="--deck",
            metavar="DECK",
            repeated=True,
        ),
    ] = ()


@dataclass
class NashConfig(DecimalOptions, OutputOptions):
    """Rate agents from a table of results, by Nash averaging and Bradley-Terry."""

    command = "nash"
    recorded = ("decimal",)
    ignored = COMMON

    results: Annotated[
        str | Path,
        Option(
            "The table has the columns a, b and score, which is a's from 0 to 1. A row is one game or, "
            "with a column games, the mean of so many."
        ),
    ]


@dataclass
class LadderConfig(DecimalOptions, OutputOptions):
    """Measure the noise of a live ladder, and compare offline metrics with it."""

    command = "ladder"
    recorded = ("decimal",)
    ignored = COMMON

    ratings: Annotated[
        str | Path,
        Option("The table has a row for each submission, with agent, rating and any offline metrics."),
    ]
    _: KW_ONLY
    history: Annotated[
        str | Path | None,
        Option(
            "Adds a table of ratings over time, with submission, rating, and step or time.", metavar="TABLE"
        ),
    ] = None
