"""`search_ladder` plays one network against `rules`, with more and more search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from valuebench.api.config.base import command
from valuebench.api.config.shared import ComputeOptions
from valuebench.api.config.training import WEAKER_CLONE, SearchLadderConfig
from valuebench.api.decks import as_sources
from valuebench.api.match import match
from valuebench.api.result import Reported
from valuebench.api.train import train
from valuebench.api.training_run import TrainingRun, check_can_search, need_pytorch
from valuebench.api.weights import load_critic, load_weights, weights_name
from valuebench.errors import RunError, ValuebenchError
from valuebench.files import sha256_of, slug
from valuebench.nets.stored import SUFFIX, save_net
from valuebench.report.page import Page
from valuebench.report.search_ladder import search_ladder_page
from valuebench.search.config import agent
from valuebench.training.results import Rung, SearchLadder

ONE_PLY: Final = "oneply:worlds=4"


@dataclass(frozen=True, repr=False)
class SearchLadderResult(Reported, SearchLadder):
    """Each network's score against `rules`, under each kind of search."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return search_ladder_page(self)


def _rungs(sims: int, mixes: Sequence[float]) -> Iterator[tuple[str, float | None]]:
    yield "argmax", None
    yield ONE_PLY, 0.0
    yield f"puct:sims={sims}", 0.0
    for mix in sorted({*mixes} - {0}):  # Here a leaf's value alone decides, and rollouts cost the least.
        yield ONE_PLY, float(mix)


@command(SearchLadderConfig)
def search_ladder(config: SearchLadderConfig) -> SearchLadderResult:
    """Play each of `weights` as `argmax`, `oneply` and `puct`, and the first as `oneply` at `mixes` too.

    Without `weights`, it clones `rules`: once, and again from a sixteenth of the games.
    """
    game, size, mixes = config.game, config.size, config.mixes
    for mix in mixes:
        agent("puct", mix=mix)
    if not (given := as_sources(config.weights)):
        need_pytorch()
    run, options = TrainingRun(config, "rules"), config.keywords(ComputeOptions, decks=config.decks)
    check_can_search(run.game)
    for each in given:
        load_critic(run.game, each)
    nets = {weights_name(each): load_weights(run.game, each) for each in given}
    if len(nets) < len(given):
        raise ValuebenchError("Two of the --weights have the same name.")
    settings = size._asdict() | {"weights": {name: net.digest for name, net in nets.items()}}
    clones = {} if given else {"clone": size.clone_games, "weaker clone": size.clone_games // WEAKER_CLONE}
    plain: dict[str, Any] = {"rounds": 0, "variety": 0 if run.seating else None}
    # A tree search needs the CPU, so every match is played there.
    playing = config.keywords(ComputeOptions, decks=config.decks, games=size.games, device="cpu")

    with run.open_folder(settings) as folder:
        seconds, rungs = 0.0, []
        for name, count in clones.items():
            trained = train(
                game, preset=config.preset, games=count, out=folder.path / slug(name), **plain, **options
            )
            nets[name], seconds = load_weights(run.game, trained.weights), seconds + trained.seconds
        for number, (name, net) in enumerate(nets.items()):
            # Its own copy, which no training touches. Its name owes nothing to the run's, which may change.
            (path := folder.path / "nets" / f"net{number}{SUFFIX}").parent.mkdir(exist_ok=True)
            save_net(path, net)
            digest = sha256_of(path)
            for search, share in _rungs(size.sims, () if number else mixes):
                label = search if share is None else f"{search},mix={share:g}"
                run.shown.say(f"{name}, as {label}")
                where = folder.path / f"net{number}-{slug(label)}"
                played = match(game, agent(label, evaluator=path), "rules", out=where, **playing)
                if sha256_of(path) != digest:
                    raise RunError(f"{path} changed while it was being played.")
                rungs.append(Rung(name, digest, search, share, played.games, played.judged))
                seconds += played.seconds
        return SearchLadderResult(
            run.game.name, run.decks, played.judged_by, tuple(rungs), seconds, folder.path
        ).write_files()
