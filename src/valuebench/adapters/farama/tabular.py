"""Gymnasium's grid worlds, played in batches from their own transition tables.

With a discount of 0.99 a replay of Taxi takes some 500 steps, and an audit needs tens of thousands of them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.adapters.farama.libraries import is_plain_grid_world, layers_of, time_limit
from valuebench.engine.policy import UNIFORM, BatchedPolicy
from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.simulator import Flags, Games, Ints, Simulator, Standing, States, Traits

Floats = NDArray[np.float64]
_STATE: Final = np.dtype([("cell", np.int64), ("clock", np.int64)])
_NEVER: Final = 2**62


@dataclass(frozen=True)
class Table:
    """A Markov decision process. The last four are [states, actions, outcomes]."""

    starts: Floats  # Cumulative, like `chances`.
    masks: Flags
    chances: Floats
    targets: Ints
    rewards: Floats
    ends: Flags
    limit: int

    @classmethod
    def of(cls, env: Any, make_another: Callable[[], Any]) -> "Table | None":
        """Return the table of a stock grid world, if a second instance has the same one."""
        layers, core = layers_of(env), env.unwrapped
        if not is_plain_grid_world(layers) or core.P != make_another().unwrapped.P:
            return None
        states, actions = range(core.observation_space.n), range(core.action_space.n)
        most = max(len(core.P[state][action]) for state in states for action in actions)
        padded = [
            [(core.P[state][action] + [(0, 0, 0, 0)] * most)[:most] for action in actions] for state in states
        ]
        chances, targets, rewards, ends = np.moveaxis(np.array(padded, np.float64), -1, 0)
        masks = (
            [*map(core.action_mask, states)] if hasattr(core, "action_mask") else np.ones(chances.shape[:2])
        )
        return cls(
            np.cumsum(core.initial_state_distrib),
            np.array(masks, np.bool_),
            chances.cumsum(axis=2),
            targets.astype(np.int64),
            rewards,
            ends > 0,
            time_limit(layers) or _NEVER,
        )


def _draw(cumulative: Floats, keys: Ints) -> Ints:
    drawn: Ints = (cumulative <= (uniforms(keys) * cumulative[..., -1])[:, None]).sum(axis=-1)
    return drawn


@dataclass(frozen=True)
class _Games(Games):
    simulator: "TabularSimulator"
    states: States
    chance_keys: Ints
    policy_keys: Ints
    last_clock: Ints  # At which each game stops.
    discount: float
    steps: Ints
    total: Floats
    is_over: Flags
    # The policy has no memory, so it is asked once about each state. Cumulative; NaN until then.
    choosing: Floats

    def _is_running(self) -> Flags:
        return ~self.is_over & (self.steps < self.simulator.traits.max_steps)

    def standing(self) -> Standing:
        running, outcomes = self._is_running(), np.zeros_like(self.steps)
        at_limit = self.states["clock"] >= self.simulator.table.limit
        return Standing(
            running,
            running,
            ~running & ~self.is_over,
            self.total.copy(),
            outcomes,
            self.steps.copy(),
            at_limit,
        )

    def play(self, *, pause: bool = False) -> None:
        table, cells, clocks = self.simulator.table, self.states["cell"], self.states["clock"]
        while len(rows := np.flatnonzero(self._is_running())):
            here, steps = cells[rows], self.steps[rows]
            if len(new := np.unique(here[np.isnan(self.choosing[here, 0])])):
                self.choosing[new] = self.simulator.policy.probabilities(*self._seen(new)).cumsum(axis=1)
            actions = _draw(self.choosing[here], derive_keys(self.policy_keys[rows], steps))
            taken = (
                here,
                actions,
                _draw(table.chances[here, actions], derive_keys(self.chance_keys[rows], steps)),
            )
            self.total[rows] += self.discount**steps * table.rewards[taken]
            cells[rows], self.steps[rows] = table.targets[taken], steps + 1
            clocks[rows] += ~table.ends[taken]  # A game that ends at its last step is not truncated.
            self.is_over[rows] = table.ends[taken] | (clocks[rows] >= self.last_clock[rows])
            if pause:
                return

    def _seen(self, cells: Ints) -> tuple[NDArray[np.float32], Flags]:
        masks = self.simulator.table.masks
        one_hot = np.zeros((len(cells), len(masks)), np.float32)
        one_hot[np.arange(len(cells)), cells] = 1
        return one_hot, masks[cells]

    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.states["clock"][rows] + 1, np.zeros_like(rows)

    def snapshots(self, rows: Ints) -> States:
        return self.states[rows]

    def observe(self, rows: Ints, *, oracle: bool = False) -> tuple[NDArray[Any], Flags]:
        return self._seen(self.states["cell"][rows])

    def choices(self, rows: Ints) -> NDArray[Any] | None:
        policy = self.simulator.policy
        return None if policy is UNIFORM else policy.probabilities(*self.observe(rows))

    def clone(self) -> "_Games":
        return replace(
            self, **{name: getattr(self, name).copy() for name in ("states", "steps", "total", "is_over")}
        )


class TabularSimulator(Simulator):
    can_resample = has_redraw = oracle_sees_all = False
    decisions_per_second = 2**23

    def __init__(self, traits: Traits, table: Table, policy: BatchedPolicy) -> None:
        self.traits, self.table, self.policy, self.policy_name = traits, table, policy, policy.name
        self._horizon = 0

    def run_past_time_limits(self, horizon: int) -> None:
        self._horizon = horizon
        self.traits = replace(self.traits, max_steps=self.traits.max_steps + horizon)

    @property
    def hides_the_clock(self) -> bool:
        return not self._horizon

    def _games(
        self, states: States, chance_keys: Ints, policy_keys: Ints, last_clock: Any, discount: float
    ) -> _Games:
        steps, unasked = np.zeros(len(states), np.int64), np.full(self.table.masks.shape, np.nan)
        return _Games(
            self,
            states,
            chance_keys,
            policy_keys,
            steps + last_clock,
            discount,
            steps,
            steps * 0.0,
            steps > 0,
            unasked,
        )

    def start(self, chance_keys: Ints, policy_keys: Ints, *, seat: int) -> _Games:
        states = np.zeros(len(chance_keys), _STATE)
        states["cell"] = _draw(self.table.starts, derive_keys(chance_keys, -1))
        return self._games(states, chance_keys, policy_keys, self.table.limit + self._horizon, 1.0)

    def reopen(
        self,
        snapshots: States,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool = False,
        discount: float = 1.0,
    ) -> _Games:
        last_clock = snapshots["clock"] + self._horizon if self._horizon else self.table.limit
        return self._games(snapshots.copy(), chance_keys, policy_keys, last_clock, discount)
