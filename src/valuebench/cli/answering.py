"""Calls a command's public function, and prints its result."""

import json
import sys
from contextlib import redirect_stdout
from typing import Any

import typer

import valuebench

_INTERRUPTED = 130


def answer(function: str, arguments: dict[str, Any]) -> Any:
    """Calls the public function with the arguments that were given, and prints its result."""
    given = {
        name: value
        for name, value in arguments.items()
        if value is not None and not name.startswith("unused_")
    }
    as_json = given.pop("as_json")
    if given.pop("no_future_chance", False):
        given["future_chance"] = False
    try:
        with redirect_stdout(sys.stderr):  # What a user's policy prints must not spoil the JSON.
            result = getattr(valuebench, function)(**given)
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
    return result
