"""Takes noise out of a mean by control variates, which are numbers whose expectation is known to be zero."""

from typing import Final

import numpy as np

from valuebench.stats.snapshots import Floats

_PRIOR_GROUPS: Final = 2  # The usual coefficients count for as much as so many groups.


def cross_fitted(results: Floats, controls: Floats, usual: Floats) -> Floats:
    """Return coefficients for each group, [groups, controls], by regression on all the other groups.

    A group's coefficients are independent of its own controls. So its result, less their product, is unbiased
    at any number of groups. The regression is shrunk toward `usual`, which steadies it while they are few.
    """
    others = len(results) - 1
    if others < 2:
        return np.tile(usual, (len(results), 1))
    table = np.column_stack([controls, results - controls @ usual])
    table -= table.mean(0)
    # Leaving a row out of a centred scatter matrix takes away a multiple of that row's own product.
    scatter = table.T @ table - (1 + 1 / others) * table[:, :, None] * table[:, None, :]
    squares, products = scatter[:, :-1, :-1], scatter[:, :-1, -1:]
    ridged = squares * (1 + _PRIOR_GROUPS / others * np.eye(len(usual))) + 1e-9 * np.eye(len(usual))
    fitted: Floats = usual + np.linalg.solve(ridged, products)[:, :, 0]
    return fitted
