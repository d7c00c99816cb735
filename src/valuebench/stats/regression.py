"""Predicts a snapshot's value from its observation, by ridge regression on random ReLU features.

The predictions are cross-fitted: a game's come from a fit to other games alone. So their R² is one that a
critic of the observation can truly reach, however good or bad the fit is.
"""

from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import ThreadpoolController

from valuebench.stats.snapshots import Floats, Ints

_FOLDS = 5
_MOST_INPUTS = _MOST_HIDDEN = 512
_SNAPSHOTS_PER_FEATURE = 8
_PENALTIES = 10.0 ** np.arange(1, -6, -1)  # Per unit of weight.
_BLOCK_NUMBERS = 2**21
_thread_pools = cache(ThreadpoolController)  # Finding the libraries is slow.


class CrossFittedRegression:
    """Holds a model for each fold of the games, which was fitted and tuned on the other folds."""

    def __init__(self, observations: NDArray[Any], values: Floats, weight: Floats, game: Ints) -> None:
        rng, affordable = np.random.default_rng(0), len(values) // _SNAPSHOTS_PER_FEATURE + 1
        seen = _finite(observations)
        spread = np.ptp(seen, axis=0)
        self._used = np.flatnonzero(spread)
        self._centre = seen.mean(axis=0, dtype=np.float64)[self._used]
        # A flag that is seldom set would be huge in units of its standard deviation.
        scale = np.maximum(seen.std(axis=0, dtype=np.float64), spread / 10)[self._used]
        self._inputs = _sketch(1 / scale, min(_MOST_INPUTS, 2 * affordable), rng)
        inputs, hidden = self._inputs.shape[1], min(_MOST_HIDDEN, affordable)
        self._weights = rng.normal(size=(inputs, hidden)) / np.sqrt(max(inputs, 1))
        self._biases = rng.normal(size=hidden)

        # A BLAS on several threads would add in an order that depends on the machine.
        with _thread_pools().limit(limits=1):
            moments = np.zeros((_FOLDS, inputs + hidden + 2, inputs + hidden + 2))
            origin, root = values[0], np.sqrt(weight / weight.mean())
            for fold in range(_FOLDS):
                for rows in self._blocks(np.flatnonzero(game % _FOLDS == fold), observations):
                    columns = np.column_stack([self._features(seen[rows]), values[rows] - origin])
                    columns *= root[rows, None]
                    moments[fold] += columns.T @ columns
            self._models = _cross_fitted(moments)
        self._models[:, 0] += origin
        known = (values[game % _FOLDS != fold] for fold in range(_FOLDS))
        self._ranges = np.array([(each.min(), each.max()) if len(each) else (0.0, 0.0) for each in known])

    def predict(self, observations: NDArray[Any], game: Ints) -> Floats:
        predictions = np.zeros(len(game))
        with _thread_pools().limit(limits=1):
            for rows in self._blocks(np.arange(len(game)), observations):
                features = self._features(_finite(observations[rows]))
                predictions[rows] = np.einsum("rf,rf->r", features, self._models[game[rows] % _FOLDS])
        least, most = self._ranges[game % _FOLDS].T
        return np.clip(predictions, least, most, out=predictions)

    def _features(self, seen: NDArray[Any]) -> Floats:
        """Return a column of ones, the scaled inputs, and the hidden units."""
        inputs = (seen[:, self._used] - self._centre) @ self._inputs
        hidden = np.maximum(inputs @ self._weights + self._biases, 0)
        return np.column_stack([np.ones(len(seen)), inputs, hidden])

    @staticmethod
    def _blocks(rows: Ints, observations: NDArray[Any]) -> list[Ints]:
        size = max(1, _BLOCK_NUMBERS // max(observations.shape[1], _MOST_INPUTS + _MOST_HIDDEN))
        return [rows[first : first + size] for first in range(0, len(rows), size)]


def _finite(observations: NDArray[Any]) -> NDArray[np.float32]:
    return np.nan_to_num(observations.astype(np.float32), copy=False, posinf=0, neginf=0).clip(-1e30, 1e30)


def _sketch(factors: Floats, most: int, rng: np.random.Generator) -> Any:
    """Return a matrix that scales each column. If they are too many, it adds them up with random signs."""
    count = len(factors)
    width = min(count, most)
    signs = rng.choice([-1.0, 1.0], count) * np.sqrt(width / max(count, 1))
    places = np.arange(count), rng.permutation(count) % max(width, 1)
    return sparse.csr_array((factors * signs, places), shape=(count, width))


def _cross_fitted(moments: Floats) -> Floats:
    """Fit a model for each fold on the others, with the penalty that cross-validates best among them."""

    def without(*folds: int) -> Floats:
        kept: Floats = np.delete(moments, folds, axis=0).sum(axis=0)
        return kept

    errors = np.zeros((_FOLDS, len(_PENALTIES)))
    for one, other in combinations(range(_FOLDS), 2):
        training = without(one, other)
        residuals = np.array([np.append(_ridge(training, penalty), -1) for penalty in _PENALTIES])
        for fold, held_out in ((one, other), (other, one)):
            errors[fold] += np.sum(residuals @ moments[held_out] * residuals, axis=1)
    return np.array([_ridge(without(fold), _PENALTIES[errors[fold].argmin()]) for fold in range(_FOLDS)])


def _ridge(moments: Floats, penalty: float) -> Floats:
    """Solve from the weighted moments of (1, features, value). The intercept is not penalised."""
    diagonal = np.full(len(moments) - 1, penalty * max(moments[0, 0], 1.0))
    diagonal[0] = 1e-9
    return cho_solve(cho_factor(moments[:-1, :-1] + np.diag(diagonal)), moments[:-1, -1])
