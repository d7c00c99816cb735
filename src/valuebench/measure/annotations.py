"""Derives the replay table's columns on what the seat observes, from the observations in a run's shards."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.traits import Ints
from valuebench.envs.python.enumeration import exact_values
from valuebench.measure.plan import Plan
from valuebench.measure.replay import expand_counts
from valuebench.measure.table.columns import ORACLE
from valuebench.runs.folder import Shard
from valuebench.stats.regression import CrossFittedRegression
from valuebench.stats.snapshots import Floats

# The regression is fitted on a run's first shards, up to these sizes, so that memory does not grow with it.
_SAMPLE_SNAPSHOTS = 30_000
_SAMPLE_BYTES = 2**27

PREDICTION = "player_prediction"

Column = Callable[[Shard], NDArray[Any]]  # It gives an entry for each of a shard's snapshots.


class BlindCritic(NamedTuple):
    """A critic that sees no more than the seat does."""

    name: str
    values: Column


def observation_columns(
    plan: Plan, shards: Iterator[Shard], game_ids: Column, critic: BlindCritic | None = None
) -> dict[str, Column]:
    """Return the columns that this run can fill, by name. `shards` are those that are not of twins."""
    setup = plan.setup
    if setup.exact_posterior and plan.player_replays:
        return {}
    columns: dict[str, Column] = {PREDICTION: critic.values} if critic else {}
    if plan.twin_games:  # They say more than repeated observations would.
        return columns
    seen = [shard for shard in _first_shards(shards) if shard["observation"].size]
    if seen and not setup.bracket_only:
        if exact := _enumerated(plan, seen):
            return {"player_value": exact}
        columns["observation_id"] = lambda shard: observation_ids(shard["observation"])
    if seen and not plan.player_replays:
        # With no replay to calibrate the critic beside, a first regression does that, by the turn.
        inputs: list[Column] = [lambda shard: shard["observation"]]
        if critic:
            inputs.insert(0, lambda shard: np.column_stack([critic.values(shard), shard["turn"]]))
        columns[PREDICTION] = _fitted(seen, inputs, game_ids)
    return columns


def shared_with_twins(plan: Plan, column: Column, shards: Iterator[Shard]) -> Column:
    """Extend a column to the twins' shards, which hold neither states nor observations."""
    twinned, known = max((games.stop for games in plan.twin_games), default=0), dict[tuple[int, int], Any]()

    def ids(shard: Shard) -> Iterator[tuple[int, int]]:
        return zip(shard["game"].tolist(), shard["snapshot"].tolist(), strict=True)

    def is_known(shard: Shard) -> bool:
        return bool((shard["game"] < twinned).any())

    for shard in takewhile(is_known, (shard for shard in shards if len(shard["game"]))):
        known.update(zip(ids(shard), column(shard), strict=True))

    def extended(shard: Shard) -> NDArray[Any]:
        return np.array([known[each] for each in ids(shard)]) if is_known(shard) else column(shard)

    return extended


def observation_ids(observations: NDArray[Any]) -> Ints:
    """Hash each row. Adding 0 turns -0.0 into 0.0, and the type is fixed so that equal rows hash alike."""
    rows = np.ascontiguousarray(observations, np.float32) + np.float32(0)
    return np.frombuffer(b"".join(hashlib.blake2b(row, digest_size=8).digest() for row in rows), "<i8")


def _first_shards(shards: Iterator[Shard]) -> list[Shard]:
    sample, snapshots, size = list[Shard](), 0, 0
    for shard in shards:
        sample.append(arrays := dict(shard))
        snapshots, size = snapshots + len(arrays["game"]), size + sum(each.nbytes for each in arrays.values())
        if snapshots >= _SAMPLE_SNAPSHOTS or size >= _SAMPLE_BYTES:
            break
    return sample


def _enumerated(plan: Plan, sample: list[Shard]) -> Column | None:
    setup, positions = plan.setup, plan.setup.positions

    def is_measured(decision: int) -> bool:  # In a plain class, each of the seat's decisions is a turn.
        return all(span.first <= decision <= span.last for span in (positions.ordinals, positions.turns))

    found = exact_values(setup.simulator.env, setup.simulator.policy, setup.seat, setup.discount, is_measured)
    if found is None:
        return None
    values = dict(zip(observation_ids(found.observations).tolist(), found.values.tolist(), strict=True))

    def look_up(shard: Shard, default: float = float(found.values.mean())) -> Floats:
        return np.array([values.get(key, default) for key in observation_ids(shard["observation"]).tolist()])

    # A position that the enumeration never reached shows that it missed some of the game's chance.
    return None if any(np.isnan(look_up(shard, np.nan)).any() for shard in sample) else look_up


def _fitted(sample: list[Shard], inputs: list[Column], game_ids: Column) -> Column:
    """Regress the snapshots' values on each of the inputs in turn, on what those before it have left."""

    def joined(column: Column) -> NDArray[Any]:
        return np.concatenate([column(shard) for shard in sample])[:_SAMPLE_SNAPSHOTS]

    count, total = joined(_oracle_sums).T
    left, weight = total / np.maximum(count, 1), joined(lambda shard: shard["weight"]) * (count > 0)
    games, models = joined(game_ids), list[CrossFittedRegression]()
    for read in inputs:
        models.append(CrossFittedRegression(features := joined(read), left, weight, games))
        if len(models) < len(inputs):
            left = left - models[-1].predict(features, games)

    def predict(shard: Shard) -> Floats:
        parts = [
            model.predict(read(shard), game_ids(shard)) for model, read in zip(models, inputs, strict=True)
        ]
        predictions: Floats = np.sum(parts, axis=0)
        return predictions

    return predict


def _oracle_sums(shard: Shard) -> Floats:
    """Return the number and the sum of each snapshot's oracle returns, [snapshots, 2]."""
    owner, kind, _ = expand_counts(shard["counts"])
    scored, rows = (kind == ORACLE) & ~shard["capped"], len(shard["game"])
    return np.column_stack(
        [np.bincount(owner[scored], each, rows) for each in (None, shard["return"][scored])]
    )
