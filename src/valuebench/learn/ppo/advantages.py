"""How much better than usual each decision turned out: without a critic, or with one."""

import numpy as np

from valuebench.learn.lessons import td_targets
from valuebench.learn.ppo.rollouts import Experience
from valuebench.stats.snapshots import Floats


def leave_one_out(played: Experience, copies: int) -> Floats:
    """Its game's return, less the mean of that start's other replays, which none of its moves can change."""
    returns = played.returns.reshape(-1, copies, played.returns.shape[1])
    others = (returns.sum(1, keepdims=True) - returns) / (copies - 1)
    return played.own((returns - others).reshape(played.returns.shape)[played.games])


def lambda_returns(played: Experience, predicted: Floats, trace: float) -> Floats:
    """Each seat's. Less the prediction, the actor's own is the generalized advantage estimate."""
    chains = played.games * played.returns.shape[1] + played.actors
    return td_targets(played.to_come, predicted, chains, trace)


def over_the_mean(played: Experience) -> Floats:
    """With a constant for each seat as the baseline. Variances are measured against it."""
    own = played.own(played.to_come)
    means: Floats = np.bincount(played.actors, own) / np.maximum(np.bincount(played.actors), 1)
    return own - means[played.actors]
