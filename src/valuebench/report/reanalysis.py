"""The page of `reanalyze`."""

from valuebench.report.figures import with_interval
from valuebench.report.page import Finding, Page, Table
from valuebench.training.results import Reanalysis


def reanalysis_page(found: Reanalysis) -> Page:
    old, leaves, luck = found.old or "rollouts alone", found.changed_at_leaves, found.changed_by_luck
    verdict = "That is about as much as other luck changes."
    if leaves.low > luck.high:
        verdict = "That is more than other luck changes, so at this budget the critic matters."
    elif leaves.high < luck.low:
        verdict = "That is less than other luck changes, so at this budget more simulations matter more."
    shares = (
        ("Targets changed, with the critic at the leaves", leaves),
        ("Targets changed, with it only for unvisited moves", found.changed_by_completion),
        ("Targets changed by other luck alone", luck),
        ("Positions with every move visited", found.all_visited),
    )
    counts = ("Legal actions", found.branching), ("Distinct moves", found.distinct_moves)
    rows = [(name, with_interval(each, ".2%")) for name, each in shares]
    rows += [(name, with_interval(each, ".2f")) for name, each in counts]
    return Page(
        title=f"The critic of {found.weights} in place of {old}, at {found.game}",
        headline=f"{leaves.value:.1%} of policy targets change",
        about=[f"{found.positions:,} positions with a choice, and {found.sims} simulations of each"],
        findings=[
            Finding("At the leaves", f"It changes {leaves.value:.1%} of the targets. {verdict}"),
            Finding(
                "With rollouts at the leaves",
                f"It only stands in for moves without a visit, which {1 - found.all_visited.value:.1%} "
                f"of the positions have, and changes {found.changed_by_completion.value:.2%} of the targets.",
            ),
        ],
        notes=[],
        tables=[Table(("Figure", "Value and 95% interval"), rows)],
        plots=list,
        footer="A target changes if its favourite move does. Both critics meet the same luck. "
        "A change need not be for the better: only a match can tell.",
    )
