"""A result as tables and sentences for a terminal."""

import io

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.advice import findings


def plain(text: str, style: str = "") -> Text:
    """Users' text stays text: neither Rich's markup nor a terminal's control codes take effect."""
    return Text("".join(character if character.isprintable() else " " for character in text), style)


def table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> Table:
    """The second column holds the value."""
    columns = (
        Column(heading, justify="right" if index == 1 else "left") for index, heading in enumerate(headings)
    )
    result = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        result.add_row(*map(plain, row))
    return result


def render(result: Measurement) -> Group:
    parts: list[RenderableType] = [
        plain(figures.title(result), "bold"),
        plain(figures.subject(result)),
        plain(figures.sample(result)),
        table(("Figure", "Value", "95% interval"), [row[:3] for row in figures.figure_rows(result)]),
    ]
    if result.phases:
        parts.append(table(("Phase", "Ceiling", "95% interval", "Positions"), [*figures.phase_rows(result)]))
    paragraphs = [
        ("Regime", figures.regime(result)),
        *findings(result),
        *(("Note", note) for note in result.notes),
    ]
    for heading, text in paragraphs:
        parts += [Text.assemble((f"{heading}: ", "bold"), plain(text)), Text()]
    return Group(*parts)


def as_text(renderable: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=100, force_terminal=False, force_jupyter=False).print(renderable, crop=False)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
