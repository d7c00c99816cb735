"""What PPO's actors do: play whole games with moves sampled from the policy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from valuebench.engine.layout import Records, join
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import naming_games
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.policy import NetworkPolicy
from valuebench.training.collector import Collector, seen_by, start_games
from valuebench.training.trajectories import Trajectories


class Behaviour(NamedTuple):
    """The weights that actors play with, and the units of their values."""

    policy: CompiledNetwork
    unit: float
    critic: CompiledNetwork | None = None  # A standalone one.
    critic_unit: float = 0.0


@dataclass(frozen=True)
class Actor:
    simulator: CompiledSimulator
    # For each seat of the learner's, equally many states that its games start from.
    blanks: Sequence[Records]
    # The opponents take turns, in every seat but one. None is self-play.
    opponents: tuple[CompiledSimulator | None, ...]
    group_size: int  # So many games in a row have the same deal, luck, opponent and seat.
    worst_return: float
    key: int

    @cached_property
    def _all_blanks(self) -> Records:
        return join(self.blanks)

    def __call__(self, behaviour: Behaviour, numbers: Ints, *, on_gpu: bool = False) -> Trajectories:
        """Play the games of those numbers. A game depends only on its number, the key and the weights."""
        engine = self.simulator.env.device if on_gpu else self.simulator.engine
        groups, each = numbers // self.group_size, len(self.blanks[0])
        seats, policy = engine.game.seats, NetworkPolicy(behaviour.policy, samples=True)
        with naming_games(lambda row: f"training game {numbers[row]}"):
            keys = derive_keys(self.key, groups)
            games = start_games(engine, self._all_blanks, keys, groups % seats * each + keys % each)
            games.lanes["policy_key"] = derive_keys(games.lanes["policy_key"], numbers % self.group_size)
            collector = Collector(games, behaviour.policy, keeps_states=bool(behaviour.critic))
            for index, opponent in enumerate(self.opponents):
                is_met = groups // seats % len(self.opponents) == index
                if opponent is None:
                    collector.play([policy] * seats, np.flatnonzero(is_met))
                    continue
                for seat in range(seats):
                    lineup = [policy if each == seat else opponent.policy for each in range(seats)]
                    collector.play(lineup, np.flatnonzero(is_met & (groups % seats == seat)), [seat])
        played = collector.trajectories(behaviour.unit)
        if behaviour.critic:
            played = replace(seen_by(behaviour.critic, engine, played, behaviour.critic_unit), states=None)
        return with_stalling_lost(played, games.lanes["picks"][:, :seats], self.worst_return)


def with_stalling_lost(played: Trajectories, actions_by_seat: Ints, worst_return: float) -> Trajectories:
    """Give the worst return to the seats that acted most in a capped game, so that a loop never pays."""
    if not played.capped.any():
        return played
    has_stalled = played.capped[:, None] & (actions_by_seat == actions_by_seat.max(1, keepdims=True))
    losses = np.where(has_stalled, np.maximum(played.returns - worst_return, 0), 0)
    return replace(
        played, returns=played.returns - losses, return_to_go=played.return_to_go - losses[played.games]
    )
