"""Reads the `episodes` option, which takes positions from Kaggle's episodes in place of new games."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from valuebench.api.config.shared import RunOptions
from valuebench.api.decks import as_sources, has_decks
from valuebench.api.names import load_engine, load_game
from valuebench.api.options import worker_count
from valuebench.errors import ValuebenchError
from valuebench.runs.folder import open_preliminary_run

if TYPE_CHECKING:
    from valuebench.kaggle.episodes.corpus import Corpus


def corpus_for(
    game: Any, source: str | Path, config: RunOptions, decks: Any = (), precision: float | None = None
) -> "Corpus":
    """Follow the episodes in `source` on our engine. That work is kept in the run's folder."""
    if not has_decks(game):
        raise ValuebenchError("--episodes is for ptcg only.")
    if as_sources(decks) or precision is not None:
        raise ValuebenchError("--episodes fixes the games and their decks. Leave out --deck and --precision.")
    from valuebench.kaggle.episodes.corpus import episode_files, load_corpus

    paths = episode_files(Path(source))
    with open_preliminary_run(config.out_path, "episodes", Path(source)) as folder:
        load_engine(load_game("ptcg"), config.shown)
        return load_corpus(paths, folder, worker_count(config.workers), config.shown)
