"""A compiled game as a Gymnasium vector environment, whose games are all stepped by one kernel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from valuebench.engine.random import checked_seed
from valuebench.engine.traits import Flags
from valuebench.envs.single_agent.env import (
    METADATA,
    SingleAgentEnv,
    checked_render_mode,
    single_agent_env,
    spaces_of,
)
from valuebench.envs.single_agent.episodes import Episodes, Opposition, Outcome
from valuebench.errors import ValuebenchError

Infos = dict[str, Any]


class SingleAgentVectorEnv(VectorEnv[NDArray[np.int16], Any, NDArray[Any]]):
    """It gives what Gymnasium's `SyncVectorEnv` would give for so many `SingleAgentEnv`."""

    def __init__(
        self, opposition: Opposition, num_envs: int, autoreset_mode: Any, render_mode: str | None
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(repr(mode.value) for mode in AutoresetMode)
            raise ValuebenchError(f"autoreset_mode must be one of {modes}, not {autoreset_mode!r}.") from None
        self.game, self.num_envs = opposition.game, num_envs
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space, self.single_action_space = spaces_of(self.game)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._episodes, self._is_started = Episodes(opposition, num_envs), False

    def single(self) -> SingleAgentEnv:
        """Return a new environment that is like each of these."""
        return single_agent_env(self._episodes.opposition, None)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int16], Infos]:
        """Start new games: in all environments, or in those that `options["reset_mask"]` marks."""
        count = self.num_envs
        seeds: Any = seed if np.ndim(seed) else [seed] * count  # type: ignore[arg-type]
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(count, np.bool_)))
        if len(seeds) != count:
            raise ValuebenchError(f"Give one seed, or one for each of the {count:,} environments.")
        if chosen.dtype != np.bool_ or chosen.shape != (count,) or not (self._is_started or chosen.all()):
            raise ValuebenchError(f"reset_mask must be {count:,} flags, all true at the first reset.")
        for row in (rows := np.flatnonzero(chosen)).tolist():
            if seeds[row] is not None:
                self._episodes.seed(row, checked_seed(seeds[row]) + (0 if seeds is seed else row))
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._episodes.restart(rows)
        self._is_started = True
        return self._show(), self._infos(chosen, np.zeros(count, np.bool_))

    def step(self, actions: Any) -> tuple[NDArray[np.int16], NDArray[Any], Flags, Flags, Infos]:
        episodes, count, actions = self._episodes, self.num_envs, np.asarray(actions)
        if actions.shape != (count,):
            raise ValuebenchError(f"Give {count:,} actions in a row, not an array of shape {actions.shape}.")
        is_due = episodes.is_over & (self._is_started and self.autoreset_mode is AutoresetMode.NEXT_STEP)
        rows, outcome = np.flatnonzero(~is_due), Outcome(np.zeros(count), *np.zeros((3, count), np.bool_))
        for whole, part in zip(outcome, episodes.step(rows, actions[rows]), strict=True):
            whole[rows] = part
        infos: Infos = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (is_due := episodes.is_over.copy()).any():
            infos = self._final_infos(is_due, outcome.was_illegal)
        if is_due.any():
            episodes.restart(np.flatnonzero(is_due))
        infos |= self._infos(np.ones(count, np.bool_), outcome.was_illegal & ~is_due)
        return self._show(), outcome.rewards, outcome.terminated, outcome.truncated, infos

    def action_masks(self) -> Flags:
        """Return the legal actions, [environments, actions]."""
        return self._episodes.masks()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        texts = tuple(map(self._episodes.render, range(self.num_envs)))
        if self.render_mode == "human":
            print(*texts, sep="\n\n", end="\n\n")
        return texts if self.render_mode == "ansi" else None

    def _show(self) -> NDArray[np.int16]:
        if self.render_mode == "human":
            self.render()
        return self._episodes.observations()

    def _infos(self, present: Flags, was_illegal: Flags) -> Infos:
        """Return infos in Gymnasium's form, where `_name` says which environments have the entry `name`."""
        entries = {
            "action_mask": (self.action_masks() & present[:, None]).astype(np.int8),
            "seat": self._episodes.seats * present,
            "illegal_action": was_illegal & present,
        }
        return entries | {f"_{name}": present.copy() for name in entries}

    def _final_infos(self, has_ended: Flags, was_illegal: Flags) -> Infos:
        last, observations = np.full(self.num_envs, None, object), self._episodes.observations()
        for row in np.flatnonzero(has_ended):
            last[row] = observations[row].copy()
        entries = {"final_obs": last, "final_info": self._infos(has_ended, was_illegal)}
        return entries | {f"_{name}": has_ended.copy() for name in entries}
