"""How much of the policy gradient's variance a baseline leaves."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import torch

from valuebench.engine.traits import Ints
from valuebench.stats.snapshots import Floats
from valuebench.training.advantages import lambda_returns, over_the_mean
from valuebench.training.losses import log_softmax
from valuebench.training.models import Model
from valuebench.training.ppo import PPO
from valuebench.training.trajectories import Trajectories

_PARTS: Final = 64


def gradient_variances(
    model: Model, played: Trajectories, part_of_game: Ints, advantages: Sequence[Floats]
) -> Floats:
    """Return, for each kind of advantage, the variance of a part's gradient, added up over the weights."""
    weights, parts = [each for each in model.parameters() if each.requires_grad], int(part_of_game.max()) + 1
    sums = np.zeros((len(advantages), sum(each.numel() for each in weights)))
    squares = np.zeros(len(advantages))
    for part in range(parts):
        if not len(rows := np.flatnonzero(part_of_game[played.games] == part)):
            continue
        batch = played.take(rows)
        inputs = model.inputs(batch)
        taken = log_softmax(model(inputs)[0], inputs.owners, len(batch))[
            model.tensor(batch.firsts + batch.chosen)
        ]
        for kind, each in enumerate(advantages):
            gain = taken @ model.tensor(each[rows])
            found = torch.autograd.grad(gain, weights, retain_graph=True, materialize_grads=True)
            gradient = torch.cat([one.ravel() for one in found]).cpu().numpy().astype(np.float64)
            sums[kind] += gradient
            squares[kind] += gradient @ gradient
    variances: Floats = (squares - (sums**2).sum(1) / parts) / (parts - 1)
    return variances


def variance_left(ppo: PPO, played: Trajectories) -> tuple[float, float] | None:
    """Return the variance as it trains, and with λ at 1. Each is over that with a constant baseline."""
    if not len(played):
        return None
    games, model, group = np.arange(len(played.returns)), ppo.policy.model, ppo.config.games_per_deal
    parts = min(_PARTS, len(games) // group)
    assert played.values is not None
    targets = (lambda_returns(played, played.values, each) for each in (ppo.config.gae_lambda, 1.0))
    ours = [ppo.advantages(played, each) for each in targets]
    # Our parts keep a group's games together. The reference's part them, as if each had its own deal.
    left = gradient_variances(model, played, games // group % parts, ours)
    (plain,) = gradient_variances(model, played, games % parts, [over_the_mean(played)])
    return (float(left[0] / plain), float(left[1] / plain)) if plain > 0 else None
