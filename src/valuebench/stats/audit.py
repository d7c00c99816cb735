"""Compares a critic with the ceiling, on the same positions.

Every comparison is paired, snapshot by snapshot. Setting a plain R² beside the ceiling's interval would
accuse an exact value function far too often.
"""

from dataclasses import dataclass

import numpy as np

from valuebench.stats.accuracy import shares
from valuebench.stats.bootstrap import Population, ratio
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.gain import concealed_by_observation, concealed_squares, least_concealed
from valuebench.stats.regime import is_present
from valuebench.stats.repeats import depends_only_on, squared_errors
from valuebench.stats.snapshots import Floats, Ints, Snapshots
from valuebench.stats.variance import VarianceSplit, split_variance

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Critic:
    """A critic's predictions, with an entry for each snapshot."""

    value: Floats
    called: Ints | None  # The predicted class, as an index into the snapshots' outcomes; -1 for any other.
    source_return: Floats | None  # The return in the game that the snapshot was taken from.
    sees_hidden_cards: bool


@dataclass(frozen=True)
class CalibrationBin:
    """The mean prediction and the mean return in one decile of the predictions."""

    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class PhaseGap:
    name: str
    left_to_gain: Estimate  # As a share of the whole variance, so that the phases add up.


@dataclass(frozen=True, repr=False)
class Audit:
    """What a critic reaches, what it could still gain, and whether it leaks."""

    r2: Estimate
    share_of_ceiling: Estimate | None
    mean_squared_error: Estimate  # The noise variance plus the learnable error.
    learnable_error: Estimate
    left_to_gain: Estimate  # The R² that a perfect critic with the same view would add.
    training_can_pay: bool | None
    accuracy: Estimate | None
    bias: Estimate
    calibration_slope: Estimate | None
    calibration: tuple[CalibrationBin, ...]
    gaps_by_phase: tuple[PhaseGap, ...]  # Largest first.
    leakage: Estimate | None  # The share of the source game's own luck that shows in the prediction.
    leaks: bool | None


def audit_critic(snapshots: Snapshots, critic: Critic) -> Audit:
    population, oracle = Population(snapshots.cluster, snapshots.weight), snapshots.oracle
    split = split_variance(population, oracle)
    errors = squared_errors(snapshots, critic.value)
    learnable = population.mean(errors)
    left_to_gain, gaps = _left_to_gain(population, snapshots, split, errors, critic)
    called = _binary_calls(snapshots, critic.value) if critic.called is None else critic.called
    leakage = _leakage(population, snapshots, split, critic)
    explained, has_ceiling = split.explainable - learnable, population.interval(split.explainable).low > 0
    hits = None if called is None else _hits(oracle.outcomes, called)
    return Audit(
        r2=population.interval(split.share(explained)),
        share_of_ceiling=population.interval(ratio(explained, split.explainable)) if has_ceiling else None,
        mean_squared_error=population.interval(split.noise + learnable),
        learnable_error=population.interval(learnable),
        left_to_gain=left_to_gain,
        training_can_pay=is_present(left_to_gain),
        accuracy=None if hits is None else population.interval(population.mean(hits)),
        bias=population.interval(population.mean(critic.value - oracle.mean)),
        calibration_slope=_slope(population, critic.value, oracle.mean) if np.ptp(critic.value) else None,
        calibration=tuple(_calibration(population, snapshots, critic.value)),
        gaps_by_phase=_by_phase(population, snapshots, split, gaps),
        leakage=leakage,
        leaks=leakage.low > 0 if leakage else None,
    )


def compare_critics(
    snapshots: Snapshots, critic: Critic, control: Critic
) -> tuple[Estimate, Estimate | None]:
    """Return the critic's paired gains over the control, in R² and in accuracy."""
    population, oracle = Population(snapshots.cluster, snapshots.weight), snapshots.oracle
    saved = population.mean((control.value - oracle.mean) ** 2 - (critic.value - oracle.mean) ** 2)
    r2 = population.interval(split_variance(population, oracle).share(saved))
    if critic.called is None or control.called is None:
        return r2, None
    hits = _hits(oracle.outcomes, critic.called) - _hits(oracle.outcomes, control.called)
    return r2, population.interval(population.mean(hits))


