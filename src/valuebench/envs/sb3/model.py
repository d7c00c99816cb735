"""A trained model as a policy and a critic. It is a frozen copy, so training may go on meanwhile."""

import copy
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.preprocessing import is_image_space

from valuebench.engine.traits import Flags
from valuebench.envs.distributions import Normal
from valuebench.envs.interface import Env, Policy
from valuebench.envs.policies import BatchedPolicy
from valuebench.errors import ValuebenchError, describe
from valuebench.provenance.modules import ByValue
from valuebench.stats.logged import RolloutConfig


class TrainedModel:
    """A model's network, its normalization and its settings, without its optimizer or its environment."""

    def __init__(self, model: Any, named_as: str | None = None) -> None:
        self.__name__, self.named_as = Path(named_as or type(model).__name__).name, named_as
        _check_is_supported(model, self.__name__)
        self.rollouts = RolloutConfig(float(model.gamma), model.gae_lambda, model.n_steps, model.n_envs)
        self._network = ByValue(_frozen(model.policy))
        # A copy of a VecNormalize holds its statistics, and not its environments.
        self._normalizer = normalizer = copy.deepcopy(model.get_vec_normalize_env())
        self._reward_scale, self.reward_limit = 1.0, math.inf  # Training clips rewards beyond the limit.
        if normalizer and normalizer.norm_reward:
            self._reward_scale = float(normalizer.unnormalize_reward(1.0))
            self.reward_limit = normalizer.clip_reward * self._reward_scale
        self._takes_masks = hasattr(model.policy.action_dist, "apply_masking")

    def policy_in(self, env: Env) -> Policy:
        """Return the policy as training samples it, after checking that the environment fits the model."""
        self._check_fits(env)
        if not self._takes_masks:
            env.ignore_masks()  # It was trained without them, as on Taxi.
        return BatchedPolicy(self.__name__, Actor(self))

    def distribution(self, observations: Any, masks: Flags) -> Any:
        network = self._network.value
        with torch.no_grad():
            found = network.get_distribution(self._tensors(observations), *[masks] * self._takes_masks)
        if network.squash_output:
            return Normal(found.distribution.mean, found.distribution.stddev, squash=True)
        return found.distributions if hasattr(found, "distributions") else found.distribution

    def value(self, observations: Any) -> NDArray[np.float64]:
        """Return the critic's values of raw observations, in the units of the environment's rewards."""
        with torch.no_grad():
            values = self._network.value.predict_values(self._tensors(observations))
        scaled: NDArray[np.float64] = values.double().numpy().ravel() * self._reward_scale
        return scaled

    value.raw_observations = True  # type: ignore[attr-defined]

    def _tensors(self, observations: Any) -> Any:
        if self._normalizer:
            observations = self._normalizer.normalize_obs(observations)
        return self._network.value.obs_to_tensor(observations)[0]

    def _check_fits(self, env: Env) -> None:
        network, name = self._network.value, env.traits.name
        seen, actions = (env.gymnasium_spaces or [(None, spaces.Discrete(env.traits.actions))])[0]
        if actions != network.action_space:
            raise ValuebenchError(
                f"{self.__name__} was trained with the actions {network.action_space}, but {name} has "
                f"{actions}. {_SAME_WRAPPERS}"
            )
        if seen is not None and _layout(network.observation_space) not in map(
            _layout, (seen, _transposed(seen))
        ):
            raise ValuebenchError(
                f"{self.__name__} was trained on the observations {_layout(network.observation_space)}, but "
                f"{name} gives {_layout(seen)}. {_SAME_WRAPPERS}"
            )


_SAME_WRAPPERS = "Give a function that makes the environment with the wrappers that it was trained with."


@dataclass(frozen=True)
class Actor:
    """A model's policy, as a batched function."""

    model: TrainedModel
    raw_observations = True

    def __call__(self, observations: Any, masks: Flags) -> Any:
        return self.model.distribution(observations, masks)


def _check_is_supported(model: Any, name: str) -> None:
    if not isinstance(model, OnPolicyAlgorithm):
        raise ValuebenchError(
            f"{name} has no critic of states. Give a PPO, A2C, TRPO or MaskablePPO model, or give its "
            "policy and a critic as functions."
        )
    if hasattr(model.policy, "lstm_actor"):
        raise ValuebenchError(f"{name} is recurrent, and a snapshot cannot hold its memory.")
    if model.use_sde and model.sde_sample_freq != 1:
        raise ValuebenchError(
            f"{name} explores with gSDE, whose noise lasts several steps, and a snapshot cannot hold that. "
            "To measure it with new noise at every step, set `model.sde_sample_freq = 1`."
        )
    # A saved model keeps its last unnormalized observation, but not the statistics.
    if model._last_original_obs is not None and model.get_vec_normalize_env() is None:
        raise ValuebenchError(
            f"{name} was trained under VecNormalize, but was loaded without its statistics. Load it as in "
            f"{type(model).__name__}.load(path, env=VecNormalize.load(statistics, env))."
        )


def _frozen(network: Any) -> Any:
    """Copy the network, without its optimizer and the tensors of its last call, which cannot be copied."""
    passing = (torch.Tensor, torch.distributions.Distribution)
    left_out: dict[int, Any] = {id(network.optimizer): None}
    for kept in vars(network.action_dist).values():
        for each in kept if isinstance(kept, list) else [kept]:
            if isinstance(each, passing) and not isinstance(each, torch.nn.Parameter):
                left_out[id(each)] = None
    try:
        frozen = copy.deepcopy(network, left_out).cpu()
    except Exception as error:
        raise ValuebenchError(f"Copying the model's network raised {describe(error)}.") from error
    frozen.set_training_mode(False)
    return frozen


def _layout(space: Any) -> str:
    """Describe what a network depends on. Bounds and types may differ, as under VecNormalize."""
    if isinstance(space, spaces.Dict):
        return str({key: _layout(part) for key, part in sorted(space.items())})
    return f"Box{space.shape}" if isinstance(space, spaces.Box) else str(space)


def _transposed(space: Any) -> Any:
    """Return the space with any images channel-first, as the library hands them to a network."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict({key: _transposed(part) for key, part in space.items()})
    if not is_image_space(space):
        return space
    height, width, channels = space.shape
    return spaces.Box(0, 255, (channels, height, width), space.dtype)
