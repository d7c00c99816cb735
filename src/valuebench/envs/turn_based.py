"""A compiled game as a PettingZoo environment, in which agents take turns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records
from valuebench.engine.random import checked_seed, derive_keys
from valuebench.envs.compiled.games import CompiledGames
from valuebench.errors import ValuebenchError

_ROW = np.zeros(1, np.int64)


class TurnBasedEnv(AECEnv):  # type: ignore[misc]
    def __init__(self, engine: Engine, blanks: Records) -> None:
        super().__init__()
        game, limits = engine.game, np.iinfo(np.int16)
        self.metadata = {
            "name": f"{game.name}_v{game.version}",
            "render_modes": [],
            "is_parallelizable": False,
        }
        self.render_mode, self.possible_agents = None, [f"player_{seat}" for seat in range(game.seats)]
        self.action_spaces = {agent: spaces.Discrete(game.actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(limits.min, limits.max, (game.observation_size,), np.int16),
                action_mask=spaces.Box(0, 1, (game.actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._engine, self._blanks = engine, blanks
        # As Gymnasium has it, games differ from run to run until a seed is given.
        self._seed, self._resets = int(np.random.default_rng().integers(2**63)), 0

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seed, self._resets = checked_seed(seed), 0
        keys, self._resets = derive_keys(self._seed, self._resets), self._resets + 1
        self._batch = CompiledGames.start(self._engine, keys, keys, blanks=self._blanks)
        self.agents = self.possible_agents.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._paid, self._skip_agent_selection = np.zeros(len(self.agents), np.int64), None
        self.agent_selection = self.agents[0]
        self._catch_up()

    def observe(self, agent: str) -> dict[str, Any]:
        views, masks = self._batch.observe(_ROW, seat=self.possible_agents.index(agent))
        return {"observation": views[0], "action_mask": masks[0].astype(np.int8)}

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if not (self.action_space(agent).contains(action) and self.observe(agent)["action_mask"][action]):
            raise ValuebenchError(f"Action {action!r} is illegal for {agent}.")
        self._cumulative_rewards[agent] = 0.0
        self._batch.step(_ROW, action)
        self._catch_up()

    def _catch_up(self) -> None:
        returns, (record,) = self._batch.returns()[0], self._batch.lanes
        self.rewards = dict(zip(self.agents, map(float, returns - self._paid), strict=True))
        self._paid = returns
        self.terminations = dict.fromkeys(self.agents, bool(record["status"] == lane.FINISHED))
        self.truncations = dict.fromkeys(self.agents, bool(record["status"] == lane.CAPPED))
        if record["status"] == lane.RUNNING:
            self.agent_selection = self.agents[record["actor"]]
        self._accumulate_rewards()
