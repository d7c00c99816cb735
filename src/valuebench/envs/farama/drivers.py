"""The three ways to step an environment: Gymnasium's, and PettingZoo's parallel and turn-based ones."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import Env, spaces

from valuebench.envs.actions import ActionSpace, Box, Choices
from valuebench.errors import GameError, ValuebenchError


@dataclass(slots=True)
class Moment:
    """What an environment said after its last step."""

    movers: Sequence[int]  # After a Gymnasium truncation, the seat is still among them.
    rewards: Iterable[tuple[int, float]]  # Each with its seat.
    observations: dict[int, Any]
    masks: dict[int, Any] | None = None  # Of the legal actions, for the seats that are given one.
    truncated: bool = False  # A time limit struck before the game was over.


def _mask_in(observation: Any, info: Any) -> Any:
    """Return a legal-action mask from wherever the environment puts it, or None."""
    for source in (observation, info):
        if isinstance(source, dict):
            for name in ("action_mask", "action_masks"):
                if name in source:
                    return source[name]
    return None


def _action_space(name: str, space: Any) -> ActionSpace:
    if isinstance(space, spaces.Box):
        return Box(space.low, space.high)
    if isinstance(space, spaces.Discrete):
        return Choices((int(space.n),), np.array(space.start))
    if isinstance(space, spaces.MultiDiscrete):
        return Choices(tuple(space.nvec.ravel().tolist()), space.start)
    if isinstance(space, spaces.MultiBinary):
        return Choices((2,) * spaces.flatdim(space), np.zeros(space.shape, space.dtype), is_binary=True)
    raise ValuebenchError(
        f"{name} has the action space {space}. Wrap it so that it is Discrete, MultiDiscrete, MultiBinary "
        "or Box."
    )


class Driver(ABC):
    """Steps environments of one kind, and numbers their agents as seats."""

    def __init__(self, name: str, env: Any) -> None:
        self.agents = [None] if isinstance(env, Env) else list(env.possible_agents)
        self.spaces = [
            (env.observation_space, env.action_space)
            if agent is None
            else (env.observation_space(agent), env.action_space(agent))
            for agent in self.agents
        ]
        self.action_spaces = [_action_space(name, space) for _, space in self.spaces]
        self.reads_masks = not all(isinstance(space, Box) for space in self.action_spaces)

    def by_seat(self, by_agent: dict[Any, Any]) -> dict[int, Any]:
        return {seat: by_agent[agent] for seat, agent in enumerate(self.agents) if agent in by_agent}

    def _masks(self, observations: dict[int, Any], infos: dict[int, Any]) -> dict[int, Any] | None:
        if not self.reads_masks:
            return None
        return {seat: _mask_in(observations.get(seat), infos.get(seat)) for seat in {*observations, *infos}}

    @abstractmethod
    def reset(self, env: Any, seed: int) -> Moment: ...

    @abstractmethod
    def step(self, env: Any, movers: Sequence[int], actions: Sequence[Any]) -> Moment: ...

    def observation(self, env: Any, seat: int) -> Any:
        """Ask the environment what the seat sees now. Return None if it cannot be asked."""
        return None

    def observe_again(self, env: Any, moment: Moment) -> Moment:
        """Return the moment with what each of PettingZoo's agents that is to move sees now."""
        seen = {seat: env.observe(self.agents[seat]) for seat in moment.movers}
        infos = {seat: {"action_mask": mask} for seat, mask in (moment.masks or {}).items()}
        return Moment(moment.movers, (), seen, self._masks(seen, infos), moment.truncated)


class Single(Driver):
    def __init__(self, name: str, env: Any) -> None:
        super().__init__(name, env)
        self._has_masks = env.has_wrapper_attr("action_masks")  # The convention of sb3-contrib.

    def _mask(self, env: Any, observation: Any, info: Any) -> dict[int, Any] | None:
        if not self.reads_masks:
            return None
        if not self._has_masks:
            return {0: _mask_in(observation, info)}
        mask, count = np.array(env.get_wrapper_attr("action_masks")()).ravel(), self.action_spaces[0].width
        if len(mask) != count:
            raise GameError(f"action_masks() gave {len(mask)} flags for {count} actions.")
        return {0: mask}

    def reset(self, env: Any, seed: int) -> Moment:
        observation, info = env.reset(seed=seed)
        return Moment((0,), (), {0: observation}, self._mask(env, observation, info))

    def step(self, env: Any, movers: Sequence[int], actions: Sequence[Any]) -> Moment:
        observation, reward, terminated, truncated, info = env.step(actions[0])
        if terminated:
            return Moment((), ((0, reward),), {0: observation})
        may_mask = info or self._has_masks or isinstance(observation, dict)
        masks = self._mask(env, observation, info) if may_mask else None
        return Moment(movers, ((0, reward),), {0: observation}, masks, truncated)


class Parallel(Driver):
    def _moment(self, env: Any, *by_agent: dict[Any, Any], truncated: bool = False) -> Moment:
        rewards, observations, infos = map(self.by_seat, by_agent)
        movers = [*self.by_seat(dict.fromkeys(env.agents))]
        return Moment(movers, [*rewards.items()], observations, self._masks(observations, infos), truncated)

    def reset(self, env: Any, seed: int) -> Moment:
        return self._moment(env, {}, *env.reset(seed=seed))

    def step(self, env: Any, movers: Sequence[int], actions: Sequence[Any]) -> Moment:
        observations, rewards, terminations, truncations, infos = env.step(
            {self.agents[seat]: action for seat, action in zip(movers, actions, strict=True)}
        )
        truncated = any(is_cut and not terminations.get(agent) for agent, is_cut in truncations.items())
        return self._moment(env, rewards, observations, infos, truncated=truncated)


class Cycle(Driver):
    def _moment(self, env: Any, rewards: Iterable[tuple[int, float]]) -> Moment:
        truncated = False
        while env.agents and (env.terminations[agent := env.agent_selection] or env.truncations[agent]):
            truncated |= not env.terminations[agent]
            env.step(None)
        if not env.agents:
            return Moment((), rewards, {}, None, truncated)
        seat, observation = self.agents.index(agent), env.observe(agent)
        mask = _mask_in(observation, None) if self.reads_masks else None
        if mask is None and self.reads_masks:
            mask = _mask_in(None, env.infos.get(agent))
        return Moment((seat,), rewards, {seat: observation}, {seat: mask}, truncated)

    def reset(self, env: Any, seed: int) -> Moment:
        env.reset(seed=seed)
        return self._moment(env, ())

    def step(self, env: Any, movers: Sequence[int], actions: Sequence[Any]) -> Moment:
        env.step(actions[0])
        return self._moment(env, [*self.by_seat(env.rewards).items()])

    def observation(self, env: Any, seat: int) -> Any:
        return env.observe(self.agents[seat]) if self.agents[seat] in env.agents else None


def driver_for(name: str, env: Any) -> Driver:
    """Return the environment's driver, or say what about it we cannot take."""
    if not isinstance(env, Env) and not hasattr(env, "possible_agents"):
        raise ValuebenchError(f"{name} gave a {type(env).__name__}, not an environment.")
    return (Single if isinstance(env, Env) else Cycle if hasattr(env, "agent_iter") else Parallel)(name, env)
