"""Reads live ratings, and says what they can and cannot tell."""

import re
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Final

import numpy as np
import pandas as pd

from valuebench.engine.traits import Ints
from valuebench.errors import TableError
from valuebench.stats.estimate import Estimate
from valuebench.stats.ladder import AgentRatings, Correlation, correlate, unsettled_because
from valuebench.stats.snapshots import Flags, Floats
from valuebench.tables.cells import Cells, read_whole
from valuebench.tables.hazards import Hazard
from valuebench.tables.names import Names
from valuebench.tables.schema import Schema, listed, squeeze
from valuebench.tables.source import open_table
from valuebench.tables.times import ordering

MAX_SUBMISSIONS: Final = 2000
_MAX_HISTORY: Final = 2_000_000
_RATING: Final = "live_rating ladder_rating"
_COUNTS: Final = "n|count|(n|num|numberof|total)submissions|submissions?count"
_RATINGS: Final = Schema.of(
    {"agent": "agent_name", "rating": _RATING},
    {"submission": "submission_id", "date": "", "games": "episodes"},
    keeps=".*",
    hazards=[
        Hazard(_COUNTS, "If a row is the mean of several submissions, give each its own row.", harmless="1")
    ],
)
_HISTORY: Final = Schema.of(
    {"submission": "submission_id", "rating": _RATING},
    {"agent": "agent_name", "step": "game episode episode_id games_played", "time": "date timestamp"},
)
_IDENTITY: Final = (
    "(agent|code|git|model)?(version|commit|hash|sha|checkpoint|model|weights|deck|variant)(id|name)?"
)
_TOTALS: Final = ("total", "totals", "grandtotal", "sum", "average", "mean")
_MISSING: Final = dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "null", "none", "-"), np.nan)


@dataclass(frozen=True)
class Ladder:
    """What a live ladder's ratings show. Agents are keyed by name, the highest first."""

    ratings: dict[str, Estimate]  # Each agent's mean.
    submitted: dict[str, list[float]]
    noise: Estimate  # The standard deviation of one submission's rating.
    median_gap: float  # The gaps are between two submissions of one agent.
    largest_gap: float
    spread: float  # From the lowest mean to the highest.
    least_gap: float  # The gap that tells apart two agents with one submission each.
    distinguishable: list[tuple[str, str]]  # The better comes first.
    best_correlation: Estimate
    metrics: dict[str, Correlation | None]
    metric_values: dict[str, dict[str, float]]
    ignored_columns: list[str]
    unsettled: dict[str, str] | None  # By submission, with the reason. None without histories.


def _metric(cells: Cells, column: str, agents: Ints) -> Floats | None:
    """Return each agent's mean of a column, NaN where it has none, or None if the column is mostly words."""
    texts = [text for text in cells.texts(column) if text.casefold() not in _MISSING]
    words = sum(any(map(str.isalpha, text.lower().replace("e", ""))) for text in texts)  # 1e3 is a number.
    if 2 * words >= len(texts):
        return None
    values = cells.numbers(column, _MISSING)
    has_one, count = ~np.isnan(values), agents.max() + 1
    given = np.bincount(agents[has_one], minlength=count)
    sums = np.bincount(agents[has_one], values[has_one], count)
    return np.where(given, sums / np.maximum(given, 1), np.nan)


def _repeats(*columns: Ints | Floats) -> Flags:
    """Say of each row whether an earlier one has the same values."""
    return pd.MultiIndex.from_arrays(columns).duplicated()


def _check_resubmissions(cells: Cells, agents: Ints) -> None:
    """Refuse rows that another column shows not to be separate, rated submissions of an unchanged agent."""
    if "submission" in cells:
        labels = cells.labels("submission", may_be_empty=True)
        cells.refuse(
            _repeats(agents, Names().codes(labels)) & labels.where(bool),
            "submission",
            "so is an earlier row of this agent. If they are one submission, keep its last rating, and give "
            "the others with --history. If not, give each its own name.",
        )
    if "games" in cells:
        is_unrated = cells.labels("games", may_be_empty=True).where(lambda text: text == "0")
        cells.refuse(is_unrated, "games", "a rating from no games says nothing. Delete the row.")
    for column in cells.others:
        if re.fullmatch(_IDENTITY, squeeze(column)):
            cells.refuse(
                _repeats(agents) & ~_repeats(agents, Names().codes(cells.labels(column, may_be_empty=True))),
                column,
                "an earlier row of this agent has another. If the agent changed, give it a new name. "
                "If not, delete the column.",
            )


