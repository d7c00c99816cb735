"""Plays one agent against another. A round plays one seed in each seat, for common random numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.arena.gain import GainRecorder
from valuebench.arena.luck import LuckMeter
from valuebench.arena.transcripts import transcribe
from valuebench.engine.layout import take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints, States
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Env, Games
from valuebench.envs.simulator import Simulator
from valuebench.errors import naming_games
from valuebench.runs.folder import Shard
from valuebench.search.stepped import SteppedSearch

PROTOCOL: Final = 2
_SHARD_ROUNDS: Final = (8, 1024)
_SEARCH_ROUNDS: Final = 32  # A search that steps from Python needs so many games at once to run well.
_FEWEST_SHARDS: Final = 4  # But a short match should still keep several workers busy.
_SHARD_WORK: Final = 2**17  # A shard's rounds, times the cost of a decision.
_PYTHON_WORK: Final = 2**25  # Divided by a Python game's decisions a second, it gives that cost.
_LUCK_COST: Final = 512  # Measuring luck costs about as much as a decision of this cost would.
_MOST_SHARDS: Final = 20_000
# A GPU is quickest where it returns no states. So of games that it could play, only so many are described.
_DESCRIBED_ROUNDS: Final = 10_240


def keys_of(seed: int, rounds: Ints) -> tuple[Ints, Ints]:
    """Return the rounds' keys for chance and for the policies."""
    return derive_keys(seed, 0, rounds), derive_keys(seed, 1, rounds)


def pairings_of(seed: int, rounds: Ints, count: int) -> Ints:
    """Return each round's pairing. They cycle in a shuffled order, so that an early stop is fair."""
    return np.argsort(derive_keys(seed, 2, np.arange(count)))[rounds % count]


def numbers_in(shard: Shard, seats: int) -> Ints:
    """Return the number of each game in a shard, which holds its rounds once for each seat in turn."""
    rounds = shard["round"]
    numbers: Ints = rounds * seats + (np.diff(rounds, prepend=-1) <= 0).cumsum()
    return numbers


def start_games(
    env: Env,
    seat: int,
    setups: tuple[States, Ints] | None,
    rows: Ints,
    chance_keys: Ints,
    policy_keys: Ints,
    *,
    on_device: bool = False,
) -> Games:
    """Start a game for each of the rows. `setups` are a compiled game's blanks, and each row's index."""
    if setups is None or not isinstance(env, CompiledEnv):
        return env.reset(chance_keys, policy_keys, seat=seat)
    engine, blanks = env.device if on_device else env.engine, take(setups[0], setups[1][rows])
    return CompiledGames.start_from(engine, blanks, chance_keys, policy_keys, seat=seat)


@dataclass(frozen=True)
class Schedule(ABC):
    """Splits a match into shards, whose arrays `round`, `return`, `capped` and `decisions` are [games]."""

    games: int
    seed: int

    @property
    @abstractmethod
    def seats(self) -> int: ...

    @property
    @abstractmethod
    def usual_rounds(self) -> int:
        """The number of rounds in a shard, unless that would make too many shards."""

    @abstractmethod
    def play_shard(self, index: int) -> Shard: ...

    @property
    def shard_rounds(self) -> int:
        return max(self.usual_rounds, ceil(self.games / self.seats / _MOST_SHARDS))

    @property
    def shards(self) -> int:
        return ceil(self.games / self.seats / self.shard_rounds)

    def rounds(self, index: int, seat: int) -> Ints:
        """Return the rounds of shard `index` that have a game with the agent in that seat."""
        rounds = np.arange(index * self.shard_rounds, (index + 1) * self.shard_rounds)
        return rounds[rounds * self.seats + seat < self.games]


@dataclass(frozen=True)
class Match(Schedule):
    """A match between two policies in one environment."""

    agent: Simulator
    rival: Simulator  # It plays in every other seat.
    # For each seat of the agent's, the states that the rounds start from, where the game has such.
    blanks: list[States] | None = None
    replays: int = 0  # How often to replay each move that the rival would not make, for `gain`.
    keeps_actions: bool = False  # Whether the shards hold a `Transcript`. The game must be a compiled one.
    describe: Callable[[States], Shard] | None = None  # It makes more arrays from the games' last states.
    luck: LuckMeter | None = None

    @property
    def seats(self) -> int:
        return self.agent.traits.seats

    @property
    def usual_rounds(self) -> int:
        least, most = _SHARD_ROUNDS
        cost = max(
            self.agent.policy.cost, self.rival.policy.cost, 32 * self.replays, _LUCK_COST * bool(self.luck)
        )
        if self.agent.env.holds_the_gil:
            cost = _PYTHON_WORK // min(self.agent.decisions_per_second, self.rival.decisions_per_second)
        if any(isinstance(each.policy, SteppedSearch) for each in (self.agent, self.rival)):
            least = max(least, min(_SEARCH_ROUNDS, self.games // self.seats // _FEWEST_SHARDS))
        return max(least, min(most, _SHARD_WORK // cost))

    def play_shard(self, index: int) -> Shard:
        played = []
        for seat in range(self.seats):
            rounds = self.rounds(index, seat)
            with naming_games(lambda row, games=rounds * self.seats + seat: f"game {games[row]}"):  # type: ignore[misc]
                played.append(self._play(index, seat, rounds))
        return {name: np.concatenate([each[name] for each in played]) for name in played[0]}

    def _play(self, index: int, seat: int, rounds: Ints) -> Shard:
        """Play the rounds' games in which the agent has that seat."""
        env = self.rival.env if self.agent.env.is_on_gpu else self.agent.env  # Use a GPU only if both do.
        agent, rival, more = self.agent.policy, self.rival.policy, dict[str, NDArray[Any]]()
        if self.replays:
            agent = GainRecorder(self.agent.env, agent, rival, len(rounds), self.replays)
            more["gain"] = agent.gains
        lineup, keys = (
            [agent if each == seat else rival for each in range(self.seats)],
            keys_of(self.seed, rounds),
        )
        setups = (
            (self.blanks[seat], pairings_of(self.seed, rounds, len(self.blanks[seat])))
            if self.blanks
            else None
        )
        is_described = self.keeps_actions or index * self.shard_rounds < _DESCRIBED_ROUNDS
        describe = self.describe if is_described else None
        if self.keeps_actions or describe or self.luck:
            games = start_games(env, seat, setups, np.arange(len(rounds)), *keys, on_device=not self.luck)
            if self.keeps_actions or self.luck:
                transcript = transcribe(games, lineup)
                more |= transcript.as_arrays() if self.keeps_actions else {}
            else:
                games.play(lineup)
            if self.luck:
                agents = [self.agent.policy if each == seat else rival for each in range(self.seats)]
                more |= self.luck.measure(
                    env, agents, seat, partial(start_games, env, seat, setups), keys, transcript
                )
            more |= describe(games.snapshots(np.arange(len(rounds)))) if describe else {}
            ended = games.standing()
        else:
            ended = env.play_games(lineup, *keys, seat=seat, setups=setups)
        return {
            "round": rounds,
            "return": ended.total,
            "capped": ended.capped,
            "decisions": ended.prompts,
        } | more
