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
from valuebench.stats.blind_fit import unexplained_squares
from valuebench.stats.bootstrap import Draws, Population
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.repeats import WithinLabels, squared_errors, within_labels
from valuebench.stats.snapshots import Floats, Snapshots
from valuebench.stats.variance import split_variance


@dataclass(frozen=True)
class Gain:
    oracle_gain: Estimate
    player_ceiling: Estimate
    hidden_share: Estimate


def concealed_squares(snapshots: Snapshots) -> Floats:
    """Return terms, [snapshots], whose mean is the concealed variance, or without the posterior a bound."""
    oracle, player = snapshots.oracle, snapshots.player
    if snapshots.exact_posterior:
        return (oracle.mean - player.mean) ** 2 - oracle.mean_noise - player.mean_noise
    # Any predictor that a player could compute leaves at least the concealed variance unexplained.
    return unexplained_squares(snapshots)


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
        concealed.span(population, split.hidden_share(least), split.hidden_share(most)),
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
    hidden = population.interval(split.hidden_share(concealed))
    if snapshots.exact_posterior:
        return Gain(gain, player, hidden)
    ceiling = population.interval(split.ceiling)
    most_gain, least_player = min(gain.high, ceiling.high), max(0.0, min(player.low, ceiling.low))
    least_gain, most_player = 0.0, ceiling.high
    least_hidden, most_hidden = 0.0, min(hidden.high, max(0.0, ceiling.high))
    if (at_least := least_concealed(population, snapshots)) is not None:
        least_gain = max(0.0, min(population.interval(split.share(at_least)).low, most_gain))
        most_player = min(most_player, population.interval(split.share(split.explainable - at_least)).high)
        least_hidden = min(population.interval(split.hidden_share(at_least)).low, most_hidden)
    return Gain(
        Bracket.between(least_gain, most_gain),
        Bracket.between(least_player, most_player),
        Bracket.between(least_hidden, most_hidden),
    )


def estimate_accuracy_gain(population: Population, snapshots: Snapshots) -> Bracket:
    """Bracket the oracle's best accuracy less the player's, paired on the snapshots of `population`."""
    oracle, player = snapshots.oracle.outcomes, snapshots.player.outcomes
    too_high = commonest_share(oracle) - called_share(player, oracle)
    too_low = np.zeros_like(too_high)
    if snapshots.exact_posterior:
        too_low = held_out_share(oracle) - commonest_share(player)
    bracket = direct_bracket(population, snapshots.deep, too_low, too_high)
    return Bracket.between(max(0.0, bracket.low), bracket.high)
