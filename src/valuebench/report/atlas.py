"""The page of `atlas`."""

from collections.abc import Sequence

from valuebench.measure.measurement import Measurement
from valuebench.report import figures
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.stats.estimate import Estimate
from valuebench.stats.regime import HIDDEN_INFORMATION, LUCK, UNDECIDED

_HEADINGS = ("Game", "Policy", "Ceiling", "Hidden share", "Regime", "Chance share", "Oracle gain", "Games")
_VERDICTS = {
    LUCK: "Luck dominates in",
    HIDDEN_INFORMATION: "Hidden information dominates in",
    UNDECIDED: "Neither is shown to dominate in",
    None: "There is no luck, and nothing is shown to be hidden, in",
}


def _span(share: Estimate | None) -> str:
    if share is None:
        return "n/a"
    return figures.percent(share.value) if share.half_width == 0 else figures.span(share)


def _dominance(results: Sequence[Measurement]) -> list[Finding]:
    def name(result: Measurement) -> str:
        return figures.game(result) + (f" ({result.origin.policy})" if result.origin else "")

    sentences = ["The hidden share is the part of what a seat cannot foresee that is hidden from it."]
    for dominant, verdict in _VERDICTS.items():
        if names := [name(result) for result in results if result.dominant_uncertainty == dominant]:
            sentences.append(f"{verdict} {', '.join(names)}.")
    return [Finding("Luck or hidden information", " ".join(sentences))]


def atlas_page(results: Sequence[Measurement], refused: dict[str, str]) -> Page:
    def plots() -> list[Plot]:
        from valuebench.report.plots import atlas_plots

        return atlas_plots(results)

    rows = [
        (
            figures.game(result),
            result.origin.policy if result.origin else "",
            _span(result.ceiling),
            _span(result.hidden_share),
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
        findings=_dominance(results),
        notes=[f"{game} was not measured. {reason}" for game, reason in refused.items()],
        tables=[Table(_HEADINGS, rows, 5)],
        plots=plots,
    )
