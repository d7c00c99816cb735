"""Estimates how much better than usual each decision turned out, with a critic or without one."""

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.stats.snapshots import Floats
from valuebench.training.trajectories import Trajectories


def td_targets(return_to_go: Floats, values: Floats, chains: Ints, gae_lambda: float) -> Floats:
    """Return undiscounted TD(λ) targets. Rows with the same number in `chains` follow each other."""
    order = np.argsort(chains, kind="stable")
    has_next = np.append(np.diff(chains[order]) == 0, False)
    errors, pulls = (values - return_to_go)[order], np.zeros(return_to_go.shape)
    rows = np.flatnonzero(~has_next) - 1
    while len(rows := rows[has_next[rows]] if len(order) else rows[:0]):
        pulls[rows] = gae_lambda * pulls[rows + 1] + (1 - gae_lambda) * errors[rows + 1]
        rows = rows - 1
    targets: Floats = return_to_go + pulls[np.argsort(order)]
    return targets


def lambda_returns(
    played: Trajectories, values: Floats, gae_lambda: float, *, by_seat: bool = True
) -> Floats:
    """Return TD(λ) targets, [decisions, seats]. Subtracting the acting seat's value gives GAE(λ).

    `by_seat` bootstraps a decision only from the same seat's later ones. A blind critic needs that, since
    another seat's prediction lacks what this one knows.
    """
    chains = played.games * played.return_to_go.shape[1] + played.actors * by_seat
    return td_targets(played.return_to_go, values, chains, gae_lambda)


def gae(played: Trajectories, targets: Floats) -> Floats:
    """Return each decision's generalized advantage estimate (Schulman et al. 2016), from its λ-returns."""
    assert played.values is not None
    return played.own(targets - played.values)


def leave_one_out(played: Trajectories, group_size: int) -> Floats:
    """Return each decision's return less the mean of its group's other games, which it cannot change."""
    returns = played.returns.reshape(-1, group_size, played.returns.shape[1])
    others = (returns.sum(1, keepdims=True) - returns) / (group_size - 1)
    return played.own((returns - others).reshape(played.returns.shape)[played.games])


def over_the_mean(played: Trajectories) -> Floats:
    """Return each decision's return-to-go less its seat's mean. Variances are measured against this."""
    own = played.own(played.return_to_go)
    means: Floats = np.bincount(played.actors, own) / np.maximum(np.bincount(played.actors), 1)
    return own - means[played.actors]
