"""What a run measures, how much it plays, and where each of its random numbers comes from."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from math import ceil, floor, log, log2

from numpy.typing import ArrayLike

from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints, States, Traits
from valuebench.envs.lineup import sides_of
from valuebench.envs.simulator import Simulator
from valuebench.measure.positions import Positions

PROTOCOL = 1  # Raise it when the same settings would give other shards.
DEEP_REPLAYS = 200
CHANCE_REPLAYS = 2
_DEEP_SNAPSHOTS = 1500
_MAX_DEEP_SHARE = 0.1
_NEGLIGIBLE_WEIGHT = 0.001
_USUAL_SECONDS = 120
_USUAL_SNAPSHOTS = 3
_FEWEST_USUAL_GAMES, _MOST_USUAL_GAMES = 200, 4000
TWIN_REPLAYS = 48
_TWIN_SNAPSHOTS = 3000
_TWIN_SHARD_SNAPSHOTS = 375
_FEWEST_USUAL_STEPS, _MOST_USUAL_STEPS = 128, 1024
_RUN_GAMES_FOR_A_STEP = 3  # A smaller run's sampling error would hide what more steps add.
_GAMES_A_STEP, _GAMES_A_WEIGHED_STEP = 2 / 3, 4 / 3  # A step's cost, without likelihoods and with them.


class Stream(IntEnum):
    """The independent streams of random numbers under a run's seed."""

    GAME_CHANCE = 0
    GAME_POLICY = 1
    SAMPLING = 2
    DEPTH = 3
    REPLAY_CHANCE = 4
    REPLAY_POLICY = 5
    PROPOSALS = 6


@dataclass(frozen=True)
class ReplaySetup:
    """What a ceiling is measured on: a game, a policy and a set of positions."""

    simulator: Simulator
    positions: Positions
    typical_decisions: int  # Per game.
    seat: int = 0
    discount: float = 1.0
    seed: int = 0
    bracket_only: bool = False  # Give a bracket even where the posterior could be sampled exactly.
    metropolis_steps: int = 0
    # For games that others played, it maps a game's number to its state at each prompt of any seat.
    recorded: Callable[[int], States] | None = None
    truncation: str = "end"  # Or "continue", where replays run past a time limit.
    # For recorded games, the first game of each one's match. A match's games share their decks.
    first_games: Ints | None = None

    @property
    def traits(self) -> Traits:
        return self.simulator.traits

    @property
    def samples_posterior(self) -> bool:
        """Whether player replays take their hidden cards from `HistorySampler`, not from the resampler."""
        is_needed = not (self.bracket_only or self.simulator.exact_posterior or self.recorded)
        return self.simulator.env.has_independent_proposals and is_needed

    @property
    def exact_posterior(self) -> bool:
        return self.samples_posterior or (self.simulator.exact_posterior and not self.bracket_only)

    @property
    def has_twins(self) -> bool:
        is_needed = self.metropolis_steps > 0 and not (self.exact_posterior or self.recorded)
        return self.simulator.env.can_perturb and is_needed


def horizon_for(discount: float) -> int:
    """Return the number of decisions after which under 0.1% of the return's weight is left."""
    return floor(log(_NEGLIGIBLE_WEIGHT) / log(discount)) + 1


def player_replays_for(replays: int, given: int | None) -> int:
    """Return the given number or the default, beyond which the bound on the gain tightens little."""
    return min(3 * replays, 64) if given is None else given


