"""The page of `match`."""

from valuebench.arena.summary import MatchSummary
from valuebench.report.figures import decks_line
from valuebench.report.page import Finding, Page, Table
from valuebench.stats.estimate import Estimate


def _row(name: str, estimate: Estimate | None) -> tuple[str, ...]:
    if estimate is None:
        return name, "n/a", ""
    return name, f"{estimate.value:.3f}", f"[{estimate.low:.3f}, {estimate.high:.3f}]"


def _verdict(summary: MatchSummary, agent: str) -> str:
    if summary.no_verdict_because:
        return f"There is none. {summary.no_verdict_because}"
    if summary.verdict == "undecided":
        return f"These games do not tell the two apart.{_why_undecided(summary, agent)}"
    ending = " The match stopped as soon as that was sure." if summary.stopped_early else ""
    return f"{agent} comes out {summary.verdict}, by its {_judged(summary)}.{ending}"


def _why_undecided(summary: MatchSummary, agent: str) -> str:
    if summary.games_for_verdict and summary.t_interval:
        return (
            f" {agent} {'leads' if summary.t_interval.value > 0 else 'trails'} so far, but the game allows "
            "returns so large that a rare one could undo that. "
            f"It takes about {summary.games_for_verdict:,} games to tell."
        )
    return f" {summary.capped:,} of them did not end, and might have gone either way." * bool(summary.capped)


def _judged(summary: MatchSummary) -> str:
    return summary.judged_by.replace("_", " ")


def _findings(summary: MatchSummary, agent: str) -> list[Finding]:
    findings, removed = [Finding("Verdict", _verdict(summary, agent))], summary.variance_removed
    if gain := summary.gain:
        sure = "a gain" if gain.low > 0 else "a loss" if gain.high < 0 else "no gain or loss"
        findings.append(Finding("By replays", f"Its moves, held against the rival's own, suggest {sure}."))
    if removed is not None:
        change = f"removed {removed:.0%} of" if removed >= 0 else f"added {-removed:.0%} to"
        text = f"Playing in rounds {change} the variance of the {_judged(summary)}."
        findings.append(Finding("Pairing", text))
    if summary.games_needed:
        needs = "; ".join(f"{edge}, about {games:,} games" for edge, games in summary.games_needed.items())
        text = f"To find an edge in {_judged(summary)} four times in five: of {needs}."
        findings.append(Finding("Games needed", text))
    return findings


def match_page(
    summary: MatchSummary, game: str, agent: str, rival: str, decks: str | None, engine: str
) -> Page:
    record = f"{summary.wins:,} wins, {summary.draws:,} draws and {summary.losses:,} losses"
    forfeits = sorted(summary.forfeits.items(), key=lambda each: -each[1])[:12]
    notes = [
        f"In {count:,} games, {rival if cause[0] == 'B' else agent}{cause[1:]}, and so forfeited."
        for cause, count in forfeits
    ]
    if summary.capped:
        notes.append(f"{summary.capped:,} games hit the length cap, and count against whoever leads.")
    if summary.off_track:
        notes.append(f"Our agents were off track at {summary.off_track:,} decisions.")
    is_sequential = summary.stopped_early is not None
    holds = "hold wherever the match stops" if is_sequential else "allow for the pairing of seeds"
    by_return = summary.judged_by != "score" and summary.mean_return
    rows = [_row("Score", summary.score), _row("Mean return", summary.mean_return)]
    if by_return and summary.t_interval not in (None, summary.mean_return):
        rows.append(_row("Mean return, barring rare extremes", summary.t_interval))
    if summary.gain:
        rows.append(_row("Gain, by replays", summary.gain))
    return Page(
        title=f"{agent} against {rival} at {game}"
        + (", on the official engine" if engine == "official" else ""),
        headline=f"Mean return {by_return.value:.3f}" if by_return else f"Score {summary.score.value:.3f}",
        about=[f"{record} in {summary.games:,} games", *decks_line(decks)],
        findings=_findings(summary, agent),
        notes=notes,
        tables=[Table((f"For {agent}", "Value", "95% interval"), rows)],
        plots=list,
        footer=f"A score counts a draw as half a win. Intervals {holds}.",
    )
