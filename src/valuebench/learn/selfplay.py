"""A network plays many games at once, against itself or a past champion, and searches some of its moves.

The rest it plays as its policy says, which is far cheaper, and gives the critic more games (Wu 2019).
"""

import zlib
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.layout import Records, dtype_of, join
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import naming_games
from valuebench.learn.greedy import Greedy
from valuebench.learn.records import Recorder
from valuebench.learn.watching import SAMPLING, SEARCHING, draws, start_games
from valuebench.nets.net import Net
from valuebench.runs.folder import Shard
from valuebench.search.config import Agent
from valuebench.search.evaluators import NetworkEvaluator
from valuebench.search.moves import list_moves
from valuebench.search.policy import Decisions, Search

SEARCH_RATE: Final = 0.7  # The share of the learner's decisions that are searched.
SHARD_GAMES: Final = 256
_AGAINST_THE_POOL: Final = 4  # One game in so many.
_KEPT_STATES: Final = 0.1  # The share of searched positions that can be searched again.
_MOST_HORIZON: Final = 1
_CONSIDERED: Final = 8
_NO_GAME: Final = -1


def training_search(simulator: CompiledSimulator, net: Net, sims: int) -> Search:
    """It is shown the opponent's deck list, which spares it the guessing, but no hidden card."""
    engine = simulator.engine
    options = {"evaluator": net, "sims": sims, "considered": _CONSIDERED, "noise": 1.0, "sees": "lists"}
    options["horizon"] = min(engine.game.senses.horizon, _MOST_HORIZON)
    search = Agent("gumbel", options).build("gumbel", engine, lambda given: given, None)
    return search.on(CompiledEnv(simulator.env.device)) if simulator.env.is_on_gpu else search


def teach(
    search: Search, net: Net, batch: CompiledGames, rows: Ints, games: Ints, recorder: Recorder
) -> Decisions:
    """Searches those positions, and records what it finds."""
    assert net.critic
    keys = batch.decision_keys(rows)
    found, moves = (
        search.decide(batch.snapshots(rows), keys),
        list_moves(batch, rows, keys),
    )
    # The search lists its moves in a world of its own, where they may come in another order.
    places = (moves.actions[:, :, None] == found.moves[:, None]).argmax(2)
    leads = np.take_along_axis(found.leads, places, 1) / (net.critic.design.unit or 1)
    recorder.add_choices(batch, rows, moves, games, lead=leads.astype(np.float32))
    return found


@dataclass(frozen=True)
class SelfPlay:
    simulator: CompiledSimulator
    blanks: Records
    key: int
    games: int
    shard_games: int
    net: Net
    sims: int
    search_rate: float
    position_rate: float
    pool: tuple[Net, ...] = ()
    stale: tuple[
        bytes, ...
    ] = ()  # To be reanalyzed: the kept states of each shard that is leaving the buffer.

    @property
    def shards(self) -> int:
        return ceil(self.games / self.shard_games)

    def search(self) -> Search:
        return training_search(self.simulator, self.net, self.sims)

    def play_shard(self, index: int) -> Shard:
        assert self.net.critic
        games = np.arange(index * self.shard_games, min((index + 1) * self.shard_games, self.games))
        with naming_games(lambda row: f"self-play game {games[row]}"):
            table = _Table(self, games, index)
            table.play()
        for packed in self.stale[index :: self.shards]:
            table.reanalyze(packed)
        batch = table.batch
        shard = table.recorder.shard(
            batch.returns().astype(np.float64), batch.lanes["status"] == lane.FINISHED
        )
        return {
            **shard,
            "states": join(table.kept).view(np.uint8),
            "state_game": np.concatenate(table.kept_games),
        }


class _Table:
    """One shard's games."""

    def __init__(self, plan: SelfPlay, games: Ints, index: int) -> None:
        assert plan.net.critic
        game = plan.simulator.engine.game
        self.plan, self.keys, self.turns = plan, derive_keys(plan.key, games), np.zeros_like(games)
        self.batch = start_games(plan.simulator, plan.blanks, self.keys)
        self.recorder, self.kept = Recorder([plan.net.critic.design.sight]), [self.batch.snapshots(games[:0])]
        self.search, self.learner = (
            plan.search(),
            Greedy(NetworkEvaluator(plan.net)),
        )
        self.rival = (
            Greedy(NetworkEvaluator(plan.pool[(plan.key + index) % len(plan.pool)]))
            if plan.pool
            else self.learner
        )
        self.kept_games = [games[:0]]
        self.meets_rival = (games % _AGAINST_THE_POOL == 0) & bool(plan.pool)
        self.seats = games // _AGAINST_THE_POOL % game.seats  # The learner's, in such a game.

    def _are_learners(self, rows: Ints) -> Flags:
        are: Flags = ~self.meets_rival[rows] | (self.batch.lanes["actor"][rows] == self.seats[rows])
        return are

    def _note_positions(self, rows: Ints) -> None:
        batch, turns = self.batch, self.batch.locate(rows)[0]
        starts_turn = (turns > self.turns[rows]) & (batch.engine.game.senses.horizon > 0)
        is_drawn = draws(batch, rows, self.keys, SAMPLING) < self.plan.position_rate
        self.turns[rows] = turns
        noted = rows[(starts_turn | is_drawn) & (batch.states["mid_prompt"][rows] == 0)]
        self.recorder.add_positions(batch, noted, noted)

    def _play_up_to_searches(self) -> None:
        batch, rows = self.batch, self.batch.running()
        while len(rows):
            self._note_positions(rows)
            is_searched = draws(batch, rows, self.keys, SEARCHING) < self.plan.search_rate
            rows = rows[~(self._are_learners(rows) & is_searched)]
            learners = self._are_learners(rows)
            for policy, part in ((self.learner, rows[learners]), (self.rival, rows[~learners])):
                if len(part):
                    batch.step(part, policy.choose(batch, part))
            rows = rows[batch.lanes["status"][rows] == lane.RUNNING]

    def play(self) -> None:
        batch = self.batch
        self._play_up_to_searches()
        while len(rows := batch.running()):
            is_kept = draws(batch, rows, self.keys, SEARCHING) < self.plan.search_rate * _KEPT_STATES
            self.kept.append(batch.snapshots(rows[is_kept]))
            self.kept_games.append(rows[is_kept])
            batch.step(rows, teach(self.search, self.plan.net, batch, rows, rows, self.recorder).actions)
            self._play_up_to_searches()

    def reanalyze(self, packed: bytes) -> None:
        states = np.frombuffer(bytearray(zlib.decompress(packed)), self.batch.states.dtype)
        for first in range(0, len(states), self.plan.shard_games):
            part = states[first : first + self.plan.shard_games]
            rows = np.arange(len(part))
            keys = derive_keys(self.keys[0], _NO_GAME, first + rows)
            batch = CompiledGames.reopen(self.batch.engine, part, keys, keys)
            teach(self.search, self.plan.net, batch, rows, np.full(len(rows), _NO_GAME), self.recorder)


def kept_states(simulator: CompiledSimulator, path: Path) -> tuple[Records, Ints]:
    """And each one's game in that shard."""
    with np.load(path, allow_pickle=False) as shard:
        return shard["states"].view(dtype_of(simulator.engine.game.state)), shard["state_game"]


def packed_states(simulator: CompiledSimulator, path: Path) -> bytes:
    """Small enough to go to every worker with its job."""
    return zlib.compress(kept_states(simulator, path)[0].tobytes(), 1)
