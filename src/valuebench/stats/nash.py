"""Nash averaging (Balduzzi, Tuyls, Perolat and Graepel 2018): rate agents against the hardest mixture."""

from typing import Final

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, linprog, minimize

from valuebench.stats.snapshots import Floats

_DIGITS: Final = 12
_TINY: Final = 1e-300


def _inner_equilibrium(payoffs: Floats) -> Floats:
    """One that uses every agent that any does: each is used or else loses, by the widest margin."""
    count = len(payoffs)
    limits = np.block([[payoffs, np.zeros((count, 1))], [payoffs - np.eye(count), np.ones((count, 1))]])
    solved = linprog(np.r_[np.zeros(count), -1], limits, np.zeros(2 * count), [np.r_[np.ones(count), 0]], [1])
    assert solved.x is not None
    return solved.x[:-1]


def _most_even(payoffs: Floats) -> Floats:
    inner = _inner_equilibrium(payoffs)
    used = inner > -payoffs @ inner
    start, weights = inner[used] / inner[used].sum(), np.zeros(len(payoffs))
    ways = null_space(np.vstack([payoffs[np.ix_(used, used)], np.ones(used.sum())]), rcond=1e-10)
    if ways.size:
        limits = np.vstack([np.eye(len(start)), -payoffs[np.ix_(~used, used)]])

        def negative_entropy(step: Floats) -> tuple[float, Floats]:
            logs = np.log(np.maximum(start + ways @ step, _TINY))
            return float(np.exp(logs) @ logs), ways.T @ logs

        within = LinearConstraint(limits @ ways, -limits @ start)
        options = {"ftol": 1e-14, "maxiter": 500}
        best = minimize(
            negative_entropy,
            np.zeros(ways.shape[1]),
            jac=True,
            method="SLSQP",
            constraints=within,
            options=options,
        )  # type: ignore[call-overload]
        start = np.maximum(start + ways @ best.x, 0)
    weights[used] = start / start.sum()
    return weights


def nash_weights(scores: Floats) -> Floats:
    """The equilibrium of most entropy, where `scores[i, j]` is i's against j.

    Clones count as one agent and share its weight. Entropy alone would favour whoever has more of them.
    """
    payoffs = scores - 0.5
    _, firsts, kinds, sizes = np.unique(
        payoffs.round(_DIGITS) + 0.0, return_index=True, return_inverse=True, return_counts=True, axis=0
    )
    weights: Floats = (_most_even(payoffs[np.ix_(firsts, firsts)]) / sizes)[kinds]
    return weights
