"""Plots the win probability through each game of an episode."""

from functools import partial
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from valuebench.kaggle.episodes.review import Review
from valuebench.kaggle.episodes.swings import GameReview
from valuebench.report.canvas import BLUE, GREY, INK, ORANGE, label, svg
from valuebench.report.page import Plot

_SIZE = (12.0, 3.6)
_CHOICE_COLOURS = (BLUE, "#8a3f9e")
_MOST_TURN_LABELS = 40


def review_plots(review: Review) -> list[Plot]:
    caption = (
        f"The win probability of {review.teams[0]} at each decision, with its 95% band. Each move of the "
        "line has the colour of its cause. A ring marks a decision that was clearly costly."
    )
    return [
        Plot(f"Game {game.game}", caption, svg(partial(_curve, review=review), game, _SIZE), is_wide=True)
        for game in review.games
        if game.moments
    ]


def _curve(axes: Axes, game: GameReview, review: Review) -> None:
    assert game.last_position is not None
    estimates = [*(moment.win_probability for moment in game.moments), game.last_position]
    steps = game.moments[0].step + np.arange(len(estimates))
    values, lows, highs = np.array([(each.value, each.low, each.high) for each in estimates]).T
    axes.fill_between(steps, lows, highs, color=GREY, linewidth=0)
    axes.axhline(0.5, color=INK, linewidth=0.6, linestyle=":")
    _draw_swings(axes, game, review)
    _mark_turns(axes, game)
    for each in review.costliest:
        if each.game == game.game and each.is_clear:
            place = (each.step, values[each.step - steps[0]])
            axes.plot(*place, "o", markersize=11, fillstyle="none", color=_CHOICE_COLOURS[each.seat])
            axes.annotate(str(each.step), place, (0, 9), textcoords="offset points", ha="center", size=8)
    if game.departure or game.forfeit:
        ending = "Leaves our rules" if game.departure else "Forfeit"
        axes.axvline(steps[-1], color="black", linestyle="--", linewidth=1, label=ending)
    axes.set(xlabel="Step of the episode", ylim=(-0.04, 1.1), xmargin=0.01)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.16), ncols=5, borderpad=0)


def _draw_swings(axes: Axes, game: GameReview, review: Review) -> None:
    """Draw the curve, coloured by cause. A decision that is followed by chance takes half a step for each."""
    colours = {"No change": INK, "Luck": ORANGE}
    choosers = [f"Choices of {label(team)} " + " " * seat for seat, team in enumerate(review.teams)]
    colours |= zip(choosers, _CHOICE_COLOURS, strict=True)
    lines: dict[str, list[tuple[float, float]]] = {cause: [] for cause in colours}
    for moment in game.moments:
        swings = [(choosers[moment.seat], moment.choice.value)] if moment.rules_would else []
        swings += [("Luck", moment.luck.value)] if moment.chance else []
        start = (float(moment.step), moment.win_probability.value)
        for cause, change in swings or [("No change", 0.0)]:
            end = (start[0] + 1 / max(1, len(swings)), start[1] + change)
            lines[cause] += [start, end, (np.nan, np.nan)]
            start = end
    for cause, points in lines.items():
        if points:
            width = 0.8 if cause == "No change" else 2.0
            axes.plot(*np.transpose(points), color=colours[cause], linewidth=width, label=cause)


def _mark_turns(axes: Axes, game: GameReview) -> None:
    starts = [next(moments) for turn, moments in groupby(game.moments, lambda moment: moment.turn) if turn]
    starts = starts[:: 1 + len(starts) // _MOST_TURN_LABELS]
    for moment in starts:
        axes.axvline(moment.step, color=GREY, linewidth=0.6, zorder=0)
    top = axes.secondary_xaxis("top")
    top.set_xticks([moment.step for moment in starts], [str(moment.turn) for moment in starts], size=8)
    top.set_xlabel("Turn")
