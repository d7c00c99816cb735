"""The plots of `ppo`, `compare-critics` and `evolve`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from valuebench.report.canvas import BLUE, GREY, INK, ORANGE, PALE_BLUE, WIDE, label, svg, whiskers
from valuebench.report.page import Plot
from valuebench.training.hyperparameters import EVOLVED, from_genes
from valuebench.training.results import CriticComparison, Evolved, Reinforced

_GRID_COLUMNS = 4


def _progress(axes: Axes, run: Reinforced) -> None:
    values, errors = whiskers([each.strength for each in run.rounds])
    axes.axhline(0.5 if run.judged_by == "score" else 0, color=GREY)
    games = [each.games for each in run.rounds]
    axes.errorbar(games, values, errors, color=BLUE, ecolor=INK, capsize=3, marker=".")
    axes.plot(games[run.best_round], values[run.best_round], "o", color=ORANGE, label="kept", zorder=3)
    axes.set(xlabel="Games", ylabel=label(run.measure.capitalize(), 48))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.legend()


def ppo_plots(run: Reinforced) -> list[Plot]:
    return [Plot("Strength", "The policy alone, after each round.", svg(_progress, run, WIDE))]


def _name_arms(axes: Axes, found: CriticComparison) -> None:
    axes.set_xticks(range(len(found.arms)), [arm.name for arm in found.arms])
    axes.set_xlim(-0.5, len(found.arms) - 0.5)


def _strengths(axes: Axes, found: CriticComparison) -> None:
    values, errors = whiskers([arm.strength for arm in found.arms])
    axes.axhline(found.first_strength.value, color=GREY, label="the start")
    axes.errorbar(range(len(values)), values, errors, fmt="o", color=BLUE, ecolor=INK, capsize=3)
    axes.set_ylabel(label(found.measure.capitalize(), 48))
    axes.legend()
    _name_arms(axes, found)


def _variances(axes: Axes, found: CriticComparison) -> None:
    kinds = (
        ("gradient_variance", "as trained", BLUE),
        ("baseline_variance", "with λ = 1", PALE_BLUE),
        ("predicted_variance", "by the ceiling", ORANGE),
    )
    axes.axhline(1, color=GREY, zorder=0)
    for offset, (field, name, colour) in enumerate(kinds, -1):
        if shares := {place: each for place, arm in enumerate(found.arms) if (each := getattr(arm, field))}:
            values, errors = whiskers([*shares.values()], least=0)
            places = np.array([*shares]) + offset / 4
            axes.bar(places, values, 0.24, yerr=errors, color=colour, label=name, capsize=3)
    axes.set_ylabel("Variance left")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    _name_arms(axes, found)


def comparison_plots(found: CriticComparison) -> list[Plot]:
    caption = "The grey line is a constant baseline."
    return [
        Plot("Strength", "At equal cost.", svg(_strengths, found, WIDE)),
        Plot("The gradient's variance", caption, svg(_variances, found, WIDE), is_wide=True),
    ]


def _hyperparameters(whole: Axes, found: Evolved) -> None:
    scored = [each for each in found.individuals if each.fitness is not None]
    options = [from_genes(each.genes) for each in scored]
    tried = {name: {each[name] for each in options if name in each} for name in EVOLVED}
    varied = [name for name, values in tried.items() if len(values) > 1 or name == "critic_mode"]
    whole.set_axis_off()
    rows, last = -(-len(varied) // _GRID_COLUMNS), found.individuals[-1].generation
    grid = whole.figure.subplots(
        rows, _GRID_COLUMNS, sharey=True, squeeze=False, gridspec_kw={"hspace": 0.55}
    )
    for axes in grid.flat[len(varied) :]:
        axes.set_axis_off()
    for axes, name in zip(grid.flat, varied, strict=False):
        values = sorted(tried[name])
        for each, own in zip(scored, options, strict=True):
            if name in own:
                place = values.index(own[name]) + 0.5 * (each.generation - (last + 1) / 2) / last
                is_winner = each is found.individuals[found.winner]
                colour, size = (ORANGE, 8) if is_winner else (BLUE, 4)
                axes.plot(place, each.fitness, "o", color=colour, ms=size, zorder=2 + is_winner)
        axes.set_xticks(range(len(values)), [str(value).replace("_", "\n") for value in values], size=9)
        axes.set_xlim(-0.5, len(values) - 0.5)
        axes.set_title(name.replace("_", "-"), size=10, weight="bold")
    for axes in grid[:, 0]:
        axes.set_ylabel("Fitness")


def _generations(axes: Axes, found: Evolved) -> None:
    scored = [each for each in found.individuals if each.fitness is not None]
    colours = zip(EVOLVED["critic_mode"], (INK, PALE_BLUE, BLUE), strict=True)
    for offset, (mode, colour) in enumerate(colours, -1):
        if own := [each for each in scored if each.genes["critic_mode"] == mode]:
            places = [each.generation + offset / 12 for each in own]
            axes.plot(places, [each.fitness or 0 for each in own], "o", color=colour, label=mode)
    if found.fitness:
        axes.axhline(found.fitness.value, color=ORANGE, label="the winner, on fresh seeds")
    axes.set(xlabel="Generation", ylabel="Fitness")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def evolution_plots(found: Evolved) -> list[Plot]:
    caption = "A dot is a run that uses the option. Later generations lie to the right. The winner is orange."
    return [
        Plot("Which hyperparameters won", caption, svg(_hyperparameters, found, (12.0, 7.5))),
        Plot("By generation", "Runs that diverged are left out.", svg(_generations, found, WIDE), True),
    ]
