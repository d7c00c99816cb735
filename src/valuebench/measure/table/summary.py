"""Puts a tally into an order that does not depend on the rows', and refuses what can give no ceiling."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from valuebench.errors import TableError
from valuebench.measure.table.columns import CHANCE, ORACLE, PLAYER, POSTERIOR, TWIN
from valuebench.measure.table.tally import OutcomeRule, Tally
from valuebench.stats.snapshots import Floats, Ints, Snapshots
from valuebench.tables.cells import Cells, DecimalMark
from valuebench.tables.schema import note_on_unused
from valuebench.tables.source import Source

# Snapshots with too few replays may be special ones, so only this share of the weight may be left out.
MAX_UNUSABLE_SHARE = 0.05
MAX_NAMED_PHASES = 100
MAX_NUMBERED_PHASES = 16
_PHASE_GROUPS = 10
_PLAIN_NUMBER = re.compile("0|[1-9][0-9]{0,17}")

Names = NDArray[np.object_]


@dataclass(frozen=True)
class Summary:
    snapshots: Snapshots
    notes: list[str]
    # A row a snapshot, from here on.
    game_names: Names
    snapshot_names: Names
    prediction: Floats | None
    predicted_outcome: Names | None
    source_return: Floats | None


def summarize(
    source: Source, outcome_rule: OutcomeRule = "auto", decimal: str | None = None, *, named: bool = True
) -> Summary:
    """Unless it is `named`, it has no names, which for millions of games take much memory."""
    tally, mark = Tally(outcome_rule), DecimalMark(decimal, source.separator)
    for chunk in source.chunks:
        if len(cells := Cells(chunk, source, mark)):
            tally.add(cells)
    if len(tally) == 0:
        raise TableError("The table has a header but no rows.")

    game_number, name_number = tally.hand_over_ids()
    game_rank, name_rank = _ranks(tally.games.numbers), _ranks(tally.snapshot_names.numbers)
    kept = np.lexsort((name_rank[name_number], game_rank[game_number]))
    kept, weight, notes = _usable(tally, kept)
    game_number, name_number = game_number[kept], name_number[kept]
    game = np.append(0, np.diff(game_number) != 0).cumsum()
    phase, phases = _phases(
        list(tally.phases.numbers),
        tally.fact("phase", 0, kept).astype(np.int64),
        name_rank[name_number],
        weight,
    )
    game_names = tally.games.hand_over(game_number if named else game_number[:0])
    snapshot_names = tally.snapshot_names.hand_over(name_number if named else name_number[:0])
    del game_number, name_number, game_rank  # Memory peaks next, while the sums are put in order.
    outcomes = list(tally.outcomes.numbers)
    classes = np.argsort(_ranks(outcomes))
    snapshots = Snapshots(
        game=game,
        weight=weight,
        phase=phase,
        deep=tally.fact("deep", 0, kept) == 1,
        oracle=tally.sums[ORACLE].hand_over(kept, classes),
        player=tally.sums[PLAYER].hand_over(kept, classes),
        chance=tally.sums[CHANCE].hand_over(kept, classes),
        twin=tally.sums[TWIN].hand_over(kept, classes),
        phases=tally.spelled(phases),
        outcomes=tally.spelled(outcomes[index] for index in classes),
        exact_posterior=POSTERIOR in tally.kinds_seen and PLAYER not in tally.kinds_seen,
    )
    _check_measurable(snapshots)
    prediction, calls = (tally.fact_if_given(name, kept) for name in ("prediction", "predicted_outcome"))
    notes += note_on_unused(source.unused)
    return Summary(
        snapshots,
        notes,
        game_names=game_names,
        snapshot_names=snapshot_names,
        prediction=prediction,
        predicted_outcome=None if calls is None else tally.calls.hand_over(calls.astype(np.int64)),
        source_return=tally.fact_if_given("source_return", kept),
    )


def _ranks(names: Collection[str]) -> Ints:
    """Each name's place in an order where `9` comes before `10`."""
    if all(map(_PLAIN_NUMBER.fullmatch, names)):  # Millions of games are, and then need no key each.
        return np.argsort(np.argsort(np.fromiter(map(int, names), np.int64)))
    keys = [(re.sub(r"\d+", lambda digits: digits[0].zfill(24), name), name) for name in names]
    return np.argsort(np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64))


def _usable(tally: Tally, order: Ints) -> tuple[Ints, Floats, list[str]]:
    """With their weights."""
    if ORACLE not in tally.kinds_seen:
        raise TableError("The table has no replays of the kind `oracle`, and the ceiling comes from those.")
    usable, weight = tally.sums[ORACLE].counts(order) >= 2, tally.fact("weight", 1.0, order)
    if usable.all():
        return order, weight, []
    fact = f"{(~usable).sum():,} of {len(order):,} snapshots have a single oracle replay or none"
    if np.average(~usable, weights=weight) > MAX_UNUSABLE_SHARE:
        raise TableError(
            f"{fact}. Noise cannot be told from signal without at least 2 replays per snapshot. "
            "Rows with the same `game` and `snapshot` must be replays of one position."
        )
    return order[usable], weight[usable], [f"{fact}, and were left out."]


def _check_measurable(snapshots: Snapshots) -> None:
    oracle = snapshots.oracle
    if not oracle.variance.any() and np.ptp(oracle.mean) == 0:
        raise TableError(
            f"The return is constant: every oracle replay gave {oracle.mean[0]:g}. "
            "With no variance there is no ceiling."
        )
    if snapshots.game.max() == 0:
        raise TableError(
            "All snapshots come from one game, and intervals need several. "
            "`game` is the ID of the match that a snapshot was taken from, not the name of the game."
        )


def _phases(names: list[str], phase: Ints, progress: Ints, weight: Floats) -> tuple[Ints, tuple[str, ...]]:
    """Numbers the phases in the order of play. `progress` is the rank of each snapshot's name."""
    if not names:
        return phase, ()
    used = np.flatnonzero(np.bincount(phase))
    phase = np.searchsorted(used, phase)
    names = [names[index] for index in used]
    numbers = np.asarray(
        pd.to_numeric([name.replace(",", ".") for name in names], errors="coerce"), np.float64
    )
    numbered = bool(np.isfinite(numbers).all())
    if not numbered and len(names) > MAX_NAMED_PHASES:
        raise TableError(
            f"`phase` takes {len(names):,} values. Use at most {MAX_NAMED_PHASES} names, or numbers."
        )
    if not numbered and not all(re.search(r"\d", name) for name in names):
        numbers = np.bincount(phase, progress) / np.bincount(phase)
    order = np.lexsort(
        (_ranks(names), np.nan_to_num(numbers) if np.isfinite(numbers).all() else np.zeros(len(names)))
    )
    phase, names = np.argsort(order)[phase], [names[index] for index in order]
    return (
        _grouped(phase, names, weight)
        if numbered and len(names) > MAX_NUMBERED_PHASES
        else (phase, tuple(names))
    )


def _grouped(phase: Ints, names: list[str], weight: Floats) -> tuple[Ints, tuple[str, ...]]:
    """Joins neighbouring turn numbers into ranges of about equal weight."""
    shares = np.bincount(phase, weight) / weight.sum()
    _, firsts, group = np.unique(
        ((shares.cumsum() - shares / 2) * _PHASE_GROUPS).astype(np.int64),
        return_index=True,
        return_inverse=True,
    )
    lasts = [*(firsts[1:] - 1), len(names) - 1]
    spans = (names[a] if a == b else f"{names[a]} to {names[b]}" for a, b in zip(firsts, lasts, strict=True))
    return group[phase], tuple(spans)
