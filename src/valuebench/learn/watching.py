"""Records games that an agent plays against itself."""

from dataclasses import dataclass
from enum import IntEnum
from math import ceil
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.layout import Records, dtype_of, take
from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Policy
from valuebench.envs.policies import RANDOM, RULES, CompiledPolicy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import naming_games
from valuebench.learn.records import Recorder, were_chosen
from valuebench.runs.folder import Shard
from valuebench.search.moves import list_moves
from valuebench.stats.snapshots import Floats

_REPLAYS_AT_ONCE: Final = 4096
POSITIONS_A_GAME: Final = 8
REPLAYS: Final = 4  # Of a position, for the target `replayed`.
_BESIDE_TURN_STARTS: Final = 3
_PILOT_GAMES: Final = 64
_SHARD_BYTES, _SHARD_WORK = 2**21, 2**17
_FEWEST_SHARD_GAMES, _MOST_SHARD_GAMES, _FEWEST_SHARDS = 16, 2048, 4


class Stream(IntEnum):
    """Under a seed. They start above those of `ceiling` and `match`, so that no game is in both."""

    WATCHED = 100
    HELD_OUT = 101
    SELF_PLAY = 102
    TESTS = 103
    FITTING = 104
    REPLAYED = 105
    FIXED_ORDER = 106
    REANALYZED = 107
    ROLLOUTS = 108
    TRIALS = 109
    RESCORING = 110
    BREEDING = 111


# Under a game's key.
_CHANCE, _POLICY, _GAP, _SLIP, _REPLAY, SAMPLING, SEARCHING = range(7)


def start_games(simulator: CompiledSimulator, blanks: Records, keys: Ints) -> CompiledGames:
    return CompiledGames.start(
        simulator.engine, derive_keys(keys, _CHANCE), derive_keys(keys, _POLICY), blanks=blanks
    )


def draws(batch: CompiledGames, rows: Ints, keys: Ints, stream: int) -> Floats:
    """Uniform, for each game's present decision."""
    return uniforms(derive_keys(keys[rows], stream, batch.lanes["steps"][rows]))


