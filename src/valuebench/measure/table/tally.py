"""Folds a table's rows, in any order, into a few running sums for each snapshot."""

from collections.abc import Hashable, Iterable
from typing import Any, Final, Generic, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from valuebench.errors import TableError
from valuebench.measure.table.columns import CHANCE, KIND_NAMES, ORACLE, PLAYER, POSTERIOR
from valuebench.stats.snapshots import Floats, Ints, Replays
from valuebench.tables.cells import Cells, Labels

OutcomeRule = Literal["auto", "sign", "none"]
MAX_OUTCOMES: Final = 32
MAX_RETURNS_AS_OUTCOMES: Final = 3

_KINDS = 4  # POSTERIOR replays are tallied as PLAYER ones.
_KIND_SPELLINGS = {name: code for code, name in enumerate(KIND_NAMES)} | {"chanceonly": CHANCE}
_FLAG_SPELLINGS = {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0, "": 0}
_SIGNS = ["negative", "zero", "positive"]
_ID_BITS = 32
_FACTS = ("weight", "phase", "deep", "source_return", "prediction", "predicted_outcome")

Key = TypeVar("Key", bound=Hashable)


class Numbering(Generic[Key]):
    """Numbers things in the order in which they first come."""

    def __init__(self) -> None:
        self.numbers: dict[Key, int] = {}

    def of(self, keys: Iterable[Key], codes: NDArray[Any]) -> Ints:
        numbers = self.numbers
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64).take(codes)

    def keys(self, numbers: Ints) -> NDArray[np.object_]:
        return np.array(list(self.numbers), object)[numbers]

    def __len__(self) -> int:
        return len(self.numbers)


class Tally:
    def __init__(self, outcome_rule: OutcomeRule) -> None:
        self._outcome_rule = outcome_rule
        self.games, self.snapshot_names = Numbering[str](), Numbering[str]()
        self.phases, self.outcomes, self.calls = Numbering[str](), Numbering[str](), Numbering[str]()
        self._snapshots = Numbering[int]()
        self._spellings: dict[str, str] = {}
        self.kinds_seen: set[int] = set()
        # By snapshot. NaN is "not seen yet".
        self._facts = {name: np.empty(0) for name in _FACTS}
        # By snapshot and kind. Sums are taken about one of the cell's own returns, so that they lose no
        # precision to a large mean, and equal returns have a variance of exactly 0.
        self._sums = {name: np.empty(0) for name in ("count", "origin", "sum", "squares")}
        self._outcome_counts: Ints = np.empty((0, 0), np.int64)

    def __len__(self) -> int:
        return len(self._snapshots)

    def add(self, cells: Cells) -> None:
        returns = cells.numbers("return")
        games, names = cells.labels("game"), cells.labels("snapshot")
        ids = self.games.of(games.names, games.codes) << _ID_BITS | self.snapshot_names.of(
            names.names, names.codes
        )
        codes, distinct = pd.factorize(ids)
        snapshot = self._snapshots.of(distinct.tolist(), codes)
        outcome = self._outcomes_of(cells, returns)
        self._make_room()
        self._note_facts(cells, snapshot)

        cell = snapshot * _KINDS + self._kinds_of(cells)
        unseen = self._sums["count"][cell] == 0
        self._sums["origin"][cell[unseen]] = returns[unseen]
        shifted = returns - self._sums["origin"][cell]
        np.add.at(self._sums["count"], cell, 1.0)
        np.add.at(self._sums["sum"], cell, shifted)
        np.add.at(self._sums["squares"], cell, shifted**2)
        if outcome is not None:
            np.add.at(self._outcome_counts.reshape(-1), cell * len(self.outcomes) + outcome, 1)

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
            self._outcome_rule, self.outcomes = "none", Numbering[str]()
            return None
        return outcome

    def _note_facts(self, cells: Cells, snapshot: Ints) -> None:
        facts: dict[str, NDArray[Any]] = {}
        if "weight" in cells:
            facts["weight"] = cells.numbers("weight")
            cells.refuse(facts["weight"] <= 0, "weight", "weights must be above 0.")
        if "phase" in cells:
            facts["phase"] = self._ignoring_case(self.phases, cells.labels("phase"))
        if "deep" in cells:
            facts["deep"] = cells.choices("deep", _FLAG_SPELLINGS, "true or false")
        if "prediction" in cells:  # Only an audit opens a table with that column.
            facts |= {name: cells.numbers(name) for name in ("prediction", "source_return") if name in cells}
            if "predicted_outcome" in cells:
                facts["predicted_outcome"] = self._ignoring_case(
                    self.calls, cells.labels("predicted_outcome")
                )
        for name, values in facts.items():
            known = self._facts[name]
            unseen = np.flatnonzero(np.isnan(known[snapshot]))[
                ::-1
            ]  # Backwards, so that the first row stands.
            known[snapshot[unseen]] = values[unseen]
            differs = ~np.isclose(known[snapshot], values, rtol=1e-6, atol=0)
            cells.refuse(differs, name, f"an earlier row of the same game and snapshot has another {name}.")

    def _ignoring_case(self, numbering: Numbering[str], labels: Labels) -> Ints:
        for name in labels.names:
            self._spellings[name.casefold()] = min(name, self._spellings.get(name.casefold(), name))
        return numbering.of((name.casefold() for name in labels.names), labels.codes)

    def spelled(self, names: Iterable[str]) -> tuple[str, ...]:
        """Phases or outcomes, in the letter case that the table gave them."""
        return tuple(self._spellings.get(name, name) for name in names)

    def _make_room(self) -> None:
        held = len(self._facts["weight"])
        extra = max(len(self) - held, held // 2) if len(self) > held else 0
        classes = len(self.outcomes) - self._outcome_counts.shape[1]
        if extra:
            self._facts = {
                name: np.pad(known, (0, extra), constant_values=np.nan) for name, known in self._facts.items()
            }
            self._sums = {name: np.pad(sums, (0, extra * _KINDS)) for name, sums in self._sums.items()}
        if extra or classes:
            kept = self._outcome_counts[:, : len(self.outcomes)]
            self._outcome_counts = np.pad(kept, ((0, extra * _KINDS), (0, max(0, classes))))

    def ids(self) -> tuple[Ints, Ints]:
        """Each snapshot's numbers in `games` and in `snapshot_names`."""
        game, name = np.divmod(np.fromiter(self._snapshots.numbers, np.int64), 1 << _ID_BITS)
        return game, name

    def fact(self, name: str, default: float, snapshots: Ints) -> Floats:
        return np.nan_to_num(self._facts[name][snapshots], nan=default)

    def fact_if_given(self, name: str, snapshots: Ints) -> Floats | None:
        values = self._facts[name][snapshots]
        return None if np.isnan(values).any() else values

    def counts(self, kind: int) -> Ints:
        return self._sums["count"][kind : len(self) * _KINDS : _KINDS].astype(np.int64)

    def replays(self, kind: int, snapshots: Ints, classes: Ints) -> Replays:
        cell = snapshots * _KINDS + kind
        count = self._sums["count"][cell].astype(np.int64)
        shift = self._sums["sum"][cell] / np.maximum(count, 1)
        variance = np.maximum(self._sums["squares"][cell] - count * shift**2, 0) / np.maximum(count - 1, 1)
        return Replays(
            count, self._sums["origin"][cell] + shift, variance, self._outcome_counts[cell][:, classes]
        )
