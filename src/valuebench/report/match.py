"""The page of `match`."""

import shlex
from dataclasses import replace

from valuebench.arena.breakdown import Breakdown, Part
from valuebench.arena.summary import MatchSummary
from valuebench.report.figures import decks_line, with_interval
from valuebench.report.page import Command, Finding, Page, Table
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
    judged = "luck-adjusted score" if summary.adjusted_score else _judged(summary)
    return f"{agent} comes out {summary.verdict}, by its {judged}.{ending}"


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


def _luck(summary: MatchSummary, agent: str, adjusted: Estimate) -> str:
    plain, saved = summary.score if summary.adjusted_score else summary.t_interval, summary.games_saved
    luck = plain.value - adjusted.value if plain else 0
    text = f"Luck moved the {_judged(summary)} of {agent} by {luck:+.3f}."
    if saved is not None and saved > 0:
        times = 1 + saved / summary.games
        text += f" Taking it out saved {saved:,} games: pairing alone needs {times:.1f} times as many."
    elif saved is not None:
        text += " Taking it out saved no games."
    if summary.playouts:
        text += (
            f" That took {summary.playouts / summary.games:,.0f} playouts a game, so it saves time "
            "only for a slow agent, such as a search."
        )
    return text


def _findings(summary: MatchSummary, agent: str) -> list[Finding]:
    findings, removed = [Finding("Verdict", _verdict(summary, agent))], summary.variance_removed
    if adjusted := summary.adjusted_score or summary.adjusted_return:
        findings.append(Finding("Luck", _luck(summary, agent, adjusted)))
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
    if summary.adjusted_score:
        rows.insert(0, _row("Score, luck-adjusted", summary.adjusted_score))
    if summary.adjusted_return:
        rows.append(_row("Mean return, luck-adjusted", summary.adjusted_return))
    if summary.gain:
        rows.append(_row("Gain, by replays", summary.gain))
    headline = f"Mean return {by_return.value:.3f}" if by_return else f"Score {summary.score.value:.3f}"
    if adjusted := summary.adjusted_score or summary.adjusted_return:
        headline = f"Luck-adjusted {_judged(summary)} {adjusted.value:.3f}"
    return Page(
        title=f"{agent} against {rival} at {game}"
        + (", on the official engine" if engine == "official" else ""),
        headline=headline,
        about=[f"{record} in {summary.games:,} games", *decks_line(decks)],
        findings=_findings(summary, agent),
        notes=notes,
        tables=[Table((f"For {agent}", "Value", "95% interval"), rows)],
        plots=list,
        footer=f"A score counts a draw as half a win. Intervals {holds}.",
    )


def review_command(purpose: str, run: str, number: int) -> Command:
    where = " (in this report's folder)" * (run == ".")
    return Command(purpose + where, shlex.join(["valuebench", "review", run, "--game", str(number)]))


def _scores_table(title: str, heading: str, parts: dict[str, Part], *, is_folded: bool = False) -> Table:
    has_endings = any(part.endings for part in parts.values())

    def row(name: str, part: Part) -> tuple[str, ...]:
        commonest = (
            f"{ending} ({count / sum(part.endings.values()):.0%})" for ending, count in part.endings.items()
        )
        score = with_interval(part.score, ".3f") if part.score else "n/a"
        return name, f"{part.games:,}", score, *[next(commonest, "")] * has_endings

    headings = (heading, "Games", "Score", *["Commonest ending"] * has_endings)
    return Table(headings, [row(*each) for each in parts.items()], title=title, is_folded=is_folded)


def _by_score(parts: dict[str, Part]) -> dict[str, Part]:
    return dict(sorted(parts.items(), key=lambda each: -each[1].score.value if each[1].score else 0))


def with_breakdown(page: Page, parts: Breakdown, games: int, agent: str, rival: str, run: str) -> Page:
    """Return the page with its games taken apart, and with commands that open losses in the folder `run`."""
    tables, findings, length = list(page.tables), list(page.findings), parts.length
    if described := sum(part.games for part in parts.by_ending.values()):
        rows: list[tuple[str, ...]] = [
            (name, f"{part.games:,}", f"{part.games / described:.0%}", f"{part.wins:,}", f"{part.losses:,}")
            for name, part in parts.by_ending.items()
        ]
        title = "How the games ended" if described == games else f"How {described:,} of the games ended"
        tables.append(Table(("Ending", "Games", "Share", "Wins", "Losses"), rows, title=title))
    if parts.by_order:
        tables.append(_scores_table(f"The score of {agent}, by order of play", "Order", parts.by_order))
    if parts.by_deck:
        tables.append(_scores_table(f"The score of {agent}, by its deck", "Deck", _by_score(parts.by_deck)))
    if parts.by_rival_deck:
        title, decks = (
            f"The score of {agent}, by the deck of its rival, {rival}",
            _by_score(parts.by_rival_deck),
        )
        tables.append(_scores_table(title, "Against", decks, is_folded=bool(parts.by_deck)))
    text = (
        f"A game took {length.mean:.1f} {length.unit} on average. The median was {length.median:,}, and the "
        f"range {length.shortest:,} to {length.longest:,}."
    )
    findings.append(Finding("Length", text))
    if parts.telling_losses:
        commands = [review_command(each.why, run, each.game) for each in parts.telling_losses]
        text = f"These commands open games of {agent} move by move. Any game from 0 to {games - 1} opens so."
        findings.append(Finding("Telling losses", text, commands))
    return replace(page, tables=tables, findings=findings)
