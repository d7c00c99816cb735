"""Evolves PPO's critic and settings."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from valuebench.api.clusters import cluster_at
from valuebench.api.genes import Given, given_genes
from valuebench.api.practice import Practice, sizes_of
from valuebench.api.result import WithWeights
from valuebench.api.schooling import MAX_ROUNDS, MAX_SEEDS, Campus, check_variety, sized
from valuebench.errors import ValuebenchError, need_extra
from valuebench.learn.findings import Evolved
from valuebench.learn.ppo.genes import EVOLVED, Genes
from valuebench.learn.presets import EVOLUTION
from valuebench.nets.stored import BEST_FILE, save_net
from valuebench.report.page import Page
from valuebench.report.reinforcement import evolution_page

MAX_POPULATION = 1000


@dataclass(frozen=True, repr=False)
class EvolveResult(WithWeights, Evolved):
    seconds: float
    out: Path

    def _page(self) -> Page:
        return evolution_page(self)


def evolve(
    game: Any,
    *,
    population: int | None = None,
    generations: int | None = None,
    tail: int | None = None,
    seeds: int | None = None,
    critic_mode: str | None = None,
    genes: Given = (),
    preset: str = "quick",
    start: str | Path | None = None,
    clone_games: int | None = None,
    opponents: Any = (),
    yardsticks: Any = (),
    rounds: int | None = None,
    round_games: int | None = None,
    test_games: int | None = None,
    decks: Any = (),
    variety: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    carry: Any = (),
    out: str | Path | None = None,
    progress: bool = True,
) -> EvolveResult:
    """Finds the genes with the best worst of `tail` last evaluations, and scores them on fresh `seeds`.

    `critic_mode` and `genes` are pinned. The same call carries on an interrupted run, and one with more
    `generations` extends a finished one. docs/ppo.md has every option.
    """
    size = sized(
        EVOLUTION,
        preset,
        population=(population, 2, MAX_POPULATION),
        generations=(generations, 1, MAX_ROUNDS),
        tail=(tail, 1, MAX_ROUNDS),
        seeds=(seeds, 2, MAX_SEEDS),
        **sizes_of(start, clone_games, rounds, round_games, test_games),
    )
    pinned = given_genes(critic_mode, genes)
    if size.tail > size.rounds:
        raise ValuebenchError(
            f"A --tail of {size.tail} evaluations takes as many --rounds, not {size.rounds}."
        )
    check_variety(game, variety)
    need_extra("evolve", "optuna", "torch", "tensorboard")
    campus = Campus(game, None, decks, seed, workers, device, progress, cluster_at(ray, carry, device))
    settings = {name: getattr(size, name) for name in ("rounds", "seeds", "population", "tail")}
    settings |= {
        "pinned": pinned,
        "defaults": Genes(),
        "evolved": EVOLVED,
        "variety": campus.vary_decks(variety),
    }
    settings["optuna"] = version("optuna")  # Another might breed other children from the same parents.
    practice = Practice(campus, game, preset, size, start, opponents, yardsticks)
    from valuebench.learn.ppo import evolution

    with practice.open("evolve", settings, out) as (school, task, recipe):
        verdict, net = evolution.evolve(school, task, size, pinned)
        save_net(school.folder.path / BEST_FILE, replace(net, recipe=recipe | {"genes": verdict.genes}))
        return EvolveResult(
            **vars(practice.setting),
            **verdict._asdict(),
            tail=size.tail,
            seeds=size.seeds,
            seconds=school.folder.seconds,
            out=school.folder.path,
        ).write_files()
