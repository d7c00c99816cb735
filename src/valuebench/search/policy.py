"""The interface of a search method, and the policy that plays by one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from hashlib import sha256
from time import perf_counter
from typing import Final, NamedTuple

import numpy as np

from valuebench.engine.random import derive_keys, uniforms
from valuebench.engine.traits import Ints, States
from valuebench.envs.interface import Env, Games, Policy
from valuebench.nets.arithmetic import softmax
from valuebench.search.lines import Planner
from valuebench.search.moves import NO_MOVE
from valuebench.search.simulations import NOISE, Roots, Simulations
from valuebench.stats.snapshots import Floats

LEAST_SPREAD: Final = 1e-3  # Differences in a root's values below this are taken for rounding.
_DECISIONS_A_SIMULATION: Final = 64
_PROBES: Final = 16
# The search for a forced win keeps as many lines as there are simulations, within these.
_BEAM: Final = (64, 512)
_LEAST_SHARE_LEFT: Final = 0.25
_ROOTS_AT_ONCE: Final = 256
_ROOTS_ON_A_GPU: Final = 16_384


class SearchResult(NamedTuple):
    """What a search found for each root. All but `columns` are [roots, width], like the roots' moves."""

    columns: Ints  # The column of the move to play.
    policy: Floats  # The improved policy.
    values: Floats  # The seat's return after each move; NaN where none was simulated.
    visits: Ints
    # Gumbel only: the sum, over a move's visits, of its lead on the mean of those tried with it. Halving
    # biases `values` against moves that drop out on bad luck, but between equal moves this sum is fair.
    leads: Floats


class Decisions(NamedTuple):
    """The action to play in each position, with the search's statistics for every move."""

    actions: Ints  # The action to play in each position.
    moves: Ints  # [positions, width]: an action for each distinct move, or -1. See `SearchResult`.
    policy: Floats
    values: Floats
    visits: Ints
    leads: Floats


class Method(ABC):
    """A search algorithm, which chooses a move at each of many roots."""

    runs_on_gpu = False

    @abstractmethod
    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        """Search from roots that each have two or more moves."""


@dataclass(frozen=True)
class Argmax(Method):
    """Plays the prior's most likely move, with no search."""

    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        return unsearched(roots)


@dataclass(frozen=True)
class Sample(Method):
    """Draws its move from the prior, with no search."""

    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        return unsearched(roots)._replace(columns=(roots.logits + gumbel_noise(roots)).argmax(1))


def share_left(spent: float, budget: float) -> float:
    """Return the share of a time budget that the simulations get, once some has gone into planning."""
    return max(1 - spent / budget, _LEAST_SHARE_LEFT)


def gumbel_noise(roots: Roots) -> Floats:
    """Return a Gumbel variable for each move. Added to the logits, they make the largest a sample."""
    draws = uniforms(derive_keys(roots.keys[:, None], NOISE, np.arange(roots.actions.shape[1])))
    noise: Floats = -np.log(-np.log(draws + 2.0**-33))
    return noise


def unsearched(roots: Roots) -> SearchResult:
    shape, prior = roots.logits.shape, softmax(roots.logits)
    values, visits = np.full(shape, np.nan), np.zeros(shape, np.int64)
    return SearchResult(roots.logits.argmax(1), prior, values, visits, np.zeros(shape))


@dataclass(frozen=True)
class Search(Policy):
    """A policy that searches at each decision."""

    name: str
    method: Method
    simulations: Simulations

    @property
    def holds_the_gil(self) -> bool:  # type: ignore[override]
        return self.simulations.device is self.simulations.env

    @property
    def cost(self) -> int:  # type: ignore[override]
        return Policy.cost + _DECISIONS_A_SIMULATION * getattr(self.method, "sims", 0)

    def on(self, device: Env) -> "Search":
        """Return the same search, with its simulations played by that environment, which is a GPU's."""
        return replace(self, simulations=replace(self.simulations, device=device))

    def fingerprint(self) -> str:
        """Hash the options and the evaluations of a few positions, since a name cannot tell a new network."""
        simulations, keys = self.simulations, derive_keys(0, np.arange(_PROBES))
        games = simulations.env.reset(keys, keys)
        starts = games.snapshots(games.running())
        games.play_for(simulations.rollout, games.running(), 4 * games.running())
        states = np.concatenate([starts, games.snapshots(games.running())], dtype=starts.dtype)
        roots = simulations.roots(states, np.arange(len(states)))
        values = simulations.try_moves(roots, roots.keys, roots.keys, roots.actions[:, :2])
        options = self.method, simulations.mix, simulations.worlds
        seen = *options, roots.logits.round(3).tolist(), values.round(3).tolist()
        return sha256(repr(seen).encode()).hexdigest()[:16]

    def _forced_wins(self, roots: Roots) -> Ints:
        if (sims := getattr(self.method, "sims", 0)) and (planner := Planner.of(self.simulations)):
            return planner.forced_wins(roots, int(np.clip(sims, *_BEAM)))
        return np.full(len(roots.keys), NO_MOVE)

    def _search(self, roots: Roots) -> SearchResult:
        """Run the method in what time the search for forced wins has left, and prefer those to its moves."""
        started, method = perf_counter(), self.method
        wins = self._forced_wins(roots)
        if seconds := getattr(method, "seconds", None):
            left = seconds * share_left(perf_counter() - started, seconds * len(wins))
            method = replace(method, seconds=left)  # type: ignore[type-var]
        found, rows = method.search(self.simulations, roots), np.flatnonzero(wins != NO_MOVE)
        found.columns[rows], found.policy[rows] = wins[rows], np.eye(roots.actions.shape[1])[wins[rows]]
        return found

    def decide(self, states: States, keys: Ints) -> Decisions:
        """Search unfinished games. A position and its key fix the answer, unless the budget is a time."""
        roots = self.simulations.roots(states, keys)
        result = unsearched(roots)
        if len(open_rows := np.flatnonzero((roots.actions != NO_MOVE).sum(1) > 1)):
            for whole, part in zip(result, self._search(roots.only(open_rows)), strict=True):
                whole[open_rows] = part
        played = roots.actions[np.arange(len(keys)), result.columns]
        return Decisions(played, roots.actions, *result[1:])

    def choose(self, games: Games, rows: Ints) -> Ints:
        size = _ROOTS_AT_ONCE if self.simulations.device is self.simulations.env else _ROOTS_ON_A_GPU
        parts = np.split(rows, range(size, len(rows), size))
        return np.concatenate(
            [self.decide(games.snapshots(part), games.decision_keys(part)).actions for part in parts]
        )
