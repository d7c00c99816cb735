"""Gymnasium's CartPole, played in batches. It gives the very games that the environment itself would.

A good policy's replays last 688 steps under a discount of 0.99, so an audit needs millions of steps.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Final

import numpy as np
from gymnasium import wrappers
from gymnasium.envs.classic_control import CartPoleEnv
from numpy.typing import NDArray

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.lane import ACTOR
from valuebench.engine.traits import Flags, Ints, States, Traits
from valuebench.envs.farama.libraries import layers_of, time_limit
from valuebench.envs.interface import Env, Forks, Games, Policy
from valuebench.envs.policies import UNIFORM
from valuebench.envs.python.stepwise import next_key, seat_keys
from valuebench.envs.stepping import Floats, SteppedGames, Turn

_STATE: Final = np.dtype([("pose", np.float64, 4), ("clock", np.int64)])
_USUAL_WRAPPERS: Final = {wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker}


@dataclass(frozen=True)
class Physics:
    """The constants of `CartPoleEnv`, under its own names."""

    gravity: float
    masspole: float
    total_mass: float
    length: float
    polemass_length: float
    force_mag: float
    tau: float
    theta_threshold_radians: float
    x_threshold: float

    def step(self, poses: Floats, actions: Ints) -> tuple[Floats, Flags]:
        """Take an Euler step of the equations of motion. Also say which episodes end."""
        _, speed, angle, spin = poses.T
        cos, sin = np.cos(angle), np.sin(angle)
        force = np.where(actions == 1, self.force_mag, -self.force_mag)
        push = (force + self.polemass_length * spin**2 * sin) / self.total_mass
        inertia = self.length * (4 / 3 - self.masspole * cos**2 / self.total_mass)
        angular = (self.gravity * sin - cos * push) / inertia
        linear = push - self.polemass_length * angular * cos / self.total_mass
        after = poses + self.tau * np.stack([speed, linear, spin, angular], axis=1)
        return after, (abs(after[:, 0]) > self.x_threshold) | (
            abs(after[:, 2]) > self.theta_threshold_radians
        )

    def matches(self, env: Any) -> bool:
        """Say whether an episode of the environment goes as these equations have it."""
        env.reset(seed=0)
        for action in [0, 1, 0, *[1] * 100]:
            poses, ends = self.step(np.array([env.unwrapped.state]), np.array([action]))
            _, reward, terminated, truncated, _ = env.step(action)
            if not np.allclose(poses, env.unwrapped.state, 1e-12, 0) or (reward, terminated) != (1, ends[0]):
                return False
            if terminated or truncated:
                break
        return True


class BatchedCartPole(Env):
    policies: dict[str, Policy] = {"random": UNIFORM}  # noqa: RUF012
    has_redraw = oracle_sees_all = False
    hides_the_clock = True
    decisions_per_second = 160_000  # It is faster, but this keeps a default audit within a minute.
    least_games_per_shard = 1000  # Each batch calls the policy until its longest game ends.
    batch_size = 2**15

    def __init__(self, traits: Traits, env: Any, physics: Physics, limit: int) -> None:
        self.traits, self.physics, self.limit, self._horizon = traits, physics, limit, 0
        self.gymnasium_spaces = [(env.observation_space, env.action_space)]

    @classmethod
    def of(cls, traits: Traits, make: Callable[[], Any]) -> "BatchedCartPole | None":
        """Return the batched form of a stock CartPole, if a second instance has the same constants."""
        if traits.actions != 2 or not traits.perfect_information:  # Others may be slow to make.
            return None
        layers = layers_of(env := make())
        is_stock = type(layers[-1]) is CartPoleEnv and {*map(type, layers[:-1])} <= _USUAL_WRAPPERS
        if not (is_stock and (limit := time_limit(layers))):
            return None
        ours, others = (
            Physics(*(getattr(each.unwrapped, field.name) for field in fields(Physics)))
            for each in (env, make())
        )
        return cls(traits, env, ours, limit) if ours == others and ours.matches(env) else None

    def rate_under(self, policy: Policy) -> int:
        is_searched = policy.cost > Policy.cost
        return super().rate_under(policy) if is_searched else self.decisions_per_second

    def run_past_time_limits(self, horizon: int) -> None:
        self._horizon, self.hides_the_clock = horizon, False
        self.traits = replace(self.traits, max_steps=self.traits.max_steps + horizon)

    def reset(self, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0) -> Games:
        states, env = np.zeros(len(chance_keys), _STATE), CartPoleEnv()
        for state, key in zip(states, chance_keys.tolist(), strict=True):
            env.reset(seed=key % 2**31)
            state["pose"] = np.asarray(env.state)
        return _CartPoles(self, states, policy_keys, self.limit + self._horizon, 1.0)

    def fork(self, forks: Forks) -> Games:
        states = forks.snapshots[forks.owners]
        last_clock = states["clock"] + self._horizon if self._horizon else self.limit
        return _CartPoles(self, states, forks.policy_keys, last_clock, forks.discount)


class _CartPoles(SteppedGames):
    def __init__(
        self, env: BatchedCartPole, states: States, policy_keys: Ints, last_clock: Any, discount: float
    ) -> None:
        self._physics, self._limit, self._keys = env.physics, env.limit, seat_keys(policy_keys, 1)[:, 0]
        self._poses, self._clocks = states["pose"].copy(), states["clock"].copy()
        self._last_clock = np.broadcast_to(last_clock, len(states))  # At which each game stops.
        self._has_fallen = np.zeros(len(states), np.bool_)
        super().__init__(env.traits, policy_keys, 0, discount)

    def _apply(self, rows: Ints, actions: Ints) -> None:
        self._poses[rows], self._has_fallen[rows] = self._physics.step(self._poses[rows], actions)
        self._keys[rows] = self.decision_keys(rows)
        self._clocks[rows] += 1

    def _turn(self, rows: Ints) -> Turn:
        is_over = self._has_fallen[rows] | (self._clocks[rows] >= self._last_clock[rows])
        return Turn(np.where(is_over, GAME_OVER, 0), ~is_over)

    def _earned(self, rows: Ints, seat: int) -> Floats:
        return self._clocks[rows].astype(np.float64)  # Each step pays 1.

    def _truncated(self) -> Flags:
        is_truncated: Flags = self._clocks - self._has_fallen >= self._limit
        return is_truncated

    def decision_keys(self, rows: Ints) -> Ints:
        keys: Ints = next_key(self._keys[rows])
        return keys

    def observe(self, rows: Ints, *, oracle: bool = False, seat: int = ACTOR) -> tuple[NDArray[Any], Flags]:
        return self._poses[rows].astype(np.float32), np.ones((len(rows), 2), np.bool_)

    def snapshots(self, rows: Ints) -> States:
        states = np.zeros(len(rows), _STATE)
        states["pose"], states["clock"] = self._poses[rows], self._clocks[rows]
        return states
