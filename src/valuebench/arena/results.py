"""Reads a table of results, with a row for each game or each total, and rates its agents."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from valuebench.errors import TableError
from valuebench.stats.estimate import Estimate
from valuebench.stats.ratings import PairTotals, ResultRows, rate
from valuebench.stats.snapshots import Flags, Floats
from valuebench.tables.cells import Cells, read_whole
from valuebench.tables.hazards import COUNTS, UNFINISHED, WEIGHTS, Hazard
from valuebench.tables.names import Names
from valuebench.tables.schema import Schema, listed, squeeze
from valuebench.tables.source import open_table

MAX_AGENTS: Final = 200
_MAX_ROWS: Final = 20_000_000
_MAX_GAMES: Final = 10**12  # The most games that one row may stand for.
_MOST_LUCK: Final = 100
_RECORD: Final = "[wdl]|[abn]?(wins|won|losses|lost|draws|drawn|ties)[ab]?"
_SHARED_LUCK: Final = "(game)?(seed|deal|pair|pairing|round)(id|no|number)?"
_SCHEMA: Final = Schema.of(
    {"a": "agent_a player_a", "b": "agent_b player_b", "score": "score_a a_score"},
    {
        "paired_round": "",
        "games": "n_games num_games number_of_games games_played total_games game_count",
        "capped": "capped_games truncated",
        "score_b": "b_score",
        "luck_removed": "",
    },
    hazards=[
        Hazard(f"{COUNTS}|{WEIGHTS}", "If it counts a row's games, rename it `games`.", harmless="1"),
        Hazard(UNFINISHED, "If it marks games that did not end, rename it `capped`."),
    ],
    keeps=f"{_RECORD}|{_SHARED_LUCK}",
)
_ROUNDING: Final = 1e-6  # The tolerance of the Nash mixture's solver.
_WORDS: Final = {"win": 1.0, "draw": 0.5, "tie": 0.5, "1/2": 0.5, "½": 0.5, "loss": 0.0, "": np.nan}
_FLAGS: Final = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0, "": 0.0}


@dataclass(frozen=True)
class Results:
    """A table of results, whose rows refer to `agents` by index."""

    agents: Sequence[str]
    rows: ResultRows
    unused_columns: Sequence[str] = ()
    luck: Floats | None = None  # What to take from each row's score. Its expectation must be zero.

    def as_csv(self) -> str:
        """Return a table with a row a game, which `read_results` reads back.

        A name that a spreadsheet would take for a formula gets a space before it, which the reader drops.
        """
        text, rows = io.StringIO(), self.rows
        names = np.array([f" {name}" if name[0] in "=+-@" else name for name in self.agents], object)
        columns = {"a": names[rows.a], "b": names[rows.b], "score": rows.scores, "paired_round": rows.rounds}
        if rows.capped.any():
            columns["capped"] = rows.capped.astype(np.int64)
        if self.luck is not None:
            columns["luck_removed"] = self.luck
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(zip(*(each.tolist() for each in columns.values()), strict=True))
        return text.getvalue()


def _counts(cells: Cells) -> tuple[Floats, Floats]:
    """Return each row's games, and how many of them were capped."""
    games, capped = np.ones(len(cells)), np.zeros(len(cells))
    if "games" in cells:
        games = cells.numbers("games")
        is_wrong = (games < 0) | (games > _MAX_GAMES) | (games % 1 != 0)
        cells.refuse(is_wrong, "games", f"it must be a whole number, from 0 to {_MAX_GAMES:,}.")
    if "capped" in cells:
        capped = cells.numbers("capped", _FLAGS)
        is_wrong = (capped < 0) | (capped > games) | (capped % 1 != 0)
        cells.refuse(is_wrong, "capped", "it must be how many of the row's games did not end.")
    return games, capped


def _check_scores(cells: Cells, scores: Floats, has_ended: Flags) -> None:
    """Refuse a score that is missing or outside 0 to 1. A row in which no game ended needs none."""
    cells.refuse(np.isnan(scores) & has_ended, "score", "that is not a number, and every game needs a score.")
    meaning = "a's mean score a game" if "games" in cells else "a's score"
    cells.refuse((scores < 0) | (scores > 1), "score", f"it must be {meaning}, from 0 to 1.")
    if "score_b" in cells:
        total = scores + cells.numbers("score_b", _WORDS)
        cells.refuse(has_ended & (np.abs(total - 1) > 0.011), "score_b", "the two scores must add up to 1.")


