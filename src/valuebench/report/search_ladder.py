"""The page of `search-ladder`."""

from functools import partial

from valuebench.report.figures import decks_line, with_interval
from valuebench.report.page import Finding, Page, Plot, Table
from valuebench.training.results import Rung, SearchLadder


def _plots(found: SearchLadder) -> list[Plot]:
    from valuebench.report.learning_plots import ladder_plot

    return [ladder_plot(found)]


def _climb(rungs: list[Rung]) -> str:
    return ", ".join(f"{rung.score.value:.3f}" for rung in rungs if rung.score and not rung.mix)


def search_ladder_page(found: SearchLadder) -> Page:
    judged = found.judged_by.replace("_", " ")
    by_weights = {
        rung.weights: [each for each in found.rungs if each.weights == rung.weights] for rung in found.rungs
    }
    rows = [
        (rung.weights, rung.agent, "" if rung.mix is None else f"{rung.mix:g}", with_interval(rung.score))
        for rung in found.rungs
    ]
    return Page(
        title=f"The search ladder against rules, at {found.game}",
        headline=f"{judged.capitalize()} {_climb(next(iter(by_weights.values())))}",
        about=[f"{found.rungs[0].games:,} games a rung", *decks_line(found.decks)],
        findings=[
            Finding(
                name,
                f"From no search to PUCT: {_climb(rungs)}. "
                f"On every rung, its file's SHA-256 began {rungs[0].sha256[:12]}.",
            )
            for name, rungs in by_weights.items()
        ],
        notes=[],
        tables=[Table(("Weights", "Agent", "λ", judged.capitalize()), rows)],
        plots=partial(_plots, found),
        footer="All rungs play the same seeds. Intervals are 95%, and allow for the pairing of seeds.",
    )
