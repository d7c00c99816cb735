"""Reads live ratings, and says what they can and cannot tell."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Final

import numpy as np

from valuebench.engine.simulator import Ints
from valuebench.errors import TableError
from valuebench.stats.estimate import Estimate
from valuebench.stats.ladder import Correlation, Labels, correlate, unsettled_because
from valuebench.stats.snapshots import Floats
from valuebench.tables.cells import Cells, read_whole
from valuebench.tables.names import Names
from valuebench.tables.schema import Schema, squeeze
from valuebench.tables.source import open_table
from valuebench.tables.times import ordering

MAX_SUBMISSIONS: Final = 2000
_MAX_HISTORY: Final = 2_000_000
_RATING: Final = "live_rating ladder_rating"
_RATINGS: Final = Schema.of(
    {"agent": "agent_name", "rating": _RATING},
    {"submission": "submission_id", "date": "", "games": "episodes"},
    keeps_others=True,
)
_HISTORY: Final = Schema.of(
    {"submission": "submission_id", "rating": _RATING},
    {"agent": "agent_name", "step": "game episode episode_id games_played", "time": "date timestamp"},
)
_TOTALS: Final = ("total", "totals", "grandtotal", "sum", "average", "mean")
_MISSING: Final = dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "null", "none", "-"), np.nan)


@dataclass(frozen=True)
class Ladder:
    """Agents go by name, the highest first."""

    ratings: dict[str, Estimate]  # Each agent's mean.
    submitted: dict[str, list[float]]
    noise: Estimate  # The standard deviation of one submission's rating.
    median_gap: float  # Between two submissions of one agent.
    largest_gap: float
    spread: float  # From the lowest mean to the highest.
    least_gap: float  # That tells apart two agents that have one submission each.
    distinguishable: list[tuple[str, str]]  # The better comes first.
    best_correlation: Estimate
    metrics: dict[str, Correlation | None]
    metric_values: dict[str, dict[str, float]]
    ignored_columns: list[str]
    unsettled: dict[str, str] | None  # By submission, with the reason. None without histories.


def _metric(cells: Cells, column: str, agents: Ints) -> Floats | None:
    """Each agent's mean, or NaN. None for a column that is mostly words."""
    texts = [text for text in cells.texts(column) if text.casefold() not in _MISSING]
    if 2 * sum(not any(each.isalpha() for each in text.lower().replace("e", "")) for text in texts) <= len(
        texts
    ):
        return None
    values = cells.numbers(column, _MISSING)
    has_one, count = ~np.isnan(values), agents.max() + 1
    given = np.bincount(agents[has_one], minlength=count)
    return np.where(
        given, np.bincount(agents[has_one], values[has_one], count) / np.maximum(given, 1), np.nan
    )


def _unsettled(path: Path, decimal: str | None, noise: float) -> dict[str, str]:
    cells, names = read_whole(open_table(path, _HISTORY), decimal, _MAX_HISTORY), Names()
    labels, ratings = cells.labels("submission"), cells.numbers("rating")
    if "agent" in cells:  # Each agent may number its submissions from 1.
        both = zip(cells.texts("agent"), cells.texts("submission"), strict=True)
        owners = np.array([names.code(" ".join(each)) for each in both])
    else:
        owners = names.codes(labels)
    column = next((name for name in ("step", "time") if name in cells), None)
    if column is None:
        raise TableError(f"{path} needs a column `step` or `time`, to put each history in order.")
    order = np.lexsort((ordering(cells, column), owners))
    histories = np.split(ratings[order], np.flatnonzero(np.diff(owners[order])) + 1)
    reasons = {
        name: unsettled_because(each, noise) for name, each in zip(names.spelt, histories, strict=True)
    }
    return {name: reason for name, reason in sorted(reasons.items()) if reason}


def read_ladder(path: Path, history: Path | None, decimal: str | None) -> Ladder:
    source, names = open_table(path, _RATINGS), Names()
    cells = read_whole(source, decimal, _MAX_HISTORY)
    if len(cells) > MAX_SUBMISSIONS:
        raise TableError(f"The table has {len(cells):,} submissions, and {MAX_SUBMISSIONS:,} is the most.")
    agents, ratings, spelt = names.codes(cells.labels("agent")), cells.numbers("rating"), names.spelt
    is_a_total = cells.labels("agent").where(lambda name: squeeze(name) in _TOTALS)
    cells.refuse(is_a_total, "agent", "that looks like a row of totals. Delete it, or rename the agent.")
    if not 2 <= len(spelt) < len(cells):
        raise TableError(
            "It takes two agents, and one of them submitted twice unchanged: two rows with the same `agent`."
        )
    labels, columns = (
        Labels.of(agents, ratings),
        {name: _metric(cells, name, agents) for name in sorted(source.unused)},
    )
    measured = {name: values for name, values in columns.items() if values is not None}
    order = sorted(range(len(spelt)), key=lambda agent: (-labels.means[agent], spelt[agent]))
    submitted = {spelt[agent]: sorted(ratings[agents == agent].tolist()) for agent in order}
    gaps = [high - low for each in submitted.values() for low, high in combinations(each, 2)]
    means, is_above = labels.mean_estimates(), labels.is_above()
    ranked = {
        name: [agent for agent in order if not np.isnan(values[agent])] for name, values in measured.items()
    }
    return Ladder(
        ratings={spelt[agent]: means[agent] for agent in order},
        submitted=submitted,
        noise=labels.noise,
        median_gap=float(np.median(gaps)),
        largest_gap=max(gaps),
        spread=float(np.ptp(labels.means)),
        least_gap=labels.least_gap(),
        distinguishable=[
            (spelt[one], spelt[other]) for one, other in combinations(order, 2) if is_above[one, other]
        ],
        best_correlation=labels.best_correlation(),
        metrics={name: correlate(measured[name][some], labels.means[some]) for name, some in ranked.items()},
        metric_values={
            name: {spelt[each]: float(measured[name][each]) for each in some} for name, some in ranked.items()
        },
        ignored_columns=[name for name in columns if name not in measured],
        unsettled=_unsettled(history, decimal, labels.noise.value) if history else None,
    )
