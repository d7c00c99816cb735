"""What a result has to say, before it is laid out for a terminal or a browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Finding(NamedTuple):
    heading: str
    text: str


class Plot(NamedTuple):
    title: str
    caption: str
    svg: bytes


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    essential: int | None = None  # A terminal shows only so many columns.


@dataclass(frozen=True)
class Page:
    title: str
    headline: str
    about: list[str]
    findings: list[Finding]
    notes: Sequence[str]
    tables: list[Table]
    plots: Callable[[], list[Plot]]  # Put off, since Matplotlib is slow to import and a terminal needs none.
