"""The one loop that plays games and records their decisions, for every method of training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.layout import Records, take
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames, KernelPolicy, choosers_of, step_params
from valuebench.envs.interface import Policy
from valuebench.nets.inference import CompiledNetwork, filled, recording_of
from valuebench.nets.policy import NetworkPolicy
from valuebench.nets.values import in_returns
from valuebench.training.trajectories import SIGHT_FIELDS, Trajectories

_USUAL_DECISIONS: Final = 192  # Of a game. The buffer grows if that is too few.
_CHANCE, _POLICY = range(2)  # The streams under a game's key.


def start_games(engine: Runner, blanks: Records, keys: Ints, choices: Ints | None = None) -> CompiledGames:
    """Start a game for each key, from the blank state that `choices` names, or else from a random one."""
    states = take(blanks, keys % len(blanks) if choices is None else choices)
    return CompiledGames.start_from(engine, states, derive_keys(keys, _CHANCE), derive_keys(keys, _POLICY))


@dataclass
class Collector:
    """Plays a batch of games inside the network's kernel, which writes decisions into a buffer."""

    games: CompiledGames
    network: CompiledNetwork  # It encodes the decisions, and makes those of its own policy.
    rate: float = 1.0  # The chance that a decision is recorded.
    with_forced: bool = False
    keeps_states: bool = False

    def __post_init__(self) -> None:
        room = ceil(len(self.games.lanes) * min(_USUAL_DECISIONS, self.games.traits.max_steps) * self.rate)
        self._buffer = self.network.new_buffer(self.games.traits, room + 1, keeps_states=self.keeps_states)

    def _advance(self, rows: Ints, choosers: int | list[int], seats: tuple[int, ...], samples: bool) -> None:
        recording = recording_of(seats, self.rate, with_forced=self.with_forced, samples=samples)
        params = step_params(self.games.traits, choosers)
        self._buffer = self.network.play(self.games, rows, params, recording, self._buffer)

    def step(self, rows: Ints, actions: Ints) -> None:
        """Take and record the given actions."""
        self.games.lanes["action"][rows] = actions
        self._advance(rows, lane.GIVEN, tuple(range(self.games.traits.seats)), False)

    def play(self, lineup: Sequence[Policy], rows: Ints, seats: Sequence[int] | None = None) -> None:
        """Play the games to their ends, and record the decisions of those seats, or of all."""
        games, recorded = self.games, tuple(range(len(lineup)) if seats is None else seats)
        own = next(
            (each for each in lineup if isinstance(each, NetworkPolicy) and each.network is self.network),
            None,
        )
        choosers = choosers_of(lineup, own)
        while len(rows := games.running(rows)):
            self._advance(rows, choosers, recorded, bool(own and own.samples))
            for seat in np.flatnonzero(np.equal(choosers, lane.WAIT)).tolist():
                policy, rows = lineup[seat], games.running(rows)
                if not len(due := rows[games.current_player(rows) == seat]):
                    continue
                if seat in recorded:
                    self.step(due, policy.choose(games, due))
                elif isinstance(policy, KernelPolicy):
                    only = [lane.NETWORK if each == seat else lane.WAIT for each in range(len(lineup))]
                    policy.advance(games, due, step_params(games.traits, only))
                else:
                    games.step(due, policy.choose(games, due))

    def trajectories(self, unit: float | None = None) -> Trajectories:
        """Return what is recorded. With the `unit` of the network's values, it has the network's outputs."""
        engine, buffer = self.games.engine, filled(self._buffer)
        if isinstance(engine, CudaEngine) and not isinstance(buffer.decisions, np.ndarray):
            from valuebench.training.resident import fetched  # It needs PyTorch.

            buffer = fetched(engine, buffer)
        lanes, returns = self.games.lanes, self.games.returns().astype(np.float64)
        games, actors, counts, chosen = (
            buffer.decisions[name].astype(np.int64) for name in ("row", "actor", "count", "chosen")
        )
        found = Trajectories(
            returns,
            lanes["status"] == lane.CAPPED,
            lanes["steps"].astype(np.int64),
            buffer.move_fields,
            games,
            actors,
            counts,
            chosen,
            returns[games] - buffer.earned,
            states=buffer.states.view(np.uint8).reshape(-1, buffer.states.itemsize)
            if self.keeps_states
            else None,
            **{SIGHT_FIELDS[self.network.sight]: buffer.position_fields},
        )
        if unit is not None:
            probabilities = buffer.decisions["probability"].astype(np.float64)
            found = replace(
                found, probabilities=probabilities, values=in_returns(unit, buffer.outputs, actors)
            )
        return found.take(np.argsort(games, kind="stable")) if (np.diff(games) < 0).any() else found


def seen_by(
    network: CompiledNetwork, engine: Runner, played: Trajectories, unit: float | None = None
) -> Trajectories:
    """Add the positions at another network's sight and, given their unit, its values. It needs the states."""
    found = network.evaluate(engine, played.states_of(engine.game), np.arange(len(played)))
    played = replace(played, **{SIGHT_FIELDS[network.sight]: found.position_fields})
    return played if unit is None else replace(played, values=in_returns(unit, found.outputs, played.actors))
