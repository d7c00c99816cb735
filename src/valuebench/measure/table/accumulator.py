"""Folds a table's rows, in any order, into a few running sums for each snapshot."""

from collections.abc import Iterable
from typing import Any, Final, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from valuebench.errors import TableError
from valuebench.measure.table.columns import CHANCE, KIND_NAMES, ORACLE, PLAYER, POSTERIOR, TWIN
from valuebench.measure.table.numbering import IdNumbering, Numbering
from valuebench.measure.table.sums import Sums, with_room
from valuebench.stats.snapshots import Floats, Ints
from valuebench.tables.cells import Cells, Labels

OutcomeRule = Literal["auto", "sign", "none"]
MAX_OUTCOMES: Final = 32
MAX_RETURNS_AS_OUTCOMES: Final = 3

_KIND_SPELLINGS = {name: code for code, name in enumerate(KIND_NAMES)} | {"chanceonly": CHANCE}
_FLAG_SPELLINGS = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0, "": 0}
_SIGNS = ["negative", "zero", "positive"]
_ID_BITS = 32
_HASH_SHIFT = 64 - 53
_IF_MIXED = (
    " If they are not replays of one position under one policy, split the table or give them different IDs. "
    "If they are, delete the column."
)


class TableAccumulator:
    def __init__(self, outcome_rule: OutcomeRule) -> None:
        self._outcome_rule = outcome_rule
        self.games, self.snapshot_names = Numbering(), Numbering()
        self.phases, self.outcomes, self.calls = Numbering(), Numbering(), Numbering()
        self.groups = Numbering()
        self._snapshots, self._others = IdNumbering(), Numbering()
        self._spellings: dict[str, str] = {}
        self.kinds_seen: set[int] = set()
        self._facts: dict[str, Floats] = {}  # The columns that have one value for each snapshot.
        self.sums = {kind: Sums() for kind in (ORACLE, PLAYER, CHANCE, TWIN)}  # POSTERIOR counts as PLAYER.

    def __len__(self) -> int:
        return len(self._snapshots)

    def add(self, cells: Cells) -> None:
        returns = cells.numbers("return")
        games, names = cells.labels("game"), cells.labels("snapshot")
        game_numbers = self.games.of(games.names, games.codes)
        ids = game_numbers << _ID_BITS | self.snapshot_names.of(names.names, names.codes)
        codes, distinct = pd.factorize(ids)
        before, snapshot = len(self), self._snapshots.of(distinct)[codes]
        outcome = self._outcomes_of(cells, returns)
        self._note_facts(cells, snapshot, before)
        kinds = self._kinds_of(cells)
        for kind, sums in self.sums.items():
            if len(rows := np.flatnonzero(kinds == kind)):
                sums.add(snapshot[rows], returns[rows], None if outcome is None else outcome[rows])

    def _kinds_of(self, cells: Cells) -> Ints:
        kind = np.full(len(cells), ORACLE)
        if "kind" in cells:
            kind = cells.choices("kind", _KIND_SPELLINGS, "oracle, player, posterior, chance or twin")
        self.kinds_seen.update(np.flatnonzero(np.bincount(kind)).tolist())
        return np.where(kind == POSTERIOR, PLAYER, kind)

    def _outcomes_of(self, cells: Cells, returns: Floats) -> Ints | None:
        if self._outcome_rule == "none":
            return None
        if self._outcome_rule == "sign":
            codes, signs = pd.factorize(np.sign(returns).astype(np.int64))
            return self.outcomes.of((_SIGNS[sign + 1] for sign in signs), codes)
        if "outcome" in cells:
            outcome = self._ignoring_case(self.outcomes, cells.labels("outcome"))
            if len(self.outcomes) > MAX_OUTCOMES:
                raise TableError(
                    f"`outcome` takes over {MAX_OUTCOMES} values. "
                    "It should name classes, such as win and loss. To ignore it, pass --outcomes none."
                )
            return outcome
        # With no column, so few distinct returns can only be classes, such as loss, draw and win.
        codes, values = pd.factorize(returns + 0.0)
        outcome = self.outcomes.of((repr(value).removesuffix(".0") for value in values.tolist()), codes)
        if len(self.outcomes) > MAX_RETURNS_AS_OUTCOMES:
            self._outcome_rule, self.outcomes = "none", Numbering()
            return None
        return outcome

    def _note_facts(self, cells: Cells, snapshot: Ints, before: int) -> None:
        """Keep the columns that describe a snapshot, and refuse one that differs among a snapshot's rows."""
        facts: dict[str, NDArray[Any]] = {}
        if "weight" in cells:
            facts["weight"] = cells.numbers("weight")
            cells.refuse(facts["weight"] <= 0, "weight", "weights must be above 0.")
        if "phase" in cells:
            facts["phase"] = self._ignoring_case(self.phases, cells.labels("phase"))
        if "deep" in cells:
            facts["deep"] = cells.choices("deep", _FLAG_SPELLINGS, "true or false")
        if "group" in cells:
            groups = cells.labels("group")
            facts["group"] = self.groups.of(groups.names, groups.codes)
        if "observation_id" in cells:  # They may be millions, so a hash that a float holds stands for each.
            seen = cells.labels("observation_id")
            hashes = pd.util.hash_array(np.array(seen.names, object), categorize=False)
            facts["observation_id"] = (hashes >> np.uint64(_HASH_SHIFT)).astype(np.int64)[seen.codes]
        facts |= {
            name: cells.numbers(name) for name in ("player_value", "player_prediction") if name in cells
        }
        if "prediction" in cells:  # Only an audit opens a table with that column.
            facts |= {name: cells.numbers(name) for name in ("prediction", "source_return") if name in cells}
            if "predicted_outcome" in cells:
                called = cells.labels("predicted_outcome")
                facts["predicted_outcome"] = self._ignoring_case(self.calls, called)
        for name in cells.others:
            labels = cells.labels(name, may_be_empty=True)
            facts[name] = self._others.of(map(str.casefold, labels.names), labels.codes)
        for name, values in facts.items():
            known = self._facts[name] = with_room(self._facts.get(name, np.zeros(0)), len(self))
            unseen = np.flatnonzero(snapshot >= before)[::-1]  # Backwards, so that the first row stands.
            known[snapshot[unseen]] = values[unseen]
            differs = ~np.isclose(known[snapshot], values, rtol=1e-6 * (values.dtype.kind == "f"), atol=0)
            problem = f"an earlier row of the same game and snapshot has another {name}."
            cells.refuse(differs, name, problem + _IF_MIXED * (name in cells.others))

    def _ignoring_case(self, numbering: Numbering, labels: Labels) -> Ints:
        for name in labels.names:
            self._spellings[name.casefold()] = min(name, self._spellings.get(name.casefold(), name))
        return numbering.of((name.casefold() for name in labels.names), labels.codes)

    def spelled(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return phases or outcomes in the letter case that the table gave them."""
        return tuple(self._spellings.get(name, name) for name in names)

    def release_ids(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return each snapshot's numbers in `games` and `snapshot_names`. No row can be added afterwards."""
        ids, self._snapshots = self._snapshots.ids(), IdNumbering()
        return (ids >> _ID_BITS).astype(np.int32), ids.astype(np.int32)

    def fact(self, name: str, default: float, snapshots: Ints) -> Floats:
        """Return a column's value for each snapshot, or the default, and free the column."""
        found = self.fact_if_given(name, snapshots)
        return np.full(len(snapshots), float(default)) if found is None else found

    def fact_if_given(self, name: str, snapshots: Ints) -> Floats | None:
        return self._facts.pop(name)[snapshots] if name in self._facts else None
