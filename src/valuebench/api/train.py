"""`train` makes a policy and a critic, by behaviour cloning and then by self-play."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from valuebench.api.config.base import command
from valuebench.api.config.training import TrainConfig
from valuebench.api.episodes import corpus_for
from valuebench.api.result import WithWeights
from valuebench.api.training_run import TrainingRun, check_can_search, check_variety, need_pytorch
from valuebench.api.weights import load_weights, weights_name
from valuebench.errors import WeightsError
from valuebench.learn.findings import Trained
from valuebench.learn.lessons import Teaching
from valuebench.report.page import Page
from valuebench.report.training import training_page


@dataclass(frozen=True, repr=False)
class TrainResult(WithWeights, Trained):
    """The network's strength after each round. `weights` is the file of the best."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return training_page(self)


@command(TrainConfig)
def train(config: TrainConfig) -> TrainResult:
    """Clone `teacher` or the players of `episodes`, or take the weights `start`, and improve by self-play.

    The same call resumes an interrupted run, and one with more `rounds` extends a finished one.
    docs/guides/training.md describes the method.
    """
    size, start = config.size, config.start
    check_variety(config.game, config.variety)
    need_pytorch()
    run = TrainingRun(config, config.teacher)
    from valuebench.learn.training import Loop, clone, watch_teacher

    played = run.game
    if size.rounds:
        check_can_search(played)
    variety = run.vary_decks(config.variety)
    first = None if start is None else load_weights(played, start)
    if first and not (first.policy and first.critic):
        raise WeightsError(f"To start from, {start} needs both a policy and a critic.")
    corpus = None if config.episodes is None else corpus_for(config.game, config.episodes, config)
    teaching, hints = Teaching(config.target), config.hints and played.defines("expert")
    source = (
        weights_name(start)
        if start
        else f"{corpus.episodes:,} episodes"
        if corpus
        else run.simulator.policy_name
    )
    settings = size._asdict() | teaching._asdict() | {"hints": hints, "variety": variety}
    settings |= {"teacher": source, "start": first and first.digest, "episodes": corpus and corpus.digest}
    del settings["rounds"]  # So that a run can be extended.

    with run.open(settings) as school:
        recipe = run.settings | settings | {"decks": run.decks}
        if corpus:
            from valuebench.learn.episodes import record_corpus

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
            decks=run.decks,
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
