"""A genetic search over PPO's genes, for the best tail minimum."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any, NamedTuple

import optuna

from valuebench.experiments.sweep import Entry, Outcome, over_seeds, run_sweep
from valuebench.nets.net import Net
from valuebench.stats.estimate import Estimate
from valuebench.training.context import Context
from valuebench.training.hyperparameters import EVOLVED, PPOConfig, from_genes
from valuebench.training.keys import Stream
from valuebench.training.ppo_loop import Task
from valuebench.training.presets import Evolving
from valuebench.training.results import Individual
from valuebench.training.trainer import Diverged

_SEEDS_OF_OPTUNA = 2**32


def tail_minimum(outcome: Outcome, tail: int) -> float | None:
    return None if outcome.has_diverged else min(outcome.strengths[-tail:])


@contextmanager
def _quiet() -> Iterator[None]:
    before = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(before)


def breed(
    size: Evolving,
    pinned: dict[str, Any],
    key: int,
    judge: Callable[[int, list[PPOConfig]], Sequence[Outcome]],
) -> list[Individual]:
    """The study lives in memory. The same key and outcomes rebuild it, so shards are all that is stored."""
    free = {name: values for name, values in EVOLVED.items() if name not in pinned}
    individuals = []
    with _quiet():
        sampler = optuna.samplers.NSGAIISampler(population_size=size.population, seed=key % _SEEDS_OF_OPTUNA)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for generation in range(size.generations):
            trials = [study.ask() for _ in range(size.population)]
            # Even a gene that its mode does not read is drawn, so that a child can inherit it.
            brood = [
                PPOConfig(
                    **pinned,
                    **{name: trial.suggest_categorical(name, values) for name, values in free.items()},
                )
                for trial in trials
            ]
            for trial, config, outcome in zip(trials, brood, judge(generation, brood), strict=True):
                fitness = tail_minimum(outcome, size.tail)
                study.tell(trial, -inf if fitness is None else fitness)
                individuals.append(Individual(generation + 1, config.genes(), outcome.strengths[1:], fitness))
    return individuals


class Verdict(NamedTuple):
    genes: dict[str, Any]
    fitness: Estimate | None
    default_fitness: Estimate | None
    lead: Estimate | None
    winner: int
    individuals: tuple[Individual, ...]


def _mean(values: Sequence[float | None]) -> Estimate | None:
    return None if None in values else over_seeds([each for each in values if each is not None])


def evolve(context: Context, task: Task, size: Evolving, pinned: dict[str, Any]) -> tuple[Verdict, Net]:
    """With the winner's weights from its first fresh seed."""

    def judge(generation: int, brood: list[PPOConfig]) -> list[Outcome]:
        entries = [
            Entry(config, context.key(Stream.TRIALS, generation, number), context.key(Stream.TESTS))
            for number, config in enumerate(brood)
        ]
        title = f"Generation {generation + 1} of {size.generations}"
        return run_sweep(context, task, f"generation{generation + 1:03}", title, entries)

    individuals = breed(size, pinned, context.key(Stream.BREEDING), judge)
    scored = {number: each.fitness for number, each in enumerate(individuals) if each.fitness is not None}
    if not scored:
        raise Diverged("Every run has diverged. Give a lower --learning-rate.")
    winner = max(scored, key=scored.__getitem__)

    def afresh(stage: str, title: str, config: PPOConfig) -> list[Outcome]:
        keys = [
            (context.key(Stream.RESCORING, seed, 0), context.key(Stream.RESCORING, seed, 1))
            for seed in range(size.seeds)
        ]
        entries = [Entry(config, *pair, keeps_weights=seed == 0) for seed, pair in enumerate(keys)]
        return run_sweep(context, task, stage, f"{title}, on {size.seeds} fresh seeds", entries)

    runs = afresh(f"winner{winner:05}", "The winner", PPOConfig(**from_genes(individuals[winner].genes)))
    ours, usual = (
        [tail_minimum(each, size.tail) for each in some]
        for some in (runs, afresh("default", "The defaults", PPOConfig(**pinned)))
    )
    leads = [
        None if one is None or other is None else one - other for one, other in zip(ours, usual, strict=True)
    ]
    assert runs[0].net
    return Verdict(
        individuals[winner].genes, _mean(ours), _mean(usual), _mean(leads), winner, tuple(individuals)
    ), runs[0].net
