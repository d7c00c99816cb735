"""The networks that a run of PPO starts from."""

from dataclasses import replace
from typing import Final

import numpy as np

from valuebench.engine.contract import BLIND, ORACLE
from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.errors import ValuebenchError
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.net import Net
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.sparse import SparseNetwork
from valuebench.training.collector import Collector, start_games
from valuebench.training.hyperparameters import STANDALONE, PPOConfig
from valuebench.training.models import new_network
from valuebench.training.trajectories import Trajectories

_SAMPLE_GAMES: Final = 64
_SHARPNESSES: Final = np.geomspace(2**-4, 2**12, 257)
_TIE: Final = 1e-4
_CLONES_EXPLORATION: Final = 0.2


def _sample(engine: Runner, blanks: Records, network: CompiledNetwork, key: int) -> Trajectories:
    collector = Collector(
        start_games(engine, blanks, derive_keys(key, np.arange(_SAMPLE_GAMES))), network, keeps_states=True
    )
    collector.play([NetworkPolicy(network)] * engine.game.seats, np.arange(_SAMPLE_GAMES))
    if not len(played := collector.trajectories()):
        raise ValuebenchError(f"{_SAMPLE_GAMES} games of {engine.game.name} hold no choice to learn from.")
    return played


def _sharpness(exploration: float, engine: Runner, network: CompiledNetwork, played: Trajectories) -> float:
    """Return the factor for the logits at which so large a share of the moves is not the most likely one."""
    logits = network.evaluate(engine, played.states_of(engine.game), np.arange(len(played))).logits
    behind = (logits - np.maximum.reduceat(logits, played.firsts)[played.owners]).astype(np.float64)
    # Moves that it cannot tell apart count as one, since no factor would part them.
    favourites = np.add.reduceat(behind > -_TIE, played.firsts, dtype=np.int64)
    shares = [
        1 - (favourites / np.add.reduceat(np.exp(behind * each), played.firsts)).mean()
        for each in _SHARPNESSES
    ]
    return (
        float(_SHARPNESSES[np.abs(np.array(shares) - exploration).argmin()])
        if (behind <= -_TIE).any()
        else 1.0
    )


def _with_head_scaled(network: SparseNetwork, outputs: slice, factor: float) -> SparseNetwork:
    weights = {
        name: each.copy() if name.startswith("heads.") else each for name, each in network.weights.items()
    }
    for name in ("heads.weight", "heads.bias"):
        weights[name][outputs] *= factor
    return replace(network, weights=weights)


def without_values(net: Net) -> Net:
    """Return the weights with no critic, and with a value head that has learnt nothing."""
    assert isinstance(net.policy, SparseNetwork)
    return replace(
        net, policy=_with_head_scaled(net.policy, slice(2 * net.policy.shape.width, None), 0), critic=None
    )


def first_networks(
    engine: Runner, blanks: Records, start: Net, config: PPOConfig, key: int
) -> tuple[SparseNetwork, SparseNetwork | None]:
    """Return the policy, and any standalone critic."""
    policy, critic = start.policy, start.critic
    assert isinstance(policy, SparseNetwork)
    played = _sample(engine, blanks, policy.compiled, key)
    is_clone = "ppo" not in start.recipe and start.recipe.keys() & {"cloned", "distilled"}
    if exploration := config.initial_exploration or (_CLONES_EXPLORATION if is_clone else None):
        queries = slice(policy.shape.width, 2 * policy.shape.width)
        policy = _with_head_scaled(policy, queries, _sharpness(exploration, engine, policy.compiled, played))
    if config.critic_mode != STANDALONE:
        return policy, None
    sight = ORACLE if config.oracle_critic else BLIND
    if isinstance(critic, SparseNetwork) and critic.sight == sight:
        return policy, critic
    if critic:  # Then the policy's value head has been trained, and is a better start than none.
        return policy, replace(policy, sight=sight)
    return policy, new_network(policy.features, policy.shape, key + 1, policy.unit, sight)
