"""Each command parses its arguments, calls one public function, and prints."""

import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Literal, cast

import typer
from typer import Argument, Option

import valuebench
from valuebench.cli import arena, learning, reinforcement
from valuebench.cli import options as o
from valuebench.cli.answering import answer, call

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(valuebench.__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure how much of a game's outcome any value function could learn."""


@app.command()
def ceiling(
    game: o.Game,
    policy: o.Policy = None,
    decks: o.Decks = None,
    episodes: Annotated[
        Path | None, Option(metavar="DIR", help="For ptcg: take the positions from these Kaggle episodes.")
    ] = None,
    games: o.Games = None,
    snapshots: o.Snapshots = None,
    replays: o.Replays = None,
    player_replays: o.PlayerReplays = None,
    precision: o.Precision = None,
    seat: o.Seat = None,
    positions: o.Positions = None,
    turns: o.Turns = None,
    discount: o.Discount = None,
    truncation: o.Truncation = None,
    gain: o.Gain = None,
    metropolis_steps: o.MetropolisSteps = None,
    perfect_information: o.PerfectInformation = False,
    no_future_chance: o.NoFutureChance = False,
    save_snapshots: Annotated[
        bool, Option("--save-snapshots", help="Also write the positions and their observations.")
    ] = False,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    ray: o.Ray = None,
    carry: o.Carry = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Play a game, replay its positions, and measure the ceiling."""
    answer("ceiling", locals())


@app.command()
def analyze(
    table: Annotated[
        Path,
        Argument(
            metavar="TABLE",
            help="CSV, TSV or Parquet with the columns game, snapshot and return; or a run folder.",
        ),
    ],
    outcomes: o.Outcomes = "auto",
    decimal: o.Decimal = None,
    perfect_information: o.PerfectInformation = False,
    deterministic: Annotated[
        bool, Option("--deterministic", help="Accept replays that never differ.")
    ] = False,
    unused_seed: o.UnusedSeed = None,
    unused_workers: o.UnusedWorkers = None,
    unused_device: o.UnusedDevice = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Measure the ceiling from any simulator's replay table."""
    answer("analyze", locals())


@app.command()
def check(
    game: o.Game,
    policy: o.Policy = None,
    decks: o.Decks = None,
    seat: o.Seat = None,
    perfect_information: o.PerfectInformation = False,
    no_future_chance: o.NoFutureChance = False,
    unused_seed: o.UnusedSeed = None,
    unused_workers: o.UnusedWorkers = None,
    unused_device: o.UnusedDevice = None,
    as_json: o.AsJson = False,
) -> None:
    """Look for the faults that would give a wrong ceiling."""
    if not answer("check", locals()).passed:
        raise typer.Exit(1)


@app.command()
def audit(
    target: Annotated[str, Argument(metavar="TARGET", help="A GAME, a run's folder, or a replay table.")],
    critic: Annotated[
        str | None,
        Option(
            metavar="FILE.PY:NAME", help="A function from observations to values; or weights from `train`."
        ),
    ] = None,
    prediction: Annotated[
        str, Option(metavar="COLUMN", help="Without --critic, the table's column to audit.")
    ] = "prediction",
    view: Annotated[Literal["seat", "oracle"], Option(help="What the critic sees.")] = "seat",
    outcomes: o.Outcomes = "auto",
    decimal: o.Decimal = None,
    policy: o.Policy = None,
    decks: o.Decks = None,
    games: o.Games = None,
    snapshots: o.Snapshots = None,
    replays: o.Replays = None,
    player_replays: o.PlayerReplays = None,
    precision: o.Precision = None,
    seat: o.Seat = None,
    positions: o.Positions = None,
    turns: o.Turns = None,
    discount: o.Discount = None,
    truncation: o.Truncation = None,
    gain: o.Gain = None,
    metropolis_steps: o.MetropolisSteps = None,
    perfect_information: o.PerfectInformation = False,
    no_future_chance: o.NoFutureChance = False,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Hold your own critic against the ceiling, on the same positions."""
    answer("audit", locals())


@app.command()
def atlas(
    entries: Annotated[
        list[str] | None, Argument(metavar="[GAME[@AGENT]]...", help="Default: the twelve published games.")
    ] = None,
    games: o.Games = None,
    replays: o.Replays = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Measure several games, and draw them on the regime map."""
    if answer("atlas", locals()).refused:
        raise typer.Exit(1)


for _command in (
    arena.match,
    arena.gauntlet,
    arena.nash,
    arena.ladder,
    arena.bundle,
    learning.train,
    reinforcement.ppo,
    reinforcement.compare_critics,
    reinforcement.evolve,
    learning.crossvalidate,
    learning.ablate,
    learning.reanalyze,
    learning.search_ladder,
):
    app.command()(_command)


@app.command()
def parity(
    game: Annotated[str, Argument(metavar="GAME", help="ptcg; with --device cuda, any compiled game.")],
    games: Annotated[int | None, Option(help="Default: 200.")] = None,
    decks: o.Decks = None,
    pool: Annotated[
        bool, Option("--pool", help="Generate new decks for each game, from the whole pool.")
    ] = False,
    cards: Annotated[
        list[int] | None, Option("--card", metavar="ID", help="Generate decks around that card. Repeatable.")
    ] = None,
    features: Annotated[
        bool, Option("--features", help="Compare the featurizer's masks and options too.")
    ] = False,
    record: Annotated[Path | None, Option(metavar="DIR", help="Keep a trace of every game there.")] = None,
    replay: Annotated[
        Path | None, Option(metavar="PATH", help="Check a trace, or a folder of them, and play no new game.")
    ] = None,
    seed: Annotated[
        int | None, Option(help="Of the choices. The official engine's own luck has none.")
    ] = None,
    workers: o.Workers = None,
    device: o.Device = None,
    ray: o.Ray = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Hold our Pokémon TCG engine to Kaggle's official one, or a GPU to the CPU, at every decision."""
    if not answer("parity", locals()).passed:
        raise typer.Exit(1)


@app.command()
def review(
    episode: Annotated[Path, Argument(metavar="EPISODE", help="A Kaggle episode of cabt, as downloaded.")],
    replays: Annotated[int | None, Option(help="Of each position. Default: 1000.")] = None,
    top: Annotated[
        int | None, Option(help="Costly decisions to name for each seat; 0 for none. Default: 3.")
    ] = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    device: o.Device = None,
    out: o.Out = None,
    as_json: o.AsJson = False,
) -> None:
    """Review a Pokémon TCG episode: win probability, luck, and the costliest decisions."""
    answer("review", locals())


@app.command()
def cards(
    query: Annotated[
        str, Argument(metavar="[TEXT]", help="An ID, or part of a card's, attack's or Ability's name.")
    ] = "",
    as_json: o.AsJson = False,
) -> None:
    """Look up Pokémon TCG cards."""
    answer("cards", locals())


@app.command()
def decks(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[DECK]...", help="Files, folders or names. Default: those that we ship."),
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Check Pokémon TCG deck lists, and print them."""
    answer("decks", locals())


@app.command()
def cluster(
    join: Annotated[
        str | None, Option(metavar="ADDRESS", help="The head's. Without it, this is the head.")
    ] = None,
    host: Annotated[
        str | None, Option(metavar="IP", help="Where the head listens. Default: 127.0.0.1.")
    ] = None,
    port: Annotated[int | None, Option(help="The head's. Default: 6379.")] = None,
    workers: o.Workers = None,
    gpus: Annotated[int | None, Option(help="To lend. Default: all.")] = None,
) -> None:
    """Run a node of a Ray cluster, for --ray, until Ctrl-C."""
    call("cluster", locals())


@app.command()
def bench(
    parts: Annotated[
        list[str] | None,
        Argument(
            metavar="[PART]...",
            help="speed, cores, adapter, start, protocol, memory, ptcg, streams or selfplay, by default all; "
            "cuda or tunings.",
        ),
    ] = None,
    decks: o.Decks = None,
    as_json: o.AsJson = False,
) -> None:
    """Measure speed and memory on this machine, in a few minutes."""
    answer("bench", locals())


def main() -> None:
    cast("TextIOWrapper", sys.stdout).reconfigure(errors="replace")
    app(prog_name="valuebench")
