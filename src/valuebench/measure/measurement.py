"""Turns a replay table into its estimates, for both `ceiling` and `analyze`."""

from dataclasses import dataclass, replace
from pathlib import Path

from valuebench.errors import TableError
from valuebench.measure.table.accumulator import OutcomeRule
from valuebench.measure.table.columns import open_replays
from valuebench.measure.table.origin import METADATA_KEY, Origin
from valuebench.measure.table.summary import TableSummary, summarize
from valuebench.stats.analysis import OBSERVATIONS, Analysis, analyze_snapshots
from valuebench.stats.groups import groups_are_a_sample


@dataclass(frozen=True, repr=False)
class Measurement(Analysis):
    """The estimates, and what they were drawn from."""

    table: Path
    origin: Origin | None  # None for another simulator's table.
    games: int
    games_with_snapshots: int
    snapshots: int
    replays: int
    replays_by_kind: dict[str, int]
    perfect_information: bool  # Whether the seat is known to see the whole state.

    @property
    def decisions(self) -> int | None:
        return self.origin.decisions if self.origin else None


def measure_table(
    path: Path,
    *,
    outcomes: OutcomeRule = "auto",
    decimal: str | None = None,
    perfect_information: bool = False,
    deterministic: bool = False,
    prediction: str | None = None,
    named: bool = True,
) -> tuple[Measurement, TableSummary]:
    source = open_replays(path, prediction)
    written = source.metadata.get(METADATA_KEY.encode())
    origin = Origin.parse(written) if written else None
    if origin:
        perfect_information = (perfect_information or origin.perfect_information) and not origin.hidden_clock
        deterministic = True  # Our own engine draws each replay afresh.
        if outcomes == "auto" and "outcome" not in source.columns:
            outcomes = "none"
    summary = summarize(source, outcomes, decimal, named=named)
    snapshots, notes = summary.snapshots, summary.notes
    # Our own runs draw each game's group afresh, so their games are independent.
    if not origin and snapshots.group is not None and groups_are_a_sample(snapshots.game, snapshots.group):
        summary = replace(summary, snapshots=(snapshots := replace(snapshots, resamples_groups=True)))
    if not snapshots.oracle.variance.any() and not deterministic:
        raise TableError(
            "The replays of a snapshot never differ: they are identical in every snapshot. Most often the "
            "simulator copied its random generator, or a shuffled deck, along with the state. If game and "
            "policy truly hold no chance, pass --deterministic, and the ceiling is 1."
        )
    if perfect_information and snapshots.player.count.any():
        notes.append("The player replays were not used, since the game is declared to hide nothing.")
    if origin and (origin.capped_games or origin.capped_replays):
        notes.append(
            f"{origin.capped_games:,} games and {origin.capped_replays:,} replays hit the length cap, "
            "and were left out."
        )
    if origin and origin.truncated_share:
        notes.append(_truncation_note(origin))

    analysis = analyze_snapshots(snapshots, perfect_information=perfect_information)
    if analysis.player_ceiling_from == OBSERVATIONS:
        notes.append(
            "The player ceiling is for a critic that sees one observation. One that also knows what came "
            "before may reach more."
        )
    kinds = ("oracle", "player", "chance", "twin")
    by_kind = {kind: int(getattr(snapshots, kind).count.sum()) for kind in kinds}
    reached = int(snapshots.game.max()) + 1
    measurement = Measurement(
        **vars(replace(analysis, notes=(*analysis.notes, *notes))),
        table=path,
        origin=origin,
        games=origin.games if origin else reached,
        games_with_snapshots=reached,
        snapshots=len(snapshots.game),
        replays=sum(by_kind.values()),
        replays_by_kind=by_kind,
        perfect_information=perfect_information,
    )
    return measurement, summary


def _truncation_note(origin: Origin) -> str:
    share = f"{origin.truncated_share:.1%} of the episodes reached a time limit."
    if origin.truncation == "continue":
        return f"{share} Returns run past it, as they do for a learner that bootstraps there."
    unseen = " The ceiling counts the clock as state, but the seat does not see it." * origin.hidden_clock
    return f"{share} Returns end there.{unseen}"
