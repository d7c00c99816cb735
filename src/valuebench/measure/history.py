"""Samples hidden states that agree with all that the seat has seen, the opponents' choices included.

A proposal changes the deal, and the game is played again from its start. It can be accepted only if the seat
sees the very same things. Where the opponents' policy offers likelihoods, they make the same choices again,
and Metropolis's rule accepts by the likelihood ratio. Otherwise their policy seeds are part of the chain's
state, and they choose for themselves. Either way the chain is reversible, and its stationary law is the
posterior.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import Games, Policy
from valuebench.envs.lineup import lineup_of
from valuebench.envs.simulator import Simulator
from valuebench.errors import GameError
from valuebench.measure.collect import SampledSnapshots
from valuebench.measure.plan import Plan, Stream
from valuebench.measure.transcripts import Transcripts, retell
from valuebench.measure.witness import Sightings, Witness

_PROPOSALS = 8192
_MAX_ROUNDS = 2000
# New seeds seldom repeat a long game's choices, so most proposals keep the chain's.
_RESEEDING_SHARE = 0.25
_SEEDS, _RESEEDING, _ACCEPTANCE = -1, -2, -3  # The streams under a proposal's key.


class _BySeeds:
    """Lets the opponents choose for themselves, with the chain's policy seeds or with new ones."""

    def __init__(self, policy: Policy, chains: int, reseeding_share: float) -> None:
        self._policy, self._reseeding_share = policy, reseeding_share
        self._seeds = self._proposed = np.zeros(chains, np.int64)

    def seeds(self, keys: Ints) -> Ints:
        is_new = uniforms(derive_keys(keys, _RESEEDING)) < self._reseeding_share
        self._proposed = np.where(is_new, derive_keys(keys, _SEEDS), self._seeds)
        return self._proposed

    def accepts(self, witness: Witness, keys: Ints) -> Flags:
        return _play_on(witness, self._policy)

    def keep(self, accepted: Flags) -> None:
        self._seeds = np.where(accepted, self._proposed, self._seeds)


class _ByLikelihood:
    """Has the opponents make the same choices again, and accepts by their likelihood ratio."""

    def __init__(self, own: Policy, opponent: Policy, truth: Witness) -> None:
        self._sides = own, opponent
        self._proposed, _ = retell(truth, own, opponent, Transcripts())
        self._transcripts = Transcripts(self._proposed)

    def seeds(self, keys: Ints) -> Ints:
        return derive_keys(keys, _SEEDS)

    def accepts(self, witness: Witness, keys: Ints) -> Flags:
        self._proposed, log_ratio = retell(witness, *self._sides, self._transcripts)
        is_likely: Flags = uniforms(derive_keys(keys, _ACCEPTANCE)) < np.exp(log_ratio.clip(max=0))
        return witness.arrived & is_likely

    def keep(self, accepted: Flags) -> None:
        self._transcripts = self._transcripts.updated(self._proposed, accepted)


