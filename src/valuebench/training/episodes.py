"""Kaggle's episodes as a dataset: every choice that their players made, and how the games ended."""

from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Final

import numpy as np

from valuebench.engine.compiler import Engine
from valuebench.engine.contract import ORACLE
from valuebench.engine.layout import join, take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, NONE, SEATS
from valuebench.kaggle.episodes.corpus import Corpus
from valuebench.kaggle.formats.stepper import actions_for, official_order
from valuebench.nets.features import FeatureMap
from valuebench.nets.inference import CompiledNetwork
from valuebench.runs.folder import Shard
from valuebench.training.collector import Collector, seen_by
from valuebench.training.context import Context
from valuebench.training.dataset import Datasets, without_unended

_SHARD_GAMES: Final = 64
_HELD_OUT: Final = 10  # One game in so many.


@dataclass(frozen=True)
class Recorded:
    engine: Engine
    features: FeatureMap
    corpus: Corpus
    games: list[int]
    holds_the_gil = False

    @property
    def shards(self) -> int:
        return ceil(len(self.games) / _SHARD_GAMES)

    def play_shard(self, index: int) -> Shard:
        numbers, features = self.games[index * _SHARD_GAMES :][:_SHARD_GAMES], self.features
        plays = [self.corpus.plays[game] for game in numbers]
        parts = [
            self.corpus.states(game)[: len(play.choices)] for game, play in zip(numbers, plays, strict=True)
        ]
        owners = np.repeat(np.arange(len(numbers)), [len(part) for part in parts])
        # Each prompt is answered in a lane of its own.
        rows = np.arange(len(owners))
        games = CompiledGames.resume(self.engine, take(join(parts), rows), rows, rows)
        choices = (picks for play in plays for picks in play.choices)
        answers = zip(games.states["prompt"], choices, games.legal(rows), strict=True)
        runs = [actions_for(prompt, picks, official_order(mask)) for prompt, picks, mask in answers]
        collector = Collector(games, CompiledNetwork.recorder(features), with_forced=True, keeps_states=True)
        lengths, done = np.array([len(run) for run in runs]), 0
        while len(rows := rows[lengths[rows] > done]):
            collector.step(rows, np.array([runs[row][done] for row in rows]))
            done += 1
        played = seen_by(CompiledNetwork.recorder(features, ORACLE), self.engine, collector.trajectories())
        results, owners = np.array([play.result for play in plays])[:, None], owners[played.games]
        returns = np.where(results == np.arange(SEATS), 1.0, -1.0) * (results != DRAWN_GAME)
        by_game = {
            "returns": returns,
            "capped": results[:, 0] == NONE,
            "actions": np.bincount(owners, minlength=len(plays)),
        }
        return without_unended(
            replace(played, games=owners, return_to_go=returns[owners], states=None, **by_game)
        ).to_shard()


def record_corpus(context: Context, corpus: Corpus) -> Datasets:
    def recorded(stage: str, title: str, is_held_out: bool) -> list[Path]:
        games = [game for game in range(len(corpus.games)) if (game % _HELD_OUT == 1) == is_held_out]
        return context.dataset(
            stage, title, Recorded(context.simulator.engine, context.features, corpus, games)
        )

    return recorded("teacher", "Recording the episodes", False), recorded(
        "held-out", "And those to hold out", True
    )
