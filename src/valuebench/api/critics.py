"""Loads a critic as the user names it: weights, a function, or a Stable-Baselines3 model."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from valuebench.api.files import is_file_name, load_from_file, short_name
from valuebench.api.weights import load_critic, load_weights, names_weights, weights_name
from valuebench.engine.contract import BLIND
from valuebench.engine.layout import dtype_of
from valuebench.engine.runner import Runner
from valuebench.envs.calling import call_batched, wants_raw
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.interface import Env
from valuebench.envs.sb3 import frozen_if_model, is_model
from valuebench.errors import ValuebenchError, WeightsError
from valuebench.measure.annotations import BlindCritic
from valuebench.measure.critics import function_values, network_values
from valuebench.nets.net import Network
from valuebench.runs.folder import Shard
from valuebench.stats.snapshots import Floats


class NamedCritic(NamedTuple):
    function: Any  # Of observations, unless the critic is weights.
    model: Any  # The Stable-Baselines3 model that the function belongs to, if any.
    is_weights: bool


def named_critic(critic: Any) -> NamedCritic:
    is_in_file = isinstance(critic, str) and is_file_name(critic)
    function = load_from_file(critic) if is_in_file else frozen_if_model(critic)
    model = function if is_model(function) else None
    function, is_weights = model.value if model else function, names_weights(critic)
    if critic is not None and not (is_weights or callable(function)):
        raise ValuebenchError(
            f"The critic {short_name(critic)} must be a function, a Stable-Baselines3 model, file.py:name, "
            "or weights from `train`."
        )
    return NamedCritic(function, model, is_weights)


def given_flat(critic: Any, env: Env, seat: int) -> Callable[[Any], Any]:
    """Let a critic of raw observations read the flattened ones that a run keeps."""
    return lambda observations: call_batched(critic, env.unflatten(observations, seat))


def load_blind_critic(given: Any, env: Env, seat: int) -> BlindCritic | None:
    """Load the critic that `--blind-critic` names, and refuse one that sees hidden cards."""
    keyword = given.lower() if isinstance(given, str) else None
    if given is None or keyword == "none":
        return None
    if keyword == "auto":
        if not isinstance(env, CompiledEnv) or env.engine.game.weights is None:
            return None
        shipped = load_weights(env.engine.game, None).critic
        return (
            _of_network(weights_name(None), env.engine, shipped)
            if shipped and shipped.sight == BLIND
            else None
        )
    function, _, is_weights = named_critic(given)
    if is_weights:
        if not isinstance(env, CompiledEnv):
            raise ValuebenchError(f"Our weights are for compiled games, and {env.traits.name} is none.")
        if (network := load_critic(env.engine.game, given)).sight != BLIND:
            raise WeightsError(f"The critic {given} sees hidden cards, so it cannot bound what they explain.")
        return _of_network(weights_name(given), env.engine, network)
    function = given_flat(function, env, seat) if wants_raw(function) else function

    def values(shard: Shard) -> Floats:
        rows = np.arange(len(shard["game"]))
        return function_values(function, shard["observation"], rows, env.traits.outcomes)[0]

    return BlindCritic(short_name(given), values)


def _of_network(name: str, engine: Runner, network: Network) -> BlindCritic:
    layout = dtype_of(engine.game.state)
    return BlindCritic(name, lambda shard: network_values(engine, network, shard["state"].view(layout)[:, 0]))
