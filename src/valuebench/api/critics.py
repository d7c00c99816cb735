"""Trains critics, and holds them against the ceiling on its own positions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.ceiling import ceiling
from valuebench.api.decks import as_sources
from valuebench.api.result import Reported
from valuebench.api.schooling import MAX_GAMES, Campus, need_pytorch, sized
from valuebench.api.weights import load_critic, weights_name
from valuebench.learn.findings import Critics
from valuebench.learn.lessons import Teaching
from valuebench.learn.presets import ABLATION, CROSS_VALIDATION
from valuebench.report.critics import critics_page
from valuebench.report.page import Page

_FEWEST_GAMES = 96


@dataclass(frozen=True, repr=False)
class CriticsResult(Reported, Critics):
    seconds: float
    out: Path

    def _page(self) -> Page:
        return critics_page(self)


def crossvalidate(
    game: Any = "mahjong",
    *,
    preset: str = "quick",
    games: int | None = None,
    exam_games: int | None = None,
    weights: Any = (),
    decks: Any = (),
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> CriticsResult:
    """Trains an oracle transformer critic and a blind one, and audits them on the ceiling's positions."""
    return _examine("crossvalidate", **locals())


def ablate(
    game: Any = "ptcg",
    *,
    preset: str = "quick",
    games: int | None = None,
    exam_games: int | None = None,
    weights: Any = (),
    decks: Any = (),
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> CriticsResult:
    """Varies a critic's data, capacity, information and targets. The critics of `weights` are scored too."""
    return _examine("ablate", **locals())


def _examine(
    command: str,
    game: Any,
    preset: str,
    games: int | None,
    exam_games: int | None,
    weights: Any,
    decks: Any,
    out: str | Path | None,
    **run: Any,
) -> CriticsResult:
    size = sized(
        ABLATION if command == "ablate" else CROSS_VALIDATION,
        preset,
        games=(games, _FEWEST_GAMES, MAX_GAMES),
        exam_games=(exam_games, _FEWEST_GAMES, MAX_GAMES),
    )
    need_pytorch()
    campus = Campus(game, None, decks, **run)
    from valuebench.learn import critics
    from valuebench.learn.exam import Exam

    others = {weights_name(each): load_critic(campus.game, each) for each in as_sources(weights)}
    with campus.open(command, size._asdict() | Teaching()._asdict(), out) as school:
        measured = ceiling(
            game,
            games=size.exam_games,
            decks=decks,
            save_snapshots=True,
            out=school.folder.path / "ceiling",
            **run,
        )
        experiment = critics.ablate if command == "ablate" else critics.cross_validate
        found = experiment(school, Exam(school, measured.table), size, others, campus.decks)
        seconds = school.folder.seconds + measured.seconds
        return CriticsResult(**vars(found), seconds=seconds, out=school.folder.path).write_files()
