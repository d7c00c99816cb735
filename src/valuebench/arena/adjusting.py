"""Turns the luck that was measured in a match's games into an estimate with less variance."""

from typing import Final

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.runs.folder import Shard
from valuebench.stats.control_variates import cross_fitted
from valuebench.stats.snapshots import Floats

# The usual weights of the critic's luck and of the playouts', where both are measured.
_USUAL: Final = np.array([0.15, 0.85])


def luck_in(shard: Shard) -> Floats:
    """Return the games' luck, [games, 2]. It is 0 where it was not measured, which biases nothing."""
    return shard["luck"] if "luck" in shard else np.zeros((len(shard["round"]), len(_USUAL)))


def luck_to_remove(rounds: Ints, returns: Floats, luck: Floats) -> Floats:
    """Return what to take from each game's return. Its two kinds of luck are weighted by the other rounds."""
    groups = np.unique(rounds, return_inverse=True)[1]
    sums = np.array([np.bincount(groups, each) for each in (returns, *luck.T)], np.float64).T
    usual = _USUAL if luck.any(0).all() else np.full(len(_USUAL), _USUAL.max())
    removed: Floats = (cross_fitted(sums[:, 0], sums[:, 1:], usual)[groups] * luck).sum(1)
    return removed
