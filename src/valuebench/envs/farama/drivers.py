"""The three ways to step an environment: Gymnasium's, and PettingZoo's parallel and turn-based ones."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import Env, spaces

from valuebench.errors import GameError, ValuebenchError


@dataclass
class Moment:
    """What an environment said after its last step."""

    movers: list[int]  # After a Gymnasium truncation, the seat is still among them.
    rewards: dict[int, float]
    observations: dict[int, Any]
    infos: dict[int, Any]
    truncated: bool = False  # A time limit struck before the game was over.
    masks: dict[int, Any] = field(default_factory=dict)  # From `action_masks()`.

    def mask(self, seat: int) -> Any:
        """Return the seat's legal-action mask from wherever the environment gives it, or None."""
        if seat in self.masks:
            return self.masks[seat]
        for source in (self.observations.get(seat), self.infos.get(seat)):
            if isinstance(source, dict):
                for name in ("action_mask", "action_masks"):
                    if name in source:
                        return source[name]
        return None


class Driver(ABC):
    """Steps environments of one kind, and numbers their agents as seats."""

    def __init__(self, env: Any) -> None:
        self.agents = [None] if isinstance(env, Env) else list(env.possible_agents)
        self.action_spaces = [
            env.action_space if agent is None else env.action_space(agent) for agent in self.agents
        ]
        self.spaces = [
            env.observation_space if agent is None else env.observation_space(agent) for agent in self.agents
        ]

    def by_seat(self, by_agent: dict[Any, Any]) -> dict[int, Any]:
        return {seat: by_agent[agent] for seat, agent in enumerate(self.agents) if agent in by_agent}

    @abstractmethod
    def reset(self, env: Any, seed: int) -> Moment: ...

    @abstractmethod
    def step(self, env: Any, actions: dict[int, int]) -> Moment: ...

    def observation(self, env: Any, moment: Moment, seat: int) -> Any:
        return moment.observations.get(seat)


class Single(Driver):
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self._has_masks = env.has_wrapper_attr("action_masks")  # The convention of sb3-contrib.

    def _masks(self, env: Any) -> dict[int, Any]:
        if not self._has_masks:
            return {}
        mask, count = np.array(env.get_wrapper_attr("action_masks")()).ravel(), self.action_spaces[0].n
        if len(mask) != count:
            raise GameError(f"action_masks() gave {len(mask)} flags for {count} actions.")
        return {0: mask}

    def reset(self, env: Any, seed: int) -> Moment:
        observation, info = env.reset(seed=seed)
        return Moment([0], {}, {0: observation}, {0: info}, masks=self._masks(env))

    def step(self, env: Any, actions: dict[int, int]) -> Moment:
        observation, reward, terminated, truncated, info = env.step(actions[0])
        if terminated:
            return Moment([], {0: reward}, {0: observation}, {0: info})
        return Moment([0], {0: reward}, {0: observation}, {0: info}, bool(truncated), self._masks(env))


class Parallel(Driver):
    def _moment(self, env: Any, *by_agent: dict[Any, Any], truncated: bool = False) -> Moment:
        rewards, observations, infos = map(self.by_seat, by_agent)
        return Moment([*self.by_seat(dict.fromkeys(env.agents))], rewards, observations, infos, truncated)

    def reset(self, env: Any, seed: int) -> Moment:
        return self._moment(env, {}, *env.reset(seed=seed))

    def step(self, env: Any, actions: dict[int, int]) -> Moment:
        observations, rewards, terminations, truncations, infos = env.step(
            {self.agents[seat]: action for seat, action in actions.items()}
        )
        truncated = any(is_cut and not terminations.get(agent) for agent, is_cut in truncations.items())
        return self._moment(env, rewards, observations, infos, truncated=truncated)


class Cycle(Driver):
    def _moment(self, env: Any, rewards: dict[int, float]) -> Moment:
        truncated = False
        while env.agents and (env.terminations[agent := env.agent_selection] or env.truncations[agent]):
            truncated |= not env.terminations[agent]
            env.step(None)
        if not env.agents:
            return Moment([], rewards, {}, {}, truncated)
        seat = self.agents.index(env.agent_selection)
        return Moment(
            [seat], rewards, {seat: env.observe(env.agent_selection)}, self.by_seat(env.infos), truncated
        )

    def reset(self, env: Any, seed: int) -> Moment:
        env.reset(seed=seed)
        return self._moment(env, {})

    def step(self, env: Any, actions: dict[int, int]) -> Moment:
        env.step(*actions.values())
        return self._moment(env, self.by_seat(env.rewards))

    def observation(self, env: Any, moment: Moment, seat: int) -> Any:
        if seat in moment.observations:
            return moment.observations[seat]
        return env.observe(self.agents[seat]) if self.agents[seat] in env.agents else None


def driver_for(name: str, env: Any) -> Driver:
    """Return the environment's driver, or say what about it we cannot take."""
    if not isinstance(env, Env) and not hasattr(env, "possible_agents"):
        raise ValuebenchError(f"{name} gave a {type(env).__name__}, not an environment.")
    driver = (Single if isinstance(env, Env) else Cycle if hasattr(env, "agent_iter") else Parallel)(env)
    for space in driver.action_spaces:
        if not isinstance(space, spaces.Discrete):
            raise ValuebenchError(f"{name} has the action space {space}. Wrap it so that it is Discrete.")
    for space in driver.spaces:
        _check_can_flatten(name, space, "observation")
    return driver


def _check_can_flatten(name: str, space: Any, path: str) -> None:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces):
            _check_can_flatten(name, part, f"{path}[{key!r}]")
        return
    try:
        spaces.flatdim(space)
    except (NotImplementedError, ValueError):
        raise ValuebenchError(
            f"In {name}, {path} has the space {type(space).__name__}, which cannot be flattened to a fixed "
            "number of numbers. Wrap the environment so that it is left out or encoded, as "
            "gymnasium.wrappers.FilterObservation does, and name the function as gymnasium:file.py:make_env."
        ) from None
