"""How much of the policy gradient's variance a baseline leaves."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import torch

from valuebench.engine.traits import Ints
from valuebench.learn.ppo.advantages import over_the_mean
from valuebench.learn.ppo.learner import Learner
from valuebench.learn.ppo.rollouts import Experience
from valuebench.learn.trainee import Trainee
from valuebench.stats.snapshots import Floats

_PARTS: Final = 64


def gradient_variances(
    policy: Trainee, played: Experience, part_of_game: Ints, advantages: Sequence[Floats]
) -> Floats:
    """For each kind of advantage: the variance of a part's gradient, added up over the weights."""
    weights, parts = [*policy.trained.values()], int(part_of_game.max()) + 1
    sums = np.zeros((len(advantages), sum(each.numel() for each in weights)))
    squares = np.zeros(len(advantages))
    for part in range(parts):
        if not len(rows := np.flatnonzero(part_of_game[played.games] == part)):
            continue
        choices = played.choices.only(rows)
        shares = policy.log_shares(policy.layers.logits(choices.summaries, choices.options), choices.counts)
        taken = shares.gather(1, policy.by.array(played.picks[rows, None]))[:, 0]
        for kind, each in enumerate(advantages):
            gain = (taken * policy.by.array(each[rows].astype(np.float32))).sum()
            found = torch.autograd.grad(gain, weights, retain_graph=True, materialize_grads=True)
            gradient = torch.cat([one.ravel() for one in found]).cpu().numpy().astype(np.float64)
            sums[kind] += gradient
            squares[kind] += gradient @ gradient
    variances: Floats = (squares - (sums**2).sum(1) / parts) / (parts - 1)
    return variances


def variance_left(learner: Learner, played: Experience) -> tuple[float, float] | None:
    """As it trains, and with lambda at 1. Each is over the variance with a constant baseline."""
    if not len(played):
        return None
    games, predicted = np.arange(len(played.returns)), learner.predictions(played)
    parts = min(_PARTS, len(games) // learner.genes.copies)
    ours = [learner.advantages(played, predicted, trace) for trace in (learner.genes.trace, 1.0)]
    # Our parts keep the replays of a start together. The reference's part them, as if each game had its own.
    left = gradient_variances(learner.policy, played, games // learner.genes.copies % parts, ours)
    (plain,) = gradient_variances(learner.policy, played, games % parts, [over_the_mean(played)])
    return (float(left[0] / plain), float(left[1] / plain)) if plain > 0 else None
