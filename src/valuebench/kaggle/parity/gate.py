"""Plays or replays a run's games, shard by shard, and checks our engine against each."""

import gc
from dataclasses import asdict, dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from random import Random
from typing import Final

import numpy as np

from valuebench.deferred import orjson
from valuebench.engine.compiler import Engine, engine_for
from valuebench.engine.layout import Records, zeros
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import Deck
from valuebench.games.ptcg.decks.generator import Pairing, pairing_led_by
from valuebench.kaggle.parity.apart import Aborted, call_apart
from valuebench.kaggle.parity.coverage import Marks, no_marks
from valuebench.kaggle.parity.drivers import DRIVERS
from valuebench.kaggle.parity.lockstep import lockstep
from valuebench.kaggle.parity.recording import record
from valuebench.kaggle.parity.steering import promising_pairings
from valuebench.kaggle.parity.trace import Trace, load_trace
from valuebench.runs.executor import Executor, Maker
from valuebench.runs.folder import Shard

STAGE: Final = "games"
SHARD_GAMES: Final = 25
ROUND_SHARDS: Final = 160
_STEERED_EVERY: Final = 4  # After the first round, one shard in this many is steered.
_GAMES_A_PAIRING: Final = 5  # In a steered shard.


@dataclass(frozen=True)
class EveryPairing:
    decks: list[Deck]

    def lists(self, game: int, rng: Random) -> Pairing:
        size = len(self.decks)
        return self.decks[game % size].cards, self.decks[(game + game // size) % size].cards


@dataclass(frozen=True)
class Generated:
    """New decks for each game. Each of `cards` in turn leads one, and others of the pool fill both."""

    cards: tuple[int, ...]

    def lists(self, game: int, rng: Random) -> Pairing:
        return pairing_led_by(self.cards[game % len(self.cards)], rng)

    def blanks(self, batch: int, size: int, rng: Random) -> Records:
        """Return blank states for `size` games on our engine alone."""
        blanks = zeros(GAME.state, size)
        lists = [self.lists(batch * size + each, rng) for each in range(size)]
        blanks["cards"]["id"] = np.reshape(lists, (size, -1))
        return blanks


@dataclass(frozen=True)
class Steered:
    """The decks that steering chose for one shard."""

    pairings: list[Pairing]

    def lists(self, game: int, rng: Random) -> Pairing:
        return self.pairings[game % SHARD_GAMES // _GAMES_A_PAIRING]


@dataclass(frozen=True)
class FreshGames:
    """New games, played on the official engine."""

    decks: EveryPairing | Generated | Steered
    count: int
    seed: int
    keep_in: Path | None = None
    most_decisions: int = 3000

    def trace(self, game: int) -> Trace:
        rng = Random(f"{self.seed} {game}")
        lists, drivers = self.decks.lists(game, rng), rng.choices(list(DRIVERS.values()), k=2)
        trace = Trace.of(call_apart(record, lists, drivers, rng, self.most_decisions))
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


def check_games(engine: Engine, source: Source, games: range, *, features: bool = False) -> Shard:
    covered, met, rows = no_marks(), no_marks(), []
    for game in games:
        try:
            trace = source.trace(game)
        except Aborted:
            rows.append({"game": game, "cards": [], "decisions": 0, "aborted": True})
            continue
        verdict = lockstep(engine, trace, features=features)
        row = {"game": game, "cards": sorted(set(trace.ids)), "decisions": verdict.decisions}
        met |= verdict.marks
        if verdict.divergence:
            small = trace.up_to(verdict.divergence.decision).to_json().decode()
            row |= {"divergence": asdict(verdict.divergence), "trace": small}
        elif verdict.is_finished or trace.is_excerpt:
            covered |= verdict.marks
        else:
            row["skipped"] = True
        rows.append(row)
    return {"games": np.frombuffer(orjson.dumps(rows), np.uint8), "covered": covered, "met": met}


def _steer(engine: Engine, source: Source, met: Marks, index: int) -> Source:
    is_due = met.any() and index % _STEERED_EVERY == 0
    if not (is_due and isinstance(source, FreshGames) and isinstance(source.decks, Generated)):
        return source
    pairings = promising_pairings(engine, met, source.decks.cards, Random(f"{source.seed} shard {index}"))
    return replace(source, decks=Steered(pairings))


def check_shard(source: Source, met: Marks, features: bool, index: int) -> Shard:
    """Check one shard's games, in a worker process. `met` has the marks of the earlier rounds."""
    engine = engine_for(GAME)
    gc.disable()  # Parsed frames hold no cycles, and looking for some would take as long as all the rest.
    games = range(source.count)[index * SHARD_GAMES : (index + 1) * SHARD_GAMES]
    return check_games(engine, _steer(engine, source, met, index), games, features=features)


def check_all(executor: Executor, source: Source, *, features: bool = False) -> None:
    met, read = no_marks(), 0

    def maker_after(shards: int) -> Maker:
        nonlocal met, read
        for shard in executor.folder.read_shards(STAGE, shards, first=read):
            met = met | shard["met"]
        read = shards
        return partial(check_shard, source, met, features)

    title = f"Comparing {source.count:,} games"
    executor.complete_in_rounds(STAGE, title, shard_count(source), ROUND_SHARDS, maker_after)
