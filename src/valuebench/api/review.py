"""`review` analyses a Kaggle episode of the Pokémon TCG."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from valuebench.api.config.base import command
from valuebench.api.config.ptcg import ReviewConfig
from valuebench.api.devices import check_cpu_only
from valuebench.api.names import load_engine
from valuebench.api.options import worker_count
from valuebench.api.result import Reported
from valuebench.files import sha256_of, slug
from valuebench.games.ptcg import GAME
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.playouts import Playouts
from valuebench.kaggle.episodes.reading import read_episode
from valuebench.kaggle.episodes.review import PROTOCOL, Review, review_episode
from valuebench.kaggle.parity.sources import build_digest
from valuebench.report.data import FORMAT
from valuebench.report.page import Page
from valuebench.report.review import notes, review_page
from valuebench.runs.executor import Executor


@dataclass(frozen=True, repr=False)
class ReviewResult(Reported, Review):
    """The figures of a review, such as `result.games[0].split.luck` and `result.costliest`."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return review_page(self)

    def _fields(self) -> dict[str, Any]:
        fields = {name: value for name, value in asdict(self).items() if name not in ("seconds", "out")}
        return {"format": FORMAT, **fields, "notes": notes(self)}


@command(ReviewConfig)
def review(config: ReviewConfig) -> ReviewResult:
    """Estimate the win probability at each decision of an episode, by replaying it under `rules`.

    Its swings are split into luck and choices, and each seat's costliest decisions are named. A game that
    leaves our rules is reviewed up to there. docs/guides/review.md says what the figures mean.
    """
    check_cpu_only(config.device, "review")
    path, shown = Path(config.episode), config.shown
    recorded = read_episode(path)
    engine = load_engine(GAME, shown)
    games = follow(engine, recorded)
    settings = {
        "episode_sha256": sha256_of(path),
        "build": build_digest(),
        "protocol": PROTOCOL,
    }
    with config.open_run(slug(path.stem), settings) as folder:
        playouts = Playouts(engine, Executor(folder, worker_count(config.workers), shown), config.seed)
        found = review_episode(recorded, games, playouts, config.replays, config.top)
        return ReviewResult(**vars(found), seconds=folder.seconds, out=folder.path).write_files()
