"""Plays games, and samples snapshots of the seat's decisions so that each decision is equally likely."""

from dataclasses import dataclass

import numpy as np

from valuebench.engine.batch import Batch, Ints
from valuebench.engine.layout import Records, take, zeros
from valuebench.measure.plan import Plan, Stream
from valuebench.stats.snapshots import Floats

_EMPTY = -1  # Below every key.


@dataclass(frozen=True)
class Collected:
    """A row a snapshot, by game and then in random order."""

    states: Records
    game: Ints
    snapshot: Ints  # How many decisions the seat had made before.
    turn: Ints
    weight: Floats
    source_return: Floats  # What the seat went on to earn in the game itself.
    decisions: int
    capped_games: int


def collect(plan: Plan, games: Ints) -> Collected:
    """Gives each eligible decision a random priority, and keeps the highest of each game."""
    subject, positions = plan.subject, plan.subject.positions
    batch = Batch.start(
        subject.engine,
        plan.keys(Stream.GAME_CHANCE, games),
        plan.keys(Stream.GAME_POLICY, games),
        seat=subject.seat,
    )
    slots = (len(games), plan.snapshots)
    states = zeros(subject.engine.game.state, len(games) * plan.snapshots).reshape(slots)
    priority, number, turn = (np.full(slots, _EMPTY) for _ in range(3))
    reward, factor = np.zeros(slots), np.zeros(slots)
    made, counted, eligible = (np.zeros(len(games), np.int64) for _ in range(3))

    while len(running := batch.running()):
        prompted = running[batch.lanes["at_prompt"][running] == 1]
        turns, kinds = batch.locate(prompted)
        counts = positions.counts(kinds)
        counted[prompted] += counts
        fits = counts & positions.ordinals.holds(counted[prompted]) & positions.turns.holds(turns)
        rows, turns = prompted[fits], turns[fits]
        eligible[rows] += 1

        drawn = plan.keys(Stream.SAMPLING, games[rows], made[rows])
        lowest = priority[rows].argmin(axis=1)
        wins = drawn > priority[rows, lowest]
        rows, slot = rows[wins], (rows[wins], lowest[wins])
        states[slot], priority[slot], number[slot], turn[slot] = (
            batch.states[rows],
            drawn[wins],
            made[rows],
            turns[wins],
        )
        reward[slot], factor[slot] = 0.0, 1.0
        made[prompted] += 1

        before = batch.lanes["total"].copy()
        subject.policy.play(batch, pause=True)
        reward += factor * (batch.lanes["total"] - before)[:, None]
        factor *= subject.discount

    ranked = np.argsort(-priority, axis=1, kind="stable") + plan.snapshots * np.arange(len(games))[:, None]
    kept = ranked[(priority.ravel()[ranked] != _EMPTY) & ~batch.capped[:, None]]
    row = kept // plan.snapshots
    return Collected(
        states=take(states.ravel(), kept),
        game=games[row],
        snapshot=number.ravel()[kept],
        turn=turn.ravel()[kept],
        weight=np.maximum(eligible[row] / plan.snapshots, 1.0),
        source_return=reward.ravel()[kept],
        decisions=int(batch.lanes["prompts"].sum()),
        capped_games=int(batch.capped.sum()),
    )
