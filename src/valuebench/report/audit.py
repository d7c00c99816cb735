"""The page of `audit`."""

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.advice import luck_or_hidden
from valuebench.report.commands import after_audit
from valuebench.report.figures import amount, percent, row, span
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.stats.audit import Audit
from valuebench.stats.estimate import Bracket


def _signed(share: float) -> str:
    return f"{share:.1%}"


def _number(value: float) -> str:
    return f"{value:.3g}"


def audit_page(audit: Audit, measured: Measurement, critic: str, view: str) -> Page:
    def plots() -> list[Plot]:
        from valuebench.report.plots import audit_plots

        return audit_plots(audit, measured)

    commands = [] if audit.leaks else after_audit(measured, audit.training_can_pay)
    limits = {each.label: each for each in figures.figure_rows(measured)}
    rows = [
        row("R²", audit.r2, _signed, "The critic's, on fresh replays."),
        limits["Ceiling"],
        limits["Player ceiling"],
        limits[figures.HIDDEN_SHARE],
        *([limits[figures.WITHIN_GROUPS]] if measured.ceiling_within_groups else []),
        row("Share of the ceiling", audit.share_of_ceiling, _signed, "R² over the ceiling."),
        row(
            "Left to gain",
            audit.left_to_gain,
            _signed,
            "The R² that a perfect critic with this view would add.",
        ),
        row("Mean squared error", audit.mean_squared_error, amount, "The sum of the next two."),
        row("Noise variance", measured.noise_variance, amount, "No critic can remove it."),
        row("Learnable error", audit.learnable_error, amount, "A perfect critic that sees every card would."),
        row("Accuracy", audit.accuracy, percent, "Of the predicted classes. With two, the value will do."),
        limits["Accuracy ceiling"],
        limits["Majority baseline"],
        row("Bias", audit.bias, _number, "The mean prediction less the mean return."),
        row("Calibration slope", audit.calibration_slope, _number, "1 if calibrated; less if overconfident."),
        row("Leakage", audit.leakage, _signed, "How much of its own game's luck a prediction holds."),
    ]
    tables = [Table(figures.HEADINGS, rows, 3)]
    if audit.gaps_by_phase:
        gaps = [row(gap.name, gap.left_to_gain, _signed, "")[:3] for gap in audit.gaps_by_phase]
        heading = "Left to gain, at most" if isinstance(audit.left_to_gain, Bracket) else "Left to gain"
        tables.append(Table(("Phase", heading, "95% interval"), gaps))
    return Page(
        title=f"Audit of {critic} on {figures.game(measured)}",
        headline=f"R² {_signed(audit.r2.value)}",
        about=[figures.subject(measured), figures.sample(measured), f"The critic has the {view}'s view"],
        findings=[
            Finding("What it reaches", _reach(audit, measured)),
            Finding("Can more training pay?", _verdict(audit, measured, view), commands),
            Finding("Does it leak?", _leak(audit)),
            luck_or_hidden(measured),
        ],
        notes=measured.notes,
        tables=tables,
        plots=plots,
    )


def _reach(audit: Audit, measured: Measurement) -> str:
    r2, ceiling = _signed(audit.r2.value), percent(measured.ceiling.value)
    text = f"It explains {r2} of the variance, against a ceiling of {ceiling}."
    slope = audit.calibration_slope
    if slope and not (slope.low <= 1.1 and slope.high >= 0.9):
        fault = "overconfident" if slope.value < 1 else "underconfident"
        text += f" It is {fault}: true values move {slope.value:.2g} times as far as its predictions."
    return text


def _verdict(audit: Audit, measured: Measurement, view: str) -> str:
    if audit.leaks:
        return "Mend the leak first: scores on its own games overrate this critic."
    left = span(audit.left_to_gain)
    is_unmeasured = isinstance(audit.left_to_gain, Bracket) and measured.player_ceiling is None
    if is_unmeasured and audit.training_can_pay is not False:
        most = f"It can gain at most {percent(audit.left_to_gain.high)} of the variance"
        if audit.r2.value < 0:  # The bracket's top would then be mostly its own error.
            most = f"A critic with this view can reach at most {percent(measured.ceiling.high)}"
        start = "Undecided."
        if audit.training_can_pay:
            start = "Yes, since it does worse than always guessing the mean."
        return f"{start} {most}, and perhaps far less: what this view hides is not measured."
    if audit.training_can_pay and audit.r2.value < 0:  # What is left to gain may then be over 100%.
        limit = measured.ceiling if view == "oracle" else measured.player_ceiling or measured.ceiling
        return (
            "Yes. It does worse than always guessing the mean, and the ceiling for its view is "
            f"{span(limit)}."
        )
    if audit.training_can_pay:
        where = f", most of it in {audit.gaps_by_phase[0].name}" if len(audit.gaps_by_phase) > 1 else ""
        return f"Yes. A perfect critic with the same view would explain {left} more of the variance{where}."
    if audit.training_can_pay is False:
        return f"No. At most {percent(audit.left_to_gain.high)} of the variance is left for this view."
    is_bracket = isinstance(audit.left_to_gain, Bracket)
    cause = "part of its error may be what it cannot see" if is_bracket else "more games would tell"
    return f"Undecided. {left} of the variance is left to gain; {cause}."


def _leak(audit: Audit) -> str:
    if audit.leakage is None:
        return "Not tested: that needs noise in the replays, and the column source_return."
    if audit.leaks:
        return (
            f"Yes. Its predictions hold {span(audit.leakage)} of the luck of the very games that the "
            "positions came from. It was trained on them, or its input shows the future."
        )
    return "There is no sign of it: the predictions do not foresee their own games' luck."
