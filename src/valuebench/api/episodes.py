"""The `episodes` option: positions from Kaggle's episodes, in place of new games."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from valuebench.api.decks import as_sources
from valuebench.api.names import load_engine, load_game
from valuebench.errors import ValuebenchError
from valuebench.runs.folder import open_groundwork
from valuebench.runs.progress import Progress

if TYPE_CHECKING:
    from valuebench.episodes.corpus import Corpus


def corpus_for(
    game: Any,
    source: Path,
    decks: Any,
    precision: float | None,
    out: str | Path | None,
    workers: int,
    progress: Progress,
) -> "Corpus":
    if str(getattr(game, "name", game)).lower() != "ptcg":
        raise ValuebenchError("--episodes is for ptcg only.")
    if as_sources(decks) or precision is not None:
        raise ValuebenchError("--episodes fixes the games and their decks. Leave out --deck and --precision.")
    from valuebench.episodes.corpus import episode_files, load_corpus

    paths = episode_files(source)
    with open_groundwork(Path(out) if out else None, "episodes", source) as folder:
        load_engine(load_game("ptcg"), progress)
        return load_corpus(paths, folder, workers, progress)
