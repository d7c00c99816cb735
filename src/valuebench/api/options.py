"""Checks on the options that several commands share."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from valuebench.errors import ValuebenchError
from valuebench.runs.executor import available_cores

MAX_WORKERS = 1024


def whole_number(name: str, value: int, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValuebenchError(f"--{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def one_of(name: str, value: str, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValuebenchError(f"--{name} must be {' or '.join(map(repr, allowed))}, not {value!r}.")


def worker_count(workers: int | None, usual: int | None = None) -> int:
    return (
        (usual or available_cores()) if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    )


def declarations(perfect_information: bool, future_chance: bool) -> dict[str, Any]:
    """The traits that the user vouches for, where the game cannot declare them itself."""
    return ({"perfect_information": True} if perfect_information else {}) | (
        {} if future_chance else {"future_chance": False}
    )


def decimal_mark(decimal: str | None) -> str | None:
    if decimal is not None:
        one_of("decimal", decimal, (".", ","))
    return decimal
