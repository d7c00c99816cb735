"""Samples hidden states that agree with all that the seat has seen, the opponents' choices included.

A proposal changes the deal. The game is then played again from its start, with the seat's own policy
seed and new ones for the opponents, and the proposal is accepted if the seat sees the very same things.
That happens with probability equal to the likelihood of the opponents' choices, so the chain is
reversible, its stationary law is the posterior, and the policy need only be sampled.
"""

from dataclasses import dataclass

import numpy as np

from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import Games
from valuebench.envs.simulator import Simulator
from valuebench.errors import GameError
from valuebench.measure.collect import SampledSnapshots
from valuebench.measure.plan import Plan, Stream

_PROPOSALS = 8192
_MAX_ROUNDS = 2000


@dataclass(frozen=True)
class HistorySampler:
    """Holds, for each snapshot, where its game began and what the seat saw at each of its prompts."""

    simulator: Simulator
    seat: int
    present: Records
    origins: Records
    policy_keys: Ints
    depth: Ints
    seen: Records  # [snapshots, prompts], an observation each

    @classmethod
    def of(cls, plan: Plan, found: SampledSnapshots) -> "HistorySampler":
        simulator, seat = plan.setup.simulator, plan.setup.seat
        policy_keys, rows = plan.keys(Stream.GAME_POLICY, found.game), np.arange(len(found.game))
        games = simulator.env.reset(plan.keys(Stream.GAME_CHANCE, found.game), policy_keys, seat=seat)
        blank = games.observe(rows[:0])[0]
        seen = np.zeros((len(rows), found.snapshot.max(initial=0) + 1), f"V{blank.shape[1] * blank.itemsize}")
        history = cls(simulator, seat, found.states, games.snapshots(rows), policy_keys, found.snapshot, seen)
        history._retrace(games, rows, record=True)
        return history

    def _retrace(self, games: Games, owner: Ints, *, record: bool = False) -> Flags:
        """Play each game up to its snapshot, or until the seat sees something else. Say which got there."""
        arrived, made = np.zeros(len(owner), np.bool_), np.zeros(len(owner), np.int64)
        while len(running := games.running()):
            rows = running[games.prompted(running)]
            seen = games.observe(rows)[0].view(self.seen.dtype)[:, 0]
            if record:
                self.seen[owner[rows], made[rows]] = seen
            same = self.seen[owner[rows], made[rows]] == seen
            arrived[rows] = same & (made[rows] == self.depth[owner[rows]])
            games.stop(rows[arrived[rows] | ~same])
            made[rows] += 1
            self.simulator.policy.play(games, pause=True)
        return arrived

    def _propose(self, origins: Records, owner: Ints, keys: Ints) -> tuple[Records, Records, Flags]:
        """Return the changed deals, the states that they lead to, and which of them are accepted."""
        presents, rows = take(self.present, owner), np.arange(len(owner))
        games = self.simulator.env.perturb(origins, presents, keys, self.policy_keys[owner], seat=self.seat)
        proposed, accepted = games.snapshots(rows), self._retrace(games, owner)
        return proposed, games.snapshots(rows), accepted

    def walk(self, keys: Ints, steps: int) -> Records:
        """Return each snapshot's twin: the state of a Metropolis chain `steps` proposals from the truth."""
        owner = np.arange(len(keys))
        origins, twins = copy(self.origins), copy(self.present)
        for step in range(steps):
            proposed, reached, accepted = self._propose(origins, owner, derive_keys(keys, step))
            origins[accepted], twins[accepted] = proposed[accepted], reached[accepted]
        return twins

    def sample(self, owner: Ints, keys: Ints) -> Records:
        """Sample the posterior exactly, by rejection. Proposals must not depend on the true deal."""
        worlds, waiting = take(self.present, owner), np.arange(len(owner))
        for attempt in range(_MAX_ROUNDS):
            if len(waiting) == 0:
                return worlds
            rows = np.repeat(waiting, min(max(1, _PROPOSALS // len(waiting)), 4**attempt))
            tries = derive_keys(keys[rows], attempt, np.arange(len(rows)))
            _, reached, accepted = self._propose(take(self.origins, owner[rows]), owner[rows], tries)
            served, first = np.unique(rows[accepted], return_index=True)
            worlds[served] = take(reached, np.flatnonzero(accepted)[first])
            waiting = np.setdiff1d(waiting, served, assume_unique=True)
        raise GameError(
            "Some snapshot is too unlikely under the policy to sample its posterior. Pass --gain bracket."
        )
