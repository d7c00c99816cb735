"""The plots of training, and of the experiments on networks."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from valuebench.report.canvas import BLUE, GREY, INK, ORANGE, PALE_BLUE, WIDE, label, svg, whiskers
from valuebench.report.page import Plot
from valuebench.training.results import Critics, Round, SearchLadder

_COLOURS = (BLUE, ORANGE, INK, "#3d9970")
PALE_ORANGE = "#f3cfa8"


def rounds_plot(rounds: Sequence[Round], yardstick: str, judged_by: str) -> Plot:
    def draw(axes: Axes, _: None) -> None:
        values, errors = whiskers([each.against_yardstick for each in rounds if each.against_yardstick])
        promoted = [each.number for each in rounds if each.promoted]
        axes.axhline(0.5 if judged_by == "score" else 0, color=GREY)
        axes.errorbar(range(len(rounds)), values, errors, color=BLUE, ecolor=INK, capsize=3, marker=".")
        axes.plot(promoted, np.take(values, promoted), "o", color=ORANGE, label="promoted", zorder=3)
        axes.set(xlabel="Round of self-play", ylabel=judged_by.replace("_", " ").capitalize())
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend()

    caption = "The policy alone, on the same seeds in each round."
    return Plot(f"Against {yardstick}", caption, svg(draw, None, WIDE))


def _arms(axes: Axes, found: Critics, figure: str) -> None:
    control, places, middles = found.arms[0], list[float](), {}
    for gap, (lever, arms) in enumerate(groupby(found.arms, lambda arm: arm.lever)):
        first = len(places) + gap / 2
        for arm in arms:
            places.append(len(places) + gap / 2)
            middles[lever] = (first + places[-1]) / 2
            sees_order = lever == "information" and arm.name != "blind"
            limit = found.order_limit if sees_order and found.order_limit else found.limit
            if band := limit.ceiling if figure == "r2" else limit.accuracy:
                colour = PALE_ORANGE if sees_order else PALE_BLUE
                title = "its own, with the order fixed" if sees_order else "the ceiling"
                legend = title if sees_order or arm is control else None
                axes.bar(places[-1], band.high - band.low, 1, band.low, color=colour, label=legend)
    values, errors = whiskers([getattr(arm, figure) for arm in found.arms])
    axes.axhline(values[0], color=GREY, zorder=0)
    axes.errorbar(places, values, errors, fmt="o", color=BLUE, ecolor=INK, capsize=3)
    names = [label(arm.name, 20) for arm in found.arms]
    axes.set_xticks(places, names, size=8, rotation=30, ha="right")
    del middles["control"]
    levers = axes.secondary_xaxis("bottom")
    levers.set_xticks([*middles.values()], [*middles], weight="bold")
    levers.tick_params(length=0, pad=20 + 2.2 * max(map(len, names)))  # Below the slanted names.
    axes.use_sticky_edges = False
    axes.set_ylabel("R²" if figure == "r2" else "Accuracy")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def critic_plots(found: Critics) -> list[Plot]:
    figures = {"r2": "R²"} | ({"accuracy": "Accuracy"} if found.arms[0].accuracy else {})
    caption = "All on the same positions. The grey line is the first critic's."
    return [
        Plot(title, caption, svg(partial(_arms, figure=figure), found, WIDE), True)
        for figure, title in figures.items()
    ]


def _rungs(axes: Axes, found: SearchLadder) -> None:
    agents = list(dict.fromkeys(rung.agent for rung in found.rungs))
    mixes = sorted({rung.mix for rung in found.rungs if rung.mix})
    names = [*agents, *(f"{agents[1]}\nλ = {mix:g}" for mix in mixes)]
    axes.axhline(0.5 if found.judged_by == "score" else 0, color=GREY)
    for number, (weights, rungs) in enumerate(groupby(found.rungs, lambda rung: rung.weights)):
        scores = [rung.score for rung in rungs if rung.score]
        values, errors = whiskers(scores)
        places, colour = np.arange(len(scores)) + 0.05 * number, _COLOURS[number % len(_COLOURS)]
        axes.plot(places[: len(agents)], values[: len(agents)], color=colour, label=label(weights, 40))
        axes.errorbar(places, values, errors, fmt="o", color=colour, capsize=3)
    axes.set_xticks(range(len(names)), names)
    axes.set_ylabel(f"{found.judged_by.replace('_', ' ').capitalize()} against rules")
    axes.legend()


def ladder_plot(found: SearchLadder) -> Plot:
    caption = "λ is the share of a leaf's value that is a rollout's; elsewhere it is 0."
    return Plot("The search ladder", caption, svg(_rungs, found, WIDE))
