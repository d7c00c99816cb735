"""Nash averaging (Balduzzi, Tuyls, Perolat and Graepel 2018): rate agents against the hardest mixture."""

from typing import Any, Final

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import LinearConstraint, linprog, minimize

from valuebench.stats.snapshots import Floats

_DIGITS: Final = 12
_TINY: Final = 1e-300


def _inner_equilibrium(payoffs: Floats) -> Floats:
    """Return an equilibrium of maximal support: each agent is used or else loses, by the widest margin."""
    count = len(payoffs)
    limits = np.block([[payoffs, np.zeros((count, 1))], [payoffs - np.eye(count), np.ones((count, 1))]])
    solved = linprog(np.r_[np.zeros(count), -1], limits, np.zeros(2 * count), [np.r_[np.ones(count), 0]], [1])
    assert solved.x is not None
    return solved.x[:-1]


def _max_entropy_equilibrium(payoffs: Floats) -> Floats:
    inner = _inner_equilibrium(payoffs)
    used = inner > -payoffs @ inner
    start, weights = inner[used] / inner[used].sum(), np.zeros(len(payoffs))
    basis = null_space(np.vstack([payoffs[np.ix_(used, used)], np.ones(used.sum())]), rcond=1e-10)
    if basis.size:
        limits = np.vstack([np.eye(len(start)), -payoffs[np.ix_(~used, used)]])

        def negative_entropy(step: Floats) -> tuple[float, Floats]:
            logs = np.log(np.maximum(start + basis @ step, _TINY))
            return float(np.exp(logs) @ logs), basis.T @ logs

        within = LinearConstraint(limits @ basis, -limits @ start)
        solver: dict[str, Any] = {"method": "SLSQP", "options": {"ftol": 1e-14, "maxiter": 500}}
        best = minimize(negative_entropy, np.zeros(basis.shape[1]), jac=True, constraints=within, **solver)
        start = np.maximum(start + basis @ best.x, 0)
    weights[used] = start / start.sum()
    return weights


def nash_weights(scores: Floats) -> Floats:
    """Return the maximum-entropy Nash equilibrium, where `scores[i, j]` is i's score against j.

    Clones count as one agent and share its weight. Entropy alone would favour whoever has more of them.
    """
    payoffs = scores - 0.5
    _, firsts, kinds, sizes = np.unique(
        payoffs.round(_DIGITS) + 0.0, return_index=True, return_inverse=True, return_counts=True, axis=0
    )
    weights: Floats = (_max_entropy_equilibrium(payoffs[np.ix_(firsts, firsts)]) / sizes)[kinds]
    return weights
