"""The page of `atlas`."""

from collections.abc import Sequence

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.page import Page, Plot, Table
from valuebench.stats.estimate import Estimate


def _span(share: Estimate | None) -> str:
    if share is None:
        return "n/a"
    return figures.percent(share.value) if share.half_width == 0 else figures.span(share)


def atlas_page(results: Sequence[Measurement], refused: dict[str, str]) -> Page:
    def plots() -> list[Plot]:
        from valuebench.report.plots import atlas_plots

        return atlas_plots(results)

    rows = [
        (
            figures.game(result),
            result.origin.policy if result.origin else "",
            _span(result.ceiling),
            figures.regime(result),
            _span(result.chance_share),
            _span(result.oracle_gain),
            f"{result.games:,}",
        )
        for result in results
    ]
    return Page(
        title="An atlas of value ceilings",
        headline="",
        about=["All decisions of seat 0, with 95% intervals"],
        findings=[],
        notes=[f"{game} was not measured. {reason}" for game, reason in refused.items()],
        tables=[
            Table(("Game", "Policy", "Ceiling", "Regime", "Chance share", "Oracle gain", "Games"), rows, 4)
        ],
        plots=plots,
    )
