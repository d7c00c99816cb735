"""The flip rate, and brackets on the accuracy with which any critic can call the outcome."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from valuebench.stats.bootstrap import Population
from valuebench.stats.estimate import Bracket, Estimate
from valuebench.stats.snapshots import Flags, Floats, Ints, Snapshots

MIN_DEEP_GAMES = 30
_HALVINGS = 16
_HALVED_AT_ONCE = 2**18  # This bounds the snapshots in memory.
_HALVING_BUDGET = 250_000  # Over many snapshots, one halving each is as steady as sixteen over few.


@dataclass(frozen=True)
class Accuracy:
    """How well the outcome class can be predicted."""

    flip_rate: Estimate
    majority: Estimate  # The accuracy of always predicting the commonest outcome.
    brackets: dict[str, Bracket]
    ceiling: Bracket  # The intersection of the brackets.


def flip_rate(counts: Ints) -> Floats:
    """Return the unbiased chance that two replays end differently, from counts of [snapshots, outcomes]."""
    replays = counts.sum(axis=1)
    rate: Floats = 1 - (np.einsum("so,so->s", counts, counts) - replays) / (replays * (replays - 1))
    return rate


def shares(counts: Ints) -> Floats:
    result: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return result


def commonest_share(counts: Ints) -> Floats:
    """Return the share of each snapshot's commonest outcome. Its mean is at least the best accuracy."""
    share: Floats = counts.max(axis=1) / np.maximum(counts.sum(axis=1), 1)
    return share


def called_share(calling: Ints, scoring: Ints) -> Floats:
    """Return the share of `scoring` that ends in the commonest outcome of `calling`, averaged over ties."""
    called = calling == calling.max(axis=1, keepdims=True)
    share: Floats = (shares(scoring) * called).sum(axis=1) / called.sum(axis=1)
    return share


def held_out_share(counts: Ints) -> Floats:
    """Predict from half of the replays and score on the rest. The mean is at most the best accuracy.

    The halves are drawn from the counts, so the order of a table's rows cannot matter.
    """
    generator = np.random.default_rng(0)
    halvings = int(np.clip(_HALVING_BUDGET // len(counts), 1, _HALVINGS))
    parts = np.split(counts, range(_HALVED_AT_ONCE, len(counts), _HALVED_AT_ONCE))
    return np.concatenate([_halved(part, halvings, generator) for part in parts])


def _halved(counts: Ints, halvings: int, generator: np.random.Generator) -> Floats:
    repeated = np.tile(counts, (halvings, 1))
    half = np.zeros_like(repeated)
    left = repeated.sum(axis=1)
    wanted = left // 2
    for outcome in range(counts.shape[1]):
        left = left - repeated[:, outcome]
        half[:, outcome] = generator.hypergeometric(repeated[:, outcome], left, wanted)
        wanted = wanted - half[:, outcome]
    both_ways = called_share(half, repeated - half) + called_share(repeated - half, half)
    share: Floats = both_ways.reshape(halvings, -1).mean(axis=0) / 2
    return share


def flip_brackets(flips: Estimate, classes: int) -> dict[str, Bracket]:
    """Return the brackets that the flip rate alone implies. With two classes, `flip_rate` is Jensen's."""
    most = 1 / classes + sqrt(max(0.0, (1 - 1 / classes) * (1 - flips.low - 1 / classes)))
    brackets = {"flip_rate": Bracket.between(1 - flips.high, most)}
    if classes == 2:
        brackets["alphamon"] = Bracket.between(1 - flips.high, 1 - flips.low / 2)
    return brackets


def direct_bracket(population: Population, deep: Flags, too_low: Floats, too_high: Floats) -> Bracket:
    """Return the bracket from the whole population or from its deep subsample, whichever is narrower.

    Snapshots that merely have many replays will not do: they need not be a random sample.
    """
    parts = [population]
    if population.games_in(deep) >= MIN_DEEP_GAMES:
        parts.append(population.within(deep))
    brackets = (
        Bracket.between(part.interval(part.mean(too_low)).low, part.interval(part.mean(too_high)).high)
        for part in parts
    )
    return min(brackets, key=lambda bracket: bracket.half_width)


def estimate_accuracy(population: Population, snapshots: Snapshots) -> Accuracy:
    counts = snapshots.oracle.outcomes
    flips = population.interval(population.mean(flip_rate(counts)))
    by_class = [population.mean(column / snapshots.oracle.count) for column in counts.T]
    majority = population.interval(max(by_class, key=lambda draws: draws[0]))

    direct = direct_bracket(population, snapshots.deep, held_out_share(counts), commonest_share(counts))
    brackets = flip_brackets(flips, int(np.count_nonzero(counts.sum(axis=0)))) | {"direct": direct}
    low = max(majority.low, *(bracket.low for bracket in brackets.values()))
    high = min(bracket.high for bracket in brackets.values())
    return Accuracy(flips, majority, brackets, Bracket.between(min(low, high), max(low, high)))
