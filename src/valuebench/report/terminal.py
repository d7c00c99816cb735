"""Renders a page as tables and sentences for a terminal."""

import io

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from valuebench.report.page import Finding, Page


def plain(text: str, style: str = "") -> Text:
    """Return literal text, in which neither Rich's markup nor a terminal's control codes take effect."""
    return Text("".join(character if character.isprintable() else " " for character in text), style)


def unbroken(text: str) -> Text:
    """Return literal text that stays on one line, so that it can be copied."""
    line = plain(text)
    line.overflow, line.no_wrap = "ignore", True
    return line


def table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> Table:
    """Return a table whose second column, which holds the value, is aligned right."""
    columns = (
        Column(plain(heading), justify="right" if index == 1 else "left")
        for index, heading in enumerate(headings)
    )
    result = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        result.add_row(*map(plain, row))
    return result


def render(page: Page) -> Group:
    parts: list[RenderableType] = [plain(page.title, "bold"), *map(plain, page.about)]
    for shown in page.tables:
        if shown.is_folded:
            continue
        if shown.title:
            parts += [Text(), plain(shown.title, "bold")]
        parts.append(table(shown.headings[: shown.essential], [row[: shown.essential] for row in shown.rows]))
    for heading, text, commands in [*page.findings, *(Finding("Note", note) for note in page.notes)]:
        parts += [Text.assemble(plain(f"{heading}: ", "bold"), plain(text)), Text()]
        for purpose, line in commands:
            parts += [plain(f"  {purpose}:"), unbroken(f"    {line}"), Text()]
    return Group(*parts)


def as_text(renderable: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=100, force_terminal=False, force_jupyter=False).print(renderable, crop=False)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
