"""A table of results, a row a game, and what it says of its agents."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from scipy.sparse.csgraph import connected_components

from valuebench.engine.simulator import Ints
from valuebench.errors import TableError
from valuebench.stats.estimate import Estimate
from valuebench.stats.ratings import Pairs, rate
from valuebench.stats.snapshots import Floats
from valuebench.tables.cells import read_whole
from valuebench.tables.names import Names
from valuebench.tables.schema import Schema
from valuebench.tables.source import open_table

MAX_AGENTS: Final = 200
_MAX_ROWS: Final = 20_000_000
_SCHEMA: Final = Schema.of(
    {"a": "agent_a player_a", "b": "agent_b player_b", "score": "score_a a_score"}, {"paired_round": ""}
)
_WORDS: Final = {"win": 1.0, "draw": 0.5, "tie": 0.5, "1/2": 0.5, "½": 0.5, "loss": 0.0}


@dataclass(frozen=True)
class Results:
    agents: Sequence[str]
    a: Ints
    b: Ints
    scores: Floats
    rounds: Ints

    def as_csv(self) -> str:
        """A name that a spreadsheet would take for a formula gets a space before it, which `nash` drops."""
        text, names = io.StringIO(), [f" {name}" if name[0] in "=+-@" else name for name in self.agents]
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["a", "b", "score", "paired_round"])
        rows = zip(self.a.tolist(), self.b.tolist(), self.scores.tolist(), self.rounds.tolist(), strict=True)
        writer.writerows((names[a], names[b], score, number) for a, b, score, number in rows)
        return text.getvalue()


def read_results(path: Path, decimal: str | None) -> Results:
    cells, names = read_whole(open_table(path, _SCHEMA), decimal, _MAX_ROWS), Names()
    a, b, scores = (
        names.codes(cells.labels("a")),
        names.codes(cells.labels("b")),
        cells.numbers("score", _WORDS),
    )
    cells.refuse((scores < 0) | (scores > 1), "score", "it must be a's score, from 0 to 1.")
    if len(names.spelt) > MAX_AGENTS:
        raise TableError(f"The table has {len(names.spelt):,} agents, and {MAX_AGENTS} is the most.")
    rounds = Names().codes(cells.labels("paired_round")) if "paired_round" in cells else np.arange(len(cells))
    order = sorted(range(len(names.spelt)), key=lambda code: names.spelt[code].casefold())
    ranks = np.argsort(order)
    return Results([names.spelt[code] for code in order], ranks[a], ranks[b], scores, rounds)


@dataclass(frozen=True)
class Standings:
    """Agents go by name, the highest Nash rating first."""

    games: int
    weights: dict[str, float]
    weight_intervals: dict[str, Estimate]
    nash: dict[str, Estimate]
    elo: dict[str, Estimate]
    scores: dict[str, dict[str, float]]  # Of the pairs that have met.
    unplayed_pairs: int


def standings(results: Results) -> Standings:
    """A game of an agent against itself says nothing, and is left out."""
    names, kept = results.agents, results.a != results.b
    if not kept.any():
        raise TableError("No row has two different agents.")
    pairs = Pairs.of(
        len(names), *(each[kept] for each in (results.a, results.b, results.scores, results.rounds))
    )
    if (groups := connected_components(pairs.games > 0)[1]).any():
        apart = names[int(np.flatnonzero(groups)[0])]
        raise TableError(f"No chain of games links {names[0]!r} and {apart!r}, so they cannot be compared.")
    rated = rate(pairs)
    order = sorted(range(len(names)), key=lambda i: (-round(rated.nash[i].value, 6), -rated.elo[i].value))
    return Standings(
        int(kept.sum()),
        {names[i]: rated.weights[i].value for i in order},
        {names[i]: rated.weights[i] for i in order},
        {names[i]: rated.nash[i] for i in order},
        {names[i]: rated.elo[i] for i in order},
        scores={
            names[i]: {names[j]: float(pairs.scores[i, j]) for j in order if pairs.games[i, j]} for i in order
        },
        unplayed_pairs=int((pairs.games == 0).sum() - len(names)) // 2,
    )