@dataclass(frozen=True)
class HistorySampler:
    """Holds, for each snapshot, where its game began and what the seat saw at each of its prompts."""

    simulator: Simulator
    present: Records
    starts: Games
    origins: Records
    policy_keys: Ints
    sightings: Sightings
    is_repeatable: Flags  # Whether the game, played again, led to the snapshot. If not, its chain stays put.

    @classmethod
    def of(cls, plan: Plan, found: SampledSnapshots) -> "HistorySampler":
        simulator, seat = plan.setup.simulator, plan.setup.seat
        policy_keys, rows = plan.keys(Stream.GAME_POLICY, found.game), np.arange(len(found.game))
        starts = simulator.env.reset(plan.keys(Stream.GAME_CHANCE, found.game), policy_keys, seat=seat)
        games, sightings = starts.clone(), Sightings(starts, found.snapshot)
        _play_on(Witness(sightings, games, rows, records=True), simulator.policy)
        repeats = _are_equal(games.snapshots(rows), found.states)
        return cls(simulator, found.states, starts, starts.snapshots(rows), policy_keys, sightings, repeats)

    def walk(self, keys: Ints, steps: int) -> Records:
        """Return each snapshot's twin: the state of a Metropolis chain `steps` proposals from the truth."""
        rows, rule = np.arange(len(keys)), self._acceptance_rule()
        origins, twins = copy(self.origins), copy(self.present)
        for step in range(steps):
            step_keys = derive_keys(keys, step)
            seeds = rule.seeds(step_keys)
            games = self._perturb(origins, twins, rows, step_keys, seeds)
            proposed = games.snapshots(rows)
            games.stop(rows[_are_equal(proposed, origins) | ~self.is_repeatable])
            moved = np.flatnonzero(rule.accepts(Witness(self.sightings, games, rows), step_keys))
            # A proposal may aim at the present's hidden cards. Its reverse is then as likely only if the new
            # present would have made the same one.
            reached = games.snapshots(moved)
            again = self._perturb(take(origins, moved), reached, moved, step_keys[moved], seeds[moved])
            moved = moved[_are_equal(again.snapshots(rows[: len(moved)]), take(proposed, moved))]
            _bytes_of(origins)[moved] = _bytes_of(proposed)[moved]
            _bytes_of(twins)[moved] = _bytes_of(games.snapshots(moved))
            rule.keep(np.isin(rows, moved))
        return twins

    def _acceptance_rule(self) -> _BySeeds | _ByLikelihood:
        policy, seat, rows = self.simulator.policy, self.starts.seat, np.arange(len(self.origins))
        lineup = lineup_of(policy, self.simulator.traits.seats)
        if (opponent := lineup[seat - 1]).offers_likelihoods:
            return _ByLikelihood(lineup[seat], opponent, Witness(self.sightings, self.starts.clone(), rows))
        is_short = self.simulator.env.has_independent_proposals  # Rejection alone samples such a game.
        return _BySeeds(policy, len(rows), 1.0 if is_short else _RESEEDING_SHARE)

    def sample(self, owner: Ints, keys: Ints) -> Records:
        """Sample the posterior exactly, by rejection. Proposals must not depend on the true deal."""
        worlds, waiting = take(self.present, owner), np.arange(len(owner))
        for attempt in range(_MAX_ROUNDS):
            if len(waiting) == 0:
                return worlds
            rows = np.repeat(waiting, min(max(1, _PROPOSALS // len(waiting)), 4**attempt))
            tries, owners = derive_keys(keys[rows], attempt, np.arange(len(rows))), owner[rows]
            deals = take(self.origins, owners), take(self.present, owners)
            games = self._perturb(*deals, owners, tries, derive_keys(tries, _SEEDS))
            accepted = _play_on(Witness(self.sightings, games, owners), self.simulator.policy)
            served, first = np.unique(rows[accepted], return_index=True)
            worlds[served] = games.snapshots(np.flatnonzero(accepted)[first])
            waiting = np.setdiff1d(waiting, served, assume_unique=True)
        raise GameError(
            "Some snapshot is too unlikely under the policy to sample its posterior. Pass --gain bracket."
        )

    def _perturb(self, origins: Records, presents: Records, owner: Ints, keys: Ints, seeds: Ints) -> Games:
        env, policy_keys = self.simulator.env, self.policy_keys[owner]
        return env.perturb(origins, presents, keys, policy_keys, seeds, seat=self.starts.seat)


def _play_on(witness: Witness, policy: Policy) -> Flags:
    """Play each game up to its snapshot, or until the seat sees something else. Say which got there."""
    while len(witness.running()):
        policy.play(witness.games, pause=True)
    return witness.arrived


def _bytes_of(states: Records) -> NDArray[np.uint8]:
    return states.view(np.uint8).reshape(len(states), states.itemsize)


def _are_equal(states: Records, others: Records) -> Flags:
    are_equal: Flags = (_bytes_of(states) == _bytes_of(others)).all(axis=1)
    return are_equal
