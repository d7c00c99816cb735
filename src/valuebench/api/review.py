"""A Kaggle episode of the Pokémon TCG, reviewed."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from valuebench.api.devices import check_cpu_only
from valuebench.api.names import load_engine
from valuebench.api.options import whole_number, worker_count
from valuebench.api.result import Reported
from valuebench.engine.random import KEY_LIMIT
from valuebench.engine.sources import source_digest
from valuebench.episodes.following import follow
from valuebench.episodes.playouts import Playouts
from valuebench.episodes.reading import read_episode
from valuebench.episodes.review import PROTOCOL, Review, review_episode
from valuebench.files import sha256_of, slug
from valuebench.games.ptcg import GAME
from valuebench.report.data import FORMAT
from valuebench.report.page import Page
from valuebench.report.review import notes, review_page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

MAX_REPLAYS = 20_000
MAX_TOP = 50


@dataclass(frozen=True, repr=False)
class ReviewResult(Reported, Review):
    """The figures as attributes, such as `result.games[0].split.luck` and `result.costliest`."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return review_page(self)

    def _fields(self) -> dict[str, Any]:
        fields = {name: value for name, value in asdict(self).items() if name not in ("seconds", "out")}
        return {"format": FORMAT, **fields, "notes": notes(self)}


def review(
    episode: str | Path,
    *,
    replays: int = 1000,
    top: int = 3,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> ReviewResult:
    """Estimates the win probability at each decision of an episode, from `replays` replays under `rules`.

    Splits its swings into luck and choices, and names each seat's `top` costliest decisions. A game that
    leaves our rules is reviewed up to there. docs/review.md says what the figures mean.
    """
    check_cpu_only(device, "review")
    replays, top = whole_number("replays", replays, 2, MAX_REPLAYS), whole_number("top", top, 0, MAX_TOP)
    seed, workers = whole_number("seed", seed, 0, KEY_LIMIT - 1), worker_count(workers)
    path, shown = Path(episode), Progress(shown=progress)
    recorded = read_episode(path)
    engine = load_engine(GAME, shown)
    games = follow(engine, recorded)
    settings = {
        "episode_sha256": sha256_of(path),
        "build": hashlib.sha256(source_digest(GAME).encode() + engine.tables.tobytes()).hexdigest()[:16],
        "protocol": PROTOCOL,
        "replays": replays,
        "top": top,
        "seed": seed,
    }
    with open_run(Path(out) if out else None, "review", slug(path.stem), settings) as folder:
        playouts = Playouts(engine, Executor(folder, workers, shown), seed)
        found = review_episode(recorded, games, playouts, replays, top)
        return ReviewResult(**vars(found), seconds=folder.seconds, out=folder.path).write_files()
