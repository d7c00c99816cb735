"""Expert iteration's data: positions from the policy's own games, each with the result of a search."""

import zlib
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.engine.contract import BLIND
from valuebench.engine.layout import Records, copy, dtype_of, take
from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import naming_games
from valuebench.nets.features import FeatureMap
from valuebench.nets.inference import CompiledNetwork
from valuebench.nets.net import Net
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.sparse import SparseNetwork
from valuebench.runs.folder import Shard
from valuebench.search.config import Agent
from valuebench.search.moves import NO_MOVE, list_moves
from valuebench.search.policy import Decisions, Search
from valuebench.stats.snapshots import Floats
from valuebench.training.collector import Collector, seen_by, start_games
from valuebench.training.dataset import without_unended
from valuebench.training.evaluation import argmax_of
from valuebench.training.trajectories import Trajectories, joined

SEARCH_RATE: Final = 0.7  # The share of the learner's decisions that are searched.
SHARD_GAMES: Final = 256
_AGAINST_THE_POOL: Final = 4  # One game in so many.
_KEPT_STATES: Final = 0.1  # The share of searched positions that can be searched again.
_MOST_HORIZON: Final = 1
_CONSIDERED: Final = 8
_ROOTS_AT_ONCE: Final = 256
_SCALE: Final = 0.08
_SEARCHING, _KEEPING = -1, -2  # The streams under a round's key.


def training_search(simulator: CompiledSimulator, net: Net, sims: int) -> Search:
    """Return a Gumbel search that is shown the opponent's deck list, but no hidden card."""
    engine = simulator.engine
    options = {"evaluator": net, "sims": sims, "considered": _CONSIDERED, "noise": 1.0, "sees": "lists"}
    options |= {"horizon": min(engine.game.senses.horizon, _MOST_HORIZON), "lines": 0, "scale": _SCALE}
    search = Agent("gumbel", options).build("gumbel", engine, lambda given: given, None)
    return search.on(CompiledEnv(simulator.env.device)) if simulator.env.is_on_gpu else search


def unplayed(simulator: CompiledSimulator, features: FeatureMap, states: Records) -> Trajectories:
    """Return the states' pending decisions, which belong to no game and so have no outcome."""
    seats, found = (
        simulator.traits.seats,
        CompiledNetwork.recorder(features).evaluate(simulator.engine, states, np.arange(len(states))),
    )
    counts, actors = (found.decisions[name].astype(np.int64) for name in ("count", "actor"))
    no_games = np.zeros((0, seats)), np.zeros(0, np.bool_), np.zeros(0, np.int64)
    return Trajectories(
        *no_games,
        found.move_fields,
        0 * counts,
        actors,
        counts,
        0 * counts,
        np.full((len(states), seats), np.nan),
        blind=found.position_fields,
        states=states.view(np.uint8).reshape(len(states), states.itemsize),
    )


def leads_of(games: CompiledGames, found: Decisions, played: Trajectories) -> Floats:
    """Return the search's lead for each recorded move. The two may name it by different copies of a card."""
    rows = np.arange(len(played))
    column_of = list_moves(games, rows, rows).columns_by_action(games.traits.actions)
    leads = np.zeros(found.leads.shape)
    searched = np.nonzero(found.moves != NO_MOVE)
    leads[searched[0], column_of[searched[0], found.moves[searched]]] = found.leads[searched]
    by_move: Floats = leads[played.owners, column_of[played.owners, played.moves[:, 0]]]
    return by_move


@dataclass(frozen=True)
class SelfPlay:
    simulator: CompiledSimulator
    blanks: Records
    key: int
    games: int
    shard_games: int
    net: Net
    sims: int
    pool: tuple[Net, ...] = ()  # Past champions.
    stale: tuple[bytes, ...] = ()  # The kept states of each shard that is leaving the replay buffer.
    holds_the_gil = True

    @property
    def shards(self) -> int:
        return ceil(self.games / self.shard_games)

    def search(self) -> Search:
        return training_search(self.simulator, self.net, self.sims)

    def _play(self, policy: SparseNetwork, index: int) -> Trajectories:
        numbers, engine = (
            np.arange(self.games)[index * self.shard_games :][: self.shard_games],
            self.simulator.engine,
        )
        seats, learner = engine.game.seats, NetworkPolicy(policy.compiled, samples=True)
        meets_rival = (numbers % _AGAINST_THE_POOL == 0) & bool(self.pool)
        with naming_games(lambda row: f"self-play game {numbers[row]}"):
            games = start_games(engine, self.blanks, derive_keys(self.key, numbers))
            collector = Collector(games, policy.compiled, SEARCH_RATE, keeps_states=True)
            collector.play([learner] * seats, np.flatnonzero(~meets_rival))
            for seat in range(seats if self.pool else 0):
                rival = argmax_of(engine, self.pool[(self.key + index) % len(self.pool)])
                rows = np.flatnonzero(meets_rival & (numbers // _AGAINST_THE_POOL % seats == seat))
                collector.play([learner if each == seat else rival for each in range(seats)], rows, [seat])
        return without_unended(collector.trajectories())

    def _searched(self, played: Trajectories, keys: Ints) -> Trajectories:
        assert self.net.critic
        engine, search, leads = self.simulator.engine, self.search(), [np.zeros(0)]
        for rows in np.split(np.arange(len(played)), range(0, len(played), _ROOTS_AT_ONCE))[1:]:
            states = take(played.states_of(engine.game), rows)
            games = CompiledGames.resume(engine, copy(states), rows, rows)
            leads.append(leads_of(games, search.decide(states, keys[rows]), played.take(rows)))
        return replace(played, leads=np.concatenate(leads) / (self.net.critic.unit or 1))

    def play_shard(self, index: int) -> Shard:
        policy, critic, engine = self.net.policy, self.net.critic, self.simulator.engine
        assert isinstance(policy, SparseNetwork)
        assert critic
        played, layout = self._play(policy, index), dtype_of(engine.game.state)
        kept = np.flatnonzero(
            uniforms(derive_keys(self.key, _KEEPING, index, np.arange(len(played)))) < _KEPT_STATES
        )
        saved: dict[str, Any] = {"kept_states": played.take(kept).states, "kept_games": played.games[kept]}
        stale = [
            np.frombuffer(bytearray(zlib.decompress(each)), layout)
            for each in self.stale[index :: self.shards]
        ]
        played = joined([played, *(unplayed(self.simulator, policy.features, each) for each in stale)])
        played = self._searched(played, derive_keys(self.key, _SEARCHING, index, np.arange(len(played))))
        if critic.sight != BLIND:
            played = seen_by(CompiledNetwork.recorder(policy.features, critic.sight), engine, played)
        return {**replace(played, states=None).to_shard(), **saved}


def kept_states(simulator: CompiledSimulator, path: Path) -> tuple[Records, Ints]:
    """Return the states that a shard of self-play has kept, and each one's game."""
    with np.load(path, allow_pickle=False) as shard:
        states, games = ("states", "state_game") if shard["format"] == 1 else ("kept_states", "kept_games")
        return shard[states].reshape(-1).view(dtype_of(simulator.engine.game.state)), shard[games]


def packed_states(simulator: CompiledSimulator, path: Path) -> bytes:
    """Return those states, small enough to go to every worker with its job."""
    return zlib.compress(kept_states(simulator, path)[0].tobytes(), 1)
