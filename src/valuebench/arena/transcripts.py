"""Plays games an action at a time and keeps the actions, so that any game can be played over."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from valuebench.engine import lane
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames, KernelPolicy, step_params
from valuebench.envs.interface import Games, Policy
from valuebench.envs.policies import CompiledPolicy
from valuebench.runs.folder import Shard


class Transcript(NamedTuple):
    """The actions of a batch of games, one game after another."""

    actions: Ints
    counts: Ints  # [games]

    @classmethod
    def of(cls, shard: Shard) -> "Transcript":
        return cls(shard["actions"].astype(np.int64), shard["action_counts"].astype(np.int64))

    def as_arrays(self) -> Shard:
        """Return the arrays for a shard. A compiled game's actions fit 16 bits."""
        return {"actions": self.actions.astype(np.int16), "action_counts": self.counts.astype(np.int32)}

    def game(self, row: int) -> Ints:
        return self.actions[self.counts[:row].sum() :][: self.counts[row]]

    def steps(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield, for each step in turn, the games that took it and their actions."""
        firsts = self.counts.cumsum() - self.counts
        for step in range(self.counts.max(initial=0)):
            rows = np.flatnonzero(self.counts > step)
            yield rows, self.actions[firsts[rows] + step]


def move(games: Games, policy: Policy, rows: Ints) -> Ints:
    """Let the policy take one action in each of the games, and return those actions."""
    if isinstance(games, CompiledGames) and isinstance(policy, CompiledPolicy):
        games.advance_for(rows, policy.chooser, 1)
    elif isinstance(games, CompiledGames) and isinstance(policy, KernelPolicy):
        policy.advance(games, rows, step_params(games.traits, lane.NETWORK, games.seat, once=True))
    else:
        games.step(rows, actions := policy.choose(games, rows))
        return actions
    return games.lanes["action"][rows].astype(np.int64)


def transcribe(games: Games, lineup: Sequence[Policy]) -> Transcript:
    """Play the games to their ends as `Games.play` does, and return their actions."""
    policies = {id(each): each for each in lineup}
    plays = {name: np.array([each is policy for each in lineup]) for name, policy in policies.items()}
    is_quick = np.array([isinstance(each, CompiledPolicy | KernelPolicy) for each in lineup])
    rows = games.running()
    movers, actions = [rows[:0]], [rows[:0]]
    while len(rows):
        seats = games.current_player(rows)
        # A policy in Python waits until every game does, since it is quickest on large batches.
        is_due = is_quick[seats] == is_quick[seats].any()
        for name, policy in policies.items():
            if len(own := rows[is_due & plays[name][seats]]):
                movers.append(own)
                actions.append(move(games, policy, own))
        rows = games.running(rows)
    owners = np.concatenate(movers)
    counts = np.bincount(owners, minlength=len(games.standing().total))
    return Transcript(np.concatenate(actions)[np.argsort(owners, kind="stable")], counts)
