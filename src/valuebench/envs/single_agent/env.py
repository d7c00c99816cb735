"""A compiled game as a Gymnasium environment."""

import copy
import random
from typing import Any, Final, Self

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from valuebench.engine.contract import Game
from valuebench.engine.traits import Flags
from valuebench.envs.single_agent.episodes import Episodes, Opposition
from valuebench.errors import ValuebenchError

# Gymnasium's checker asks for a frame rate, even of text.
METADATA: Final[dict[str, Any]] = {"render_modes": ["ansi", "human"], "render_fps": 1}
_ROW: Final = np.zeros(1, np.int64)


def spaces_of(game: Game) -> tuple[spaces.Box[Any], spaces.Discrete[Any]]:
    """Return one seat's observation space and action space."""
    limits = np.iinfo(np.int16)
    return spaces.Box(limits.min, limits.max, (game.observation_size,), np.int16), spaces.Discrete(
        game.actions
    )


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *METADATA["render_modes"]):
        raise ValuebenchError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


class SingleAgentEnv(gymnasium.Env[NDArray[np.int16], Any]):
    """One seat of a game, whose other seats are played by a fixed opponent."""

    metadata = METADATA

    def __init__(self, opposition: Opposition, render_mode: str | None) -> None:
        self.game, self.render_mode = opposition.game, checked_render_mode(render_mode)
        self.observation_space, self.action_space = spaces_of(self.game)
        self._episodes = Episodes(opposition, 1)

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to another process as a new environment, as those with Gymnasium's `EzPickle` do."""
        return type(self), (self._episodes.opposition, self.render_mode)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo | {id(self.game): self.game}))
        return twin

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int16], dict[str, Any]]:
        if seed is not None:
            self._episodes.seed(0, seed)
        super().reset(seed=seed)
        self._episodes.restart(_ROW)
        return self._show(was_illegal=False)

    def step(self, action: Any) -> tuple[NDArray[np.int16], float, bool, bool, dict[str, Any]]:
        if np.size(action) != 1:
            raise ValuebenchError(f"Give one action, not {np.size(action)}.")
        outcome = self._episodes.step(_ROW, np.ravel(action))
        observation, info = self._show(was_illegal=outcome.was_illegal.item())
        return observation, outcome.rewards.item(), outcome.terminated.item(), outcome.truncated.item(), info

    def action_masks(self) -> Flags:
        """Return the legal actions, under the name that sb3-contrib looks for."""
        mask: Flags = self._episodes.masks()[0]
        return mask

    def render(self) -> Any:
        if self.render_mode == "human":
            print(self._episodes.render(0), end="\n\n")
        return self._episodes.render(0) if self.render_mode == "ansi" else None

    def redraw(self, rng: random.Random) -> None:
        """Draw anew all that is still to come, so that `ceiling` can replay a position."""
        self._episodes.reopen(rng.getrandbits(63), resample=False)

    def _show(self, *, was_illegal: bool) -> tuple[NDArray[np.int16], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self._episodes.observations()[0], {
            "action_mask": self.action_masks().astype(np.int8),  # The type that `Discrete.sample` takes.
            "seat": int(self._episodes.seats[0]),
            "illegal_action": was_illegal,
        }


class ResamplingEnv(SingleAgentEnv):
    """The environment of a game that can also deal its hidden cards anew."""

    def resample(self, seat: int, rng: random.Random) -> None:
        """Deal anew what the learner has not seen, so that `ceiling` can measure what that hides."""
        self._episodes.reopen(rng.getrandbits(63), resample=True)


def single_agent_env(opposition: Opposition, render_mode: str | None) -> SingleAgentEnv:
    can_resample = opposition.game.defines("resample") and not opposition.game.perfect_information
    return (ResamplingEnv if can_resample else SingleAgentEnv)(opposition, render_mode)
