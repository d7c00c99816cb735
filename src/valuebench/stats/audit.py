"""A critic against the ceiling, on the same positions.

Every comparison is paired, snapshot by snapshot. Setting a plain R² beside the ceiling's interval would
accuse an exact value function far too often.
"""

from dataclasses import dataclass

import numpy as np

from valuebench.stats.accuracy import shares
from valuebench.stats.bootstrap import Population, ratio
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.gain import concealed_squares, least_concealed
from valuebench.stats.regime import is_present
from valuebench.stats.snapshots import Floats, Ints, Snapshots
from valuebench.stats.variance import Split, split_variance

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Critic:
    """A row a snapshot."""

    value: Floats
    called: Ints | None  # The predicted class, as an index into the snapshots' outcomes; -1 for any other.
    source_return: Floats | None  # The return in the game that the snapshot was taken from.
    sees_hidden_cards: bool


@dataclass(frozen=True)
class CalibrationBin:
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class PhaseGap:
    name: str
    left_to_gain: Estimate  # As a share of the whole variance, so that the phases add up.


@dataclass(frozen=True, repr=False)
class Audit:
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
    everyone, oracle = Population(snapshots.game, snapshots.weight), snapshots.oracle
    split = split_variance(everyone, oracle)
    errors = (critic.value - oracle.mean) ** 2 - oracle.mean_noise
    learnable = everyone.mean(errors)
    left_to_gain, gaps = _left_to_gain(everyone, snapshots, split, errors, critic.sees_hidden_cards)
    called = _binary_calls(snapshots, critic.value) if critic.called is None else critic.called
    leakage = _leakage(everyone, snapshots, split, critic)
    return Audit(
        r2=everyone.interval(split.share(split.explainable - learnable)),
        share_of_ceiling=(
            everyone.interval(ratio(split.explainable - learnable, split.explainable))
            if everyone.interval(split.explainable).low > 0
            else None
        ),
        mean_squared_error=everyone.interval(split.noise + learnable),
        learnable_error=everyone.interval(learnable),
        left_to_gain=left_to_gain,
        training_can_pay=is_present(left_to_gain),
        accuracy=None if called is None else everyone.interval(everyone.mean(_hits(oracle.outcomes, called))),
        bias=everyone.interval(everyone.mean(critic.value - oracle.mean)),
        calibration_slope=_slope(everyone, critic.value, oracle.mean) if np.ptp(critic.value) else None,
        calibration=tuple(_calibration(everyone, snapshots, critic.value)),
        gaps_by_phase=_by_phase(everyone, snapshots, split, gaps),
        leakage=leakage,
        leaks=leakage.low > 0 if leakage else None,
    )


def compare_critics(
    snapshots: Snapshots, critic: Critic, control: Critic
) -> tuple[Estimate, Estimate | None]:
    """What the critic gains over the control, snapshot by snapshot: in R², and in accuracy."""
    everyone, oracle = Population(snapshots.game, snapshots.weight), snapshots.oracle
    saved = everyone.mean((control.value - oracle.mean) ** 2 - (critic.value - oracle.mean) ** 2)
    r2 = everyone.interval(split_variance(everyone, oracle).share(saved))
    if critic.called is None or control.called is None:
        return r2, None
    hits = _hits(oracle.outcomes, critic.called) - _hits(oracle.outcomes, control.called)
    return r2, everyone.interval(everyone.mean(hits))


def _left_to_gain(
    everyone: Population, snapshots: Snapshots, split: Split, errors: Floats, sees_hidden_cards: bool
) -> tuple[Estimate, Floats]:
    """And each snapshot's part in it, or in its upper bound. A seat's critic cannot learn what is hidden."""

    def share(squares: Floats) -> Estimate:
        return everyone.interval(split.share(everyone.mean(squares)))

    if sees_hidden_cards:
        return share(errors), errors
    learnable = everyone.mean(errors)
    least, most = everyone.interval(split.share(learnable - split.explainable)).low, share(errors).high
    if snapshots.player.usable.all():
        unconcealed = errors - concealed_squares(snapshots)
        if snapshots.exact_posterior:
            return share(unconcealed), unconcealed
        least = max(least, share(unconcealed).low)
    if (concealed := least_concealed(everyone, snapshots)) is not None:
        most = min(most, everyone.interval(split.share(learnable - concealed)).high)
    return Bracket.between(max(0.0, least), most), errors


def _by_phase(everyone: Population, snapshots: Snapshots, split: Split, gaps: Floats) -> tuple[PhaseGap, ...]:
    found = (
        PhaseGap(name, everyone.interval(split.share(everyone.mean(gaps * (snapshots.phase == index)))))
        for index, name in enumerate(snapshots.phases)
    )
    return tuple(sorted(found, key=lambda gap: -gap.left_to_gain.value))


def _leakage(everyone: Population, snapshots: Snapshots, split: Split, critic: Critic) -> Estimate | None:
    """Does the prediction foresee how its own game differed from the replays? Nothing in the state can."""
    oracle = snapshots.oracle
    if critic.source_return is None or not oracle.variance.any():
        return None
    # Both factors hold the replay mean's own error, whose square is taken out again.
    products = (critic.value - oracle.mean) * (critic.source_return - oracle.mean) - oracle.mean_noise
    return everyone.interval(ratio(everyone.mean(products), split.noise))


def _binary_calls(snapshots: Snapshots, value: Floats) -> Ints | None:
    """A value names a class only where there are two: by its sign, or else by the nearer class's return."""
    if len(snapshots.outcomes) != 2:
        return None
    returns = np.linalg.lstsq(shares(snapshots.oracle.outcomes), snapshots.oracle.mean)[0]
    threshold = 0.0 if returns.min() < -0.01 * returns.max() < 0 else returns.mean()
    return np.where(value > threshold, returns.argmax(), returns.argmin())


def _hits(counts: Ints, called: Ints) -> Floats:
    return np.where(called >= 0, shares(counts)[np.arange(len(called)), called], 0.0)


def _slope(everyone: Population, value: Floats, observed: Floats) -> Estimate:
    x, y = value - value.mean(), observed - observed.mean()
    mean_x = everyone.mean(x)
    return everyone.interval(
        ratio(everyone.mean(x * y) - mean_x * everyone.mean(y), everyone.mean(x * x) - mean_x**2)
    )


def _calibration(everyone: Population, snapshots: Snapshots, value: Floats) -> list[CalibrationBin]:
    edges = np.quantile(value, np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1])
    bins, found = np.searchsorted(edges, value), []
    for index in np.unique(bins):
        if everyone.games_in(bins == index) >= 2:
            part = everyone.within(bins == index)
            found.append(
                CalibrationBin(float(part.mean(value)[0]), part.interval(part.mean(snapshots.oracle.mean)))
            )
    return found