@dataclass(frozen=True)
class Watching:
    simulator: CompiledSimulator
    blanks: Records
    key: int
    games: int
    shard_games: int
    sights: tuple[int, ...]
    position_rate: float  # The chance that a decision is recorded as a position.
    choice_rate: float = 0.0
    at_turn_starts: bool = False  # Those are all positions too, since a search with a horizon asks there.
    slips: float = 0.0  # The chance of a random action where it stops to record, as a search would try one.
    replays: int = 0  # Of each position, for `replayed`.

    @property
    def shards(self) -> int:
        return ceil(self.games / self.shard_games)

    def play_shard(self, index: int) -> Shard:
        games = np.arange(index * self.shard_games, min((index + 1) * self.shard_games, self.games))
        keys, recorder = derive_keys(self.key, games), Recorder(self.sights)
        replayed = 0
        with naming_games(lambda row: f"game {games[row]}"):
            batch = start_games(self.simulator, self.blanks, keys)
            turns = batch.locate(np.arange(len(games)))[0]
            batch.lanes["last_turn"] = turns * self.at_turn_starts
            self._skip(batch, batch.running(), keys)
            while len(rows := batch.running()):
                before, turns[rows] = turns[rows], batch.locate(rows)[0]
                starts_turn = (turns[rows] > before) & self.at_turn_starts
                # A turn's start is a stop in any case, and any other only by chance.
                drawn = draws(batch, rows, keys, SAMPLING) * np.where(starts_turn, 1, self._stop_rate)
                is_position = (starts_turn | (drawn < self.position_rate)) & (
                    batch.states["mid_prompt"][rows] == 0
                )
                replayed += self._add_positions(batch, rows[is_position], keys, recorder)
                batch.lanes["last_turn"] = turns * self.at_turn_starts
                self._act(batch, rows, rows[drawn < self.choice_rate], keys, recorder)
                self._skip(batch, batch.running(), keys)
        shard = recorder.shard(batch.returns().astype(np.float64), batch.lanes["status"] == lane.FINISHED)
        return {**shard, "actions": np.array(batch.lanes["steps"].sum() + replayed)}

    @property
    def _stop_rate(self) -> float:
        return min(1.0, max(self.position_rate, self.choice_rate))

    def _add_positions(self, batch: CompiledGames, rows: Ints, keys: Ints, recorder: Recorder) -> int:
        """Returns the number of actions that their replays took."""
        if not (self.replays and len(rows)):
            recorder.add_positions(batch, rows, rows)
            return 0
        means, actions = self._replay(batch, rows, keys)
        recorder.add_positions(batch, rows, rows, replayed=means)
        return actions

    def _act(self, batch: CompiledGames, rows: Ints, taught: Ints, keys: Ints, recorder: Recorder) -> None:
        """One action in each of the rows. Those of `taught` are recorded."""
        before = CompiledGames(batch.engine, batch.snapshots(taught), take(batch.lanes, taught), batch.seat)
        slips = (draws(batch, rows, keys, _SLIP) < self.slips) & ~np.isin(rows, taught)
        batch.advance_for(rows[slips], lane.RANDOM, 1)
        _play_for(self.simulator.policy, batch, rows[~slips], np.ones((~slips).sum(), np.int64))
        if len(places := np.arange(len(taught))):
            moves = list_moves(before, places, before.decision_keys(places))
            chosen = were_chosen(moves, batch.lanes["action"][taught])
            recorder.add_choices(before, places, moves, taught, chosen=chosen)

    def _skip(self, batch: CompiledGames, rows: Ints, keys: Ints) -> None:
        """A geometric number of actions, which owes nothing to how long the game will last."""
        if self._stop_rate < 1:
            gaps = (np.log1p(-draws(batch, rows, keys, _GAP)) / np.log1p(-self._stop_rate)).astype(np.int64)
            _play_for(self.simulator.policy, batch, rows[gaps > 0], gaps[gaps > 0])

    def _replay(self, batch: CompiledGames, rows: Ints, keys: Ints) -> tuple[Floats, int]:
        """Each seat's mean rewards to come, over fresh futures; and the actions that it took."""
        means, actions = [], 0
        for part in np.array_split(rows, ceil(len(rows) * self.replays / _REPLAYS_AT_ONCE)):
            owners, numbers = np.repeat(part, self.replays), np.tile(np.arange(self.replays), len(part))
            own = derive_keys(keys[owners], _REPLAY, batch.lanes["steps"][owners], numbers)
            again = CompiledGames.reopen(batch.engine, batch.snapshots(owners), own, derive_keys(own, -1))
            earned = again.returns()
            self.simulator.policy.play(again)
            ended = (again.lanes["status"] == lane.FINISHED).reshape(len(part), -1, 1)
            returns = (again.returns() - earned).reshape(len(part), self.replays, -1)
            means.append((returns * ended).sum(1) / np.maximum(ended.sum(1), 1))
            actions += int(again.lanes["steps"].sum())
        return np.concatenate(means, dtype=np.float32), actions


def _play_for(policy: Policy, batch: CompiledGames, rows: Ints, actions: Ints) -> None:
    if isinstance(policy, CompiledPolicy):
        batch.advance_for(rows, policy.chooser, actions)
        return
    while len(rows):
        last_turns = batch.lanes["last_turn"][rows]
        is_due = (actions > 0) & (batch.lanes["status"][rows] == lane.RUNNING)
        is_due &= (last_turns == 0) | (batch.locate(rows)[0] <= last_turns)
        rows, actions = rows[is_due], actions[is_due] - 1
        if len(rows):
            batch.step(rows, policy.choose(batch, rows))


def typical_actions(simulator: CompiledSimulator, blanks: Records) -> float:
    """In a game, under the compiled policy that is most like the simulator's."""
    batch, policy = start_games(simulator, blanks, derive_keys(0, np.arange(_PILOT_GAMES))), simulator.policy
    stand_in = RULES if simulator.engine.game.defines("expert") else RANDOM
    (policy if isinstance(policy, CompiledPolicy) else stand_in).play(batch)
    return max(1.0, float(np.median(batch.lanes["steps"])))


def position_rate(simulator: CompiledSimulator, blanks: Records) -> float:
    """For a search's critic."""
    wanted = _BESIDE_TURN_STARTS if simulator.engine.game.senses.horizon else POSITIONS_A_GAME
    return wanted / typical_actions(simulator, blanks)


def shard_games_for(simulator: CompiledSimulator, games: int) -> int:
    """Their states fit a CPU's cache, and even a small run has a few shards."""
    fitting = _SHARD_BYTES // dtype_of(simulator.engine.game.state).itemsize
    most = min(_MOST_SHARD_GAMES, max(_FEWEST_SHARD_GAMES, _SHARD_WORK // simulator.policy.cost))
    return max(1, min(fitting, most, ceil(games / _FEWEST_SHARDS)))
