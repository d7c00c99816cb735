"""The page of `ceiling` and `analyze`."""

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.advice import findings, luck_or_hidden
from valuebench.report.figures import percent, span
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.stats.estimate import Bracket, Estimate


def ceiling_page(result: Measurement) -> Page:
    def plots() -> list[Plot]:
        from valuebench.report.plots import ceiling_plots

        return ceiling_plots(result)

    *limits, actions = findings(result)
    tables = [Table(figures.HEADINGS, figures.figure_rows(result), 3)]
    if result.phases:
        tables.append(Table(("Phase", "Ceiling", "95% interval", "Positions"), figures.phase_rows(result)))
    return Page(
        title=f"Value ceiling of {figures.game(result)}",
        headline=percent(result.ceiling.value),
        about=[figures.subject(result), figures.sample(result), f"Regime: {figures.regime(result)}"],
        findings=[*limits, luck_or_hidden(result), *findings_on_groups(result), actions],
        notes=result.notes,
        tables=tables,
        plots=plots,
    )


def findings_on_groups(result: Measurement) -> list[Finding]:
    """Separate what the group settles from what happens in play."""
    share, within = result.group_share, result.ceiling_within_groups
    if share is None or within is None:
        return []
    has_decks = result.origin is not None and result.origin.decks is not None
    cause, group = ("Which decks met", "pairing") if has_decks else ("The group alone", "group")
    return [
        Finding(
            f"Within {group}s",
            f"{cause} explains {_figure(share)} of the variance, over {result.groups:,} {group}s. With each "
            f"{group}'s mean subtracted, a perfect critic would explain {_figure(within)} of what is left.",
        )
    ]


def _figure(share: Estimate) -> str:
    return span(share) if isinstance(share, Bracket) else f"{percent(share.value)} ({span(share)})"
