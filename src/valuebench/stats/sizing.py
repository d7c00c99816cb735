"""Finds, from a pilot run, the cheapest numbers of games, snapshots and replays for a given precision."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import ceil

import numpy as np

from valuebench.stats.snapshots import Floats, Ints

MIN_GAMES = 500
_Z = 1.96
# The pilot's own variance is an estimate. Sizing for this many standard errors above it, and for a
# little more on account of rare large returns, seldom leaves the run short.
_CAUTION = 1.5
_MARGIN = 1.1


@dataclass(frozen=True)
class Pilot:
    """The oracle returns of a small run, from which a full one is sized."""

    games: int  # Those that gave no snapshot count too.
    game: Ints  # [snapshots], from 0, with each game's snapshots together and in random order.
    weight: Floats
    returns: Floats  # [snapshots, replays]


@dataclass(frozen=True)
class RunSize:
    games: int
    snapshots: int  # Per game.
    replays: int  # Per snapshot.


def choose_size(pilot: Pilot, half_width: float, cost_per_game: Callable[[int, int], float]) -> RunSize:
    """Return the cheapest size that the pilot can assess. `cost_per_game` takes snapshots and replays."""
    most_snapshots, most_replays = int(np.bincount(pilot.game).max()), pilot.returns.shape[1]
    divisors = (n for n in range(4, most_replays + 1) if most_replays % n == 0)
    splits = product(range(1, most_snapshots + 1), divisors)
    variances = {split: _variance_per_game(pilot, *split) for split in splits}
    best = min(variances, key=lambda split: variances[split] * cost_per_game(*split))
    return RunSize(max(MIN_GAMES, ceil(_MARGIN * variances[best] * (_Z / half_width) ** 2)), *best)


def _variance_per_game(pilot: Pilot, snapshots: int, replays: int) -> float:
    """Return the variance of one game's influence on the ceiling, averaged over subsamples of the pilot."""
    groups = pilot.returns.reshape(len(pilot.game), -1, replays)
    noise = groups.var(axis=2, ddof=1)
    centre = np.average(pilot.returns.mean(axis=1), weights=pilot.weight)
    explainable = (groups.mean(axis=2) - centre) ** 2 - noise / replays
    total = np.average((explainable + noise).mean(axis=1), weights=pilot.weight)
    ceiling = np.average(explainable.mean(axis=1), weights=pilot.weight) / total
    influence = ((1 - ceiling) * explainable - ceiling * noise) / (total * pilot.weight.sum() / pilot.games)

    held = np.bincount(pilot.game)[pilot.game]
    place = np.arange(len(held)) - np.searchsorted(pilot.game, pilot.game)
    kept = np.minimum(held, snapshots)
    weights = (pilot.weight * held / kept * ((place + shift) % held < kept) for shift in range(held.max()))
    by_game = (
        np.bincount(pilot.game, each * group, pilot.games) for each in weights for group in influence.T
    )
    squares = np.mean([each**2 for each in by_game], axis=0)
    # One freak deal can outweigh all the other games, and would call for several times the run.
    squares = np.minimum(squares, np.partition(squares, -2)[-2])
    return float(squares.mean() + _CAUTION * squares.std() / np.sqrt(pilot.games))
