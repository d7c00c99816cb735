"""Computes every estimate that a replay table gives."""

from dataclasses import dataclass
from math import sqrt
from typing import Final

import numpy as np

from valuebench.stats.accuracy import MIN_DEEP_GAMES, estimate_accuracy
from valuebench.stats.bootstrap import Population
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.gain import (
    Gain,
    concealed_by_observation,
    estimate_accuracy_gain,
    estimate_gain,
    gain_by_observation,
)
from valuebench.stats.groups import Groups, estimate_groups
from valuebench.stats.regime import UNDECIDED, candidate_regimes, dominant_uncertainty, is_present
from valuebench.stats.repeats import squared_errors
from valuebench.stats.snapshots import Flags, Snapshots
from valuebench.stats.variance import LEADING_GAMES, leading_games_share, split_variance

FEW_GAMES = 100  # At 40 games, a 95% interval covers about 92% of the time.
MIN_GAMES_FOR_A_PART = 10
DOMINANT_SHARE = 0.25
# What a player ceiling can come from, in order of preference.
PERFECT_INFORMATION: Final = "perfect_information"
PLAYER_VALUES: Final = "player_values"
PLAYER_REPLAYS: Final = "player_replays"
OBSERVATIONS: Final = "observations"
_HISTOGRAM_BINS = 41
_NOTHING = Estimate(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Phase:
    """The estimates within one phase of the game."""

    name: str
    snapshots: int
    share: float  # The phase's share of the positions' weight.
    total_variance: Estimate | None
    ceiling: Estimate | None


@dataclass(frozen=True)
class Spread:
    """A histogram of the snapshots' mean returns."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    replays: int  # The median number of replays behind a mean.


@dataclass(frozen=True, repr=False)
class Analysis:
    """The estimates from one replay table. One that the table cannot give is None."""

    mean_return: Estimate
    total_variance: Estimate
    noise_variance: Estimate
    explainable_variance: Estimate
    ceiling: Estimate
    rmse_floor: Estimate
    player_ceiling: Estimate | None
    oracle_gain: Estimate | None
    # The share of what the seat cannot foresee that is hidden from it, where the rest is luck, and which of
    # the two is larger.
    hidden_share: Estimate | None
    dominant_uncertainty: str | None
    player_ceiling_from: str | None
    # Where that is OBSERVATIONS: the share of positions whose observation another game has too, and the R²
    # of the table's cross-fitted predictions.
    repeated_share: float | None
    fitted_r2: Estimate | None
    groups: int | None
    group_share: Estimate | None
    ceiling_within_groups: Estimate | None
    chance_share: Estimate | None
    flip_rate: Estimate | None
    accuracy_ceiling: Bracket | None
    majority_accuracy: Estimate | None
    accuracy_gain: Estimate | None
    accuracy_brackets: dict[str, Bracket]
    outcomes: tuple[str, ...]
    regime: str
    regime_candidates: tuple[str, ...]
    phases: tuple[Phase, ...]
    spread: Spread
    notes: tuple[str, ...]


def analyze_snapshots(snapshots: Snapshots, *, perfect_information: bool = False) -> Analysis:
    """Estimate everything, from snapshots of two or more games and a return that varies."""
    population = Population(snapshots.cluster, snapshots.weight)
    split = split_variance(population, snapshots.oracle)
    noise, ceiling = population.interval(split.noise), population.interval(split.ceiling)
    accuracy = estimate_accuracy(population, snapshots) if snapshots.outcomes else None

    gain: Gain | None = None
    source = repeated_share = fitted_r2 = None
    replayed = _measurable(population, snapshots, snapshots.player.usable)
    if perfect_information:
        gain, source = Gain(_NOTHING, ceiling, _NOTHING), PERFECT_INFORMATION
    elif replayed and snapshots.player_value is None:
        gain, source = estimate_gain(replayed, snapshots), PLAYER_REPLAYS
    elif concealed := concealed_by_observation(snapshots, snapshots.player_prediction):
        gain, source = gain_by_observation(population, snapshots, concealed), PLAYER_VALUES
        if snapshots.player_value is None:
            source, repeated_share = OBSERVATIONS, concealed.paired_share
            fitted_r2 = _fitted_r2(population, snapshots)

    accuracy_gain: Estimate | None = None
    if accuracy and perfect_information:
        accuracy_gain = _NOTHING
    elif accuracy and replayed:
        accuracy_gain = estimate_accuracy_gain(replayed, snapshots)

    groups = None if snapshots.group is None else estimate_groups(population, snapshots, snapshots.group)

    chance_share = None
    if part := _measurable(population, snapshots, snapshots.chance.usable):
        total = split_variance(part, snapshots.oracle)
        chance_share = part.interval(total.share(part.mean(snapshots.chance.variance)))

    hidden_share = _hidden_share(gain, noise, ceiling)
    candidates = candidate_regimes(chance_share, gain.oracle_gain if gain else None)
    return Analysis(
        mean_return=population.interval(population.mean(snapshots.oracle.mean)),
        total_variance=population.interval(split.total),
        noise_variance=noise,
        explainable_variance=population.interval(split.explainable),
        ceiling=ceiling,
        rmse_floor=Estimate(*(sqrt(max(0.0, end)) for end in (noise.value, noise.low, noise.high))),
        player_ceiling=gain.player_ceiling if gain else None,
        oracle_gain=gain.oracle_gain if gain else None,
        hidden_share=hidden_share,
        dominant_uncertainty=dominant_uncertainty(hidden_share),
        player_ceiling_from=source,
        repeated_share=repeated_share,
        fitted_r2=fitted_r2,
        groups=groups.count if groups else None,
        group_share=groups.share if groups else None,
        ceiling_within_groups=groups.ceiling if groups else None,
        chance_share=chance_share,
        flip_rate=accuracy.flip_rate if accuracy else None,
        accuracy_ceiling=accuracy.ceiling if accuracy else None,
        majority_accuracy=accuracy.majority if accuracy else None,
        accuracy_gain=accuracy_gain,
        accuracy_brackets=accuracy.brackets if accuracy else {},
        outcomes=snapshots.outcomes,
        regime=candidates[0] if len(candidates) == 1 else UNDECIDED,
        regime_candidates=candidates,
        phases=tuple(_phase(population, snapshots, index) for index in range(len(snapshots.phases))),
        spread=_spread(population, snapshots),
        notes=(*_cautions(population, snapshots), *_notes_on_groups(snapshots, groups)),
    )


def _hidden_share(gain: Gain | None, noise: Estimate, ceiling: Estimate) -> Estimate | None:
    if noise.high == 0:  # There is no luck, so whatever is uncertain is hidden.
        return Estimate(1.0, 1.0, 1.0) if gain and is_present(gain.oracle_gain) else None
    # At most all that the state explains is concealed, and then the share is the ceiling.
    return gain.hidden_share if gain else Bracket.between(0.0, min(ceiling.high, 1.0))


def _measurable(population: Population, snapshots: Snapshots, chosen: Flags) -> Population | None:
    """Return the chosen snapshots, if they come from enough games and their return varies."""
    if chosen.all():
        return population
    oracle = snapshots.oracle
    if population.games_in(chosen) < MIN_GAMES_FOR_A_PART:
        return None
    return population.within(chosen) if oracle.variance[chosen].any() or np.ptp(oracle.mean[chosen]) else None


def _fitted_r2(population: Population, snapshots: Snapshots) -> Estimate | None:
    if snapshots.player_prediction is None:
        return None
    split = split_variance(population, snapshots.oracle)
    error = population.mean(squared_errors(snapshots, snapshots.player_prediction))
    return population.interval(split.share(split.explainable - error))


def _phase(population: Population, snapshots: Snapshots, index: int) -> Phase:
    chosen = snapshots.phase == index
    share = float(snapshots.weight[chosen].sum() / snapshots.weight.sum())
    total = ceiling = None
    if part := _measurable(population, snapshots, chosen):
        split = split_variance(part, snapshots.oracle)
        total, ceiling = part.interval(split.total), part.interval(split.ceiling)
    return Phase(snapshots.phases[index], int(chosen.sum()), share, total, ceiling)


def _spread(population: Population, snapshots: Snapshots) -> Spread:
    rows = snapshots.deep if population.games_in(snapshots.deep) >= MIN_DEEP_GAMES else slice(None)
    weight = snapshots.weight[rows]
    shares, edges = np.histogram(snapshots.oracle.mean[rows], _HISTOGRAM_BINS, weights=weight / weight.sum())
    return Spread(tuple(edges.tolist()), tuple(shares.tolist()), int(np.median(snapshots.oracle.count[rows])))


def _cautions(population: Population, snapshots: Snapshots) -> list[str]:
    notes, units = [], "groups" if snapshots.resamples_groups else "games"
    if population.games < FEW_GAMES:
        notes.append(
            f"The snapshots come from only {population.games} {units}, so the intervals may run narrow."
        )
    if (share := leading_games_share(population, snapshots.oracle)) > DOMINANT_SHARE:
        notes.append(
            f"A few {units} dominate the variance ({LEADING_GAMES} hold {share:.0%} of one of its parts), "
            f"so the intervals run narrow. Play more {units}."
        )
    for kind, replays in (("player", snapshots.player), ("chance-only", snapshots.chance)):
        if replays.count.any() and not replays.usable.all():
            notes.append(
                f"Only {replays.usable.sum():,} of {len(replays.count):,} snapshots have two or more {kind} "
                "replays. What needs such replays is measured on those snapshots, if they are enough."
            )
    return notes


def _notes_on_groups(snapshots: Snapshots, groups: Groups | None) -> list[str]:
    if groups is None:
        return []
    notes = [
        f"The intervals resample whole groups, as a sample of {groups.count:,} from many."
        if snapshots.resamples_groups
        else f"The intervals hold for these {groups.count:,} groups, and not for new ones."
    ]
    if isinstance(groups.ceiling, Bracket):
        notes.append(
            f"{1 - groups.paired_share:.0%} of the positions are in groups of a single game, so the figures "
            "on groups are brackets. A group's mean takes two or more games."
        )
    return notes
