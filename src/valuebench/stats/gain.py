"""Estimates the oracle gain: how much better one predicts the outcome by seeing the hidden cards."""

from dataclasses import dataclass

import numpy as np

from valuebench.stats.accuracy import (
    MIN_DEEP_GAMES,
    called_share,
    commonest_share,
    direct_bracket,
    held_out_share,
)
from valuebench.stats.bootstrap import Draws, Population
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.repeats import WithinLabels, squared_errors, within_labels
from valuebench.stats.snapshots import Floats, Snapshots
from valuebench.stats.variance import split_variance

_FOLDS = 10
_MIN_SNAPSHOTS_FOR_SLOPE = 20


@dataclass(frozen=True)
class Gain:
    oracle_gain: Estimate
    player_ceiling: Estimate


def concealed_squares(snapshots: Snapshots) -> Floats:
    """Return terms, [snapshots], whose mean is the concealed variance, or without the posterior a bound."""
    oracle, player = snapshots.oracle, snapshots.player
    if snapshots.exact_posterior:
        return (oracle.mean - player.mean) ** 2 - oracle.mean_noise - player.mean_noise
    # Any predictor that a player could compute leaves at least the concealed variance unexplained.
    return squared_errors(snapshots, player_predictions(snapshots))


def concealed_by_observation(snapshots: Snapshots, prediction: Floats | None) -> WithinLabels | None:
    """Bound the variance that one observation conceals, without player replays, if the table allows it."""
    if snapshots.player_value is not None:
        squares = squared_errors(snapshots, snapshots.player_value)
        return WithinLabels(squares, squares, 1.0)
    if snapshots.observation is None and snapshots.player_prediction is None:
        return None
    unique = np.arange(len(snapshots.game))
    label = unique if snapshots.observation is None else snapshots.observation
    return within_labels(snapshots, label, snapshots.cluster, prediction)


def gain_by_observation(population: Population, snapshots: Snapshots, concealed: WithinLabels) -> Gain:
    """Estimate or bracket the gain over a critic that sees one observation."""
    split = split_variance(population, snapshots.oracle)
    least, most = population.mean(concealed.least), population.mean(concealed.most)
    if not concealed.is_exact:
        most = np.minimum(most, split.explainable)
    return Gain(
        concealed.span(population, split.share(least), split.share(most)),
        concealed.span(population, *(split.share(split.explainable - each) for each in (most, least))),
    )


def least_concealed(population: Population, snapshots: Snapshots) -> Draws | None:
    """Return a lower bound on the concealed variance: half the mean squared gap from snapshot to twin."""
    oracle, twin = snapshots.oracle, snapshots.twin
    if population.games_in(twin.usable) < MIN_DEEP_GAMES:
        return None
    squares = (oracle.mean - twin.mean) ** 2 - oracle.mean_noise - twin.mean_noise
    return population.within(twin.usable).mean(squares) / 2


def estimate_gain(population: Population, snapshots: Snapshots) -> Gain:
    """Estimate or bracket the gain, on a `population` of snapshots that have player replays."""
    split = split_variance(population, snapshots.oracle)
    concealed = population.mean(concealed_squares(snapshots))
    gain = population.interval(split.share(concealed))
    player = population.interval(split.share(split.explainable - concealed))
    if snapshots.exact_posterior:
        return Gain(gain, player)
    ceiling = population.interval(split.ceiling)
    most_gain, least_player = min(gain.high, ceiling.high), max(0.0, min(player.low, ceiling.low))
    least_gain, most_player = 0.0, ceiling.high
    if (at_least := least_concealed(population, snapshots)) is not None:
        least_gain = max(0.0, min(population.interval(split.share(at_least)).low, most_gain))
        most_player = min(most_player, population.interval(split.share(split.explainable - at_least)).high)
    return Gain(Bracket.between(least_gain, most_gain), Bracket.between(least_player, most_player))


def player_predictions(snapshots: Snapshots) -> Floats:
    """Predict each oracle mean from its player mean, by a line for its phase, cross-fitted over games."""
    weight = snapshots.weight * snapshots.player.usable
    origin = np.average(snapshots.oracle.mean, weights=weight)
    x, y = snapshots.player.mean - origin, snapshots.oracle.mean - origin
    phase, fold = snapshots.phase, snapshots.game % _FOLDS
    cells = (int(phase.max()) + 1, _FOLDS)

    def from_other_folds(values: Floats) -> Floats:
        sums = np.bincount(phase * _FOLDS + fold, values, cells[0] * cells[1]).reshape(cells)
        others: Floats = np.einsum("pf,fg->pg", sums, 1 - np.eye(_FOLDS))
        return others

    mass = from_other_folds(weight)
    mean_x, mean_y, mean_xx, mean_xy = (
        np.divide(from_other_folds(weight * values), mass, out=np.zeros(cells), where=mass > 0)
        for values in (x, y, x * x, x * y)
    )
    spread = mean_xx - mean_x**2
    fittable = (from_other_folds(np.sign(weight)) >= _MIN_SNAPSHOTS_FOR_SLOPE) & (spread > 1e-9 * mean_xx)
    slope = np.divide(mean_xy - mean_x * mean_y, spread, out=np.zeros(cells), where=fittable)
    predictions: Floats = origin + (mean_y - slope * mean_x)[phase, fold] + slope[phase, fold] * x
    return predictions


def estimate_accuracy_gain(population: Population, snapshots: Snapshots) -> Bracket:
    """Bracket the oracle's best accuracy less the player's, paired on the snapshots of `population`."""
    oracle, player = snapshots.oracle.outcomes, snapshots.player.outcomes
    too_high = commonest_share(oracle) - called_share(player, oracle)
    too_low = np.zeros_like(too_high)
    if snapshots.exact_posterior:
        too_low = held_out_share(oracle) - commonest_share(player)
    bracket = direct_bracket(population, snapshots.deep, too_low, too_high)
    return Bracket.between(max(0.0, bracket.low), bracket.high)
