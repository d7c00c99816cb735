"""Gymnasium and PettingZoo environments, restored by replaying from a seed or by copying."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from numpy.typing import NDArray

from valuebench.adapters.generators import reseed
from valuebench.adapters.stepwise import StepwiseGame, next_key, pick
from valuebench.engine.simulator import SIGN_OUTCOMES, Traits
from valuebench.errors import GameError, PlayError, ValuebenchError

# What the libraries' own environments cannot declare, by the start of their module's name.
_BOARD_GAMES = tuple(f"pettingzoo.classic.{name}" for name in ("chess", "connect_four", "go", "tictactoe"))
_GRID_WORLDS = tuple(f"gymnasium.envs.toy_text.{name}" for name in ("cliffwalking", "frozen_lake", "taxi"))
_CONTROL = ("gymnasium.envs.classic_control",)
_TRIAL_STEPS = 200  # Beyond this length, copying an episode is cheaper than replaying it.
_TRIALS = 3


@dataclass
class _Moment:
    """What an environment said after its last step."""

    movers: list[int]
    rewards: dict[int, float]
    observations: dict[int, Any]
    infos: dict[int, Any]


class _Driver(ABC):
    """One of the three ways to step an environment."""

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
    def reset(self, env: Any, seed: int) -> _Moment: ...

    @abstractmethod
    def step(self, env: Any, actions: dict[int, int]) -> _Moment: ...

    def observation(self, env: Any, moment: _Moment, seat: int) -> Any:
        return moment.observations.get(seat)


class _Single(_Driver):
    def reset(self, env: Any, seed: int) -> _Moment:
        observation, info = env.reset(seed=seed)
        return _Moment([0], {}, {0: observation}, {0: info})

    def step(self, env: Any, actions: dict[int, int]) -> _Moment:
        observation, reward, terminated, truncated, info = env.step(actions[0])
        return _Moment([] if terminated or truncated else [0], {0: reward}, {0: observation}, {0: info})


class _Parallel(_Driver):
    def _moment(self, env: Any, *by_agent: dict[Any, Any]) -> _Moment:
        return _Moment([*self.by_seat(dict.fromkeys(env.agents))], *map(self.by_seat, by_agent))

    def reset(self, env: Any, seed: int) -> _Moment:
        return self._moment(env, {}, *env.reset(seed=seed))

    def step(self, env: Any, actions: dict[int, int]) -> _Moment:
        observations, rewards, _, _, infos = env.step(
            {self.agents[seat]: action for seat, action in actions.items()}
        )
        return self._moment(env, rewards, observations, infos)


class _Cycle(_Driver):
    def _moment(self, env: Any, rewards: dict[int, float]) -> _Moment:
        while env.agents and (env.terminations[agent := env.agent_selection] or env.truncations[agent]):
            env.step(None)
        if not env.agents:
            return _Moment([], rewards, {}, {})
        seat = self.agents.index(env.agent_selection)
        return _Moment([seat], rewards, {seat: env.observe(env.agent_selection)}, self.by_seat(env.infos))

    def reset(self, env: Any, seed: int) -> _Moment:
        env.reset(seed=seed)
        return self._moment(env, {})

    def step(self, env: Any, actions: dict[int, int]) -> _Moment:
        env.step(*actions.values())
        return self._moment(env, self.by_seat(env.rewards))

    def observation(self, env: Any, moment: _Moment, seat: int) -> Any:
        if seat in moment.observations:
            return moment.observations[seat]
        return env.observe(self.agents[seat]) if self.agents[seat] in env.agents else None


@dataclass
class _Episode:
    seed: int
    moment: _Moment
    returns: list[float]
    env: Any = None  # None until it is needed, where episodes are replayed.
    log: list[dict[int, int] | int] = field(default_factory=list)  # Joint actions, and the keys of redraws.


class EnvironmentGame(StepwiseGame):
    decisions_per_second = 2**12

    def __init__(self, name: str, make: Callable[[], Any]) -> None:
        self._make, self._idle = make, [env := make()]
        if not isinstance(env, Env) and not hasattr(env, "possible_agents"):
            raise ValuebenchError(f"{name} gave a {type(env).__name__}, not an environment.")
        self._driver = (
            _Single if isinstance(env, Env) else _Cycle if hasattr(env, "agent_iter") else _Parallel
        )(env)
        for space in self._driver.action_spaces:
            if not isinstance(space, spaces.Discrete):
                raise ValuebenchError(f"{name} has the action space {space}. Wrap it so that it is Discrete.")
        self._size = max(spaces.flatdim(space) for space in self._driver.spaces)
        module, seats = type(env.unwrapped).__module__, len(self._driver.agents)
        self.traits = Traits(
            name=name,
            seats=seats,
            actions=max(int(space.n) for space in self._driver.action_spaces),
            outcomes=SIGN_OUTCOMES if module.startswith("pettingzoo.classic") and seats == 2 else (),
            perfect_information=module.startswith(_BOARD_GAMES + _GRID_WORLDS + _CONTROL),
            future_chance=not module.startswith(_CONTROL + _GRID_WORLDS),
        )
        self._by_copy: bool | None = None  # Settled at the first copy.

    def _fresh(self) -> Any:
        return self._idle.pop() if self._idle else self._make()

    def start(self, key: int) -> _Episode:
        env, seed = self._fresh(), key % 2**31  # Some environments take no larger seed.
        return _Episode(seed, self._driver.reset(env, seed), [0.0] * self.traits.seats, env)

    def copy(self, state: _Episode) -> _Episode:
        if self._by_copy is None:
            self._by_copy = self._choose_restoration()
        return self._restored(state, by_copy=self._by_copy)

    def _restored(self, state: _Episode, *, by_copy: bool) -> _Episode:
        # An environment may write its next observation into the same array.
        env, moment = copy.deepcopy((state.env if by_copy else None, state.moment))
        return replace(state, moment=moment, returns=list(state.returns), env=env, log=list(state.log))

    def _live(self, state: _Episode) -> Any:
        if state.env is None:
            env = self._fresh()
            moment = self._driver.reset(env, state.seed)
            for entry in state.log:
                if isinstance(entry, int):
                    reseed(env, entry, (spaces.Space,))
                else:
                    moment = self._driver.step(env, entry)
            if moment.movers != state.moment.movers or any(
                not np.array_equal(
                    self._flat(seat, moment.observations[seat]),
                    self._flat(seat, state.moment.observations[seat]),
                )
                for seat in moment.movers
            ):
                raise PlayError(0, 0, "replaying the episode from its seed led somewhere else")
            state.env = env
        return state.env

    def _choose_restoration(self) -> bool:
        """Tries both ways on a few episodes. A deep copy of many environments comes back freshly made."""
        works, length = {}, 0
        for by_copy in (False, True):
            try:
                trials = [self._trial(key, by_copy=by_copy) for key in range(_TRIALS)]
                works[by_copy], length = (
                    all(same for same, _ in trials),
                    max(length, *(steps for _, steps in trials)),
                )
            except Exception:
                works[by_copy] = False
        if not any(works.values()):
            raise GameError(
                f"{self.traits.name} cannot be restored: a copy of it comes back reset or diverges under "
                "the same actions, and so does replaying it from its seed. Does it draw from a generator "
                "that `reset` does not seed?"
            )
        return works[True] and (length >= _TRIAL_STEPS or not works[False])

    def _trial(self, key: int, *, by_copy: bool) -> tuple[bool, int]:
        def play(state: _Episode, key: int, steps: int) -> list[Any]:
            seen: list[Any] = []
            while state.moment.movers and len(seen) < steps:
                key = next_key(key)
                self.step(state, [pick(self.legal(state, seat), key) for seat in state.moment.movers])
                seen.append((self.oracle_view(state) if state.moment.movers else None, *state.returns))
            return seen

        length = len(play(self.start(key), key, _TRIAL_STEPS))
        original = self.start(key)
        play(original, key, length // 2)
        restored = self._restored(original, by_copy=by_copy)
        return play(restored, key + 1, _TRIAL_STEPS) == play(original, key + 1, _TRIAL_STEPS), length

    def redraw(self, state: _Episode, key: int) -> None:
        reseed(self._live(state), key, (spaces.Space,))
        state.log.append(key)

    def movers(self, state: _Episode) -> Sequence[int]:
        return state.moment.movers

    def legal(self, state: _Episode, seat: int) -> Sequence[int]:
        for source in (state.moment.observations.get(seat), state.moment.infos.get(seat)):
            if isinstance(source, dict) and "action_mask" in source:
                legal: list[int] = np.flatnonzero(source["action_mask"]).tolist()
                return legal
        return range(self._driver.action_spaces[seat].n)

    def step(self, state: _Episode, actions: Sequence[int]) -> None:
        env, starts = self._live(state), self._driver.action_spaces
        joint = {
            seat: action + int(starts[seat].start)
            for seat, action in zip(state.moment.movers, actions, strict=True)
        }
        state.moment = self._driver.step(env, joint)
        state.log.append(joint)
        for seat, reward in state.moment.rewards.items():
            state.returns[seat] += float(reward)
        if not state.moment.movers and not self._by_copy:
            self._idle.append(env)
            state.env = None

    def returns(self, state: _Episode, seat: int) -> float:
        return state.returns[seat]

    def _flat(self, seat: int, observation: Any) -> NDArray[np.float32]:
        padded = np.zeros(self._size, np.float32)
        if observation is not None:
            flat = np.asarray(spaces.flatten(self._driver.spaces[seat], observation))
            padded[: len(flat)] = flat
        return padded

    def observe(self, state: _Episode, seat: int) -> NDArray[np.float32]:
        return self._flat(seat, self._driver.observation(self._live(state), state.moment, seat))


def gymnasium_game(name: str, target: str | Callable[..., Any], options: dict[str, Any]) -> EnvironmentGame:
    import gymnasium

    if callable(target):
        return EnvironmentGame(name, lambda: target(**options))
    return EnvironmentGame(name, lambda: gymnasium.make(target, **{"disable_env_checker": True} | options))


def pettingzoo_game(name: str, target: str | Callable[..., Any], options: dict[str, Any]) -> EnvironmentGame:
    """`target` is an ID of the registry, with or without its family, as in `connect_four_v3`."""
    import pettingzoo

    if callable(target):
        return EnvironmentGame(name, lambda: target(**options))
    kind: Any = "parallel" if options.get("parallel") else "aec"
    rest = {key: value for key, value in options.items() if key != "parallel"}
    known = (
        full
        for full in pettingzoo.aec_registry
        if full.partition("/")[2].replace("-", "_") == target.replace("-", "_")
    )
    full_name = next(known, target)
    return EnvironmentGame(name, lambda: pettingzoo.make(kind, full_name, **rest))
