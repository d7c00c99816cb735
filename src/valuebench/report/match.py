"""What a match has to say."""

from valuebench.arena.tally import Tally
from valuebench.report.page import Finding, Page, Table
from valuebench.stats.estimate import Estimate


def _row(name: str, estimate: Estimate | None) -> tuple[str, ...]:
    if estimate is None:
        return name, "n/a", ""
    return name, f"{estimate.value:.3f}", f"[{estimate.low:.3f}, {estimate.high:.3f}]"


def _verdict(tally: Tally, agent: str) -> str:
    if tally.no_verdict_because:
        return f"There is none. {tally.no_verdict_because}"
    if tally.verdict == "undecided":
        return f"These games do not tell the two apart.{_why_undecided(tally, agent)}"
    ending = " The match stopped as soon as that was sure." if tally.stopped_early else ""
    return f"{agent} comes out {tally.verdict}, by its {_judged(tally)}.{ending}"


def _why_undecided(tally: Tally, agent: str) -> str:
    if tally.games_for_verdict and tally.t_interval:
        return (
            f" {agent} {'leads' if tally.t_interval.value > 0 else 'trails'} so far, but the game allows "
            "returns so large that a rare one could undo that. "
            f"It takes about {tally.games_for_verdict:,} games to tell."
        )
    return f" {tally.capped:,} of them did not end, and might have gone either way." * bool(tally.capped)


def _judged(tally: Tally) -> str:
    return tally.judged_by.replace("_", " ")


def _findings(tally: Tally, agent: str) -> list[Finding]:
    findings, removed = [Finding("Verdict", _verdict(tally, agent))], tally.variance_removed
    if tally.gain:
        sure = (
            "no gain or loss"
            if tally.gain.low <= 0 <= tally.gain.high
            else "a gain"
            if tally.gain.low > 0
            else "a loss"
        )
        findings.append(Finding("By replays", f"Its moves, held against the rival's own, suggest {sure}."))
    if removed is not None:
        change = f"removed {removed:.0%} of" if removed >= 0 else f"added {-removed:.0%} to"
        findings.append(
            Finding("Pairing", f"Playing in rounds {change} the variance of the {_judged(tally)}.")
        )
    if tally.games_needed:
        needs = "; ".join(f"{edge}, about {games:,} games" for edge, games in tally.games_needed.items())
        findings.append(
            Finding("Games needed", f"To find an edge in {_judged(tally)} four times in five: of {needs}.")
        )
    return findings


def match_page(tally: Tally, game: str, agent: str, rival: str, decks: str | None, engine: str) -> Page:
    record = (
        f"{tally.wins:,} wins, {tally.draws:,} draws and {tally.losses:,} losses in {tally.games:,} games"
    )
    forfeits = sorted(tally.forfeits.items(), key=lambda each: -each[1])[:12]
    notes = [
        f"In {count:,} games, {rival if cause[0] == 'B' else agent}{cause[1:]}, and so forfeited."
        for cause, count in forfeits
    ]
    if tally.capped:
        notes.append(f"{tally.capped:,} games hit the length cap, and count against whoever leads.")
    if tally.off_track:
        notes.append(f"Our agents were off track at {tally.off_track:,} decisions.")
    holds = (
        "hold wherever the match stops"
        if tally.stopped_early is not None
        else "allow for the pairing of seeds"
    )
    by_return = tally.judged_by != "score" and tally.mean_return
    has_t_row = by_return and tally.t_interval not in (None, tally.mean_return)
    return Page(
        title=f"{agent} against {rival} at {game}"
        + (", on the official engine" if engine == "official" else ""),
        headline=f"Mean return {by_return.value:.3f}" if by_return else f"Score {tally.score.value:.3f}",
        about=[record, *([f"Decks: {decks}"] if decks else [])],
        findings=_findings(tally, agent),
        notes=notes,
        tables=[
            Table(
                (f"For {agent}", "Value", "95% interval"),
                [
                    _row("Score", tally.score),
                    _row("Mean return", tally.mean_return),
                    *([_row("Mean return, barring rare extremes", tally.t_interval)] if has_t_row else []),
                    *([_row("Gain, by replays", tally.gain)] if tally.gain else []),
                ],
            )
        ],
        plots=list,
        footer=f"A score counts a draw as half a win. Intervals {holds}.",
    )
