"""Plays games, and samples snapshots of the seat's decisions so that each decision is equally likely."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from valuebench.engine.layout import take
from valuebench.engine.traits import Ints, States
from valuebench.envs.interface import Forks
from valuebench.errors import naming_games
from valuebench.measure.plan import Plan, Stream
from valuebench.stats.snapshots import Floats

_EMPTY = -1  # The priority of an empty slot, which is below every key.


@dataclass(frozen=True)
class SampledSnapshots:
    """The snapshots of some games, a row each, sorted by game and in random order within one."""

    states: States
    game: Ints
    snapshot: Ints  # How many decisions the seat had made before.
    turn: Ints
    weight: Floats
    source_return: Floats  # What the seat went on to earn in the game itself; NaN if others played it.
    decisions: int
    capped_games: int
    truncated_games: int | None = None  # None for a game that can have no time limit.


def collect(plan: Plan, games: Ints) -> SampledSnapshots:
    with naming_games(lambda row: f"game {games[row]}"):
        if plan.setup.recorded:
            return _collect_recorded(plan, games, plan.setup.recorded)
        return _collect(plan, games)


def _collect(plan: Plan, games: Ints) -> SampledSnapshots:
    """Sample by reservoir: give each eligible decision a random priority, and keep each game's highest."""
    setup, positions = plan.setup, plan.setup.positions
    keys = plan.keys(Stream.GAME_CHANCE, games), plan.keys(Stream.GAME_POLICY, games)
    batch = setup.simulator.env.reset(*keys, seat=setup.seat)
    slots = (len(games), plan.snapshots)
    states = np.zeros(slots, batch.snapshots(games[:0]).dtype)
    priority, number, turn = (np.full(slots, _EMPTY) for _ in range(3))
    reward, factor = np.zeros(slots), np.zeros(slots)
    made, counted, eligible = (np.zeros(len(games), np.int64) for _ in range(3))

    standing = batch.standing()
    while standing.running.any():
        prompted = np.flatnonzero(standing.running & standing.at_prompt)
        turns, kinds = batch.locate(prompted)
        counts = positions.counts(kinds)
        counted[prompted] += counts
        fits = counts & positions.ordinals.holds(counted[prompted]) & positions.turns.holds(turns)
        if standing.truncated is not None:  # Past its limit, a game goes on only to finish the returns.
            fits &= ~standing.truncated[prompted]
        rows, turns = prompted[fits], turns[fits]
        eligible[rows] += 1

        drawn = plan.keys(Stream.SAMPLING, games[rows], made[rows])
        lowest = priority[rows].argmin(axis=1)
        wins = drawn > priority[rows, lowest]
        rows, slot = rows[wins], (rows[wins], lowest[wins])
        states[slot], priority[slot] = batch.snapshots(rows), drawn[wins]
        number[slot], turn[slot] = made[rows], turns[wins]
        reward[slot], factor[slot] = 0.0, 1.0
        made[prompted] += 1

        setup.simulator.policy.play(batch, pause=True)
        before, standing = standing, batch.standing()
        reward += factor * (standing.total - before.total)[:, None]
        factor *= setup.discount

    ranked = np.argsort(-priority, axis=1, kind="stable") + plan.snapshots * np.arange(len(games))[:, None]
    kept = ranked[(priority.ravel()[ranked] != _EMPTY) & ~standing.capped[:, None]]
    row = kept // plan.snapshots
    return SampledSnapshots(
        states=take(states.ravel(), kept),
        game=games[row],
        snapshot=number.ravel()[kept],
        turn=turn.ravel()[kept],
        weight=np.maximum(eligible[row] / plan.snapshots, 1.0),
        source_return=reward.ravel()[kept],
        decisions=int(standing.prompts.sum()),
        capped_games=int(standing.capped.sum()),
        truncated_games=None if standing.truncated is None else int(standing.truncated.sum()),
    )


def _collect_recorded(plan: Plan, games: Ints, recorded: Callable[[int], States]) -> SampledSnapshots:
    setup, positions = plan.setup, plan.setup.positions
    columns, decisions = [], 0
    for game in games:
        states = recorded(game)
        keys = np.zeros(len(states), np.int64)
        still = setup.simulator.env.fork(Forks(states, np.arange(len(states)), keys, keys, seat=setup.seat))
        prompted = np.flatnonzero(still.standing().at_prompt)
        turns, kinds = still.locate(prompted)
        counts = positions.counts(kinds)
        fits = counts & positions.ordinals.holds(counts.cumsum()) & positions.turns.holds(turns)
        eligible = np.flatnonzero(fits)
        kept = eligible[np.argsort(-plan.keys(Stream.SAMPLING, game, eligible))[: plan.snapshots]]
        weight = np.full(len(kept), max(len(eligible) / plan.snapshots, 1.0))
        columns.append((take(states, prompted[kept]), np.full(len(kept), game), kept, turns[kept], weight))
        decisions += len(states)
    states, owner, number, turn, weight = map(np.concatenate, zip(*columns, strict=True))
    # How such a game ended is no replay under the policy, and a test for leakage must not take it for one.
    return SampledSnapshots(states, owner, number, turn, weight, np.full(len(owner), np.nan), decisions, 0)
