"""What all searches share: worlds that the seat thinks possible, and the value of a leaf in one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from valuebench.agents.evaluators import Evaluator
from valuebench.agents.moves import NO_MOVE, Moves, list_moves
from valuebench.engine.batch import Batch
from valuebench.engine.layout import Records, take
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.engine.simulator import Ints
from valuebench.stats.snapshots import Floats

# Writes into each world what the acting seat's opponents might have brought to the game, such as deck lists.
# It is given the roots, each world's root, a key for each world, and the worlds.
Guess = Callable[[Records, Ints, Ints, Records], None]

# Streams under a root's key.
_MASK, _DEAL, _CHANCE, _POLICY, NOISE = range(5)
_LANES_ON_A_CPU: Final = 1024  # Their states then stay in its cache.
_LANES_ON_A_GPU: Final = 2**18


def deal(
    engine: Runner,
    states: Records,
    owners: Ints,
    keys: Ints,
    guess: Guess | None,
    *,
    resample: bool = True,
    is_imagined: bool = False,
) -> Batch:
    """A world for each of `owners`, which must ascend."""
    worlds = take(states, owners)
    worlds["is_imagined"] = is_imagined
    if guess:
        guess(states, owners, keys, worlds)
    return Batch.reopen(engine, worlds, keys, keys, resample=resample)


class Roots(NamedTuple):
    """Positions to be searched. What the acting seat may not see has already been dealt anew."""

    states: Records
    keys: Ints
    seats: Ints
    turns: Ints
    actions: Ints  # As `Moves.actions`.
    logits: Floats  # The prior; minus infinity for padding.

    def only(self, rows: Ints) -> "Roots":
        return Roots._make([take(self.states, rows), *(array[rows] for array in self[1:])])


@dataclass(frozen=True)
class Simulations:
    engine: Runner  # The CPU's.
    player: Runner  # Of the simulations, which may be a GPU's.
    evaluator: Evaluator
    mix: float  # The share of a leaf's value that is a rollout's.
    rollout: int  # A chooser.
    resamples: bool
    guess: Guess | None = None
    worlds: int | None = None  # Of hidden cards. None deals anew for each visit.

    def _deal(self, states: Records, owners: Ints, keys: Ints) -> Batch:
        return deal(self.engine, states, owners, keys, self.guess, resample=self.resamples, is_imagined=True)

    def moves(self, batch: Batch, rows: Ints, keys: Ints) -> tuple[Moves, Floats]:
        """With their logits."""
        moves = list_moves(self.engine, batch.states, rows, keys)
        return moves, np.where(moves.are_real, self.evaluator.logits(batch, rows, moves), -np.inf)

    def roots(self, states: Records, keys: Ints) -> Roots:
        """The only place where the true states are read."""
        rows = np.arange(len(states))
        masked = self._deal(states, rows, derive_keys(keys, _MASK))
        moves, logits = self.moves(masked, rows, keys)
        seats = masked.lanes["actor"].astype(np.int64)
        return Roots(masked.states, keys, seats, masked.locate(rows)[0], moves.actions, logits)

    def root_values(self, roots: Roots) -> Floats:
        """The evaluator's own, for the seat that acts."""
        rows = np.arange(len(roots.keys))
        batch = self.open(roots, rows, np.zeros_like(rows))
        values: Floats = (batch.returns() + self.evaluator.values(batch, rows))[rows, roots.seats]
        return values

    def open(self, roots: Roots, owners: Ints, visits: Ints, copies: Ints | None = None) -> Batch:
        """A world for each visit of a root, or those `copies` of them. One visit's number means one luck."""
        keys, copies = roots.keys[owners], np.arange(len(owners)) if copies is None else copies
        dealt = self._deal(roots.states, owners, derive_keys(keys, _DEAL, visits % (self.worlds or 2**62)))
        chance, policy = (derive_keys(keys, stream, visits)[copies] for stream in (_CHANCE, _POLICY))
        return Batch.reopen(self.player, take(dealt.states, copies), chance, policy)

    def leaf_values(self, batch: Batch, turns: Ints) -> Floats:
        """Each seat's return, [games, seats]. It plays the games on. `turns` are their roots'."""
        values, horizons = np.zeros((len(batch.lanes), self.engine.game.seats)), self.evaluator.horizons
        for ahead in horizons if self.mix < 1 else ():
            if ahead:
                batch.lanes["last_turn"] = turns + ahead - 1
                batch.advance(batch.running(), self.rollout)
                batch.lanes["last_turn"] = 0
            values += batch.returns() / len(horizons)
            if len(rows := batch.running()):
                values[rows] += self.evaluator.values(batch, rows) / len(horizons)
        if self.mix > 0:
            batch.advance(batch.running(), self.rollout)
            values += self.mix * (batch.returns() - values)
        return values

    def try_moves(self, roots: Roots, owners: Ints, visits: Ints, actions: Ints) -> Floats:
        """The value of each of `actions` [visits, width] to its root's seat, on that visit's luck; else 0."""
        values = np.zeros(actions.shape)
        at_once = _LANES_ON_A_CPU if self.player is self.engine else _LANES_ON_A_GPU
        parts = np.flatnonzero(np.diff((actions != NO_MOVE).sum(1).cumsum() // at_once)) + 1
        for part in np.split(np.arange(len(owners)), parts):
            copies, columns = np.nonzero(actions[part] != NO_MOVE)
            batch = self.open(roots, owners[part], visits[part], copies)
            rows, sources = np.arange(len(copies)), owners[part[copies]]
            batch.step(rows, actions[part[copies], columns])
            returns = self.leaf_values(batch, roots.turns[sources])
            values[part[copies], columns] = returns[rows, roots.seats[sources]]
        return values
