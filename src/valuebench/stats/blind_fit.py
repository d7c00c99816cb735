"""Predicts each snapshot's value from what a player could compute, for the oracle gain's upper bound.

The regressors are the mean of the player replays and, if the table has one, a blind critic's prediction. Each
phase has its own line, which is cross-fitted over games. The mean of endless player replays would be a
regressor that a player could compute as well, so the noise of the finite mean is taken out of the error.
"""

import numpy as np

from valuebench.stats.repeats import squared_errors
from valuebench.stats.snapshots import Floats, Snapshots

_FOLDS = 10
_MIN_SNAPSHOTS_PER_SLOPE = 20
# The fit allows for noise in the player mean, but for no more than this share of what only that mean tells.
# With few replays the slope would otherwise have no limit.
_MOST_NOISE = 0.5
_NEGLIGIBLE = 1e-9


def unexplained_squares(snapshots: Snapshots) -> Floats:
    """Return terms, [snapshots], whose mean is the fit's squared error against the snapshots' true values."""
    player, weight = snapshots.player, snapshots.weight * snapshots.player.usable
    given = [player.mean, *([] if snapshots.player_prediction is None else [snapshots.player_prediction])]
    origin = np.average(snapshots.oracle.mean, weights=weight)
    regressors = [each - np.average(each, weights=weight) for each in given]
    cell, phases = snapshots.phase * _FOLDS + snapshots.game % _FOLDS, int(snapshots.phase.max()) + 1

    def from_other_folds(values: Floats) -> Floats:
        sums = np.bincount(cell, values, phases * _FOLDS).reshape(phases, _FOLDS)
        others: Floats = np.einsum("pf,fg->pg", sums, 1 - np.eye(_FOLDS)).ravel()
        return others

    mass, counts = from_other_folds(weight), from_other_folds(np.sign(weight))

    def mean(values: Floats) -> Floats:
        return np.divide(from_other_folds(weight * values), mass, out=np.zeros_like(mass), where=mass > 0)

    columns = [*regressors, snapshots.oracle.mean - origin]
    means, noise = np.array([mean(each) for each in columns]), mean(player.mean_noise)
    moments = np.array([[mean(one * other) for other in columns] for one in regressors])
    slopes = np.zeros((len(regressors), len(mass)))
    for index in np.flatnonzero(counts >= _MIN_SNAPSHOTS_PER_SLOPE * len(regressors)):
        slopes[:, index] = _slopes(moments[..., index], means[:, index], noise[index])

    prediction = origin + (means[-1] - (slopes * means[:-1]).sum(axis=0))[cell]
    for slope, regressor in zip(slopes, regressors, strict=True):
        prediction += slope[cell] * regressor
    squares: Floats = squared_errors(snapshots, prediction) - slopes[0][cell] ** 2 * player.mean_noise
    return squares


def _slopes(moments: Floats, means: Floats, noise: float) -> Floats:
    """Solve least squares with errors in the first regressor. `moments` is [regressors, regressors + 1]."""
    covariance = moments - np.outer(means[:-1], means)
    variance = covariance.diagonal()
    varies = variance > _NEGLIGIBLE * moments.diagonal()
    scale = np.divide(1, np.sqrt(variance.clip(0)), out=np.zeros_like(variance), where=varies)
    correlation = covariance[:, :-1] * np.outer(scale, scale)
    own_part = max(0.0, 1 - np.sum(correlation[0, 1:] ** 2))  # There is at most one other regressor.
    correlation[0, 0] -= min(noise * scale[0] ** 2, _MOST_NOISE * own_part)
    slopes: Floats = scale * (np.linalg.pinv(correlation, _NEGLIGIBLE) @ (scale * covariance[:, -1]))
    return slopes
