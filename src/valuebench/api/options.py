"""Checks of one option's value, with messages that name its flag."""

from collections.abc import Sequence
from numbers import Integral

from valuebench.errors import ValuebenchError

MAX_WORKERS = 1024


def whole_number(name: str, value: int, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValuebenchError(f"--{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def one_of(name: str, value: str, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValuebenchError(f"--{name} must be {' or '.join(map(repr, allowed))}, not {value!r}.")


def worker_count(workers: int | None, usual: int | None = None) -> int:
    """Return the number of workers that was asked for, or else the `usual` one, or else one for each core."""
    from valuebench.runs.executor import (
        available_cores,  # It imports NumPy, which `--help` must not wait for.
    )

    return workers or usual or available_cores()
