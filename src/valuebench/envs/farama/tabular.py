"""Gymnasium's grid worlds, played in batches from their own transition tables.

With a discount of 0.99 a replay of Taxi takes some 500 steps, and an audit needs tens of thousands of them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from valuebench.engine.contract import GAME_OVER
from valuebench.engine.lane import ACTOR
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints, States, Traits
from valuebench.envs.actions import draw
from valuebench.envs.farama.libraries import is_plain_grid_world, layers_of, time_limit
from valuebench.envs.interface import Env, Forks, Games, Policy
from valuebench.envs.policies import UNIFORM, BatchedPolicy
from valuebench.envs.stepping import Floats, SteppedGames, Turn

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


class TabularEnv(Env):
    policies: dict[str, Policy] = {"random": UNIFORM}  # noqa: RUF012
    has_redraw = oracle_sees_all = False
    hides_the_clock = True
    decisions_per_second = 2**23

    def __init__(self, traits: Traits, table: Table) -> None:
        self.traits, self.table, self._horizon = traits, table, 0
        self.gymnasium_spaces = [(spaces.Discrete(len(table.masks)), spaces.Discrete(traits.actions))]

    def unflatten(self, observations: NDArray[Any], seat: int) -> Any:
        return observations.argmax(axis=1)

    def ignore_masks(self) -> None:
        self.table = replace(self.table, masks=np.ones_like(self.table.masks))

    def rate_under(self, policy: Policy) -> int:
        """A batched policy is asked only once about each state."""
        return self.decisions_per_second if isinstance(policy, BatchedPolicy) else super().rate_under(policy)

    def run_past_time_limits(self, horizon: int) -> None:
        self._horizon, self.hides_the_clock = horizon, False
        self.traits = replace(self.traits, max_steps=self.traits.max_steps + horizon)

    def reset(self, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0) -> Games:
        states = np.zeros(len(chance_keys), _STATE)
        states["cell"] = draw(self.table.starts, derive_keys(chance_keys, -1))
        return _TabularGames(self, states, chance_keys, policy_keys, self.table.limit + self._horizon, 1.0)

    def fork(self, forks: Forks) -> Games:
        states = forks.snapshots[forks.owners]
        last_clock = states["clock"] + self._horizon if self._horizon else self.table.limit
        return _TabularGames(self, states, forks.chance_keys, forks.policy_keys, last_clock, forks.discount)


class _TabularGames(SteppedGames):
    def __init__(
        self,
        env: TabularEnv,
        states: States,
        chance_keys: Ints,
        policy_keys: Ints,
        last_clock: Any,
        discount: float,
    ) -> None:
        self._table, self._chance_keys = env.table, chance_keys
        self._cells, self._clocks = states["cell"].copy(), states["clock"].copy()
        self._last_clock = np.broadcast_to(last_clock, len(states))  # At which each game stops.
        self._rewards = np.zeros(len(states))
        self._is_over = np.zeros(len(states), np.bool_)
        self._answers: dict[Any, Floats] = {}  # By policy, for each state. NaN until it is asked.
        super().__init__(env.traits, policy_keys, 0, discount)

    def _apply(self, rows: Ints, actions: Ints) -> None:
        table, here, keys = (
            self._table,
            self._cells[rows],
            derive_keys(self._chance_keys[rows], self.steps[rows]),
        )
        taken = here, actions, draw(table.chances[here, actions], keys)
        ends = table.ends[taken]
        self._cells[rows] = table.targets[taken]
        self._rewards[rows] += table.rewards[taken]
        self._clocks[rows] += ~ends  # A game that ends at its last step is not truncated.
        self._is_over[rows] = ends | (self._clocks[rows] >= self._last_clock[rows])

    def _turn(self, rows: Ints) -> Turn:
        return Turn(np.where(self._is_over[rows], GAME_OVER, 0), ~self._is_over[rows])

    def _earned(self, rows: Ints, seat: int) -> Floats:
        earned: Floats = self._rewards[rows]
        return earned

    def _truncated(self) -> Flags:
        is_truncated: Flags = self._clocks >= self._table.limit
        return is_truncated

    def _seen(self, cells: Ints) -> tuple[NDArray[np.float32], Flags]:
        one_hot = np.zeros((len(cells), len(self._table.masks)), np.float32)
        one_hot[np.arange(len(cells)), cells] = 1
        return one_hot, self._table.masks[cells]

    def observe(self, rows: Ints, *, oracle: bool = False, seat: int = ACTOR) -> tuple[NDArray[Any], Flags]:
        return self._seen(self._cells[rows])

    def observe_raw(self, rows: Ints, *, seat: int = ACTOR) -> tuple[Any, Flags]:
        return self._cells[rows], self._table.masks[self._cells[rows]]

    def ask(self, function: Callable[[Any, Flags], NDArray[Any]], rows: Ints, *, raw: bool = False) -> Floats:
        if function not in self._answers:
            self._answers[function] = np.full(self._table.masks.shape, np.nan)
        answers, cells = self._answers[function], self._cells[rows]
        if len(new := cells[np.isnan(answers[cells, 0])]):
            new = np.unique(new)
            answers[new] = function(new, self._table.masks[new]) if raw else function(*self._seen(new))
        known: Floats = answers[cells]
        return known

    def snapshots(self, rows: Ints) -> States:
        states = np.zeros(len(rows), _STATE)
        states["cell"], states["clock"] = self._cells[rows], self._clocks[rows]
        return states
