"""The plots of ratings and ladders."""

from functools import partial
from typing import Final

import numpy as np
from matplotlib.axes import Axes

from valuebench.arena.ladder import Ladder
from valuebench.arena.results import Standings
from valuebench.report.canvas import BLUE, GREY, INK, ORANGE, label, svg, whiskers
from valuebench.report.page import Plot
from valuebench.stats.estimate import Estimate

_MOST_ROWS: Final = 40
_MOST_NUMBERED: Final = 16
_MOST_METRICS: Final = 8


def _label(name: str) -> str:
    """Shorten a long name in the middle, since its end is what tells it from the others."""
    return label(name if len(name) <= 32 else f"{name[:12]}…{name[-19:]}", 32)


def _heat_map(axes: Axes, standings: Standings) -> None:
    names = list(standings.scores)[:_MOST_ROWS]
    scores = np.array([[standings.scores[row].get(column, np.nan) for column in names] for row in names])
    reach = max(float(np.nan_to_num(np.abs(scores - 0.5)).max()), 0.01)
    cells = axes.pcolormesh(
        scores, cmap="RdBu", vmin=0.5 - reach, vmax=0.5 + reach, edgecolors="white", linewidth=0.5
    )
    places, size = np.arange(len(names)) + 0.5, 10 if len(names) <= _MOST_NUMBERED else 7
    axes.set_xticks(places, map(_label, names), rotation=40, ha="right", rotation_mode="anchor", size=size)
    axes.set_yticks(places, map(_label, names), size=size)
    axes.invert_yaxis()
    axes.set_facecolor(GREY)
    axes.figure.colorbar(cells, ax=axes, label="The row's score")
    for row, column in np.argwhere(~np.isnan(scores)) if len(names) <= _MOST_NUMBERED else ():
        ink = "white" if abs(scores[row, column] - 0.5) > 0.6 * reach else "black"
        text = f"{scores[row, column]:.{2 if reach > 0.1 else 3}f}"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=9)


def _dots(title: str, axes: Axes, estimates: dict[str, Estimate]) -> None:
    names = list(estimates)[:_MOST_ROWS]
    values, errors = whiskers([estimates[name] for name in names])
    axes.errorbar(values, range(len(names)), xerr=errors, fmt="o", color=BLUE, ecolor=INK, capsize=3)
    axes.set_yticks(range(len(names)), map(_label, names))
    axes.set(xlabel=title, ylim=(len(names) - 0.5, -0.5))


def _height(rows: int) -> float:
    return max(2.4, 0.22 * min(rows, _MOST_ROWS))


def standings_plots(standings: Standings) -> list[Plot]:
    count = len(standings.nash)
    cut, size = f" Only the first {_MOST_ROWS} are drawn." * (count > _MOST_ROWS), (5.6, _height(count))
    heat_map = svg(_heat_map, standings, (9, 1.4 * _height(count) + 1))
    nash = svg(partial(_dots, "Score against the hardest mixture"), standings.nash, size)
    elo = svg(partial(_dots, "Elo, from the mean"), standings.elo, size)
    return [
        Plot("Who beats whom", f"In order of Nash rating.{cut}", heat_map),
        Plot("Nash ratings", "With 95% intervals.", nash),
        Plot("Bradley-Terry ratings", "With 95% intervals.", elo),
    ]


def _submissions(axes: Axes, ladder: Ladder) -> None:
    _dots("Rating", axes, ladder.ratings)
    for row, ratings in enumerate(list(ladder.submitted.values())[:_MOST_ROWS]):
        axes.plot(
            ratings, [row] * len(ratings), "|", color=ORANGE, markersize=14, markeredgewidth=2, zorder=5
        )


def _against(metric: str, axes: Axes, ladder: Ladder) -> None:
    values = ladder.metric_values[metric]
    means, errors = whiskers([ladder.ratings[name] for name in values])
    axes.errorbar(list(values.values()), means, errors, fmt="o", color=BLUE, ecolor=INK, elinewidth=0.8)
    axes.set(xlabel=label(metric, 48), ylabel="Mean rating")


def ladder_plots(ladder: Ladder) -> list[Plot]:
    caption = "Each agent's mean with its 95% interval. An orange stroke is one submission."
    plots = [Plot("The ratings", caption, svg(_submissions, ladder, (11, _height(len(ladder.ratings)))))]
    for name, found in [each for each in ladder.metrics.items() if each[1]][:_MOST_METRICS]:
        assert found
        caption = f"Spearman's rho {found.spearman:.2f}, p {found.p:.3f}."
        plots.append(Plot(name, caption, svg(partial(_against, name), ladder)))
    return plots
