"""95% intervals cover 93 to 97% of the time, and brackets at least 93%."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from support import leduc_exact
from support.in_memory import simulate
from valuebench import Bracket
from valuebench.envs.policies import RANDOM, RULES
from valuebench.stats.bootstrap import Population
from valuebench.stats.snapshots import Replays
from valuebench.stats.variance import split_variance


def leduc_coverage(engine, policy, exact_policy, runs, **options):
    """By figure: the share of runs that covered it, and whether it is a bracket."""
    exact, hits = leduc_exact.exact_values(exact_policy), defaultdict(list)
    for seed in range(runs):
        result = simulate(engine, policy, seed, games=500, **options)
        checks = [(name, getattr(result, name), truth) for name, truth in exact.items()]
        checks += [
            (name, found, exact["accuracy_ceiling"]) for name, found in result.accuracy_brackets.items()
        ]
        for number, phase in enumerate(result.phases, 1):
            checks.append(
                (phase.name, phase.ceiling, leduc_exact.exact_values(exact_policy, 0, number)["ceiling"])
            )
        for name, estimate, truth in checks:
            key = (name, isinstance(estimate, Bracket))
            hits[key].append(estimate.low <= truth <= estimate.high)
    return {key: float(np.mean(covered)) for key, covered in hits.items() if len(covered) == runs}


def misses(coverage):
    return {key: share for key, share in coverage.items() if not 0.93 <= share <= (1 if key[1] else 0.97)}


@pytest.mark.slow
def test_every_interval_covers_leducs_exact_value_under_random_play(leduc):
    coverage = leduc_coverage(leduc, RANDOM, leduc_exact.uniform, 1200)
    assert len(coverage) == 18
    assert misses(coverage) == {}


@pytest.mark.slow
def test_and_under_a_policy_whose_bets_give_its_card_away(leduc):
    coverage = leduc_coverage(leduc, RULES, leduc_exact.expert, 1200, bracket_only=True, metropolis_steps=4)
    assert len(coverage) == 17
    assert {("oracle_gain", True), ("player_ceiling", True)} <= coverage.keys()
    assert misses(coverage) == {}


def gaussian_coverage(games, fault=None):
    """Four snapshots a game that share most of their value, with unequal weights and replay counts."""
    rng, hits = np.random.default_rng(1), []
    game = np.repeat(np.arange(games), 4)
    for _ in range(1500):
        value = np.sqrt(0.9) * rng.normal(size=games)[game] + np.sqrt(0.1) * rng.normal(size=len(game))
        count = rng.integers(2, 20, len(game))
        variance = 3 * rng.chisquare(count - 1) / (count - 1)
        replays = Replays(
            count, value + rng.normal(size=len(game)) * np.sqrt(3 / count), variance, np.empty((0, 0))
        )
        if fault == "no correction":
            replays = replace(replays, count=count * 10**9)
        population = Population(
            np.arange(len(game)) if fault == "no clusters" else game, rng.uniform(1, 3, games)[game]
        )
        found = population.interval(split_variance(population, replays).ceiling)
        hits.append(found.low <= 0.25 <= found.high)
    return {("ceiling", False): np.mean(hits)}


@pytest.mark.parametrize("games", [100, 2500])
def test_the_ceilings_interval_covers_with_few_games_and_with_blocks_of_many(games):
    assert misses(gaussian_coverage(games)) == {}


@pytest.mark.parametrize("fault", ["no correction", "no clusters"])
def test_the_coverage_check_catches_a_planted_fault(fault):
    assert misses(gaussian_coverage(150, fault))