@dataclass(frozen=True)
class Plan:
    """A setup with the numbers of games, snapshots and replays to play."""

    setup: ReplaySetup
    games: int
    snapshots: int  # The most per game.
    replays: int  # Per snapshot, like `player_replays`.
    player_replays: int
    is_pilot: bool = False  # A pilot has its own random numbers, and oracle replays only.
    has_deep: bool = True  # Whether some snapshots get DEEP_REPLAYS, which do little for the ceiling.

    @property
    def stage(self) -> str:
        return "pilot" if self.is_pilot else "main"

    @property
    def chance_replays(self) -> int:
        return 0 if self.is_pilot else CHANCE_REPLAYS

    @property
    def deep_share(self) -> float:
        """The chance that a snapshot is given DEEP_REPLAYS, for the direct bracket on accuracy."""
        if not (self.has_deep and self.replays < DEEP_REPLAYS and self.setup.traits.outcomes):
            return 0.0
        return min(_MAX_DEEP_SHARE, _DEEP_SNAPSHOTS / (self.games * self.snapshots))

    @property
    def playouts_per_game(self) -> float:
        deep = self.deep_share * DEEP_REPLAYS * (2 if self.player_replays else 1)
        return self.snapshots * (self.replays + self.player_replays + self.chance_replays + deep)

    @property
    def games_per_shard(self) -> int:
        """The games in a second's work, or in a few. The number of workers plays no part."""
        simulator, env = self.setup.simulator, self.setup.simulator.env
        playouts = env.shard_seconds * simulator.decisions_per_second / self.setup.typical_decisions
        return max(ceil(playouts / self.playouts_per_game), env.least_games_per_shard)

    @property
    def twin_games(self) -> list[range]:
        """The shards of games whose snapshots get twins: a quarter of all, which is a random sample."""
        if not (self.setup.has_twins and self.player_replays):
            return []
        games = min(ceil(self.games / 4), ceil(_TWIN_SNAPSHOTS / self.snapshots))
        each = ceil(_TWIN_SHARD_SNAPSHOTS / self.snapshots)
        return [range(first, min(first + each, games)) for first in range(0, games, each)]

    @property
    def twin_shards(self) -> range:
        """The numbers of the twins' shards. They are few and long, so going first keeps no worker waiting."""
        # In release 0.1.0 `ptcg` had no twins, and the shards that its runs stored keep their numbers.
        first = self.shards - len(self.twin_games) if self.setup.traits.name == "ptcg" else 0
        return range(first, first + len(self.twin_games))

    @property
    def main_shards(self) -> range:
        first = 0 if self.twin_shards.start else len(self.twin_games)
        return range(first, first + self.shards - len(self.twin_games))

    @property
    def shards(self) -> int:
        return len(self.twin_games) + ceil(self.games / self.games_per_shard)

    def keys(self, stream: Stream, *path: ArrayLike) -> Ints:
        return derive_keys(self.setup.seed, int(self.is_pilot), stream, *path)


def snapshots_for_recorded(games: int) -> int:
    """Return the snapshots per game at which a fixed set of games gives as many as a usual run."""
    return max(_USUAL_SNAPSHOTS, ceil(_MOST_USUAL_GAMES * _USUAL_SNAPSHOTS / games))


def usual_steps(plan: Plan) -> int:
    """Return the Metropolis chain's length. A longer one pays where the run is large and a step is cheap."""
    setup = plan.setup
    by_likelihood = sides_of(setup.simulator.policy)[-1].offers_likelihoods
    step = _GAMES_A_WEIGHED_STEP if by_likelihood else _GAMES_A_STEP
    decisions = _TWIN_SNAPSHOTS * setup.typical_decisions * step
    steps = min(
        plan.games / _RUN_GAMES_FOR_A_STEP, _USUAL_SECONDS * setup.simulator.decisions_per_second / decisions
    )
    return min(max(_FEWEST_USUAL_STEPS, 1 << max(0, floor(log2(steps)))), _MOST_USUAL_STEPS)


def usual_plan(
    setup: ReplaySetup,
    games: int | None,
    snapshots: int | None,
    replays: int | None,
    player_replays: int | None,
) -> Plan:
    """Fill in the sizes that are not given. A slow game gets smaller ones, so that it too takes minutes."""

    def sized(games: int, snapshots: int, replays: int) -> Plan:
        return Plan(setup, games, snapshots, replays, player_replays_for(replays, player_replays))

    def affordable_games(replays: int) -> float:
        playouts = _USUAL_SECONDS * setup.simulator.decisions_per_second / setup.typical_decisions
        return playouts / sized(_MOST_USUAL_GAMES, _USUAL_SNAPSHOTS, replays).playouts_per_game

    usual_replays = 16 if affordable_games(16) >= _MOST_USUAL_GAMES else 8
    affordable = int(round(affordable_games(usual_replays), -2))
    usual_games = min(max(affordable, _FEWEST_USUAL_GAMES), _MOST_USUAL_GAMES)
    return sized(games or usual_games, snapshots or _USUAL_SNAPSHOTS, replays or usual_replays)
