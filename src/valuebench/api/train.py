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
from valuebench.report.page import Page
from valuebench.report.training import training_page
from valuebench.training.results import Trained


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
    check_variety(config.game, config.variety)
    need_pytorch()
    run = TrainingRun(config, config.teacher)
    size, start = config.size, config.start
    from valuebench.training.cloning import clone, demonstrate
    from valuebench.training.expert_iteration import ExpertIteration

    played = run.game
    if size.rounds:
        check_can_search(played)
    variety = run.vary_decks(config.variety)
    first = None if start is None else load_weights(played, start)
    if first and not (first.policy and first.critic):
        raise WeightsError(f"To start from, {start} needs both a policy and a critic.")
    corpus = None if config.episodes is None else corpus_for(config.game, config.episodes, config)
    source = (
        weights_name(start)
        if start
        else f"{corpus.episodes:,} episodes"
        if corpus
        else run.simulator.policy_name
    )
    settings = size._asdict() | {"target": config.target, "variety": variety}
    settings |= {"teacher": source, "start": first and first.digest, "episodes": corpus and corpus.digest}
    del settings["rounds"]  # So that a run can be extended.

    with run.open(settings) as context:
        recipe = run.settings | settings | {"decks": run.decks}
        if corpus:
            from valuebench.training.episodes import record_corpus

            datasets = partial(record_corpus, context, corpus)
        else:
            datasets = partial(demonstrate, context, run.simulator, size.games, config.target)
        if first:
            first = replace(first, recipe=recipe | {"start": first.recipe})
        net = first or clone(context, datasets, size, recipe, target=config.target)
        found, figures = ExpertIteration(context, size, config.target, net).run(), net.recipe.get("cloned")
        return TrainResult(
            game=played.name,
            teacher=source,
            decks=run.decks,
            yardstick="rules" if played.defines("expert") else "random",
            judged_by="score" if played.only_wins_count else "mean_return",
            agreement=figures and figures["policy"]["held_out"],
            r2=figures and figures.get("critic", {"held_out": None})["held_out"],
            parameters=sum(network.parameters for network in net.networks.values()),
            best_round=max(each.number for each in found if each.promoted),
            rounds=tuple(found),
            notes=(*(corpus.notes if corpus else ()), *context.notes()),
            seconds=context.folder.seconds,
            out=context.folder.path,
        ).write_files()
