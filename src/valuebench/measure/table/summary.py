"""Reduces a replay table to its snapshots' statistics, and refuses one that can give no ceiling."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from valuebench.errors import ConstantReturnError, TableError
from valuebench.measure.table.accumulator import OutcomeRule, TableAccumulator
from valuebench.measure.table.columns import CHANCE, ORACLE, PLAYER, POSTERIOR, TWIN
from valuebench.stats.snapshots import Floats, Ints, Snapshots
from valuebench.tables.cells import Cells, DecimalMark
from valuebench.tables.schema import note_on_unused
from valuebench.tables.source import TableSource

# Snapshots with too few replays may be special ones, so only this share of the weight may be left out.
MAX_UNUSABLE_SHARE = 0.05
MAX_NAMED_PHASES = 100
MAX_NUMBERED_PHASES = 16
_PHASE_GROUPS = 10
_PLAIN_NUMBER = re.compile("0|[1-9][0-9]{0,17}")

Names = NDArray[np.object_]


@dataclass(frozen=True)
class TableSummary:
    """A table's snapshots, in an order that does not depend on that of its rows."""

    snapshots: Snapshots
    notes: list[str]
    # The remaining fields have an entry for each snapshot.
    game_names: Names
    snapshot_names: Names
    prediction: Floats | None
    predicted_outcome: Names | None
    source_return: Floats | None


def summarize(
    source: TableSource, outcome_rule: OutcomeRule = "auto", decimal: str | None = None, *, named: bool = True
) -> TableSummary:
    """Read the whole table. With `named=False` it drops the names, which take much memory in a large one."""
    accumulator, mark = TableAccumulator(outcome_rule), DecimalMark(decimal, source.separator)
    for chunk in source.chunks:
        if len(cells := Cells(chunk, source, mark)):
            accumulator.add(cells)
    if len(accumulator) == 0:
        raise TableError("The table has a header but no rows.")

    game_number, name_number = accumulator.release_ids()
    game_rank, name_rank = _ranks(accumulator.games.numbers), _ranks(accumulator.snapshot_names.numbers)
    kept = np.lexsort((name_rank[name_number], game_rank[game_number]))
    kept, weight, notes = _usable(accumulator, kept)
    game_number, name_number = game_number[kept], name_number[kept]
    game = np.append(0, np.diff(game_number) != 0).cumsum()
    phase = accumulator.fact("phase", 0, kept).astype(np.int64)
    phase, phases = _phases(list(accumulator.phases.numbers), phase, name_rank[name_number], weight)
    game_names = accumulator.games.release(game_number if named else game_number[:0])
    snapshot_names = accumulator.snapshot_names.release(name_number if named else name_number[:0])
    del game_number, name_number, game_rank  # Memory peaks next, while the sums are put in order.
    outcomes = list(accumulator.outcomes.numbers)
    classes = np.argsort(_ranks(outcomes))
    snapshots = Snapshots(
        game=game,
        weight=weight,
        phase=phase,
        deep=accumulator.fact("deep", 0, kept) == 1,
        oracle=accumulator.sums[ORACLE].release(kept, classes),
        player=accumulator.sums[PLAYER].release(kept, classes),
        chance=accumulator.sums[CHANCE].release(kept, classes),
        twin=accumulator.sums[TWIN].release(kept, classes),
        phases=accumulator.spelled(phases),
        outcomes=accumulator.spelled(outcomes[index] for index in classes),
        exact_posterior=POSTERIOR in accumulator.kinds_seen and PLAYER not in accumulator.kinds_seen,
        group=_renumbered(accumulator.fact_if_given("group", kept), _ranks(accumulator.groups.numbers)),
        observation=_renumbered(accumulator.fact_if_given("observation_id", kept)),
        player_value=accumulator.fact_if_given("player_value", kept),
        player_prediction=accumulator.fact_if_given("player_prediction", kept),
    )
    _check_measurable(snapshots)
    prediction, calls = (
        accumulator.fact_if_given(name, kept) for name in ("prediction", "predicted_outcome")
    )
    notes += note_on_unused(source.unused)
    return TableSummary(
        snapshots,
        notes,
        game_names=game_names,
        snapshot_names=snapshot_names,
        prediction=prediction,
        predicted_outcome=None if calls is None else accumulator.calls.release(calls.astype(np.int64)),
        source_return=accumulator.fact_if_given("source_return", kept),
    )


