"""The content of a result's report, before it is laid out for a terminal or a browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Command(NamedTuple):
    """A line to run, for the shell or for Python, and what it does."""

    purpose: str
    line: str


class Finding(NamedTuple):
    """One conclusion of a report, as a headed paragraph."""

    heading: str
    text: str
    commands: Sequence[Command] = ()  # They act on its advice.


class Plot(NamedTuple):
    title: str
    caption: str
    svg: bytes
    is_wide: bool = False  # A page's first plot is always wide.


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    essential: int | None = None  # A terminal shows only so many columns.
    title: str = ""
    is_folded: bool = False  # A long table, which a browser opens on request and a terminal leaves out.


class Viewer(NamedTuple):
    """A game to step through, which a browser draws above the rest of the page."""

    game: str  # It names the script and the style of its table, in `board/`.
    data: dict[str, Any]


@dataclass(frozen=True)
class Page:
    title: str
    headline: str
    about: list[str]
    findings: list[Finding]
    notes: Sequence[str]
    tables: list[Table]
    plots: Callable[[], list[Plot]]  # Plots are drawn on demand, since Matplotlib is slow to import.
    footer: str = (
        "Intervals resample whole games. A bracket spans a lower and an upper bound, and its value is only "
        "the midpoint. A ceiling holds for one policy and one set of positions."
    )
    viewer: Viewer | None = None
