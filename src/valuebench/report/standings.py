"""The page of `gauntlet` and `nash`."""

from collections.abc import Sequence

from valuebench.arena.gauntlet import ListedMatch
from valuebench.arena.results import Standings
from valuebench.report.figures import with_interval
from valuebench.report.match import review_command
from valuebench.report.page import Finding, Page, Plot, Table

_USED = 0.0005
_CLOSE_ELO = 10  # A wide range of returns puts every score near a half, and takes a digit more.


def _plots(standings: Standings) -> list[Plot]:
    from valuebench.report.arena_plots import standings_plots

    return standings_plots(standings)


def standings_page(
    standings: Standings, title: str, notes: Sequence[str], matches: Sequence[ListedMatch], run: str
) -> Page:
    mixture = sorted(standings.weights.items(), key=lambda each: -each[1])
    used = [f"{name} ({weight:.0%})" for name, weight in mixture if weight > _USED]
    named = ", ".join(used[:12]) + " and others" * (len(used) > 12)
    findings = [Finding("The hardest mixture", f"In these games, no entrant beats {named}.")]
    if standings.beaten is not None:
        text = (
            f"{len(standings.beaten)} of {len(standings.nash)} entrants lose to it by more than their "
            "intervals. With more games, any other might get a share of it."
        )
        findings.append(Finding("How sure", text))
    notes, tables = list(notes), []
    if matches:
        text = f"They are numbered from 0 to {matches[-1].last_game}, and the report lists each pair's."
        findings.append(Finding("The games", text, [review_command("Open the first game", run, 0)]))
        numbered = [(each.a, f"{each.first_game} to {each.last_game}", each.b) for each in matches]
        tables.append(
            Table(("Entrant", "Games", "Against"), numbered, title="Each pair's games", is_folded=True)
        )
    if capped := standings.capped:
        notes.append(f"{capped:,} games hit the length cap, and count against their pair's leader.")
    if unplayed := standings.unplayed_pairs:
        notes.append(f"{unplayed:,} pairs have not met. Their scores are Bradley-Terry forecasts.")
    finer = max(abs(each.value) for each in standings.elo.values()) < _CLOSE_ELO
    rows = [
        (
            name,
            with_interval(rating, ".4f" if finer else ".3f"),
            with_interval(standings.weight_intervals[name], ".0%"),
            with_interval(standings.elo[name], "+.1f" if finer else "+.0f"),
        )
        for name, rating in standings.nash.items()
    ]
    return Page(
        title=title,
        headline="",
        about=[f"{len(rows)} entrants, {standings.games:,} games"],
        findings=findings,
        notes=notes,
        tables=[Table(("Entrant", "Nash rating", "Weight", "Elo"), rows), *tables],
        plots=lambda: _plots(standings),
        footer="A Nash rating is the score against the hardest mixture, and a half at best. Clones do not "
        "move it, as they do a Bradley-Terry rating, given in Elo. Brackets hold 95% intervals.",
    )
