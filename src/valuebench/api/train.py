"""Trains a policy and a critic: by cloning, and then by self-play."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from valuebench.api.clusters import cluster_at
from valuebench.api.episodes import corpus_for
from valuebench.api.options import one_of
from valuebench.api.result import WithWeights
from valuebench.api.schooling import (
    MAX_GAMES,
    MAX_ROUNDS,
    Campus,
    check_can_search,
    check_variety,
    need_pytorch,
    sized,
)
from valuebench.api.weights import load_weights, weights_name
from valuebench.errors import ValuebenchError, WeightsError
from valuebench.learn.findings import Trained
from valuebench.learn.lessons import TARGETS, Teaching
from valuebench.learn.presets import TRAINING
from valuebench.report.page import Page
from valuebench.report.training import training_page


@dataclass(frozen=True, repr=False)
class TrainResult(WithWeights, Trained):
    seconds: float
    out: Path

    def _page(self) -> Page:
        return training_page(self)


def train(
    game: Any,
    *,
    preset: str = "quick",
    teacher: Any = None,
    episodes: str | Path | None = None,
    start: str | Path | None = None,
    games: int | None = None,
    rounds: int | None = None,
    round_games: int | None = None,
    sims: int | None = None,
    test_games: int | None = None,
    target: str = "td",
    hints: bool = True,
    decks: Any = (),
    variety: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    carry: Any = (),
    out: str | Path | None = None,
    progress: bool = True,
) -> TrainResult:
    """Clones `teacher`, or the players of `episodes`, or takes the weights `start`. Then it plays `rounds`.

    The same call carries on an interrupted run, and one with more `rounds` extends a finished one.
    docs/training.md has every option.
    """
    size = sized(
        TRAINING,
        preset,
        games=(games, 2, MAX_GAMES),
        rounds=(rounds, 0, MAX_ROUNDS),
        round_games=(round_games, 2, MAX_GAMES),
        sims=(sims, 2, 10_000),
        test_games=(test_games, 16, MAX_GAMES),
    )
    _check_sources(teacher, episodes, start, games, target)
    check_variety(game, variety)
    need_pytorch()
    campus = Campus(game, teacher, decks, seed, workers, device, progress, cluster_at(ray, carry, device))
    from valuebench.learn.training import Loop, clone, watch_teacher

    played = campus.game
    if size.rounds:
        check_can_search(played)
    variety = campus.vary_decks(variety)
    first = None if start is None else load_weights(played, start)
    if first and not (first.policy and first.critic):
        raise WeightsError(f"To start from, {start} needs both a policy and a critic.")
    corpus = (
        None
        if episodes is None
        else corpus_for(game, Path(episodes), (), None, out, campus.workers, campus.shown)
    )
    teaching, hints = Teaching(target), hints and played.defines("expert")
    source = (
        weights_name(start)
        if start
        else f"{corpus.episodes:,} episodes"
        if corpus
        else campus.simulator.policy_name
    )
    settings = size._asdict() | teaching._asdict() | {"hints": hints, "variety": variety}
    settings |= {"teacher": source, "start": first and first.digest, "episodes": corpus and corpus.digest}
    del settings["rounds"]  # So that a run can be extended.

    with campus.open("train", settings, out) as school:
        recipe = campus.settings | settings | {"decks": campus.decks}
        if corpus:
            from valuebench.episodes.lessons import record_corpus

            datasets = partial(record_corpus, school, corpus)
        else:
            datasets = partial(watch_teacher, school, size.games, teaching, hints)
        if first:
            first = replace(first, recipe=recipe | {"start": first.recipe})
        net = first or clone(school, datasets, size, teaching, hints, recipe)
        found, figures = Loop(school, size, teaching, net).run(), net.recipe.get("cloned")
        return TrainResult(
            game=played.name,
            teacher=source,
            decks=campus.decks,
            yardstick="rules" if played.defines("expert") else "random",
            judged_by="score" if played.only_wins_count else "mean_return",
            agreement=figures and figures["policy"]["held_out"],
            r2=figures and figures["critic"]["held_out"],
            parameters=sum(tower.parameters for tower in (net.policy, net.critic) if tower),
            best_round=max(each.number for each in found if each.promoted),
            rounds=tuple(found),
            notes=(*(corpus.notes if corpus else ()), *school.notes()),
            seconds=school.folder.seconds,
            out=school.folder.path,
        ).write_files()


def _check_sources(teacher: Any, episodes: Any, start: Any, games: int | None, target: str) -> None:
    one_of("target", target, TARGETS)
    if sum(each is not None for each in (teacher, episodes, start)) > 1:
        raise ValuebenchError("Give one of --teacher, --episodes and --start.")
    if (episodes is not None or start is not None) and (games is not None or target == "replayed"):
        raise ValuebenchError(
            "--games and --target replayed are for a teacher's games, not --episodes or --start."
        )
