"""Networks with random weights, and a run folder to train in."""

import numpy as np

from valuebench.api.config.training import TrainConfig
from valuebench.api.training_run import TrainingRun
from valuebench.engine.contract import ORACLE
from valuebench.nets.layers import weight_sizes
from valuebench.nets.net import Design, Net, Tower
from valuebench.nets.reading import reading_of
from valuebench.nets.shape import Shape

SMALL = Shape(16, 16, 1, 0, 4)
QUIET = {"workers": 1, "progress": False}


def random_tower(game, *, is_policy, shape=SMALL, seed=0):
    design = Design(shape, is_policy, 0 if is_policy else ORACLE, hints=is_policy)
    reading, rng = reading_of(game, design.hints), np.random.default_rng(seed)
    weights = {
        name: np.full(size, 0.02)
        if name.endswith("scale")
        else rng.normal(0, 0.7 / max(size[0], 1) ** 0.5, size)
        for name, size in weight_sizes(reading, shape, is_policy)
    }
    return Tower(
        design, reading, {name: each.astype(np.float16).astype(np.float32) for name, each in weights.items()}
    )


def random_net(game, seed=0):
    return Net(game.name, *(random_tower(game, is_policy=each, seed=seed) for each in (True, False)))


def school_for(game, teacher=None, out="school"):
    return TrainingRun(TrainConfig(game, device="cpu", out=out, **QUIET), teacher).open({})
