"""Ratings from the results of many pairs: Bradley-Terry's and Nash's, with intervals."""

from dataclasses import dataclass
from math import log
from typing import Final

import numpy as np
from scipy.special import expit
from scipy.stats import norm

from valuebench.stats.estimate import Estimate
from valuebench.stats.nash import nash_weights
from valuebench.stats.score import games_worth
from valuebench.stats.snapshots import Floats, Ints

ELO: Final = 400 / log(10)
_DRAWS: Final = 400
_NEWTON_STEPS: Final = 100


@dataclass(frozen=True)
class Pairs:
    """Each is [agents, agents]."""

    scores: Floats  # The row's against the column; a half where they have not met.
    games: Floats
    worth: Floats  # In independent games.

    @classmethod
    def of(cls, agents: int, first: Ints, second: Ints, scores: Floats, rounds: Ints) -> "Pairs":
        """A row a game between two different agents. A pair's games of one round may share their luck."""
        low, high = np.minimum(first, second), np.maximum(first, second)
        scores, order = np.where(first == low, scores, 1 - scores), np.lexsort((high, low))
        pairs = cls(np.full((agents, agents), 0.5), *np.zeros((2, agents, agents)))
        for rows in np.split(order, np.flatnonzero(np.diff((low * agents + high)[order])) + 1):
            one, other = low[rows[0]], high[rows[0]]
            groups = np.unique(rounds[rows], return_inverse=True)[1]
            mean, both = scores[rows].mean(), ([one, other], [other, one])
            pairs.scores[both], pairs.games[both] = (mean, 1 - mean), len(rows)
            pairs.worth[both] = games_worth(np.bincount(groups, scores[rows]), np.bincount(groups))
        return pairs


@dataclass(frozen=True)
class Ratings:
    """A row an agent."""

    weights: list[Estimate]  # In the Nash mixture.
    nash: list[Estimate]  # The score against that mixture: a half at best.
    elo: list[Estimate]  # Bradley-Terry's, with a mean of zero.


def bradley_terry(scores: Floats, games: Floats) -> Floats:
    """In log-odds. Each agent gets one imagined draw, spread over its opponents, so that none is infinite."""
    has_met = games > 0
    imagined = has_met / np.maximum.outer(has_met.sum(1), has_met.sum(1))
    wins, games, ratings = scores * games + imagined / 2, games + imagined, np.zeros(len(games))
    for _ in range(_NEWTON_STEPS):
        expected = expit(np.subtract.outer(ratings, ratings))
        curvature = games * expected * (1 - expected)
        step = np.linalg.solve(np.diag(curvature.sum(1)) - curvature + 1, (wins - games * expected).sum(1))
        ratings += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return ratings


def _elo(pairs: Pairs, strengths: Floats, expected: Floats) -> list[Estimate]:
    """The intervals are sandwich ones, so they hold also where the model fits badly, as in a cycle."""
    curvature = pairs.games * expected * (1 - expected)
    spread = np.maximum(pairs.scores * (1 - pairs.scores), expected * (1 - expected))
    variance = pairs.games**2 * spread / np.maximum(pairs.worth, 1)
    bread = np.linalg.inv(np.diag(curvature.sum(1)) - curvature + 1) - 1 / len(strengths) ** 2
    margins = norm.ppf(0.975) * np.sqrt(np.diag(bread @ (np.diag(variance.sum(1)) - variance) @ bread))
    return _estimates(ELO * strengths, ELO * (strengths - margins), ELO * (strengths + margins))


def _estimates(best: Floats, low: Floats, high: Floats) -> list[Estimate]:
    table = np.stack([best, np.minimum(low, best), np.maximum(high, best)], -1).round(9) + 0.0
    return [Estimate(*row) for row in table.tolist()]


def rate(pairs: Pairs) -> Ratings:
    """The agents must be connected by their games. A pair that has not met gets Bradley-Terry's forecast.

    Nash's intervals draw each pair's score from its posterior, in which a forecast counts as one game.
    """
    strengths, rng = bradley_terry(pairs.scores, pairs.games), np.random.default_rng(0)
    expected = expit(np.subtract.outer(strengths, strengths))
    scores, worth = np.where(pairs.games > 0, pairs.scores, expected), np.maximum(pairs.worth, 1)

    def averaged(scores: Floats) -> tuple[Floats, Floats]:
        weights = nash_weights(scores)
        return weights, scores @ weights

    def draw() -> tuple[Floats, Floats]:
        upper = np.triu(rng.beta(scores * worth + 0.5, (1 - scores) * worth + 0.5) - 0.5, 1)
        return averaged(0.5 + upper - upper.T)

    low, high = np.quantile([draw() for _ in range(_DRAWS)], [0.025, 0.975], axis=0)
    weights, nash = map(_estimates, averaged(scores), low, high)
    return Ratings(weights, nash, _elo(pairs, strengths, expected))
