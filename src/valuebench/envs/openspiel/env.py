"""An OpenSpiel game as an environment. Random replays, the bulk of most runs, skip the general loop."""

from typing import Any

import numpy as np

from valuebench.engine.random import derive_keys
from valuebench.envs.interface import Forks, Policy, Standing
from valuebench.envs.openspiel.experts import expert_for
from valuebench.envs.openspiel.game import CHANCE, TERMINAL, Node, SpielGame
from valuebench.envs.openspiel.posterior import enumerate_posterior
from valuebench.envs.python.stepwise import (
    INCREMENT,
    KEY_MASK,
    MULTIPLIER,
    RANDOM,
    ended,
    pick_weighted,
    seat_keys,
)


class SpielEnv(SpielGame):
    batch_size = 2048

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.policies = {each.name: each for each in (expert_for(self), RANDOM) if each}
        self._can_resample_alone = self.can_resample

    @property
    def has_resampler(self) -> bool:
        return self._can_resample_alone

    def prepare_posterior(self, policy: Policy) -> bool:
        self.posterior = None
        self.posterior = enumerate_posterior(self, policy) or None
        self.is_enumerated = self.posterior is not None
        self.can_resample = self.is_enumerated or self.has_resampler
        return self.is_enumerated

    def replay_at_random(self, forks: Forks) -> Standing | None:
        if not self.sequential:
            return None
        _, _, chance_keys, policy_keys, seat, resample, _ = forks
        snapshots = forks.snapshots[forks.owners]
        ends, cap, previous, before = list[float](), self.traits.max_steps, None, 0.0
        # Flat lists and unbound methods: a game of Leduc takes only a few microseconds.
        keys = seat_keys(policy_keys, self.traits.seats).ravel().tolist()
        kind = type(snapshots[0].spiel)
        current_player, legal_actions, apply_action = (
            kind.current_player,
            kind.legal_actions,
            kind.apply_action,
        )
        rows = (
            range(0, len(keys), self.traits.seats),
            chance_keys.tolist(),
            derive_keys(chance_keys, 0).tolist(),
        )
        for snapshot, first, chance_key, hidden_key in zip(snapshots, *rows, strict=True):
            if snapshot is not previous:
                previous, before = snapshot, snapshot.spiel.returns()[seat]
            if resample:
                self.resample(world := Node(snapshot.spiel, 0), seat, hidden_key)
            state, decisions = world.spiel if resample else snapshot.spiel.clone(), 0
            while (mover := current_player(state)) != TERMINAL:
                if mover == CHANCE:
                    chance_key = (chance_key * MULTIPLIER + INCREMENT) & KEY_MASK
                    apply_action(state, pick_weighted(state.chance_outcomes(), chance_key))
                elif decisions == cap:
                    break
                else:
                    key = keys[first + mover] = (keys[first + mover] * MULTIPLIER + INCREMENT) & KEY_MASK
                    legal = legal_actions(state)
                    apply_action(state, legal[(key >> 31) * len(legal) >> 32])
                    decisions += 1
            ends += (before, state.returns()[seat], decisions, mover)
        start, end, prompts, movers = np.array(ends).reshape(-1, 4).T
        outcome = (1 + np.sign(end - self.par)) * bool(self.traits.outcomes)
        return ended(end - start, outcome, prompts, movers != TERMINAL)
