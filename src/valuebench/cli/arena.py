"""The commands that play agents against each other, rate them, and submit one."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from valuebench.cli import options as o
from valuebench.cli.answering import answer

_AGENTS = "rules, random, plain, a search such as puct:sims=48, file.py:name, or a Kaggle agent's folder."
Engine = Annotated[
    Literal["ours", "official"] | None, Option(help="For ptcg. Default: ours, which takes a seed.")
]
Bank = Annotated[
    float | None, Option(metavar="SECONDS", help="A Kaggle agent's time for a game. Default: 600.")
]


def match(
    game: o.Game,
    a: Annotated[str, Argument(metavar="A", help=_AGENTS)],
    b: Annotated[str, Argument(metavar="B", help="The agent in every other seat.")],
    games: Annotated[int | None, Option(help="Default: 1000; with --sequential, at most 20000.")] = None,
    decks: o.Decks = None,
    sequential: Annotated[
        bool, Option("--sequential", help="Stop as soon as the two can be told apart.")
    ] = False,
    edge: Annotated[
        float | None, Option(help="Say how many games it takes to find that edge, such as 0.02.")
    ] = None,
    replays: Annotated[
        int | None,
        Option(help="Also measure A's gain, by so many replays of each move that B would not make."),
    ] = None,
    engine: Engine = None,
    bank: Bank = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Play one agent against another, with paired seeds and alternating seats."""
    answer("match", locals())


def gauntlet(
    game: o.Game,
    entries: Annotated[list[str], Argument(metavar="AGENT[@DECK]...", help=_AGENTS)],
    games: Annotated[int | None, Option(help="For each pair. Default: 200.")] = None,
    decks: Annotated[
        list[str] | None,
        Option("--deck", metavar="DECK", help="Each agent without a deck enters once with each."),
    ] = None,
    engine: Engine = None,
    bank: Bank = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    ray: o.Ray = None,
    carry: o.Carry = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Play a round robin of agents and decks, and rate them."""
    answer("gauntlet", locals())


def nash(
    results: Annotated[
        Path,
        Argument(metavar="RESULTS", help="A table of a, b, a's score from 0 to 1 and, for totals, games."),
    ],
    decimal: o.Decimal = None,
    unused_seed: o.UnusedSeed = None,
    unused_workers: o.UnusedWorkers = None,
    unused_device: o.UnusedDevice = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Rate agents from a table of results, by Nash averaging and Bradley-Terry."""
    answer("nash", locals())


def ladder(
    ratings: Annotated[
        Path, Argument(metavar="RATINGS", help="A row a submission: agent, rating, and any offline metrics.")
    ],
    history: Annotated[
        Path | None, Option(metavar="TABLE", help="Ratings over time: submission, rating, and step or time.")
    ] = None,
    decimal: o.Decimal = None,
    unused_seed: o.UnusedSeed = None,
    unused_workers: o.UnusedWorkers = None,
    unused_device: o.UnusedDevice = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Measure the noise of a live ladder, and hold offline metrics against it."""
    answer("ladder", locals())


def bundle(
    deck: Annotated[
        str | None, Option(metavar="FILE", help="Or the name of one that we ship. Default: lucario.")
    ] = None,
    agent: Annotated[str | None, Option(help="rules, or a search. Default: gumbel:seconds=1.")] = None,
    seed: o.Seed = None,
    unused_workers: o.UnusedWorkers = None,
    unused_device: o.UnusedDevice = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="A .tar.gz file, or a folder. Default: submission.tar.gz.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Write a Kaggle submission for the Pokémon TCG."""
    answer("bundle", locals())
