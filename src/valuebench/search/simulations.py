"""What all searches share: sampling determinizations of an information set, and evaluating leaves."""

from dataclasses import dataclass, replace
from typing import Final, NamedTuple

import numpy as np

from valuebench.engine.layout import take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints, States
from valuebench.envs.compiled.games import KernelPolicy
from valuebench.envs.interface import Env, Forks, Games, Guess, Policy
from valuebench.nets.policy import NetworkPolicy
from valuebench.search.evaluators import Evaluator, NetworkEvaluator
from valuebench.search.moves import NO_MOVE, Moves, list_moves
from valuebench.stats.snapshots import Floats

# Streams under a root's key.
_MASK, _DEAL, _CHANCE, _POLICY, NOISE = range(5)
_LANES_ON_A_CPU: Final = 1024  # Their states then stay in its cache.
_LANES_ON_A_GPU: Final = 2**18


class Roots(NamedTuple):
    """Positions to be searched. What the acting seat may not see has already been resampled."""

    states: States
    keys: Ints
    seats: Ints
    turns: Ints
    actions: Ints  # As `Moves.actions`.
    logits: Floats  # The prior; minus infinity for padding.
    lines: Ints | None = None  # [roots, width, steps]: what is played after each action. See `lines.py`.

    def only(self, rows: Ints) -> "Roots":
        arrays = (None if array is None else array[rows] for array in self[1:])
        return Roots._make([take(self.states, rows), *arrays])


@dataclass(frozen=True)
class Simulations:
    """Samples a search's determinizations, and evaluates its leaves."""

    env: Env  # It runs on the CPU.
    device: Env  # It plays the simulations, and may be a GPU's.
    evaluator: Evaluator
    mix: float  # The share of a leaf's value that is a rollout's.
    rollout: Policy
    resamples: bool
    guess: Guess | None = None
    worlds: int | None = None  # The number of determinizations. None samples one for each visit.

    @property
    def has_a_network(self) -> bool:
        """Whether a network of ours plays on, or values the leaves."""
        return isinstance(self.rollout, KernelPolicy) or isinstance(self.evaluator, NetworkEvaluator)

    def _determinize(self, env: Env, states: States, owners: Ints, keys: Ints) -> Games:
        return env.determinize(states, owners, keys, self.guess, resample=self.resamples, is_imagined=True)

    def _worlds(self, roots: Roots, owners: Ints, visits: Ints) -> tuple[States, Ints]:
        """Return sampled states, which stay on the device, and each (root, visit)'s index among them."""
        keys = derive_keys(roots.keys[owners], _DEAL, visits % (self.worlds or 2**62))
        return self._determinize(self.device, roots.states, owners, keys).handed_over(), np.arange(
            len(owners)
        )

    def _list_moves(self, games: Games, rows: Ints, keys: Ints) -> Moves:
        return list_moves(games, rows, keys)

    def moves(self, games: Games, rows: Ints, keys: Ints) -> tuple[Moves, Floats]:
        """Return the positions' moves, and the prior's logits for them."""
        moves = self._list_moves(games, rows, keys)
        return moves, np.where(moves.are_real, self.evaluator.logits(games, rows, moves), -np.inf)

    def roots(self, states: States, keys: Ints) -> Roots:
        """Hide what the acting seats have not seen. This is the only place where true states are read."""
        rows = np.arange(len(states))
        masked = self._determinize(self.env, states, rows, derive_keys(keys, _MASK))
        moves, logits = self.moves(masked, rows, keys)
        seats, turns = masked.current_player(rows), masked.locate(rows)[0]
        return Roots(masked.snapshots(rows), keys, seats, turns, moves.actions, logits)

    def root_values(self, roots: Roots) -> Floats:
        """Return the evaluator's value of each root, for the seat that acts."""
        rows = np.arange(len(roots.keys))
        games = self.open(roots, rows, np.zeros_like(rows))
        values: Floats = (games.returns() + self.evaluator.values(games, rows))[rows, roots.seats]
        return values

    def open(self, roots: Roots, owners: Ints, visits: Ints, copies: Ints | None = None) -> Games:
        """Sample a determinization for each (root, visit), and return those `copies` of them.

        Sibling actions share their random numbers at the same visit.
        """
        keys, copies = roots.keys[owners], np.arange(len(owners)) if copies is None else copies
        worlds, places = self._worlds(roots, owners, visits)
        chance, policy = (derive_keys(keys, stream, visits)[copies] for stream in (_CHANCE, _POLICY))
        return self.device.fork(Forks(worlds, places[copies], chance, policy))

    def leaf_values(self, games: Games, turns: Ints, seats: Ints) -> Floats:
        """Play the games on, and return each seat's value, [games, seats]. The rest describes their roots."""
        values, horizons = np.zeros((len(turns), games.traits.seats)), self.evaluator.horizons
        for ahead in horizons if self.mix < 1 else ():
            if ahead:
                games.play_through(self.rollout, turns + ahead - 1)
            elif self.resamples and self.evaluator.is_blind:
                # Another seat's view lacks this one's cards, and so cannot value its move.
                rows = games.running()
                while len(rows := rows[games.current_player(rows) != seats[rows]]):
                    games.step(rows, self.rollout.choose(games, rows))
                    rows = games.running(rows)
            values += games.returns() / len(horizons)
            if len(rows := games.running()):
                values[rows] += self.evaluator.values(games, rows) / len(horizons)
        if self.mix > 0:
            self.rollout.play(games)
            values += self.mix * (games.returns() - values)
        return values

    def try_moves(self, roots: Roots, owners: Ints, visits: Ints, actions: Ints) -> Floats:
        """Simulate `actions`, [visits, width], and return their values to the root's seat. Padding gets 0."""
        values = np.zeros(actions.shape)
        at_once = _LANES_ON_A_CPU if self.device is self.env else _LANES_ON_A_GPU
        parts = np.flatnonzero(np.diff((actions != NO_MOVE).sum(1).cumsum() // at_once)) + 1
        for part in np.split(np.arange(len(owners)), parts):
            copies, columns = np.nonzero(actions[part] != NO_MOVE)
            games = self.open(roots, owners[part], visits[part], copies)
            rows, sources = np.arange(len(copies)), owners[part[copies]]
            games.step(rows, actions[part[copies], columns])
            if roots.lines is not None:
                assert isinstance(self.rollout, NetworkPolicy)
                games.play_through(
                    replace(self.rollout, lines=roots.lines[sources, columns]), roots.turns[sources]
                )
            returns = self.leaf_values(games, roots.turns[sources], roots.seats[sources])
            values[part[copies], columns] = returns[rows, roots.seats[sources]]
        return values
