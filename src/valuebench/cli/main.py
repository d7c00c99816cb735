"""Each command parses its arguments, calls one public function, and prints."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer
from typer import Argument, Option

import valuebench

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)

_INTERRUPTED = 130

AsJson = Annotated[bool, Option("--json", help="Write one JSON object to stdout.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The run's folder. Default: one under valuebench-runs/.")
]
Seed = Annotated[int, Option(help="Fixes the result, on any number of workers.")]
Workers = Annotated[int | None, Option(help="Threads. Default: all cores.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="This version runs on the CPU only.")]


def _answer(job: Callable[[], Any], as_json: bool) -> None:
    try:
        with redirect_stdout(sys.stderr):  # What a user's policy prints must not spoil the JSON.
            result = job()
    except (valuebench.ValuebenchError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished shards are kept, and the same command carries on.", err=True)
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        typer.echo(json.dumps(result.to_dict(), allow_nan=False))
    else:
        from rich.console import Console

        Console().print(result, crop=False)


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
    game: Annotated[str, Argument(metavar="GAME", help="mahjong or leduc.")],
    policy: Annotated[
        str, Option(metavar="AGENT", help="For every seat: rules, random or file.py:name.")
    ] = "rules",
    games: Annotated[int | None, Option(help="Games to play. Default: 4000.")] = None,
    snapshots: Annotated[int | None, Option(help="Snapshots from each game. Default: 3.")] = None,
    replays: Annotated[int | None, Option(help="Oracle replays of each snapshot. Default: 16.")] = None,
    player_replays: Annotated[
        int | None,
        Option(
            help="Replays with hidden cards dealt anew; 0 for none. Default: 3 times --replays, up to 64."
        ),
    ] = None,
    precision: Annotated[
        float | None, Option(help="The ceiling's 95% half-width, such as 0.005. A pilot then sizes the run.")
    ] = None,
    seat: Annotated[int, Option(help="The seat whose return is measured, from 0.")] = 0,
    positions: Annotated[
        str, Option(metavar="KIND[:RANGE]", help="Which of its decisions, such as discard or discard:1-3.")
    ] = "all",
    turns: Annotated[
        str | None, Option(metavar="RANGE", help="Only in these turns, such as 4-8 or 9-.")
    ] = None,
    discount: Annotated[float, Option(help="Applied at each of the seat's decisions.")] = 1.0,
    save_snapshots: Annotated[
        bool, Option("--save-snapshots", help="Also write the positions and their observations.")
    ] = False,
    seed: Seed = 0,
    workers: Workers = None,
    device: Device = "auto",
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Play a game, replay its positions, and measure the ceiling."""
    _answer(
        lambda: valuebench.ceiling(
            game,
            policy=policy,
            games=games,
            snapshots=snapshots,
            replays=replays,
            player_replays=player_replays,
            precision=precision,
            seat=seat,
            positions=positions,
            turns=turns,
            discount=discount,
            save_snapshots=save_snapshots,
            seed=seed,
            workers=workers,
            device=device,
            out=out,
        ),
        as_json,
    )


@app.command()
def analyze(
    table: Annotated[
        Path,
        Argument(
            metavar="TABLE",
            help="CSV, TSV or Parquet with the columns game, snapshot and return; or a run folder.",
        ),
    ],
    outcomes: Annotated[
        Literal["auto", "sign", "none"],
        Option(help="Classes for accuracy. auto: an outcome column, or up to three distinct returns."),
    ] = "auto",
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="The decimal mark, where numbers leave it open.")
    ] = None,
    perfect_information: Annotated[
        bool, Option("--perfect-information", help="The game hides nothing, so the oracle gain is 0.")
    ] = False,
    deterministic: Annotated[
        bool, Option("--deterministic", help="Accept replays that never differ.")
    ] = False,
    # Scripts pass the common options to every command. A table's figures depend on none of these.
    seed: Annotated[int, Option(hidden=True)] = 0,
    workers: Annotated[int | None, Option(hidden=True)] = None,
    device: Annotated[Literal["auto", "cpu"], Option(hidden=True)] = "auto",
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Measure the ceiling from any simulator's replay table."""
    _answer(
        lambda: valuebench.analyze(
            table,
            outcomes=outcomes,
            decimal=decimal,
            perfect_information=perfect_information,
            deterministic=deterministic,
            out=out,
        ),
        as_json,
    )


@app.command()
def bench(
    parts: Annotated[
        list[str] | None, Argument(metavar="[PART]...", help="speed, cores, start or protocol. Default: all.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory on this machine, in a few minutes."""
    _answer(lambda: valuebench.bench(parts or ()), as_json)


def main() -> None:
    cast("TextIOWrapper", sys.stdout).reconfigure(errors="replace")
    app(prog_name="valuebench")
