"""What a run measures, how much it plays, and where each of its random numbers comes from."""

from dataclasses import dataclass
from enum import IntEnum
from math import ceil

from numpy.typing import ArrayLike

from valuebench.engine.batch import Ints
from valuebench.engine.compiler import Engine
from valuebench.engine.policy import RANDOM, Policy
from valuebench.engine.random import derive_keys
from valuebench.measure.positions import Positions

PROTOCOL = 1  # Raise it when the same settings would give other shards.
DEEP_REPLAYS = 200
CHANCE_REPLAYS = 2
_DEEP_SNAPSHOTS = 1500
_MAX_DEEP_SHARE = 0.25
_MIN_SHARD_PLAYOUTS = 2**14
_SHARD_STEPS = 2**21


class Stream(IntEnum):
    GAME_CHANCE = 0
    GAME_POLICY = 1
    SAMPLING = 2
    DEPTH = 3
    REPLAY_CHANCE = 4
    REPLAY_POLICY = 5


@dataclass(frozen=True)
class Subject:
    """A ceiling belongs to a game, a policy and a set of positions."""

    engine: Engine
    policy: Policy
    positions: Positions
    seat: int
    discount: float
    seed: int

    @property
    def exact_posterior(self) -> bool:
        return self.engine.game.exact_under_random_play and self.policy is RANDOM


def usual_player_replays(replays: int) -> int:
    """The bound on the oracle gain tightens with them, up to about here."""
    return min(3 * replays, 64)


@dataclass(frozen=True)
class Plan:
    subject: Subject
    games: int
    snapshots: int  # A game, at most.
    replays: int  # A snapshot, like the next.
    player_replays: int
    is_pilot: bool = False  # A pilot has its own random numbers, and oracle replays only.

    @property
    def stage(self) -> str:
        return "pilot" if self.is_pilot else "main"

    @property
    def chance_replays(self) -> int:
        return 0 if self.is_pilot else CHANCE_REPLAYS

    @property
    def deep_share(self) -> float:
        """The chance that a snapshot is given DEEP_REPLAYS, for the direct bracket on accuracy."""
        if self.is_pilot or self.replays >= DEEP_REPLAYS or not self.subject.engine.game.outcomes:
            return 0.0
        return min(_MAX_DEEP_SHARE, _DEEP_SNAPSHOTS / (self.games * self.snapshots))

    @property
    def games_per_shard(self) -> int:
        """Shards of short games hold more playouts. The number of workers plays no part."""
        playouts = max(_MIN_SHARD_PLAYOUTS, _SHARD_STEPS // self.subject.engine.game.max_steps)
        each = self.replays + self.player_replays + self.chance_replays + self.deep_share * 2 * DEEP_REPLAYS
        return ceil(playouts / (self.snapshots * each))

    @property
    def shards(self) -> int:
        return ceil(self.games / self.games_per_shard)

    def keys(self, stream: Stream, *path: ArrayLike) -> Ints:
        return derive_keys(self.subject.seed, int(self.is_pilot), stream, *path)
