"""Bradley-Terry and Nash ratings, with intervals, from the results of many pairs."""

from dataclasses import dataclass
from math import log
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import norm

from valuebench.stats.bounded import lower_bound
from valuebench.stats.estimate import Estimate
from valuebench.stats.nash import nash_weights
from valuebench.stats.score import effective_games, score_estimate
from valuebench.stats.snapshots import Floats, Ints

ELO: Final = 400 / log(10)
_DRAWS: Final = 400
_NEWTON_STEPS: Final = 100


class ResultRows(NamedTuple):
    """Results, with a row for each game or for each total of independent games."""

    a: Ints
    b: Ints
    scores: Floats  # The mean score of `a`, over the games that ended.
    rounds: Ints  # A pair's games of one round may share their luck.
    games: Floats
    capped: Floats  # How many of `games` did not end.


@dataclass(frozen=True)
class PairTotals:
    """The totals of each pair's games. Every array is [agents, agents]."""

    scores: Floats  # The row's score against the column, or a half where they have not met.
    games: Floats
    sample_sizes: Floats  # The effective sample size.
    least: Floats  # The score, if all that the games leave open goes against the row.

    @property
    def most(self) -> Floats:
        return 1 - self.least.T

    @classmethod
    def of(cls, agents: int, rows: ResultRows, luck: Floats | None = None) -> "PairTotals":
        """Sum up rows that each have two different agents. Capped games count against a pair's leader.

        `luck` is taken from each row's score. Extremes that have not come up are still allowed for.
        """
        low, high = np.minimum(rows.a, rows.b), np.maximum(rows.a, rows.b)
        scores, order = np.where(rows.a == low, rows.scores, 1 - rows.scores), np.lexsort((high, low))
        luck = np.zeros(len(scores)) if luck is None else np.where(rows.a == low, luck, -luck)
        halves = np.full((agents, agents), 0.5)
        pairs = cls(halves, np.zeros_like(halves), np.zeros_like(halves), halves.copy())
        for own in np.split(order, np.flatnonzero(np.diff((low * agents + high)[order])) + 1):
            one, other = low[own[0]], high[own[0]]
            both, groups = ([one, other], [other, one]), np.unique(rows.rounds[own], return_inverse=True)[1]
            games, ended = rows.games[own], rows.games[own] - rows.capped[own]
            counts = np.bincount(groups, games)
            plain = [np.bincount(groups, each * ended) for each in (scores[own], 1 - scores[own])]
            removed = np.bincount(groups, luck[own] * games)
            sides = [plain[0] - removed, plain[1] + removed]
            least = np.array([each.sum() for each in sides]).clip(0, ended.sum()) / games.sum()
            mean = np.clip(0.5, least[0], 1 - least[1])
            pairs.scores[both], pairs.games[both] = (mean, 1 - mean), games.sum()
            # Totals do not show how their games varied, so they are taken as won or lost.
            if (games > 1).any():
                pairs.sample_sizes[both] = games.sum()
            else:
                pairs.sample_sizes[both] = min(effective_games(each, counts) for each in sides)
                if (2 * scores[own] % 1).any():
                    least -= [_allowance_for_extremes(each, counts) for each in plain]
            pairs.least[both] = least.clip(0)
        return pairs


def _allowance_for_extremes(sums: NDArray[Any], counts: NDArray[Any]) -> float:
    """Return how much lower an interval must reach, since scores of 0 may be too rare to have come up."""
    return max(0, score_estimate(sums, counts).low - lower_bound(sums / counts))


@dataclass(frozen=True)
class Ratings:
    """The ratings, with an entry for each agent."""

    weights: list[Estimate]  # The agent's weight in the Nash mixture.
    nash: list[Estimate]  # The score against that mixture: a half at best.
    elo: list[Estimate]  # Bradley-Terry's, with a mean of zero.


