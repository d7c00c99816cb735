"""Many games in play at once, watched on behalf of one seat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records, take, zeros
from valuebench.engine.random import derive_keys
from valuebench.engine.simulator import Flags, Ints
from valuebench.errors import PlayError


@dataclass(frozen=True)
class Batch:
    engine: Engine
    states: Records
    lanes: Records
    seat: int
    discount: float = 1.0

    @classmethod
    def start(
        cls,
        engine: Engine,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int = 0,
        blanks: Records | None = None,
    ) -> "Batch":
        """New games, one for each pair of keys. Each draws one of `blanks`, by default of the game's own."""
        blanks = engine.game.blank_states() if blanks is None else blanks
        states = take(blanks, derive_keys(chance_keys, -1) % len(blanks))
        return cls.start_from(engine, states, chance_keys, policy_keys, seat=seat)

    @classmethod
    def start_from(
        cls, engine: Engine, blanks: Records, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0
    ) -> "Batch":
        """Takes over `blanks`, and starts a game from each."""
        batch = cls(engine, blanks, _new_lanes(policy_keys), seat)
        batch.states["chance_key"] = chance_keys
        engine.launch("start_rows", batch.states, batch.lanes, engine.tables, seat)
        batch._raise_faults(np.arange(len(chance_keys)))
        return batch

    @classmethod
    def reopen(
        cls,
        engine: Engine,
        states: Records,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int = 0,
        resample: bool = False,
        discount: float = 1.0,
    ) -> "Batch":
        """Takes over `states` and gives each a new future; with `resample`, new hidden cards too."""
        batch = cls(engine, states, _new_lanes(policy_keys), seat, discount)
        states["chance_key"] = chance_keys
        states["rolls"] = 0
        engine.launch("reopen_rows", states, batch.lanes, engine.tables, seat, resample)
        batch._raise_faults(np.arange(len(states)))
        return batch

    @classmethod
    def perturb(
        cls, engine: Engine, origins: Records, presents: Records, keys: Ints, policy_keys: Ints, *, seat: int
    ) -> "Batch":
        """Takes over games that have just started, and changes cards that the seat will not have seen."""
        batch = cls(engine, origins, _new_lanes(policy_keys), seat)
        engine.launch("perturb_rows", origins, presents, batch.lanes, engine.tables, keys, seat)
        return batch

    def running(self) -> Ints:
        return np.flatnonzero(self.lanes["status"] == lane.RUNNING)

    def step(self, rows: Ints, actions: Ints) -> None:
        self.lanes["action"][rows] = actions
        self.advance(rows, lane.GIVEN)

    def advance(self, rows: Ints, chooser: int | Sequence[int], *, pause: bool = False) -> None:
        """`chooser` is for every seat, or one for each."""
        orders = zeros(lane.Orders, 1)
        orders["discount"], orders["max_steps"] = self.discount, self.engine.game.max_steps
        orders["seat"], orders["pause"] = self.seat, pause
        orders["choosers"][:, : self.engine.game.seats] = chooser
        tables, legal = self.engine.tables, self._action_buffer()
        self.engine.launch("advance_rows", self.states, self.lanes, tables, rows, orders, legal)
        self._raise_faults(rows)

    def advance_for(self, rows: Ints, chooser: int | Sequence[int], actions: int | Ints) -> None:
        """As `advance`, but each lane stops after so many actions, and can go on from there."""
        steps, status, cap = self.lanes["steps"], self.lanes["status"], self.engine.game.max_steps
        skipped = np.maximum(0, cap - actions - steps[rows])  # So that the length cap stops it.
        steps[rows] += skipped
        try:
            self.advance(rows, chooser)
        finally:
            steps[rows] -= skipped
            status[rows[(status[rows] == lane.CAPPED) & (skipped > 0)]] = lane.RUNNING

    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        """The turn, and the kind of decision."""
        turns, kinds = np.empty_like(rows), np.empty_like(rows)
        self.engine.launch("locate_rows", self.states, rows, turns, kinds)
        return turns, kinds

    def observe(self, rows: Ints, *, oracle: bool = False) -> tuple[NDArray[np.int16], Flags]:
        """The acting seat's observations [rows, observation_size] and legal-action masks [rows, actions]."""
        game, tables = self.engine.game, self.engine.tables
        views = zeros(game.view, len(rows))
        masks = np.zeros((len(rows), game.actions), np.bool_)
        self.engine.launch(
            "observe_rows", self.states, tables, rows, oracle, views, masks, self._action_buffer()
        )
        return views.view(np.int16).reshape(len(rows), game.observation_size), masks

    def decision_keys(self, rows: Ints) -> Ints:
        """The policy's randomness for the pending decisions, as the compiled loop derives it."""
        actors = self.states["seat"][rows]
        return derive_keys(self.lanes["policy_key"][rows], actors, self.lanes["picks"][rows, actors])

    def _action_buffer(self) -> Ints:
        # The slack keeps two threads' buffers off one cache line.
        return np.zeros(self.engine.game.actions + 16, np.int64)

    def _raise_faults(self, rows: Ints) -> None:
        faulty = rows[self.lanes["status"][rows] > lane.CAPPED]
        if len(faulty) == 0:
            return
        state, record = self.states[faulty[0]], self.lanes[faulty[0]]
        cause = {
            lane.ILLEGAL_ACTION: f"seat {state['seat']} chose the illegal action {record['action']}",
            lane.NO_LEGAL_ACTION: f"seat {state['seat']} is to act but has no legal action",
            lane.RULES_FAULT: f"the rules set error code {state['error']}",
        }[record["status"]]
        raise PlayError(int(faulty[0]), int(record["steps"]), cause)


def _new_lanes(policy_keys: Ints) -> Records:
    lanes = zeros(lane.Lane, len(policy_keys))
    lanes["policy_key"] = policy_keys
    return lanes
