"""Plays one agent against another. A round plays one seed in each seat, for common random numbers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import ceil
from typing import Final

import numpy as np

from valuebench.arena.gain import GainRecorder
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints, States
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
_MOST_SHARDS: Final = 20_000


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
    def _shard_rounds(self) -> int:
        return max(self.usual_rounds, ceil(self.games / self.seats / _MOST_SHARDS))

    @property
    def shards(self) -> int:
        return ceil(self.games / self.seats / self._shard_rounds)

    def rounds(self, index: int, seat: int) -> Ints:
        """Return the rounds of shard `index` that have a game with the agent in that seat."""
        rounds = np.arange(index * self._shard_rounds, (index + 1) * self._shard_rounds)
        return rounds[rounds * self.seats + seat < self.games]

    def pairings(self, rounds: Ints, count: int) -> Ints:
        """Return each round's pairing. They cycle in a shuffled order, so that an early stop is fair."""
        return np.argsort(derive_keys(self.seed, 2, np.arange(count)))[rounds % count]


@dataclass(frozen=True)
class Match(Schedule):
    """A match between two policies in one environment."""

    agent: Simulator
    rival: Simulator  # It plays in every other seat.
    # For each seat of the agent's, the states that the rounds start from, where the game has such.
    blanks: list[States] | None = None
    replays: int = 0  # How often to replay each move that the rival would not make, for `gain`.

    @property
    def seats(self) -> int:
        return self.agent.traits.seats

    @property
    def usual_rounds(self) -> int:
        least, most = _SHARD_ROUNDS
        cost = max(self.agent.policy.cost, self.rival.policy.cost, 32 * self.replays)
        if self.agent.env.holds_the_gil:
            cost = _PYTHON_WORK // min(self.agent.decisions_per_second, self.rival.decisions_per_second)
        if any(isinstance(each.policy, SteppedSearch) for each in (self.agent, self.rival)):
            least = max(least, min(_SEARCH_ROUNDS, self.games // self.seats // _FEWEST_SHARDS))
        return max(least, min(most, _SHARD_WORK // cost))

    def play_shard(self, index: int) -> Shard:
        seats, played = self.seats, []
        env = self.rival.env if self.agent.env.is_on_gpu else self.agent.env  # Use a GPU only if both do.
        for seat in range(seats):
            rounds = self.rounds(index, seat)
            keys = (derive_keys(self.seed, stream, rounds) for stream in range(2))
            agent, rival, gains = self.agent.policy, self.rival.policy, np.zeros(len(rounds))
            if self.replays:
                agent = GainRecorder(self.agent.env, agent, rival, len(rounds), self.replays)
                gains = agent.gains
            lineup = [agent if each == seat else rival for each in range(seats)]
            setups = self.blanks and (self.blanks[seat], self.pairings(rounds, len(self.blanks[seat])))
            with naming_games(lambda row, games=rounds * seats + seat: f"game {games[row]}"):  # type: ignore[misc]
                ended = env.play_games(lineup, *keys, seat=seat, setups=setups or None)
            played.append((rounds, ended.total, ended.capped, ended.prompts, gains))
        names = ("round", "return", "capped", "decisions", *["gain"] * bool(self.replays))
        return dict(zip(names, map(np.concatenate, zip(*played, strict=True)), strict=False))
