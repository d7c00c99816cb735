"""A compiled game and a policy, as a simulator."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine import lane
from valuebench.engine.batch import Batch
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records, copy, take
from valuebench.engine.playouts import Playouts, play_out
from valuebench.engine.policy import RANDOM, BatchedPolicy, Policy, WavePolicy
from valuebench.engine.random import derive_keys
from valuebench.engine.settled import check_compiled
from valuebench.engine.simulator import Flags, Games, Ints, Simulator, Standing, States
from valuebench.errors import GameError, describe


@dataclass(frozen=True)
class CompiledGames(Games):
    batch: Batch
    policy: Policy

    def standing(self) -> Standing:
        return lane.standing(self.batch.lanes)

    def play(self, *, pause: bool = False) -> None:
        self.policy.play(self.batch, pause=pause)

    def locate(self, rows: Ints) -> tuple[Ints, Ints]:
        return self.batch.locate(rows)

    def snapshots(self, rows: Ints) -> States:
        return self.batch.snapshots(rows)

    def observe(self, rows: Ints, *, oracle: bool = False) -> tuple[NDArray[Any], Flags]:
        return self.batch.observe(rows, oracle=oracle)

    def choices(self, rows: Ints) -> NDArray[Any] | None:
        return (
            self.policy.probabilities(*self.observe(rows)) if isinstance(self.policy, BatchedPolicy) else None
        )

    def clone(self) -> "CompiledGames":
        return CompiledGames(
            replace(self.batch, states=copy(self.batch.states), lanes=copy(self.batch.lanes)), self.policy
        )


class CompiledSimulator(Simulator):
    def __init__(self, engine: Engine, policy: Policy, blanks: Records | None = None) -> None:
        self.engine, self.policy, self.blanks = engine, policy, blanks
        self.player = engine  # Of the replays, which may be a GPU's.
        self.decisions_per_second = engine.game.decisions_per_second
        self.traits, self.policy_name = engine.game, policy.name
        self.can_resample = engine.game.defines("resample")
        self.has_redraw = engine.game.defines("redraw")
        self.exact_posterior = engine.game.exact_under_random_play and policy is RANDOM
        if isinstance(policy, WavePolicy):
            self.decisions_per_second = max(1, self.decisions_per_second // policy.cost)
            self.holds_the_gil = policy.holds_the_gil

    def start(self, chance_keys: Ints, policy_keys: Ints, *, seat: int) -> CompiledGames:
        batch = Batch.start(self.engine, chance_keys, policy_keys, seat=seat, blanks=self.blanks)
        return CompiledGames(batch, self.policy)

    def reopen(
        self,
        snapshots: States,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool = False,
        discount: float = 1.0,
    ) -> CompiledGames:
        batch = Batch.reopen(
            self.engine,
            copy(snapshots),
            chance_keys,
            policy_keys,
            seat=seat,
            resample=resample,
            discount=discount,
        )
        return CompiledGames(batch, self.policy)

    def replay(
        self,
        snapshots: States,
        owners: Ints,
        chance_keys: Ints,
        policy_keys: Ints,
        *,
        seat: int,
        resample: bool,
        discount: float,
    ) -> Standing:
        games = Playouts(
            snapshots, owners, lane.RESAMPLE if resample else lane.REDRAW, chance_keys, policy_keys
        )
        lineup = [self.policy] * self.traits.seats
        return lane.standing(play_out(self.player, games, lineup, seat=seat, discount=discount))

    def check_chance(self) -> int:
        if self.has_redraw:
            return 1
        at_random = CompiledSimulator(self.engine, RANDOM, self.blanks)
        return check_compiled(at_random) if self.traits.future_chance else 0

    def vet(self, *, thorough: bool) -> int:
        """Compiled code checks no bounds, so some games are first played as plain Python, which does."""
        game = self.engine.game
        if game.rules.step.__module__.startswith("valuebench.") and not thorough:
            return 0
        keys = derive_keys(0, np.arange(16 if thorough else 4))

        def played(engine: Engine) -> bytes:
            batch = Batch.start(engine, keys, keys[::-1].copy(), blanks=self.blanks)
            rows = batch.running()
            seen = batch.observe(rows, oracle=True)[0]
            again = Batch.reopen(
                engine, take(batch.states, rows), keys[rows], keys[rows], resample=self.can_resample
            )
            for each in (batch, again):
                self.policy.play(each)
            return b"".join(each.tobytes() for each in (seen, batch.states, again.states))

        try:
            interpreted = played(Engine(game, interpreted=True))
        except (ArithmeticError, LookupError, ValueError) as error:
            raise GameError(f"Run as plain Python, the rules raised {describe(error)}.") from error
        if interpreted != played(self.engine):
            raise GameError(
                "The rules play differently when compiled. Do they use floats, or a global that changes?"
            )
        return len(keys)
