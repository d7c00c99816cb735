"""The page of `ladder`."""

from valuebench.arena.ladder import Ladder
from valuebench.report.figures import with_interval
from valuebench.report.page import Finding, Page, Plot, Table


def _plots(ladder: Ladder) -> list[Plot]:
    from valuebench.report.arena_plots import ladder_plots

    return ladder_plots(ladder)


def _tables(ladder: Ladder, digits: str) -> list[Table]:
    below = {
        name: [worse for better, worse in ladder.distinguishable if better == name] for name in ladder.ratings
    }
    agents = [
        (
            name,
            with_interval(mean, digits),
            str(len(ladder.submitted[name])),
            ", ".join(below[name][:8]) + ", ..." * (len(below[name]) > 8) or "none",
        )
        for name, mean in ladder.ratings.items()
    ]
    tables = [Table(("Agent", "Mean rating", "Submissions", "Surely above"), agents)]
    if ladder.metrics:
        metrics = [
            (name, f"{each.spearman:.3f}", f"{each.p:.3f}", f"{each.r_squared:.3f}", str(each.agents))
            if each
            else (name, "n/a", "", "", "")
            for name, each in ladder.metrics.items()
        ]
        tables.append(Table(("Offline metric", "Spearman's rho", "Permutation p", "R²", "Agents"), metrics))
    if ladder.unsettled:
        reasons = [(name, "", why) for name, why in ladder.unsettled.items()]
        tables.append(Table(("Not settled", "", "Because"), reasons))
    return tables


def ladder_page(ladder: Ladder) -> Page:
    agents = len(ladder.ratings)
    digits = ".0f" if max(ladder.noise.value, ladder.spread / 10) >= 10 else ".3g"
    findings = [
        Finding(
            "Noise",
            f"One submission's rating has a standard deviation of {with_interval(ladder.noise, digits)}. "
            f"Unchanged agents landed up to {ladder.largest_gap:{digits}} apart "
            f"(median {ladder.median_gap:{digits}}), and the agents' means span {ladder.spread:{digits}}.",
        ),
        Finding(
            "Who can be told apart",
            f"{len(ladder.distinguishable):,} of {agents * (agents - 1) // 2:,} pairs. "
            f"With one submission each, it takes a gap of {ladder.least_gap:{digits}}.",
        ),
        Finding(
            "The best any metric could do",
            f"Even true strength would correlate with these ratings at "
            f"{with_interval(ladder.best_correlation, '.2f')}.",
        ),
    ]
    notes = []
    if ladder.unsettled is not None:
        notes.append(
            f"Ratings that have not settled: {len(ladder.unsettled):,}. Such ratings swell the noise."
            if ladder.unsettled
            else "Every rating with a history has settled."
        )
    if ladder.ignored_columns:
        notes.append(
            f"These columns hold words, and were not used: {', '.join(ladder.ignored_columns[:12])}."
        )
    return Page(
        title="A live ladder",
        headline=f"noise of {ladder.noise.value:{digits}}",
        about=[f"{agents:,} agents, {sum(map(len, ladder.submitted.values())):,} submissions"],
        findings=findings,
        notes=notes,
        tables=_tables(ladder, digits),
        plots=lambda: _plots(ladder),
        footer="Brackets hold 95% intervals. The noise is taken to be normal, and the same for every agent.",
    )
