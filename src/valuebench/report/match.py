"""What a match has to say."""

from valuebench.arena.match import Tally
from valuebench.report.page import Finding, Page, Table
from valuebench.stats.estimate import Estimate


def _row(name: str, estimate: Estimate | None) -> tuple[str, ...]:
    if estimate is None:
        return name, "n/a", ""
    return name, f"{estimate.value:.3f}", f"[{estimate.low:.3f}, {estimate.high:.3f}]"


def match_page(tally: Tally, game: str, agent: str, rival: str, decks: str | None) -> Page:
    record = (
        f"{tally.wins:,} wins, {tally.draws:,} draws and {tally.losses:,} losses in {tally.games:,} games"
    )
    verdict = "These games do not tell the two apart."
    if (
        tally.mean_return
        and not tally.mean_return.low <= 0 <= tally.mean_return.high
        and not tally.score.low < 0.5 < tally.score.high
    ):
        verdict = f"{agent} comes out {'ahead' if tally.mean_return.value > 0 else 'behind'}."
    return Page(
        title=f"{agent} against {rival} at {game}",
        headline=f"Score {tally.score.value:.3f}",
        about=[record, *([f"Decks: {decks}"] if decks else [])],
        findings=[Finding("Verdict", verdict)],
        notes=[f"{tally.capped:,} games hit the length cap, and are not scored."] if tally.capped else [],
        tables=[
            Table(
                (f"For {agent}", "Value", "95% interval"),
                [_row("Score", tally.score), _row("Mean return", tally.mean_return)],
            )
        ],
        plots=list,
        footer="A score counts a draw as half a win. Intervals allow for the pairing of seeds.",
    )
