"""A batch of compiled games: their states, and the lanes in which the kernels keep their accounts."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.contract import Game
from valuebench.engine.layout import Records, copy, dtype_of, take, zeros
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import Games, Policy, Standing
from valuebench.envs.policies import CompiledPolicy


class KernelPolicy(Policy):
    """A policy with a kernel of its own, which can also play for the game's own policies."""

    @abstractmethod
    def advance(self, games: "CompiledGames", rows: Ints, params: Records) -> None:
        """Play the rows on as `params` say, and choose for the seats whose chooser is `lane.NETWORK`."""


@dataclass(frozen=True)
class CompiledGames(Games):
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
    ) -> "CompiledGames":
        """New games, one for each pair of keys. Each draws one of `blanks`, by default of the game's own."""
        blanks = engine.game.blank_states() if blanks is None else blanks
        states = take(blanks, derive_keys(chance_keys, -1) % len(blanks))
        return cls.start_from(engine, states, chance_keys, policy_keys, seat=seat)

    @classmethod
    def start_from(
        cls, engine: Runner, blanks: Records, chance_keys: Ints, policy_keys: Ints, *, seat: int = 0
    ) -> "CompiledGames":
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
        owners: Ints | None = None,
        seat: int = 0,
        resample: bool = False,
        discount: float = 1.0,
    ) -> "CompiledGames":
        """Takes over `states` and gives each a new future; with `resample`, new hidden cards too.

        Given `owners`, it leaves the states as they are, and opens a copy of each that they name.
        """
        held = engine.rekeyed(states, chance_keys, owners)
        batch = cls(engine, held, lane.new_lanes(policy_keys), seat, discount)
        engine.launch("reopen_rows", batch.states, batch.lanes, engine.tables, seat, resample)
        lane.raise_faults(batch.lanes, np.arange(len(held)))
        return batch

    @classmethod
    def resume(cls, engine: Runner, states: Records, chance_keys: Ints, policy_keys: Ints) -> "CompiledGames":
        """Like `reopen`, but the cards that are still to be drawn keep their order. For the CPU."""
        lanes = cls.reopen(engine, copy(states), chance_keys, policy_keys).lanes
        states["chance_key"], states["rolls"] = chance_keys, 0
        return cls(engine, states, lanes, 0)

    @property
    def traits(self) -> Game:
        return self.engine.game

    def standing(self) -> Standing:
        return standing_of(self.lanes)

    def running(self, rows: Ints | None = None) -> Ints:
        status = self.lanes["status"]
        return np.flatnonzero(status == lane.RUNNING) if rows is None else rows[status[rows] == lane.RUNNING]

    def prompted(self, rows: Ints) -> Flags:
        is_prompted: Flags = self.lanes["at_prompt"][rows] == 1
        return is_prompted

    def current_player(self, rows: Ints) -> Ints:
        return self.lanes["actor"][rows].astype(np.int64)

    def step(self, rows: Ints, actions: Ints) -> None:
        self.lanes["action"][rows] = actions
        self.advance(rows, lane.GIVEN)

    def advance(self, rows: Ints, chooser: int | Sequence[int], *, pause: bool = False) -> None:
        params = step_params(self.engine.game, chooser, self.seat, self.discount, pause=pause)
        self.engine.advance(self.states, self.lanes, rows, params)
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
        turns, kinds = np.empty_like(rows), np.empty_like(rows)
        self.engine.launch("locate_rows", self.states, rows, turns, kinds)
        return turns, kinds

    def returns(self) -> Ints:
        returns = np.empty((len(self.lanes), self.engine.game.seats), np.int64)
        self.engine.launch("score_rows", self.states, returns)
        return returns

    def observe(
        self, rows: Ints, *, oracle: bool = False, seat: int = lane.ACTOR
    ) -> tuple[NDArray[np.int16], Flags]:
        game, tables = self.engine.game, self.engine.tables
        views = zeros(game.view, len(rows))
        masks = np.zeros((len(rows), game.actions), np.bool_)
        self.engine.launch(
            "observe_rows", self.states, tables, rows, seat, oracle, views, masks, self.engine.scratch()
        )
        return views.view(np.int16).reshape(len(rows), game.observation_size), masks

    def summarize(self, rows: Ints, sight: int) -> NDArray[np.int16]:
        game = self.engine.game
        if game.senses.summary is None:
            return super().summarize(rows, sight)
        summaries = zeros(game.summary, len(rows))
        self.engine.launch("summarize_rows", self.states, self.engine.tables, rows, sight, summaries)
        return summaries.view(np.int16).reshape(len(rows), summaries.itemsize // 2)

    def describe(self, rows: Ints, actions: Ints) -> NDArray[np.int16]:
        game = self.engine.game
        options = zeros(game.option, len(rows))
        options["action"] = actions
        self.engine.launch("action_features", self.states, self.engine.tables, rows, options)
        return options.view(np.int16).reshape(len(rows), game.option_size)

    def decision_keys(self, rows: Ints) -> Ints:
        actors = self.lanes["actor"][rows]
        return derive_keys(self.lanes["policy_key"][rows], actors, self.lanes["picks"][rows, actors])

    def snapshots(self, rows: Ints) -> Records:
        return self.engine.fetch(self.states, rows)

    def handed_over(self) -> Any:
        return self.states

    def clone(self) -> "CompiledGames":
        return replace(self, states=copy(self.states), lanes=copy(self.lanes))

    def copies(self, rows: Ints) -> "CompiledGames":
        """Return copies of those games, which go on with the same luck."""
        return replace(self, states=self.engine.hold(self.snapshots(rows)), lanes=take(self.lanes, rows))

    def stop(self, rows: Ints) -> None:
        self.lanes["status"][rows] = lane.FINISHED

    def list_actions(self, rows: Ints, keys: Ints) -> tuple[Ints, Records]:
        engine, ends = self.engine, np.empty_like(rows)
        choices = np.empty(len(rows) * engine.game.actions, dtype_of(lane.ActionInfo))
        engine.launch("list_actions", self.states, engine.tables, rows, keys, choices, ends, engine.scratch())
        return np.repeat(np.arange(len(rows)), np.diff(ends, prepend=0)), choices[: ends[-1]]

    def actions_of(self, policy: CompiledPolicy, rows: Ints) -> Ints:
        """Return what one of the kernel's own policies would do, by letting it move in copies."""
        aside = self.copies(rows)
        aside.advance_for(np.arange(len(rows)), policy.chooser, 1)
        return aside.lanes["action"].astype(np.int64)

    def _advance_under(self, lineup: Sequence[Policy], own: Policy | None, rows: Ints, pause: bool) -> None:
        """Let the game's own policies and `own` play, until another is to act."""
        choosers = choosers_of(lineup, own)
        if not isinstance(own, KernelPolicy):
            return self.advance(rows, choosers, pause=pause)
        return own.advance(
            self, rows, step_params(self.traits, choosers, self.seat, self.discount, pause=pause)
        )

    def play(self, lineup: Sequence[Policy], *, pause: bool = False) -> None:
        """Kernels play for the policies that they hold, and wait for the others."""
        distinct = {id(each): each for each in lineup if isinstance(each, KernelPolicy)}
        with_kernels: list[Policy | None] = [*distinct.values()] or [None]
        waits = np.equal([choosers_of(lineup, own) for own in with_kernels], lane.WAIT)
        if not waits.any():
            return self._advance_under(lineup, with_kernels[0], self.running(), pause)
        if pause or waits.all():
            return super().play(lineup, pause=pause)
        while len(self.running()):
            for own in with_kernels:
                self._advance_under(lineup, own, self.running(), False)
            for seat in np.flatnonzero(waits.all(0)).tolist():
                rows = self.running()
                if len(rows := rows[self.lanes["actor"][rows] == seat]):
                    self.step(rows, lineup[seat].choose(self, rows))
        return None

    def play_for(self, policy: Policy, rows: Ints, actions: Ints) -> None:
        if not isinstance(policy, CompiledPolicy):
            return super().play_for(policy, rows, actions)
        return self.advance_for(rows, policy.chooser, actions)

    def play_through(self, policy: Policy, last_turns: Ints) -> None:
        if not isinstance(policy, CompiledPolicy | KernelPolicy):
            return super().play_through(policy, last_turns)
        self.lanes["last_turn"] = last_turns
        self.play([policy] * self.traits.seats)
        self.lanes["last_turn"] = 0
        return None


def choosers_of(lineup: Sequence[Policy], own: Policy | None) -> list[int]:
    """Return each seat's chooser in the kernel of `own`, or else in the engine's."""
    return [
        lane.NETWORK if each is own else each.chooser if isinstance(each, CompiledPolicy) else lane.WAIT
        for each in lineup
    ]


def standing_of(lanes: Records) -> Standing:
    status, total = lanes["status"], lanes["total"].copy()
    return Standing(
        status == lane.RUNNING,
        lanes["at_prompt"] == 1,
        status == lane.CAPPED,
        total,
        lanes["outcome"],
        lanes["prompts"],
    )


def step_params(
    game: Game,
    chooser: int | Sequence[int],
    seat: int = 0,
    discount: float = 1.0,
    *,
    pause: bool = False,
    once: bool = False,
) -> Records:
    """`chooser` is for every seat, or one for each."""
    params = zeros(lane.StepParams, 1)
    params["discount"], params["max_steps"] = discount, game.max_steps
    params["seat"], params["pause"], params["once"] = seat, pause, once
    params["choosers"][:, : game.seats] = chooser
    return params
