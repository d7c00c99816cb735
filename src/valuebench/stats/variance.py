"""The split of the return's variance into what a state explains and what it cannot."""

from dataclasses import dataclass

import numpy as np

from valuebench.stats.bootstrap import Draws, Population, ratio
from valuebench.stats.snapshots import Replays

LEADING_GAMES = 5


@dataclass(frozen=True)
class VarianceSplit:
    """The law of total variance: E[Var(G|O)] is the noise, and Var(E[G|O]) is explainable."""

    noise: Draws
    explainable: Draws

    @property
    def total(self) -> Draws:
        return self.noise + self.explainable

    def share(self, variance: Draws) -> Draws:
        return ratio(variance, self.total)

    @property
    def ceiling(self) -> Draws:
        return self.share(self.explainable)

    def hidden_share(self, concealed: Draws) -> Draws:
        """Return the concealed variance's share of all that a player cannot foresee, from 0 to 1."""
        hidden = np.maximum(concealed, 0)
        return np.where(hidden == 0, 0.0, ratio(hidden, hidden + self.noise))


def split_variance(population: Population, oracle: Replays) -> VarianceSplit:
    """Split the return's variance. The snapshot means are corrected for their own sampling noise."""
    return VarianceSplit(
        noise=population.mean(oracle.variance),
        explainable=population.variance(oracle.mean) - population.mean(oracle.mean_noise),
    )


def leading_games_share(population: Population, oracle: Replays) -> float:
    """Return the largest share that LEADING_GAMES games hold of either part of the variance."""
    centred = oracle.mean - population.mean(oracle.mean)[0]
    parts = (np.sort(population.game_sums(squares)) for squares in (centred**2, oracle.variance))
    return max((float(part[-LEADING_GAMES:].sum() / part.sum()) for part in parts if part.any()), default=0.0)
