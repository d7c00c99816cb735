"""Estimates the ceiling within groups, such as deck pairings or prompts, whose means a learner subtracts."""

from dataclasses import dataclass

import numpy as np

from valuebench.stats.bootstrap import Population, ratio
from valuebench.stats.estimate import Estimate
from valuebench.stats.repeats import within_labels
from valuebench.stats.snapshots import Ints, Snapshots
from valuebench.stats.variance import split_variance

MIN_GROUPS_TO_RESAMPLE = 30


@dataclass(frozen=True)
class Groups:
    count: int
    share: Estimate  # Of the return's variance, which the group alone explains.
    ceiling: Estimate  # As a share of the variance that is left about the groups' means.
    paired_share: float  # Of the weight, in groups that have two or more games.


def estimate_groups(population: Population, snapshots: Snapshots, group: Ints) -> Groups:
    split, within = (
        split_variance(population, snapshots.oracle),
        within_labels(snapshots, group, snapshots.game),
    )
    least, most = population.mean(within.least), population.mean(within.most)
    if not within.is_exact:
        most = np.minimum(most, split.explainable)
    share = within.span(population, *(split.share(split.explainable - each) for each in (most, least)))
    # Where the group settles the return, no variance is left within it, and none can be explained.
    ceilings = (np.nan_to_num(ratio(each, each + split.noise)) for each in (least, most))
    return Groups(int(group.max()) + 1, share, within.span(population, *ceilings), within.paired_share)


def groups_are_a_sample(game: Ints, group: Ints) -> bool:
    """Say whether there are enough groups to resample, and each game lies in one of them."""
    group_of_game = np.zeros(game.max() + 1, np.int64)
    group_of_game[game] = group
    return bool(group.max() + 1 >= MIN_GROUPS_TO_RESAMPLE and (group_of_game[game] == group).all())