def _ranks(names: Collection[str]) -> Ints:
    """Return each name's rank in natural order, where `9` comes before `10`."""
    if all(map(_PLAIN_NUMBER.fullmatch, names)):  # This spares millions of games a sort key each.
        return np.argsort(np.argsort(np.fromiter(map(int, names), np.int64)))
    keys = [(re.sub(r"\d+", lambda digits: digits[0].zfill(24), name), name) for name in names]
    return np.argsort(np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64))


def _renumbered(labels: Floats | None, ranks: Ints | None = None) -> Ints | None:
    """Number the labels from 0 without gaps, in the order of their `ranks` or else of their values."""
    if labels is None:
        return None
    return np.unique(labels if ranks is None else ranks[labels.astype(np.int64)], return_inverse=True)[1]


def _usable(accumulator: TableAccumulator, order: Ints) -> tuple[Ints, Floats, list[str]]:
    """Return the snapshots that have two or more oracle replays, their weights, and a note on the rest."""
    if ORACLE not in accumulator.kinds_seen:
        raise TableError("The table has no replays of the kind `oracle`, and the ceiling comes from those.")
    usable, weight = accumulator.sums[ORACLE].counts(order) >= 2, accumulator.fact("weight", 1.0, order)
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
        raise ConstantReturnError(
            f"The return is constant: every oracle replay gave {oracle.mean[0]:g}. "
            "With no variance there is no ceiling."
        )
    if snapshots.game.max() == 0:
        raise TableError(
            "All snapshots come from one game, and intervals need several. "
            "`game` is the ID of the match that a snapshot was taken from, not the name of the game."
        )


def _phases(names: list[str], phase: Ints, progress: Ints, weight: Floats) -> tuple[Ints, tuple[str, ...]]:
    """Number the phases in the order of play. `progress` is the rank of each snapshot's name."""
    if not names:
        return phase, ()
    used = np.flatnonzero(np.bincount(phase))
    phase = np.searchsorted(used, phase)
    names = [names[index] for index in used]
    with_points = [name.replace(",", ".") for name in names]
    numbers = np.asarray(pd.to_numeric(with_points, errors="coerce"), np.float64)
    numbered = bool(np.isfinite(numbers).all())
    if not numbered and len(names) > MAX_NAMED_PHASES:
        raise TableError(
            f"`phase` takes {len(names):,} values. Use at most {MAX_NAMED_PHASES} names, or numbers."
        )
    if not numbered and not all(re.search(r"\d", name) for name in names):
        numbers = np.bincount(phase, progress) / np.bincount(phase)
    order = np.lexsort((_ranks(names), numbers if np.isfinite(numbers).all() else np.zeros(len(names))))
    phase, names = np.argsort(order)[phase], [names[index] for index in order]
    if numbered and len(names) > MAX_NUMBERED_PHASES:
        return _grouped(phase, names, weight)
    return phase, tuple(names)


def _grouped(phase: Ints, names: list[str], weight: Floats) -> tuple[Ints, tuple[str, ...]]:
    """Join neighbouring turn numbers into ranges of about equal weight."""
    shares = np.bincount(phase, weight) / weight.sum()
    quantiles = ((shares.cumsum() - shares / 2) * _PHASE_GROUPS).astype(np.int64)
    _, firsts, group = np.unique(quantiles, return_index=True, return_inverse=True)
    lasts = [*(firsts[1:] - 1), len(names) - 1]
    spans = (names[a] if a == b else f"{names[a]} to {names[b]}" for a, b in zip(firsts, lasts, strict=True))
    return group[phase], tuple(spans)
