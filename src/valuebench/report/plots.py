"""The plots of `ceiling`, `audit` and `atlas`."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from valuebench.measure.measurement import Measurement
from valuebench.report.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE_BLUE,
    STRIP,
    clipped,
    label,
    map_span,
    on_map,
    regime_axes,
    share_bars,
    stacked_shares,
    svg,
    whiskers,
)
from valuebench.report.figures import game, span
from valuebench.report.page import Plot
from valuebench.stats.audit import Audit
from valuebench.stats.estimate import Bracket
from valuebench.stats.regime import REGIMES, THRESHOLD, UNDECIDED

_BRACKET_NAMES = {"alphamon": "Alphamon paper's", "flip_rate": "From the flip rate", "direct": "Direct"}


def ceiling_plots(result: Measurement) -> list[Plot]:
    """Return the plots that the table can give, the variance split first."""
    caption = "Where the variance of the return lies. The whisker is the ceiling's 95% interval."
    made = [Plot("The variance split", caption, svg(_variance_split, result, STRIP))]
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
    return made + [Plot(title, text, svg(draw, result)) for shown, title, text, draw in optional if shown]


def _variance_split(axes: Axes, result: Measurement) -> None:
    ceiling, gain = clipped(result.ceiling.value), result.oracle_gain
    if gain is None or gain.high == 0:
        parts = [("Explainable", ceiling, BLUE)]
    elif isinstance(gain, Bracket):
        least, most = (min(clipped(end), ceiling) for end in (gain.low, gain.high))
        parts = [
            ("Seat's view explains", ceiling - most, BLUE),
            ("One or the other", most - least, PALE_BLUE),
            ("Hidden state explains", least, ORANGE),
        ]
    else:
        hidden = min(clipped(gain.value), ceiling)
        parts = [("Seat's view explains", ceiling - hidden, BLUE), ("Hidden state explains", hidden, ORANGE)]
    stacked_shares(axes, [*parts, ("Noise", 1 - ceiling, GREY)])
    axes.errorbar(ceiling, 0, xerr=whiskers([result.ceiling], 0, 1)[1], color="black", capsize=5)


def _ceiling_by_phase(axes: Axes, result: Measurement) -> None:
    share_bars(axes, [(phase.name, phase.ceiling) for phase in result.phases if phase.ceiling], "Ceiling")
    axes.axhline(clipped(result.ceiling.value), color=INK, linestyle="--", linewidth=1)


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
        width = bracket.high - bracket.low
        axes.barh(place, width, left=bracket.low, height=0.4, color=colour, edgecolor=colour)
    axes.axvline(result.majority_accuracy.value, color=INK, linestyle="--", linewidth=1)
    axes.set_yticks(range(len(rows)), [f"{label}\n{span(bracket)}" for label, bracket, _ in rows])
    axes.use_sticky_edges = False
    axes.margins(0.1)
    axes.invert_yaxis()
    axes.set_xlabel("Accuracy")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _regime_map(axes: Axes, result: Measurement) -> None:
    regime_axes(axes, result.regime_candidates)
    (left, right), (bottom, top) = map_span(result.oracle_gain), map_span(result.chance_share)
    outline = ([left, right, right, left], [bottom, bottom, top, top])
    axes.fill(*outline, facecolor=(BLUE, 0.2), edgecolor=BLUE, linewidth=3, joinstyle="round")
    if result.oracle_gain and result.chance_share and not isinstance(result.oracle_gain, Bracket):
        place = on_map(result.oracle_gain.value), on_map(result.chance_share.value)
        axes.plot(*place, "o", color=BLUE, markersize=8)


def audit_plots(audit: Audit, measured: Measurement) -> list[Plot]:
    caption = "What the critic explains, and its error, as shares of the variance of the return."
    made = [Plot("The error split", caption, svg(_error_split, (audit, measured), STRIP))]
    if audit.calibration:
        caption = "Tenths of the positions by prediction. A calibrated critic lies on the dashed line."
        made.append(Plot("Calibration", caption, svg(_calibration, audit)))
    if gaps := {gap.name: gap.left_to_gain for gap in audit.gaps_by_phase}:
        bars = [(phase.name, gaps[phase.name]) for phase in measured.phases]
        caption = (
            "Each phase's part in what is left to gain. Where that is a bracket, these are upper bounds."
        )
        draw = partial(share_bars, title="Share of the variance")
        made.append(Plot("Left to gain, by phase", caption, svg(draw, bars)))
    return made


def _error_split(axes: Axes, subject: tuple[Audit, Measurement]) -> None:
    audit, measured = subject
    learnable = max(0.0, audit.learnable_error.value / measured.total_variance.value)
    gap, is_bracket = audit.left_to_gain, isinstance(audit.left_to_gain, Bracket)
    left = min(max(0.0, gap.low if is_bracket else gap.value), learnable)
    rest = "Left to gain, or hidden" if is_bracket else "Hidden from its view"
    parts = [
        ("Explained", audit.r2.value, BLUE),
        ("Left to gain", left, ORANGE),
        (rest, round(learnable - left, 6), PALE_BLUE),
    ]
    stacked_shares(axes, [*parts, ("Noise", 1 - clipped(measured.ceiling.value), GREY)])


def _calibration(axes: Axes, audit: Audit) -> None:
    predicted = [each.predicted for each in audit.calibration]
    observed, errors = whiskers([each.observed for each in audit.calibration])
    axes.axline((predicted[0], predicted[0]), slope=1, color=INK, linestyle="--", linewidth=1)
    axes.errorbar(predicted, observed, yerr=errors, fmt="o", color=BLUE, capsize=3)
    axes.set(xlabel="Mean prediction", ylabel="Mean return of the replays")


def atlas_plots(results: Sequence[Measurement]) -> list[Plot]:
    caption = (
        "Each bar spans a game's 95% interval or bracket; a dotted one was not measured. Grey games are "
        "undecided. Games that would overlap are set a little apart."
    )
    return [Plot("The regime map", caption, svg(_atlas_map, results, (9, 6.2)))]


def _atlas_map(axes: Axes, results: Sequence[Measurement]) -> None:
    regime_axes(axes, REGIMES.values())
    placed: list[tuple[float, float]] = []
    for number, result in enumerate(results, 1):
        across, up = map_span(result.oracle_gain), map_span(result.chance_share)
        x, y = sum(across) / 2, sum(up) / 2
        spots = (
            (x - 0.045 * step, y) if across[1] == 0 else (x, y + 0.042 * (-1) ** step * ((step + 1) // 2))
            for step in count()
        )
        spot = next(
            spot
            for spot in spots
            if all(
                abs(spot[1] - other[1]) > 0.04
                or (abs(spot[0] - other[0]) > 0.04 and (across[1] == 0 or other[0] <= 0))
                for other in placed
            )
        )
        placed.append(spot)
        colour = GREY if result.regime == UNDECIDED else PALE_BLUE
        style = "-" if result.oracle_gain else ":"
        axes.plot(across, [spot[1]] * 2, color=BLUE, linewidth=1.5, linestyle=style)
        axes.plot([spot[0]] * 2, [end + spot[1] - y for end in up], color=BLUE, linewidth=1.5)
        circle = {"boxstyle": "circle", "fc": colour, "ec": BLUE}
        axes.text(spot[0], spot[1], str(number), ha="center", va="center", size=8, bbox=circle)
        policy = result.origin.policy if result.origin else ""
        axes.plot([], [], " ", label=f"{number}  {label(game(result), 32)} ({label(policy)})")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=0, labelspacing=0.8)
