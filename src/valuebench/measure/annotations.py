"""Derives the replay table's columns on what the seat observes, from the observations in a run's shards."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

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

Column = Callable[[Shard], NDArray[Any]]  # It gives an entry for each of a shard's snapshots.


def observation_columns(
    plan: Plan, shards: Iterator[Shard], game_ids: Callable[[Shard], Ints]
) -> tuple[dict[str, Column], Iterator[Shard]]:
    """Return the columns that this run can fill, by name, and the shards again."""
    setup = plan.setup
    if plan.twin_games or (setup.exact_posterior and plan.player_replays):  # The replays say enough.
        return {}, shards
    sample = _first_shards(shards)
    seen, shards = [shard for shard in sample if shard["observation"].size], chain(sample, shards)
    columns: dict[str, Column] = {}
    if seen and not setup.bracket_only:
        if exact := _enumerated(plan, seen):
            return {"player_value": exact}, shards
        columns["observation_id"] = lambda shard: observation_ids(shard["observation"])
    if seen and not plan.player_replays:
        model = _fitted(seen, game_ids)
        columns["player_prediction"] = lambda shard: (
            model.predict(shard["observation"], game_ids(shard)) if len(shard["game"]) else np.zeros(0)
        )
    return columns, shards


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


def _fitted(sample: list[Shard], game_ids: Callable[[Shard], Ints]) -> CrossFittedRegression:
    parts = []
    for shard in sample:
        owner, kind, _ = expand_counts(shard["counts"])
        scored, rows = (kind == ORACLE) & ~shard["capped"], len(shard["game"])
        count = np.bincount(owner[scored], minlength=rows)
        mean = np.bincount(owner[scored], shard["return"][scored], rows) / np.maximum(count, 1)
        parts.append((shard["observation"], mean, shard["weight"] * (count > 0), game_ids(shard)))
    return CrossFittedRegression(
        *(np.concatenate(each)[:_SAMPLE_SNAPSHOTS] for each in zip(*parts, strict=True))
    )