def _check_unused(cells: Cells, unused: Sequence[str], rows: ResultRows) -> None:
    """Refuse a column that shows the rows to be other than the single, independent games that they seem."""
    pairs = np.minimum(rows.a, rows.b) * MAX_AGENTS + np.maximum(rows.a, rows.b)
    if unused and "games" not in cells:
        named = [name for name in unused if re.fullmatch(_RECORD, squeeze(name))]
        counted = [name for name in named if any(map(str.isdigit, {*cells.texts(name)} - {"0", "1"}))]
        has_a_row_a_pair = not pd.Index(rows.a * MAX_AGENTS + rows.b).has_duplicates
        if counted or (has_a_row_a_pair and (2 * rows.scores % 1).any()):
            raise TableError(
                "The rows look like totals of many games, but no column is named `games`. Add one, or rename "
                f"one of these, which would not be used: {listed(counted or unused)}."
            )
    for name in () if "paired_round" in cells or (rows.games > 1).any() else unused:
        if re.fullmatch(_SHARED_LUCK, squeeze(name)):
            cells.refuse(
                pd.MultiIndex.from_arrays([pairs, cells.texts(name)]).duplicated(),
                name,
                "so is an earlier game of this pair. If such games shared their luck, rename the column "
                "`paired_round`. If not, delete it.",
            )


def read_results(path: Path, decimal: str | None) -> Results:
    source, names = open_table(path, _SCHEMA), Names()
    cells = read_whole(source, decimal, _MAX_ROWS)
    a, b = (names.codes(cells.labels(each)) for each in "ab")
    scores = cells.numbers("score", _WORDS)  # First, since they settle the decimal mark for the counts.
    games, capped = _counts(cells)
    _check_scores(cells, scores, games > capped)
    scores, rounds = np.where(games > capped, scores, 0.5), np.arange(len(cells))
    if len(names.spelt) > MAX_AGENTS:
        raise TableError(f"The table has {len(names.spelt):,} agents, and {MAX_AGENTS} is the most.")
    if "paired_round" in cells:
        problem = "with `paired_round`, a row is one game. Delete one of the two columns."
        cells.refuse(games > 1, "games", problem)
        rounds = Names().codes(cells.labels("paired_round"))
    order = sorted(range(len(names.spelt)), key=lambda code: names.spelt[code].casefold())
    ranks = np.argsort(order)
    rows = ResultRows(ranks[a], ranks[b], scores, rounds, games, capped)
    _check_unused(cells, source.unused, rows)
    luck = cells.numbers("luck_removed", {"": 0.0}) if "luck_removed" in cells else None
    if luck is not None:
        cells.refuse(
            ~(np.abs(luck) < _MOST_LUCK), "luck_removed", "it must be a number on the scale of a score."
        )
    return Results([names.spelt[code] for code in order], rows, source.unused, luck)


@dataclass(frozen=True)
class Standings:
    """The ratings of a field of agents. Each dictionary is keyed by name, the highest Nash rating first."""

    games: int
    capped: int  # Games that did not end. Every rating counts them against the leader of their pair.
    beaten: list[str] | None  # Agents that surely lose to the mixture, or None if there is no verdict.
    weights: dict[str, float]
    weight_intervals: dict[str, Estimate]
    nash: dict[str, Estimate]
    elo: dict[str, Estimate]
    scores: dict[str, dict[str, float]]  # Only for the pairs that have met.
    unplayed_pairs: int


def standings(results: Results) -> Standings:
    """Rate the agents. A game of an agent against itself says nothing, and is left out."""
    names, kept = results.agents, (results.rows.a != results.rows.b) & (results.rows.games > 0)
    if not kept.any():
        raise TableError("No row has a game between two different agents.")
    rows = ResultRows._make(each[kept] for each in results.rows)
    pairs = PairTotals.of(len(names), rows, None if results.luck is None else results.luck[kept])
    if (groups := connected_components(pairs.games > 0)[1]).any():
        apart = names[int(np.flatnonzero(groups)[0])]
        raise TableError(f"No chain of games links {names[0]!r} and {apart!r}, so they cannot be compared.")
    rated = rate(pairs)
    order = sorted(range(len(names)), key=lambda i: (-round(rated.nash[i].value, 6), -rated.elo[i].value))
    return Standings(
        int(rows.games.sum()),
        int(rows.capped.sum()),
        [names[i] for i in order if rated.nash[i].high < 0.5 - _ROUNDING],
        {names[i]: rated.weights[i].value for i in order},
        {names[i]: rated.weights[i] for i in order},
        {names[i]: rated.nash[i] for i in order},
        {names[i]: rated.elo[i] for i in order},
        scores={
            names[i]: {names[j]: float(pairs.scores[i, j]) for j in order if pairs.games[i, j]} for i in order
        },
        unplayed_pairs=int((pairs.games == 0).sum() - len(names)) // 2,
    )
