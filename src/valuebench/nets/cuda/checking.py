"""Checks that a network plays on a GPU as it does on the CPU."""

from typing import Final

import numpy as np

from valuebench.engine.runner import Runner
from valuebench.envs.compiled.games import CompiledGames
from valuebench.nets.features import feature_map
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.shape import SparseShape
from valuebench.nets.sparse import SparseNetwork, layer_sizes

_GAMES, _MOST_ACTIONS = 32, 200
_SHAPE: Final = SparseShape(32, 32, 2)
_SPREAD: Final = 0.1


def plays_as_the_cpu_does(gpu: Runner) -> bool:
    """Compare some games that a network of random weights samples, and its values at their starts."""
    features, rng, keys = feature_map(gpu.game), np.random.default_rng(0), np.arange(_GAMES)
    sizes: dict[str, tuple[int, ...]] = {"table": (len(features.fold.is_special), _SHAPE.width)}
    for name, inputs, outputs in layer_sizes(features, _SHAPE):
        sizes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    weights = {name: rng.normal(0, _SPREAD, size).astype(np.float32) for name, size in sizes.items()}
    network = SparseNetwork(features, _SHAPE, weights)

    def played(engine: Runner) -> tuple[bytes, bytes]:
        games = CompiledGames.start(engine, keys, -keys)
        values = network.values(games, games.running())
        games.lanes["steps"] = max(0, gpu.game.max_steps - _MOST_ACTIONS)
        NetworkPolicy(network.compiled, samples=True).play(games)
        return values.tobytes(), games.snapshots(keys).tobytes()

    return played(gpu) == played(gpu.on_cpu)
