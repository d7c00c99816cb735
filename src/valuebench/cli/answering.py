"""Calls a command's public function, and prints its result."""

import errno
import json
import sys
from contextlib import redirect_stdout
from typing import Any

import typer

import valuebench

_INTERRUPTED = 130


def call(function: str, arguments: dict[str, Any]) -> Any:
    """Calls the public function with the arguments that were given."""
    given = {
        name: value
        for name, value in arguments.items()
        if value is not None and not name.startswith("unused_")
    }
    if given.pop("no_future_chance", False):
        given["future_chance"] = False
    try:
        with redirect_stdout(sys.stderr):  # What a user's policy prints must not spoil the JSON.
            return getattr(valuebench, function)(**given)
    except (valuebench.ValuebenchError, OSError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        typer.echo(f"Error: {error}" + ". Make room, and the same command carries on." * is_full, err=True)
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished shards are kept, and the same command carries on.", err=True)
        raise typer.Exit(_INTERRUPTED) from None


def answer(function: str, arguments: dict[str, Any]) -> Any:
    """Prints the function's result."""
    as_json = arguments.pop("as_json")
    result = call(function, arguments)
    if as_json:
        typer.echo(json.dumps(result.to_dict(), allow_nan=False))
    else:
        from rich.console import Console

        Console().print(result, crop=False)
    return result