def bradley_terry(scores: Floats, games: Floats) -> Floats:
    """Fit strengths in log-odds by Newton's method. One pseudo-draw for each agent keeps them finite."""
    has_met = games > 0
    pseudo = has_met / np.maximum.outer(has_met.sum(1), has_met.sum(1))
    wins, games, ratings = scores * games + pseudo / 2, games + pseudo, np.zeros(len(games))
    for _ in range(_NEWTON_STEPS):
        expected = expit(np.subtract.outer(ratings, ratings))
        curvature = games * expected * (1 - expected)
        step = np.linalg.solve(np.diag(curvature.sum(1)) - curvature + 1, (wins - games * expected).sum(1))
        ratings += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return ratings


def _elo(pairs: PairTotals, strengths: Floats, expected: Floats) -> list[Estimate]:
    """Return Elo ratings. Their sandwich intervals hold even where the model fits badly, as in a cycle."""
    curvature = pairs.games * expected * (1 - expected)
    spread = np.maximum(pairs.scores * (1 - pairs.scores), expected * (1 - expected))
    variance = pairs.games**2 * spread / np.maximum(pairs.sample_sizes, 1)
    bread = np.linalg.inv(np.diag(curvature.sum(1)) - curvature + 1) - 1 / len(strengths) ** 2
    margins = norm.ppf(0.975) * np.sqrt(np.diag(bread @ (np.diag(variance.sum(1)) - variance) @ bread))
    low, high = (_strengths_with(pairs, each, strengths) for each in (pairs.least, pairs.most))
    return _estimates(ELO * strengths, ELO * (low - margins), ELO * (high + margins))


def _strengths_with(pairs: PairTotals, others: Floats, strengths: Floats) -> Floats:
    """Return each agent's strength when its own scores are replaced by its row of `others`."""
    found = strengths.copy()
    for agent in np.flatnonzero(~np.isclose(others, pairs.scores).all(1)):
        scores = pairs.scores.copy()
        scores[agent], scores[:, agent] = others[agent], 1 - others[agent]
        found[agent] = bradley_terry(scores, pairs.games)[agent]
    return found


def _estimates(best: Floats, low: Floats, high: Floats) -> list[Estimate]:
    table = np.stack([best, np.minimum(low, best), np.maximum(high, best)], -1).round(9) + 0.0
    return [Estimate(*row) for row in table.tolist()]


def rate(pairs: PairTotals) -> Ratings:
    """Rate agents whose games connect them all. A pair that has not met gets Bradley-Terry's forecast.

    Nash's intervals draw each pair's score from its posterior, in which a forecast counts as one game.
    Where the games leave a score open, they draw from both of its ends.
    """
    strengths, rng = bradley_terry(pairs.scores, pairs.games), np.random.default_rng(0)
    expected = expit(np.subtract.outer(strengths, strengths))
    size, has_met = np.maximum(pairs.sample_sizes, 1), pairs.games > 0
    scores, least, most = np.where(has_met, [pairs.scores, pairs.least, pairs.most], expected)
    is_open = ~np.isclose(least, most)

    def draw() -> tuple[Floats, Floats, Floats]:
        """Return a mixture, and the least and the most that each agent may score against it."""
        low, high = (rng.beta(each * size + 0.5, (1 - each) * size + 0.5) for each in (least, most))
        high = np.where(is_open, high, low)
        either = np.where(rng.random(low.shape) < 0.5, low, high)
        weights = nash_weights(_mirrored(either, either))
        return weights, _mirrored(low, high) @ weights, _mirrored(high, low) @ weights

    low, high = np.quantile([draw() for _ in range(_DRAWS)], [0.025, 0.975], axis=0)
    weights = nash_weights(scores)
    return Ratings(
        _estimates(weights, low[0], high[0]),
        _estimates(scores @ weights, low[1], np.minimum(high[2], 0.5)),
        _elo(pairs, strengths, expected),
    )


def _mirrored(above: Floats, below: Floats) -> Floats:
    """Return a table of scores from the upper triangles of two: `below` is seen from the other side."""
    return 0.5 + np.triu(above - 0.5, 1) - np.triu(below - 0.5, 1).T
