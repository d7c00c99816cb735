"""Many games in play at once, watched on behalf of one seat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.contract import BLIND, Game
from valuebench.engine.layout import Records, copy, take, zeros
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.engine.simulator import Flags, Ints


@dataclass(frozen=True)
class Batch:
    engine: Runner
    states: Any  # Records, as the engine holds them.
    lanes: Records
    seat: int
    discount: float = 1.0

    @classmethod
    def start(
        cls,
        engine: Runner,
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
        cls, engine: Runner, blanks: Records, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0
    ) -> "Batch":
        """Takes over `blanks`, and starts a game from each."""
        blanks["chance_key"] = chance_keys
        batch = cls(engine, engine.hold(blanks), lane.new_lanes(policy_keys), seat)
        engine.launch("start_rows", batch.states, batch.lanes, engine.tables, seat)
        lane.raise_faults(batch.lanes, np.arange(len(blanks)))
        return batch

    @classmethod
    def reopen(
        cls,
        engine: Runner,
        states: Records,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int = 0,
        resample: bool = False,
        discount: float = 1.0,
    ) -> "Batch":
        """Takes over `states` and gives each a new future; with `resample`, new hidden cards too."""
        states["chance_key"], states["rolls"] = chance_keys, 0
        batch = cls(engine, engine.hold(states), lane.new_lanes(policy_keys), seat, discount)
        engine.launch("reopen_rows", batch.states, batch.lanes, engine.tables, seat, resample)
        lane.raise_faults(batch.lanes, np.arange(len(states)))
        return batch

    @classmethod
    def resume(cls, engine: Runner, states: Records, chance_keys: Ints, policy_keys: Ints) -> "Batch":
        """Like `reopen`, but the cards that are still to be drawn keep their order. For the CPU."""
        lanes = cls.reopen(engine, copy(states), chance_keys, policy_keys).lanes
        states["chance_key"], states["rolls"] = chance_keys, 0
        return cls(engine, states, lanes, 0)

    @classmethod
    def perturb(
        cls, engine: Runner, origins: Records, presents: Records, keys: Ints, policy_keys: Ints, *, seat: int
    ) -> "Batch":
        """Takes over games that have just started, and changes cards that the seat will not have seen."""
        batch = cls(engine, origins, lane.new_lanes(policy_keys), seat)
        engine.launch("perturb_rows", origins, presents, batch.lanes, engine.tables, keys, seat)
        return batch

    def running(self) -> Ints:
        return np.flatnonzero(self.lanes["status"] == lane.RUNNING)

    def step(self, rows: Ints, actions: Ints) -> None:
        self.lanes["action"][rows] = actions
        self.advance(rows, lane.GIVEN)

    def advance(self, rows: Ints, chooser: int | Sequence[int], *, pause: bool = False) -> None:
        orders = orders_for(self.engine.game, chooser, self.seat, self.discount, pause=pause)
        self.engine.advance(self.states, self.lanes, rows, orders)
        lane.raise_faults(self.lanes, rows)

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

    def returns(self) -> Ints:
        """Every seat's rewards so far, [games, seats]."""
        returns = np.empty((len(self.lanes), self.engine.game.seats), np.int64)
        self.engine.launch("score_rows", self.states, returns)
        return returns

    def observe(
        self, rows: Ints, *, oracle: bool = False, seat: int = lane.ACTOR
    ) -> tuple[NDArray[np.int16], Flags]:
        """Observations [rows, observation_size] and legal-action masks [rows, actions]."""
        game, tables = self.engine.game, self.engine.tables
        views = zeros(game.view, len(rows))
        masks = np.zeros((len(rows), game.actions), np.bool_)
        self.engine.launch(
            "observe_rows", self.states, tables, rows, seat, oracle, views, masks, self.engine.scratch()
        )
        return views.view(np.int16).reshape(len(rows), game.observation_size), masks

    def summarize(self, rows: Ints, sight: int) -> NDArray[np.int16]:
        """What our networks read, from the side of the seat that is to act."""
        game = self.engine.game
        if game.senses.summary is None:
            return self.observe(rows, oracle=sight != BLIND)[0]
        summaries = zeros(game.summary, len(rows))
        self.engine.launch("summarize_rows", self.states, self.engine.tables, rows, sight, summaries)
        return summaries.view(np.int16).reshape(len(rows), summaries.itemsize // 2)

    def describe(self, rows: Ints, actions: Ints) -> NDArray[np.int16]:
        """The features of one legal action in each of the rows, which may repeat."""
        game = self.engine.game
        options = zeros(game.option, len(rows))
        options["action"] = actions
        self.engine.launch("detail_rows", self.states, self.engine.tables, rows, options)
        return options.view(np.int16).reshape(len(rows), game.option_size)

    def decision_keys(self, rows: Ints) -> Ints:
        """The policy's randomness for the pending decisions, as the compiled loop derives it."""
        actors = self.lanes["actor"][rows]
        return derive_keys(self.lanes["policy_key"][rows], actors, self.lanes["picks"][rows, actors])

    def snapshots(self, rows: Ints) -> Records:
        return self.engine.fetch(self.states, rows)


def orders_for(
    game: Game, chooser: int | Sequence[int], seat: int = 0, discount: float = 1.0, *, pause: bool = False
) -> Records:
    """`chooser` is for every seat, or one for each."""
    orders = zeros(lane.Orders, 1)
    orders["discount"], orders["max_steps"] = discount, game.max_steps
    orders["seat"], orders["pause"] = seat, pause
    orders["choosers"][:, : game.seats] = chooser
    return orders
