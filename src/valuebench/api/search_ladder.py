"""One network against `rules`, with more and more search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from valuebench.agents.settings import agent
from valuebench.api.decks import as_sources
from valuebench.api.match import match
from valuebench.api.result import Reported
from valuebench.api.schooling import MAX_GAMES, Campus, check_can_search, need_pytorch, sized
from valuebench.api.train import train
from valuebench.api.weights import load_critic, load_weights, weights_name
from valuebench.errors import RunError, ValuebenchError
from valuebench.files import sha256_of, slug
from valuebench.learn.findings import Rung, SearchLadder
from valuebench.learn.presets import SEARCH_LADDER
from valuebench.nets.stored import SUFFIX, save_net
from valuebench.report.page import Page
from valuebench.report.search_ladder import search_ladder_page
from valuebench.runs.folder import open_run

ONE_PLY: Final = "oneply:worlds=4"
USUAL_MIXES: Final = (0.5, 1.0)
_WEAKER: Final = 16  # Times fewer games.


@dataclass(frozen=True, repr=False)
class SearchLadderResult(Reported, SearchLadder):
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


def search_ladder(
    game: Any = "ptcg",
    *,
    weights: Any = (),
    preset: str = "quick",
    games: int | None = None,
    clone_games: int | None = None,
    sims: int | None = None,
    mixes: Sequence[float] = USUAL_MIXES,
    decks: Any = (),
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> SearchLadderResult:
    """Plays each of `weights` as `argmax`, `oneply` and `puct`, and the first as `oneply` at `mixes` too.

    Without `weights`, it clones `rules` with no hints: once, and again from a sixteenth of the games.
    """
    size = sized(
        SEARCH_LADDER,
        preset,
        games=(games, 2, MAX_GAMES),
        clone_games=(clone_games, 2 * _WEAKER, MAX_GAMES),
        sims=(sims, 1, 10_000),
    )
    for mix in mixes:
        agent("puct", mix=mix)
    if not (given := as_sources(weights)):
        need_pytorch()
    elif clone_games is not None:
        raise ValuebenchError("Give --weights or --clone-games, not both.")
    run: dict[str, Any] = {"decks": decks, "seed": seed, "workers": workers, "progress": progress}
    campus = Campus(game, "rules", device=device, **run)
    check_can_search(campus.game)
    for each in given:
        load_critic(campus.game, each)
    nets = {weights_name(each): load_weights(campus.game, each) for each in given}
    if len(nets) < len(given):
        raise ValuebenchError("Two of the --weights have the same name.")
    settings = (
        campus.settings | size._asdict() | {"weights": {name: net.digest for name, net in nets.items()}}
    )

    with open_run(
        Path(out) if out else None, "search-ladder", slug(campus.game.name), settings, inputs=campus.inputs
    ) as folder:
        seconds, rungs = 0.0, []
        for name, count in (
            () if given else (("clone", size.clone_games), ("weaker clone", size.clone_games // _WEAKER))
        ):
            plain: dict[str, Any] = {"rounds": 0, "hints": False, "variety": 0 if campus.seating else None}
            trained = train(
                game, preset=preset, games=count, device=device, out=folder.path / slug(name), **plain, **run
            )
            nets[name], seconds = load_weights(campus.game, trained.weights), seconds + trained.seconds
        for number, (name, net) in enumerate(nets.items()):
            # Its own copy, which no training touches. Its name owes nothing to the run's, which may change.
            (path := folder.path / "nets" / f"net{number}{SUFFIX}").parent.mkdir(exist_ok=True)
            save_net(path, net)
            digest = sha256_of(path)
            for search, share in _rungs(size.sims, () if number else mixes):
                label = search if share is None else f"{search},mix={share:g}"
                campus.shown.say(f"{name}, as {label}")
                where = folder.path / f"net{number}-{slug(label)}"
                # The tree is the CPU's, so all rungs are.
                played = match(
                    game,
                    agent(label, evaluator=path),
                    "rules",
                    games=size.games,
                    device="cpu",
                    out=where,
                    **run,
                )
                if sha256_of(path) != digest:
                    raise RunError(f"{path} changed while it was being played.")
                rungs.append(Rung(name, digest, search, share, played.games, played.judged))
                seconds += played.seconds
        return SearchLadderResult(
            campus.game.name, campus.decks, played.judged_by, tuple(rungs), seconds, folder.path
        ).write_files()
