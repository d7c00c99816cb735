"""Plays or replays a run's games, shard by shard, and holds our engine to each."""

import gc
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import ceil
from pathlib import Path
from random import Random
from typing import Final

import numpy as np
import orjson

from valuebench.certify.drivers import DRIVERS
from valuebench.certify.lockstep import lockstep
from valuebench.certify.recording import record
from valuebench.certify.trace import Trace, load_trace
from valuebench.engine.compiler import Engine, engine_for
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import Deck
from valuebench.games.ptcg.decks.generator import scripted_cards, whole_pool
from valuebench.games.ptcg.tables import MAX_OPS, MAX_PASSIVES
from valuebench.runs.folder import Shard

SHARD_GAMES: Final = 25


@dataclass(frozen=True)
class EveryPairing:
    decks: list[Deck]

    def lists(self, game: int, rng: Random) -> tuple[Sequence[int], Sequence[int]]:
        size = len(self.decks)
        return self.decks[game % size].cards, self.decks[(game + game // size) % size].cards


@dataclass(frozen=True)
class Generated:
    """New decks for each game. Each of `cards` in turn leads one, and others of the pool fill both."""

    cards: tuple[int, ...]

    def lists(self, game: int, rng: Random) -> tuple[Sequence[int], Sequence[int]]:
        led = [self.cards[game % len(self.cards)], *rng.sample(scripted_cards(), 2)]
        pair = whole_pool().pair(rng, led, rng.sample(scripted_cards(), 3))
        return pair if rng.random() < 0.5 else pair[::-1]


@dataclass(frozen=True)
class FreshGames:
    """Games on the official engine."""

    decks: EveryPairing | Generated
    count: int
    seed: int
    keep_in: Path | None = None

    def trace(self, game: int) -> Trace:
        rng = Random(f"{self.seed} {game}")
        trace = Trace.of(record(*self.decks.lists(game, rng), rng.choices(list(DRIVERS.values()), k=2), rng))
        if self.keep_in:
            trace.save_by_content(self.keep_in)
        return trace


@dataclass(frozen=True)
class RecordedGames:
    paths: list[Path]

    @property
    def count(self) -> int:
        return len(self.paths)

    def trace(self, game: int) -> Trace:
        return load_trace(self.paths[game])


Source = FreshGames | RecordedGames


def shard_count(source: Source) -> int:
    return ceil(source.count / SHARD_GAMES)


def check_games(engine: Engine, source: Source, games: range) -> Shard:
    ran, applied, rows = np.zeros(MAX_OPS, np.int8), np.zeros(MAX_PASSIVES, np.int8), []
    for game in games:
        trace = source.trace(game)
        verdict = lockstep(engine, trace)
        row = {"game": game, "cards": sorted(set(trace.ids)), "decisions": verdict.decisions}
        if verdict.divergence:
            small = trace.up_to(verdict.divergence.decision).to_json().decode()
            row |= {"divergence": asdict(verdict.divergence), "trace": small}
        elif verdict.is_finished or trace.is_excerpt:
            ran, applied = ran | verdict.ran, applied | verdict.applied
        else:
            row["skipped"] = True
        rows.append(row)
    return {"games": np.frombuffer(orjson.dumps(rows), np.uint8), "ran": ran, "applied": applied}


def check_shard(source: Source, index: int) -> Shard:
    """For a worker process of its own."""
    engine = engine_for(GAME)
    gc.disable()  # Parsed frames hold no cycles, and looking for some would take as long as all the rest.
    return check_games(engine, source, range(source.count)[index * SHARD_GAMES : (index + 1) * SHARD_GAMES])
