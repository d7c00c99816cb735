"""Networks with random weights, and a run folder to train in."""

from dataclasses import replace

import numpy as np

from valuebench.api.config.training import TrainConfig
from valuebench.api.training_run import TrainingRun
from valuebench.engine import lane
from valuebench.engine.contract import BLIND, ORACLE
from valuebench.nets.dense.layers import weight_sizes
from valuebench.nets.dense.network import DenseNetwork
from valuebench.nets.dense.reading import reading_of
from valuebench.nets.features import feature_map
from valuebench.nets.net import Net
from valuebench.nets.shape import Shape, SparseShape
from valuebench.training.models import new_network

from .positions import started

QUIET = {"workers": 1, "progress": False}
SMALL_DENSE, SMALL_SPARSE = Shape(16, 16, 1, 0, 4), SparseShape(32, 32, 2)


def stored_precision(weights):
    return {name: each.astype(np.float16).astype(np.float32) for name, each in weights.items()}


def random_dense(game, *, is_policy, shape=SMALL_DENSE, seed=0):
    reading, rng = reading_of(game, is_policy), np.random.default_rng(seed)
    weights = {
        name: np.full(size, 0.02)
        if name.endswith("scale")
        else rng.normal(0, 0.7 / max(size[0], 1) ** 0.5, size)
        for name, size in weight_sizes(reading, shape, is_policy)
    }
    return DenseNetwork(
        reading, shape, stored_precision(weights), BLIND if is_policy else ORACLE, hints=is_policy
    )


def dense_net(game, seed=0):
    """Weights as release 0.1.0 made them."""
    return Net(game.name, *(random_dense(game, is_policy=each, seed=seed) for each in (True, False)))


def random_sparse(game, seed=0, *, shape=SMALL_SPARSE, sight=BLIND, **reading):
    new = new_network(feature_map(game, **reading), shape, seed, 0.0 if game.only_wins_count else 2.0, sight)
    rng = np.random.default_rng(seed)
    noisy = {name: each + rng.normal(0, 0.05, each.shape) for name, each in new.weights.items()}
    return replace(new, weights=stored_precision(noisy))


def random_net(game, seed=0):
    return Net(game.name, random_sparse(game, seed), random_sparse(game, seed + 1, sight=ORACLE))


def midgame(engine, games=200):
    batch, spread = started(engine, games), 2 if engine.game.max_steps < 10 else 40
    batch.advance_for(batch.running(), lane.EXPERT, np.arange(games) % spread)
    return batch, batch.running()


def context_for(game, teacher=None, out="run"):
    return TrainingRun(TrainConfig(game, device="cpu", out=out, **QUIET), teacher).open({})
