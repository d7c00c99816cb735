"""The manual's examples and links. `tools/walk_manual.py` runs all examples, from a wheel."""

import csv
import re
import runpy
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from valuebench.cli.main import app

ROOT = Path(__file__).parents[2]
WALK = runpy.run_path(str(ROOT / "tools" / "walk_manual.py"))
_SLOW = re.compile(
    r"valuebench (bundle|reanalyze|review|check)|review\("
    r"|seconds=|sims=|--episodes|--precision|fast_pig|range\(1000\)"
)
QUICK = [each for each in WALK["examples"]() if each.extra == "core" and not _SLOW.search(each.text)]


@pytest.mark.parametrize("page", sorted({each.page for each in QUICK}))
def test_the_quick_examples_run(page, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    WALK["write_users_files"](Path())
    for example in (WALK["SAVED_RUN"], *QUICK):
        if example.page == page and example.is_python:
            exec(example.text, {})
        elif example.page == page:
            done = CliRunner().invoke(app, example.words[1:])
            assert done.exit_code == 0, (example.text, done.output)


def unknown_words(text):
    commands = get_command(app).commands
    lines = re.findall(r"(?:^|`)valuebench ([a-z-]+)([^`#\n]*)(?:`|#|$)", text, re.MULTILINE)
    known = {
        name: {flag for each in command.params for flag in each.opts + each.secondary_opts}
        for name, command in commands.items()
    }
    return len(lines), [
        word
        for name, rest in lines
        for word in (re.findall(r"--[\w-]+", rest) if name in known else [name])
        if word not in known.get(name, ())
    ]


def test_every_command_and_option_that_is_named_exists():
    count, unknown = unknown_words(
        "\n".join(
            re.findall(
                r"```sh.*?```|`valuebench [^`]*`", "".join(map(Path.read_text, WALK["PAGES"])), re.DOTALL
            )
        )
    )
    assert count > 100
    assert not unknown
    assert unknown_words("`valuebench ceilings` and `valuebench ceiling leduc --gmes 3`")[1] == [
        "ceilings",
        "--gmes",
    ]


def test_every_link_leads_to_a_page_and_a_heading():
    links = [
        (page, *link)
        for page in WALK["PAGES"]
        for link in re.findall(r"\]\((?!https)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 100
    for page, file, anchor in links:
        target = page.parent / (file or page.name)
        assert target.exists(), (page.name, file)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page.name,
                anchor,
            )


@pytest.mark.parametrize("name", ["atlas", "ladder", "strength", "search_gain"])
def test_a_picture_is_drawn_from_the_figures_that_its_page_gives(name):
    assert b"</svg>" in runpy.run_path(str(ROOT / "tools" / "pictures.py"))[name]()
    page = (ROOT / "docs/reference" / ("atlas.md" if name == "atlas" else "results.md")).read_text()
    for row in csv.DictReader((ROOT / f"docs/pictures/{name}.csv").read_text().splitlines()):
        if name != "atlas":
            assert "{value} [{low}, {high}]".format(**row).replace("-", "\N{MINUS SIGN}") in page
            continue
        cells = next(line for line in page.splitlines() if f"| `{row['game']}` |" in line).split("|")
        for cell, figure in zip(cells[6:8], ("chance", "gain"), strict=True):
            stored = {
                round(100 * float(end), 1) for end in (row[f"{figure}_low"], row[f"{figure}_high"]) if end
            }
            assert {float(each) for each in re.findall(r"[\d.]+", cell)} == stored


def test_every_page_that_the_source_names_exists():
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    named = set(re.findall(r"docs/[\w/-]+\.md", sources))
    assert len(named) > 10
    assert not [page for page in named if not (ROOT / page).exists()]
