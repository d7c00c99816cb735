"""The report's plots, each as SVG."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from valuebench.measure.measurement import Measurement
from valuebench.report.figures import percent, span
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.regime import REGIMES, THRESHOLD

BLUE, PALE_BLUE, ORANGE, GREY, INK = "#1f6fb2", "#9cc3e4", "#d9822b", "#d5d9de", "#3c4650"
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.parse_math": False,  # A phase's name is the user's text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "valuebench",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": INK,
    "legend.frameon": False,
}
_BRACKET_NAMES = {"alphamon": "Alphamon paper's", "flip_rate": "From the flip rate", "direct": "Direct"}


class Plot(NamedTuple):
    title: str
    caption: str
    svg: bytes


def _svg(draw: Callable[[Axes, Measurement], None], result: Measurement, size: tuple[float, float]) -> bytes:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing"
        )  # The browser draws the text, with its own fonts.
        figure = Figure(figsize=size)
        draw(figure.add_subplot(), result)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def plots(result: Measurement) -> list[Plot]:
    """Those that the table can give, the variance split first."""
    caption = "Where the variance of the return lies. The whisker is the ceiling's 95% interval."
    made = [Plot("The variance split", caption, _svg(_variance_split, result, (12, 0.9)))]
    optional = (
        (
            any(phase.ceiling for phase in result.phases),
            "The ceiling by phase",
            "Within each phase, with 95% intervals. The dashed line is the ceiling over all positions.",
            _ceiling_by_phase,
        ),
        (
            True,
            "The spread of snapshot values",
            f"Each snapshot's mean return, over about {result.spread.replays} replays, whose noise widens "
            "the histogram. The band is one RMSE floor to either side of the mean.",
            _spread,
        ),
        (
            result.accuracy_ceiling is not None,
            "The accuracy brackets",
            f"Bounds on the best accuracy in calling the outcome ({', '.join(result.outcomes)}), sampling "
            "error included. The dashed line is the majority baseline.",
            _accuracy_brackets,
        ),
        (
            True,
            "The regime map",
            f"The marked area holds the game. The borders are at {THRESHOLD:.0%} of the variance; what was "
            "not measured spans its whole axis.",
            _regime_map,
        ),
    )
    return made + [
        Plot(title, text, _svg(draw, result, (5.6, 3))) for shown, title, text, draw in optional if shown
    ]


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _whiskers(estimates: list[Estimate]) -> tuple[list[float], list[list[float]]]:
    values, lows, highs = np.clip([(each.value, each.low, each.high) for each in estimates], 0, 1).T
    return values.tolist(), [(values - lows).tolist(), (highs - values).tolist()]


def _variance_split(axes: Axes, result: Measurement) -> None:
    ceiling, gain = _share(result.ceiling.value), result.oracle_gain
    if gain is None or gain.high == 0:
        parts = [("Explainable", ceiling, BLUE)]
    elif isinstance(gain, Bracket):
        least, most = (min(_share(end), ceiling) for end in (gain.low, gain.high))
        parts = [
            ("Explainable from the seat's view", ceiling - most, BLUE),
            ("Explainable, perhaps only with hidden cards", most - least, PALE_BLUE),
            ("Explainable with hidden cards", least, ORANGE),
        ]
    else:
        hidden = min(_share(gain.value), ceiling)
        parts = [
            ("Explainable from the seat's view", ceiling - hidden, BLUE),
            ("Explainable with hidden cards", hidden, ORANGE),
        ]
    left = 0.0
    for label, width, colour in [*parts, ("Noise", 1 - ceiling, GREY)]:
        if width > 0:
            axes.barh(0, width, left=left, color=colour, label=f"{label}: {percent(width)}")
            left += width
    axes.errorbar(ceiling, 0, xerr=_whiskers([result.ceiling])[1], color="black", capsize=5)
    axes.set(xlim=(0, 1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.2, borderpad=0)


def _ceiling_by_phase(axes: Axes, result: Measurement) -> None:
    measured = [(phase.name, phase.ceiling) for phase in result.phases if phase.ceiling]
    values, whiskers = _whiskers([ceiling for _, ceiling in measured])
    places = np.arange(len(measured))
    axes.bar(places, values, yerr=whiskers, color=BLUE, width=0.6, error_kw={"ecolor": "black", "capsize": 3})
    axes.axhline(_share(result.ceiling.value), color=INK, linestyle="--", linewidth=1)
    names = [textwrap.shorten("".join(filter(str.isprintable, name))[:24], 24) for name, _ in measured]
    crowded = len(names) * max(map(len, names)) > 48
    axes.set_xticks(places, names, rotation=30 if crowded else 0, ha="right" if crowded else "center")
    axes.set_ylabel("Ceiling")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _spread(axes: Axes, result: Measurement) -> None:
    mean, floor = result.mean_return.value, result.rmse_floor.value
    axes.axvspan(mean - floor, mean + floor, color=GREY, alpha=0.6, linewidth=0)
    axes.stairs(result.spread.shares, result.spread.edges, fill=True, color=BLUE, zorder=2)
    axes.set(xlabel="Mean return of a snapshot", ylabel="Share of positions")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _accuracy_brackets(axes: Axes, result: Measurement) -> None:
    assert result.accuracy_ceiling is not None
    assert result.majority_accuracy is not None
    found = result.accuracy_brackets
    rows = [(label, found[name], PALE_BLUE) for name, label in _BRACKET_NAMES.items() if name in found]
    rows.append(("Accuracy ceiling", result.accuracy_ceiling, BLUE))
    for place, (_, bracket, colour) in enumerate(rows):
        axes.barh(
            place, bracket.high - bracket.low, left=bracket.low, height=0.4, color=colour, edgecolor=colour
        )
    axes.axvline(result.majority_accuracy.value, color=INK, linestyle="--", linewidth=1)
    axes.set_yticks(range(len(rows)), [f"{label}\n{span(bracket)}" for label, bracket, _ in rows])
    axes.use_sticky_edges = False
    axes.margins(0.1)
    axes.invert_yaxis()
    axes.set_xlabel("Accuracy")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _regime_map(axes: Axes, result: Measurement) -> None:
    edge = -THRESHOLD / 5
    ticks, names = [0, THRESHOLD, 0.1, 1], ["0", "1%", "10%", "100%"]
    axes.set_xscale("symlog", linthresh=THRESHOLD, linscale=1.2)
    axes.set_yscale("symlog", linthresh=THRESHOLD, linscale=1.2)
    axes.set_xticks(ticks, names)
    axes.set_yticks(ticks, names)
    axes.minorticks_off()
    axes.set(xlim=(edge, 1.6), ylim=(edge, 1.6), xlabel="Oracle gain", ylabel="Chance share")
    axes.axvline(THRESHOLD, color=INK, linewidth=0.8)
    axes.axhline(THRESHOLD, color=INK, linewidth=0.8)
    for (chance, gain), name in REGIMES.items():
        held = name in result.regime_candidates
        place = (0.13 if gain else 0.0042, 0.06 if chance else 0.005)
        axes.text(
            *place, name, ha="center", color=INK if held else "#8b949e", weight="bold" if held else "normal"
        )
    (left, right), (bottom, top) = (
        (_share(share.low), _share(share.high)) if share else (0, 1)
        for share in (result.oracle_gain, result.chance_share)
    )
    outline = ([left, right, right, left], [bottom, bottom, top, top])
    axes.fill(*outline, facecolor=(BLUE, 0.2), edgecolor=BLUE, linewidth=3, joinstyle="round")
    if result.oracle_gain and result.chance_share and not isinstance(result.oracle_gain, Bracket):
        axes.plot(
            _share(result.oracle_gain.value), _share(result.chance_share.value), "o", color=BLUE, markersize=8
        )
