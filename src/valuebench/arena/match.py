"""One agent against another, in rounds: each round plays the same seed once for each of the agent's seats."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records
from valuebench.engine.playouts import Playouts, play_out
from valuebench.engine.policy import Policy
from valuebench.engine.random import derive_keys
from valuebench.errors import GameError, naming_games
from valuebench.runs.folder import Shard
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import mean_estimate, score_estimate

PROTOCOL: Final = 1
_SHARD_ROUNDS: Final = 1024


@dataclass(frozen=True)
class Tally:
    """From the first agent's side. A win is a return above zero."""

    games: int
    wins: int
    draws: int
    losses: int
    capped: int  # Stopped at the length cap, and not scored.
    score: Estimate  # A draw counts half.
    mean_return: Estimate | None
    decisions: int


@dataclass(frozen=True)
class Match:
    engine: Engine
    agent: Policy
    rival: Policy  # In every other seat.
    games: int
    seed: int
    blanks: list[Records]  # For each seat of the agent's, the states that the rounds take in turn.

    @property
    def shards(self) -> int:
        return ceil(self.games / self.engine.game.seats / _SHARD_ROUNDS)

    def play_shard(self, index: int) -> Shard:
        seats, played = self.engine.game.seats, []
        for seat, blanks in enumerate(self.blanks):
            rounds = np.arange(index * _SHARD_ROUNDS, (index + 1) * _SHARD_ROUNDS)
            rounds = rounds[rounds * seats + seat < self.games]
            order = np.argsort(
                derive_keys(self.seed, 2, np.arange(len(blanks)))
            )  # For a match that ends early.
            keys = (derive_keys(self.seed, stream, rounds) for stream in range(2))
            with naming_games(lambda row, games=rounds * seats + seat: f"game {games[row]}"):  # type: ignore[misc]
                started = Playouts(blanks, order[rounds % len(blanks)], lane.START, *keys)
                lineup = [self.agent if each == seat else self.rival for each in range(seats)]
                lanes = play_out(self.engine, started, lineup, seat=seat)
            played.append(
                (rounds % _SHARD_ROUNDS, lanes["total"], lanes["status"] == lane.CAPPED, lanes["prompts"])
            )
        columns = map(np.concatenate, zip(*played, strict=True))
        return dict(zip(("round", "return", "capped", "decisions"), columns, strict=True))


def tally(shards: Iterable[Shard]) -> Tally:
    signs, rounds, capped, decisions = np.zeros(3, np.int64), [], 0, 0
    for shard in shards:
        scored = ~shard["capped"]
        returns, group = shard["return"][scored], shard["round"][scored]
        signs += np.bincount(np.sign(returns).astype(np.int64) + 1, minlength=3)
        sums = np.array(
            [np.bincount(group, weights) for weights in (None, (np.sign(returns) + 1) / 2, returns)]
        )
        rounds.append(sums[:, sums[0] > 0])
        capped, decisions = capped + int((~scored).sum()), decisions + int(shard["decisions"].sum())
    if not signs.any():
        raise GameError(f"None of the {capped:,} games ended. Does a policy loop?")
    counts, scores, returns = np.hstack(rounds)
    losses, draws, wins = signs.tolist()
    score, mean_return = score_estimate(scores, counts), mean_estimate(returns, counts)
    return Tally(wins + draws + losses + capped, wins, draws, losses, capped, score, mean_return, decisions)