def _unsettled(path: Path, decimal: str | None, noise: float) -> dict[str, str]:
    """Read rating histories, and return the submissions that have not settled, each with the reason."""
    source, names = open_table(path, _HISTORY), Names()
    cells = read_whole(source, decimal, _MAX_HISTORY)
    labels, ratings = cells.labels("submission"), cells.numbers("rating")
    if "agent" in cells:  # Each agent may number its submissions from 1.
        both = zip(cells.texts("agent"), cells.texts("submission"), strict=True)
        owners = np.array([names.code(" ".join(each)) for each in both])
    else:
        owners = names.codes(labels)
    column = next((name for name in ("step", "time") if name in cells), None)
    if column is None:
        raise TableError(f"{path} needs a column `step` or `time`, to put each history in order.")
    moments = ordering(cells, column)
    if column == "step" and source.unused:
        cells.refuse(
            _repeats(owners, moments) & ~_repeats(owners, moments, ratings),
            "step",
            "this submission has another rating at that step. If one of these columns tells histories apart, "
            f"make it part of `submission`: {listed(source.unused)}.",
        )
    order = np.lexsort((moments, owners))
    histories = np.split(ratings[order], np.flatnonzero(np.diff(owners[order])) + 1)
    named = sorted(zip(names.spelt, histories, strict=True), key=lambda each: each[0])
    return {name: reason for name, history in named if (reason := unsettled_because(history, noise))}


def read_ladder(path: Path, history: Path | None, decimal: str | None) -> Ladder:
    source, names = open_table(path, _RATINGS), Names()
    cells = read_whole(source, decimal, _MAX_HISTORY)
    if len(cells) > MAX_SUBMISSIONS:
        raise TableError(f"The table has {len(cells):,} submissions, and {MAX_SUBMISSIONS:,} is the most.")
    agents, ratings, spelt = names.codes(cells.labels("agent")), cells.numbers("rating"), names.spelt
    is_a_total = cells.labels("agent").where(lambda name: squeeze(name) in _TOTALS)
    cells.refuse(is_a_total, "agent", "that looks like a row of totals. Delete it, or rename the agent.")
    _check_resubmissions(cells, agents)
    if not 2 <= len(spelt) < len(cells):
        raise TableError(
            "It takes two agents, and one of them submitted twice unchanged: two rows with the same `agent`."
        )
    rated = AgentRatings.of(agents, ratings)
    columns = {name: _metric(cells, name, agents) for name in sorted(cells.others)}
    measured = {name: values for name, values in columns.items() if values is not None}
    order = sorted(range(len(spelt)), key=lambda agent: (-rated.means[agent], spelt[agent]))
    submitted = {spelt[agent]: sorted(ratings[agents == agent].tolist()) for agent in order}
    gaps = [high - low for each in submitted.values() for low, high in combinations(each, 2)]
    means, is_above = rated.mean_estimates(), rated.is_above()
    ranked = {
        name: [agent for agent in order if not np.isnan(values[agent])] for name, values in measured.items()
    }
    return Ladder(
        ratings={spelt[agent]: means[agent] for agent in order},
        submitted=submitted,
        noise=rated.noise,
        median_gap=float(np.median(gaps)),
        largest_gap=max(gaps),
        spread=float(np.ptp(rated.means)),
        least_gap=rated.least_gap(),
        distinguishable=[
            (spelt[one], spelt[other]) for one, other in combinations(order, 2) if is_above[one, other]
        ],
        best_correlation=rated.best_correlation(),
        metrics={name: correlate(measured[name][some], rated.means[some]) for name, some in ranked.items()},
        metric_values={
            name: {spelt[each]: float(measured[name][each]) for each in some} for name, some in ranked.items()
        },
        ignored_columns=[name for name in sorted(source.unused) if name not in measured],
        unsettled=_unsettled(history, decimal, rated.noise.value) if history else None,
    )
