"""What all plots share: colours, SVG output, and the axes of the regime map."""

import io
import textwrap
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from valuebench.stats.estimate import Estimate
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
HALF_PAGE, WIDE, STRIP = (5.6, 3.0), (11.0, 3.6), (12.0, 0.9)


def svg(draw: Callable[[Axes, Any], None], subject: Any, size: tuple[float, float] = HALF_PAGE) -> bytes:
    """Call `draw(axes, subject)` on a new figure, and return it as SVG."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the text in its own fonts.
        figure = Figure(figsize=size)
        draw(figure.add_subplot(), subject)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def label(text: str, width: int = 24) -> str:
    return textwrap.shorten("".join(filter(str.isprintable, text))[:width], width)


def clipped(share: float) -> float:
    return min(max(share, 0.0), 1.0)


def whiskers(
    estimates: Sequence[Estimate], least: float = -np.inf, most: float = np.inf
) -> tuple[list[float], list[list[float]]]:
    """Return the values, clipped to a range, and their error bars in Matplotlib's form."""
    values, lows, highs = np.clip([(each.value, each.low, each.high) for each in estimates], least, most).T
    return values.tolist(), [(values - lows).tolist(), (highs - values).tolist()]


def share_bars(axes: Axes, bars: Sequence[tuple[str, Estimate]], title: str) -> None:
    values, errors = whiskers([share for _, share in bars], least=0)
    places, names = np.arange(len(bars)), [label(name) for name, _ in bars]
    axes.bar(places, values, yerr=errors, color=BLUE, width=0.6, error_kw={"ecolor": "black", "capsize": 3})
    crowded = len(names) * max(map(len, names)) > 48
    axes.set_xticks(places, names, rotation=30 if crowded else 0, ha="right" if crowded else "center")
    axes.set_ylabel(title)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def stacked_shares(axes: Axes, parts: Sequence[tuple[str, float, str]]) -> None:
    """Draw one stacked bar, from parts that are each a label, a share and a colour."""
    left = 0.0
    for name, width, colour in parts:
        if width > 0:
            axes.barh(0, width, left=left, color=colour, label=f"{name}: {width:.1%}")
            left += width
    axes.set(xlim=(0, max(1.0, left)), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.2, borderpad=0)


def on_map(share: float) -> float:
    """Return a share's place on the regime map, whose square-root scale gives the 1% borders room."""
    return float(np.sqrt(clipped(share)))


def regime_axes(axes: Axes, marked: Collection[str]) -> None:
    ticks = (0, THRESHOLD, 0.1, 0.25, 0.5, 1)
    places, names = [on_map(tick) for tick in ticks], [f"{tick:.0%}" for tick in ticks]
    axes.set_xticks(places, names)
    axes.set_yticks(places, names)
    axes.set(xlim=(-0.2, 1.04), ylim=(-0.16, 1.16), xlabel="Oracle gain", ylabel="Chance share")
    axes.axvline(on_map(THRESHOLD), color=INK, linewidth=0.8)
    axes.axhline(on_map(THRESHOLD), color=INK, linewidth=0.8)
    for (chance, gain), name in REGIMES.items():
        style = {"color": INK, "weight": "bold"} if name in marked else {"color": "#8b949e"}
        axes.text(
            1.03 if gain else -0.19, 1.08 if chance else -0.13, name, style, ha="right" if gain else "left"
        )


def map_span(share: Estimate | None) -> tuple[float, float]:
    return (on_map(share.low), on_map(share.high)) if share else (0.0, 1.0)
