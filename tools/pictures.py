"""Draws every picture of the manual into docs/pictures.

    python tools/pictures.py [report] [review] [atlas] [ladder] [strength] [search_gain]

`report` and `review` run their commands and take screenshots of the pages, which needs Chromium. The other
pictures rest on long runs, so each is drawn from the figures in the CSV file of its name.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter

import valuebench
from valuebench.report.canvas import BLUE, GREY, INK, ORANGE, svg, whiskers
from valuebench.report.learning_plots import ladder_plot
from valuebench.report.plots import atlas_plots
from valuebench.stats.estimate import Estimate

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "pictures"
_WINDOW = "1110,1012"  # In pixels. It ends below the report's first row of plots.
_REVIEW_WINDOW = "1366,768"
_SEARCH_COLOURS = {"gumbel": BLUE, "puct": ORANGE, "oneply": INK, "argmax": "#2e8b57"}

Row = dict[str, str]


def _rows(name: str) -> list[Row]:
    with (FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _score(row: Row) -> Estimate:
    return Estimate(float(row["value"]), float(row["low"]), float(row["high"]))


def _span(row: Row, name: str) -> Estimate | None:
    if not row[f"{name}_low"]:
        return None
    low, high = float(row[f"{name}_low"]), float(row[f"{name}_high"])
    return Estimate((low + high) / 2, low, high)


def _screenshot(address: str, window: str) -> bytes:
    browser = shutil.which("chromium")
    if not browser:
        raise SystemExit("A page's picture needs `chromium` on the PATH. On Debian: apt install chromium")
    with tempfile.TemporaryDirectory() as scratch:
        picture = Path(scratch, "page.png")
        flags = [
            "--headless",
            "--no-sandbox",  # The sandbox cannot start as root, and the page is our own.
            "--host-resolver-rules=MAP * ~NOTFOUND",  # The page needs no network, so the browser gets none.
            "--hide-scrollbars",
            "--log-level=3",
            f"--user-data-dir={scratch}/profile",
            f"--window-size={window}",
            f"--screenshot={picture}",
        ]
        subprocess.run([browser, *flags, address], check=True)
        return picture.read_bytes()


def report() -> bytes:
    return _screenshot(valuebench.ceiling("mahjong").report.resolve().as_uri(), _WINDOW)


def review() -> bytes:
    match = valuebench.match("ptcg", "rules", "argmax", games=2, decks="dragapult", workers=1)
    result = valuebench.review(match.out, game=0)
    return _screenshot(f"{result.report.resolve().as_uri()}#step={result.costliest[0].step}", _REVIEW_WINDOW)


def atlas() -> bytes:
    results = [
        SimpleNamespace(
            origin=SimpleNamespace(game=row["game"], policy=row["policy"]),
            chance_share=_span(row, "chance"),
            oracle_gain=_span(row, "gain"),
            regime=row["regime"],
        )
        for row in _rows("atlas")
    ]
    return atlas_plots(results)[0].svg


def ladder() -> bytes:
    rungs = [
        SimpleNamespace(weights=row["weights"], agent=row["agent"], mix=float(row["mix"]), score=_score(row))
        for row in _rows("ladder")
    ]
    return ladder_plot(SimpleNamespace(rungs=rungs, judged_by="score")).svg


def _by_cost(figure: str, even: float, axes: Axes, rows: list[Row]) -> None:
    axes.axhline(even, color=GREY)
    for search, group in groupby(rows, lambda row: row["agent"].partition(":")[0]):
        costs, scores = zip(*((float(row["milliseconds"]), _score(row)) for row in group), strict=True)
        axes.errorbar(
            costs, *whiskers(scores), fmt="o-", color=_SEARCH_COLOURS[search], capsize=3, label=search
        )
    axes.set(xscale="log", xlabel="Core-milliseconds per decision", ylabel=figure)
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(_SEARCH_COLOURS))


def strength() -> bytes:
    return svg(partial(_by_cost, "Score against rules", 0.5), _rows("strength"), (7.5, 4.2))


def search_gain() -> bytes:
    return svg(partial(_by_cost, "Points gained by one decision", 0), _rows("search_gain"), (7.5, 4.2))


PICTURES = {
    "report.png": report,
    "review.png": review,
    "atlas.svg": atlas,
    "ladder.svg": ladder,
    "strength.svg": strength,
    "search_gain.svg": search_gain,
}


def main(*names: str) -> None:
    files = {draw.__name__: file for file, draw in PICTURES.items()}
    if unknown := [name for name in names if name not in files]:
        raise SystemExit(f"There is no picture {unknown[0]}. The pictures are {', '.join(files)}.")
    for name in names or files:
        (FOLDER / files[name]).write_bytes(PICTURES[files[name]]())


if __name__ == "__main__":
    main(*sys.argv[1:])
