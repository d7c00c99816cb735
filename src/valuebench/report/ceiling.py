"""The page of `ceiling` and `analyze`."""

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.advice import findings
from valuebench.report.page import Page, Plot, Table


def ceiling_page(result: Measurement) -> Page:
    def plots() -> list[Plot]:
        from valuebench.report.plots import ceiling_plots

        return ceiling_plots(result)

    tables = [Table(figures.HEADINGS, figures.figure_rows(result), 3)]
    if result.phases:
        tables.append(Table(("Phase", "Ceiling", "95% interval", "Positions"), figures.phase_rows(result)))
    return Page(
        title=f"Value ceiling of {figures.game(result)}",
        headline=figures.percent(result.ceiling.value),
        about=[figures.subject(result), figures.sample(result), f"Regime: {figures.regime(result)}"],
        findings=findings(result),
        notes=result.notes,
        tables=tables,
        plots=plots,
    )