def _left_to_gain(
    population: Population,
    snapshots: Snapshots,
    split: VarianceSplit,
    errors: Floats,
    critic: Critic,
) -> tuple[Estimate, Floats]:
    """Return the R² left for the critic's view, and each snapshot's part in it or in its upper bound."""

    def share(squares: Floats) -> Estimate:
        return population.interval(split.share(population.mean(squares)))

    if critic.sees_hidden_cards:
        return share(errors), errors
    learnable = population.mean(errors)
    least, most = population.interval(split.share(learnable - split.explainable)).low, share(errors).high
    if snapshots.player.usable.all():
        unconcealed = errors - concealed_squares(snapshots)
        if snapshots.exact_posterior:
            return share(unconcealed), unconcealed
        least = max(least, share(unconcealed).low)
    if (concealed := least_concealed(population, snapshots)) is not None:
        most = min(most, population.interval(split.share(learnable - concealed)).high)
    gaps = errors
    # Where no other game has an observation, the critic's own error is taken as all that it conceals.
    if by_view := concealed_by_observation(snapshots, critic.value):
        left = by_view.span(
            population,
            *(split.share(population.mean(errors - each)) for each in (by_view.most, by_view.least)),
        )
        # A critic that tells equal observations apart sees more, and its own limit may be higher.
        if snapshots.observation is None or depends_only_on(snapshots.observation, critic.value):
            most, gaps = min(most, left.high), errors - by_view.least
            if by_view.is_exact:
                return left, gaps
        least = max(least, left.low)
    if snapshots.player_prediction is not None:
        least = max(least, share(errors - squared_errors(snapshots, snapshots.player_prediction)).low)
    return Bracket.between(max(0.0, least), most), gaps


def _by_phase(
    population: Population, snapshots: Snapshots, split: VarianceSplit, gaps: Floats
) -> tuple[PhaseGap, ...]:
    found = (
        PhaseGap(name, population.interval(split.share(population.mean(gaps * (snapshots.phase == index)))))
        for index, name in enumerate(snapshots.phases)
    )
    return tuple(sorted(found, key=lambda gap: -gap.left_to_gain.value))


def _leakage(
    population: Population, snapshots: Snapshots, split: VarianceSplit, critic: Critic
) -> Estimate | None:
    """Regress the prediction's error on its own game's luck, which nothing in the state can foresee."""
    oracle = snapshots.oracle
    if critic.source_return is None or not oracle.variance.any():
        return None
    # Both factors hold the replay mean's own error, whose square is taken out again.
    products = (critic.value - oracle.mean) * (critic.source_return - oracle.mean) - oracle.mean_noise
    return population.interval(ratio(population.mean(products), split.noise))


def _binary_calls(snapshots: Snapshots, value: Floats) -> Ints | None:
    """Turn values into one of exactly two classes: by their sign, or else by the nearer class's return."""
    if len(snapshots.outcomes) != 2:
        return None
    returns = np.linalg.lstsq(shares(snapshots.oracle.outcomes), snapshots.oracle.mean)[0]
    threshold = 0.0 if returns.min() < -0.01 * returns.max() < 0 else returns.mean()
    return np.where(value > threshold, returns.argmax(), returns.argmin())


def _hits(counts: Ints, called: Ints) -> Floats:
    return np.where(called >= 0, shares(counts)[np.arange(len(called)), called], 0.0)


def _slope(population: Population, value: Floats, observed: Floats) -> Estimate:
    x, y = value - value.mean(), observed - observed.mean()
    mean_x = population.mean(x)
    covariance = population.mean(x * y) - mean_x * population.mean(y)
    return population.interval(ratio(covariance, population.mean(x * x) - mean_x**2))


def _calibration(population: Population, snapshots: Snapshots, value: Floats) -> list[CalibrationBin]:
    edges = np.quantile(value, np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1])
    bins, found = np.searchsorted(edges, value), []
    for index in np.unique(bins):
        if population.games_in(bins == index) >= 2:
            part = population.within(bins == index)
            observed = part.interval(part.mean(snapshots.oracle.mean))
            found.append(CalibrationBin(float(part.mean(value)[0]), observed))
    return found
