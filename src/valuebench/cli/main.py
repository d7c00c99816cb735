"""The commands. Each parses its flags, calls the public function of the same name, and prints the result."""

import errno
import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from inspect import Signature
from io import TextIOWrapper
from typing import Annotated, Any, cast

import typer

import valuebench
from valuebench.api.config import arena, machines, measuring, ppo, ptcg, training
from valuebench.api.config.base import Config
from valuebench.cli.flags import flag, keywords_of, parameters_of

COMMANDS: tuple[type[Config], ...] = (
    measuring.CeilingConfig,
    measuring.AnalyzeConfig,
    measuring.CheckConfig,
    measuring.AuditConfig,
    measuring.AtlasConfig,
    arena.MatchConfig,
    arena.GauntletConfig,
    arena.NashConfig,
    arena.LadderConfig,
    ptcg.BundleConfig,
    training.TrainConfig,
    ppo.PpoConfig,
    ppo.CompareCriticsConfig,
    ppo.EvolveConfig,
    training.CrossvalidateConfig,
    training.AblateConfig,
    training.ReanalyzeConfig,
    training.SearchLadderConfig,
    ptcg.ParityConfig,
    ptcg.ReviewConfig,
    ptcg.CardsConfig,
    ptcg.DecksConfig,
    machines.ClusterConfig,
    machines.BenchConfig,
)
# These commands print their result, and may still exit with 1.
_HAS_FAILED: dict[str, Callable[[Any], bool]] = {
    "check": lambda result: not result.passed,
    "parity": lambda result: not result.passed,
    "atlas": lambda result: bool(result.refused),
}
_INTERRUPTED = 130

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
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure how much of a game's outcome any value function could learn."""


def _call(function: str, keywords: dict[str, Any]) -> Any:
    """Call the public function, and turn a user's mistake into a message and an exit status."""
    try:
        with redirect_stdout(sys.stderr):  # What a user's policy prints must not spoil the JSON.
            return getattr(valuebench, function)(**keywords)
    except (valuebench.ValuebenchError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        typer.echo(f"Error: {error}" + ". Make room, and the same command carries on." * is_full, err=True)
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished shards are kept, and the same command carries on.", err=True)
        raise typer.Exit(_INTERRUPTED) from None


def _add_command(config: type[Config]) -> None:
    def run(**parsed: Any) -> None:
        result = _call(config.command.replace("-", "_"), keywords_of(config, parsed))
        if parsed.get("as_json"):
            typer.echo(json.dumps(result.to_dict(), allow_nan=False))
        elif result is not None:
            from rich.console import Console

            Console().print(result, crop=False)
        if config.command in _HAS_FAILED and _HAS_FAILED[config.command](result):
            raise typer.Exit(1)

    parameters = parameters_of(config)
    if config is not machines.ClusterConfig:  # A node has no result.
        as_json = typer.Option("--json", help="Writes the result to stdout as one JSON object.")
        parameters.append(flag("as_json", bool, as_json))
    run.__dict__["__signature__"] = Signature(parameters)
    app.command(config.command, help=config.__doc__)(run)


for _config in COMMANDS:
    _add_command(_config)


def main() -> None:
    cast("TextIOWrapper", sys.stdout).reconfigure(errors="replace")
    app(prog_name="valuebench")
