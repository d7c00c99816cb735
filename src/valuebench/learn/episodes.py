"""Kaggle's episodes as a dataset: every choice that their players made, and how the games ended."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Final

import numpy as np

from valuebench.engine.compiler import Engine
from valuebench.engine.contract import ORACLE
from valuebench.engine.layout import join, take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, NONE, SEATS
from valuebench.kaggle.episodes.corpus import Corpus
from valuebench.kaggle.formats.stepper import actions_for, official_order
from valuebench.learn.records import Recorder, were_chosen
from valuebench.runs.folder import Shard
from valuebench.search.moves import list_moves

if TYPE_CHECKING:
    from valuebench.learn.school import School
    from valuebench.learn.training import Datasets

_SHARD_GAMES: Final = 64
_HELD_OUT: Final = 10  # One game in so many.
_POSITION_GAP: Final = 8  # Prompts, beside each turn's first.


@dataclass(frozen=True)
class Recorded:
    engine: Engine
    corpus: Corpus
    games: list[int]

    @property
    def shards(self) -> int:
        return ceil(len(self.games) / _SHARD_GAMES)

    def play_shard(self, index: int) -> Shard:
        games = self.games[index * _SHARD_GAMES :][:_SHARD_GAMES]
        plays, recorder = [self.corpus.plays[game] for game in games], Recorder([ORACLE])
        parts = [
            self.corpus.states(game)[: len(play.choices)] for game, play in zip(games, plays, strict=True)
        ]
        owners = np.repeat(np.arange(len(games)), [len(part) for part in parts])
        rows = np.arange(len(owners))
        batch = CompiledGames.resume(self.engine, take(join(parts), rows), rows, rows)
        is_noted = (np.diff(batch.locate(rows)[0], prepend=0) != 0) | (rows % _POSITION_GAP == 0)
        recorder.add_positions(batch, rows[is_noted], owners[is_noted])
        answers = zip(
            batch.states["prompt"],
            (picks for play in plays for picks in play.choices),
            batch.observe(rows)[1],
            strict=True,
        )
        runs = [actions_for(prompt, picks, official_order(mask)) for prompt, picks, mask in answers]
        lengths, done = np.array([len(run) for run in runs]), 0
        while len(rows := rows[lengths[rows] > done]):
            actions = np.array([runs[row][done] for row in rows])
            moves = list_moves(batch, rows, rows)
            recorder.add_choices(batch, rows, moves, owners[rows], chosen=were_chosen(moves, actions))
            done += 1
            batch.step(rows[lengths[rows] > done], actions[lengths[rows] > done])
        results = np.array([play.result for play in plays])[:, None]
        returns = np.where(results == np.arange(SEATS), 1.0, -1.0) * (results != DRAWN_GAME)
        return recorder.shard(returns, results[:, 0] != NONE)


def record_corpus(school: "School", corpus: Corpus) -> "Datasets":
    def recorded(stage: str, title: str, is_held_out: bool) -> list[Path]:
        games = [game for game in range(len(corpus.games)) if (game % _HELD_OUT == 1) == is_held_out]
        return school.dataset(stage, title, Recorded(school.simulator.engine, corpus, games), in_python=False)

    return recorded("teacher", "Recording the episodes", False), recorded(
        "held-out", "And those to hold out", True
    )
