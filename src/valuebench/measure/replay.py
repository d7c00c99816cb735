"""Makes one shard: a range of games, their snapshots, and the three kinds of replay of each."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.batch import Batch, Flags, Ints
from valuebench.engine.layout import take
from valuebench.engine.random import uniforms
from valuebench.measure.collect import Collected, collect
from valuebench.measure.plan import DEEP_REPLAYS, Plan, Stream
from valuebench.measure.table.columns import CHANCE, ORACLE, PLAYER
from valuebench.runs.folder import Shard

KINDS: Final = (ORACLE, PLAYER, CHANCE)  # The order of a snapshot's replays in a shard.
_BATCH_SIZE = 4096


def make_shard(plan: Plan, index: int) -> Shard:
    first = index * plan.games_per_shard
    found = collect(plan, np.arange(first, min(first + plan.games_per_shard, plan.games)))
    deep = uniforms(plan.keys(Stream.DEPTH, found.game, found.snapshot)) < plan.deep_share
    counts = _replay_counts(plan, deep)
    owner, kind, number = spell_out(counts)

    returns, outcomes = np.zeros(len(owner)), np.zeros(len(owner), np.int8)
    capped, decisions = np.zeros(len(owner), np.bool_), 0
    for code in KINDS:
        of_kind = np.flatnonzero(kind == code)
        for start in range(0, len(of_kind), _BATCH_SIZE):
            rows = of_kind[start : start + _BATCH_SIZE]
            batch = _replay(plan, found, code, owner[rows], number[rows])
            returns[rows], outcomes[rows], capped[rows] = (
                batch.lanes["total"],
                batch.lanes["outcome"],
                batch.capped,
            )
            decisions += int(batch.lanes["prompts"].sum())

    arrays: dict[str, NDArray[Any]] = {
        "state": found.states.view(np.uint8),
        "game": found.game,
        "snapshot": found.snapshot,
        "turn": found.turn,
        "weight": found.weight,
        "source_return": found.source_return,
        "deep": deep,
        "counts": counts,
        "return": returns,
        "outcome": outcomes,
        "capped": capped,
        "game_decisions": np.array(found.decisions),
        "replay_decisions": np.array(decisions),
        "capped_games": np.array(found.capped_games),
    }
    return arrays


def spell_out(counts: Ints) -> tuple[Ints, Ints, Ints]:
    """From [snapshots, kinds] counts: each replay's snapshot, its kind, and its number within both."""
    flat = counts.ravel()
    cell = np.repeat(np.arange(len(flat)), flat)
    owner, kind = np.divmod(cell, len(KINDS))
    return owner, kind, np.arange(len(cell)) - (flat.cumsum() - flat)[cell]


def _replay_counts(plan: Plan, deep: Flags) -> Ints:
    """Fixed before any return is seen."""
    usual = np.array([plan.replays, plan.player_replays, plan.chance_replays])
    many = np.maximum(usual, [DEEP_REPLAYS, DEEP_REPLAYS if plan.player_replays else 0, 0])
    return np.where(deep[:, None], many, usual)


def _replay(plan: Plan, found: Collected, kind: int, owner: Ints, number: Ints) -> Batch:
    subject = plan.subject
    path = (found.game[owner], found.snapshot[owner], kind)
    batch = Batch.reopen(
        subject.engine,
        take(found.states, owner),
        plan.keys(Stream.REPLAY_CHANCE, *path, number),
        plan.keys(Stream.REPLAY_POLICY, *path, 0 if kind == CHANCE else number),
        seat=subject.seat,
        resample=kind == PLAYER,
        discount=subject.discount,
    )
    subject.policy.play(batch)
    return batch
