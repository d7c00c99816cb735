"""Gumbel sequential halving at the root, with no tree (Danihelka, Guez, Schrittwieser and Silver 2022).

Every root goes through a few phases. A phase is one batch of simulations, on whichever device.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import zip_longest
from math import ceil, log2
from time import perf_counter
from typing import Final

import numpy as np

from valuebench.engine.traits import Flags, Ints
from valuebench.nets.arithmetic import softmax
from valuebench.search.lines import Lines, Planner, with_lines
from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import LEAST_SPREAD, Method, SearchResult, gumbel_noise, share_left
from valuebench.search.simulations import Roots, Simulations
from valuebench.stats.snapshots import Floats

VISIT_OFFSET: Final = 50
MOST_SIMS: Final = 1_000_000
_PILOT_SHARE: Final = 0.04  # The share of a time budget that is spent on measuring the speed.
_TIE_BREAK: Final = 1e-9
_BEAM_A_LINE: Final = 4
_LEAST_SIMS_A_LINE: Final = 8
_SIMS_TO_TRUST: Final = 48
_TINY: Final = np.finfo(np.float64).tiny


@lru_cache(maxsize=4096)
def schedule(considered: int, sims: int) -> tuple[tuple[int, int], ...]:
    """Return the phases of sequential halving: the moves left in each, and the visits that each move gets."""
    phases, left, moves, halvings = [], sims, considered, max(1, ceil(log2(considered)))
    while left:
        moves = min(moves, left)
        planned = max(1, sims // (halvings * moves))
        visits = min(planned, left // moves)
        phases.append((moves, visits))
        left -= moves * visits
        if visits == planned:  # Else the budget cut it short, and what is left goes to the same moves.
            moves = min(moves, max(2, moves // 2))
    return tuple(phases)


def completed_values(logits: Floats, values: Floats, visits: Ints, prior_value: Floats) -> Floats:
    """Return the paper's completed Q-values, [roots, width]. Unvisited moves get its mixed value."""
    weights = np.where(visits > 0, np.maximum(softmax(logits), _TINY), 0)
    searched = (weights * np.nan_to_num(values)).sum(1) / np.maximum(weights.sum(1), _TINY)
    mixed = (prior_value + visits.sum(1) * searched) / (1 + visits.sum(1))
    return np.where(visits > 0, values, mixed[:, None])


def sigma(completed: Floats, visits: Ints, scale: float | Floats) -> Floats:
    """Return the paper's monotone transform of Q-values, which is added to the logits."""
    gains: Floats = completed * ((VISIT_OFFSET + visits.max(1)) * scale)[:, None]
    return gains


@dataclass(frozen=True)
class Gumbel(Method):
    """Samples `considered` moves by the Gumbel-top-k trick, and halves them in phases to find the best."""

    sims: int
    seconds: float | None  # A time budget for each decision, in place of `sims`.
    considered: int
    scale: float  # The paper's c_scale, for values in units of their standard deviation at the root.
    noise: float  # 1 to sample from the improved policy, as self-play does; 0 to play its best move.
    # Whether the root's own value, which completes the unvisited moves', is the critic's or the visits' mean.
    asks_critic: bool = False
    lines: int = field(default=0, repr=False)  # So many lines of several moves enter the halving too.
    # It replaces `scale` from _SIMS_TO_TRUST simulations on. With fewer, a high scale chases their noise.
    trusting_scale: float | None = field(default=None, repr=False)
    runs_on_gpu = True

    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        sims = self.sims if self.seconds is None else _affordable(simulations, roots, self.seconds)
        scale = self.trusting_scale if self.trusting_scale and sims >= _SIMS_TO_TRUST else self.scale
        most_lines = min(self.lines, sims // _LEAST_SIMS_A_LINE)
        method = replace(self, scale=scale, considered=self.considered + most_lines)
        if not (most_lines and (planner := Planner.of(simulations))):
            return method._halve(simulations, roots, sims)
        started = perf_counter()
        lines = planner.promising(roots, _BEAM_A_LINE * most_lines, most_lines)
        if self.seconds is not None:  # Finding the lines counts against the time.
            sims = int(sims * share_left(perf_counter() - started, self.seconds * len(roots.keys)))
        return _by_first_move(
            method._halve(planner.simulations, with_lines(roots, lines), sims), roots, lines
        )

    def _halve(self, simulations: Simulations, roots: Roots, sims: int) -> SearchResult:
        count, width = roots.actions.shape
        perturbed = roots.logits + max(self.noise, _TIE_BREAK) * gumbel_noise(roots)
        alive = roots.actions != NO_MOVE
        plans = [schedule(min(self.considered, moves), sims) for moves in alive.sum(1).tolist()]
        statistics = _RootStatistics(
            count, width, simulations.root_values(roots) if self.asks_critic else None
        )
        for phase in zip_longest(*plans, fillvalue=(0, 0)):
            kept, visits = np.array(phase).T
            scores = np.where(alive, perturbed + statistics.gains(roots.logits, self.scale), -np.inf)
            ranks = np.argsort(np.argsort(-scores, 1, kind="stable"), 1)
            tried = ranks < kept[:, None]
            alive = np.where(kept[:, None] > 0, tried, alive)
            owners = np.repeat(np.arange(count), visits)
            numbers = np.arange(len(owners)) + (statistics.visits.max(1) + visits - visits.cumsum())[owners]
            actions = np.where(tried, roots.actions, NO_MOVE)[owners]
            statistics.add(tried, visits, owners, simulations.try_moves(roots, owners, numbers, actions))
        gains = statistics.gains(roots.logits, self.scale)
        columns = np.where(alive, perturbed + gains, -np.inf).argmax(1)
        values = np.where(statistics.visits > 0, statistics.values, np.nan)
        return SearchResult(
            columns, softmax(roots.logits + gains), values, statistics.visits, statistics.leads
        )


def _by_first_move(found: SearchResult, roots: Roots, lines: Lines) -> SearchResult:
    """Return a result for the roots' own moves. Each has the value of its line that lasted longest."""
    width, rows = roots.actions.shape[1], np.arange(len(roots.keys))
    firsts = np.zeros(found.visits.shape, np.int64)
    firsts[:, :width], firsts[lines.owners, width + lines.ranks] = np.arange(width), lines.columns
    begins = firsts[:, None] == np.arange(width)[:, None]  # [roots, moves, candidates]
    longest = np.where(begins, found.visits[:, None] + found.policy[:, None], -1).argmax(2)
    values, leads = (np.take_along_axis(each, longest, 1) for each in (found.values, found.leads))
    policy, visits = ((begins * each[:, None]).sum(2) for each in (found.policy, found.visits))
    return SearchResult(firsts[rows, found.columns], policy, values, visits, leads)


class _RootStatistics:
    """The running values and visit counts of each root's moves, [roots, width]."""

    def __init__(self, count: int, width: int, root_values: Floats | None = None) -> None:
        self._root_values = root_values
        self.values, self.visits = np.zeros((count, width)), np.zeros((count, width), np.int64)
        self.leads = np.zeros((count, width))
        self._sums, self._squares = np.zeros(count), np.zeros(count)

    def add(self, tried: Flags, visits: Ints, owners: Ints, results: Floats) -> None:
        sums = np.zeros(self.values.shape)
        np.add.at(sums, owners, results)
        self._sums += sums.sum(1)
        self._squares += np.bincount(owners, (results**2).sum(1), len(visits))
        self.leads += tried * (sums - (sums.sum(1) / np.maximum(tried.sum(1), 1))[:, None])
        self.visits += tried * visits[:, None]
        change = tried * (sums - self.values * visits[:, None]) / np.maximum(self.visits, 1)
        # All moves share the new luck, so an eliminated move keeps its distance from the rest.
        luck = change.sum(1) / np.maximum(tried.sum(1), 1)
        self.values += np.where(tried, change, luck[:, None])

    def gains(self, logits: Floats, scale: float) -> Floats:
        total = np.maximum(self.visits.sum(1), 1)
        mean = self._sums / total
        spread = np.sqrt(np.maximum(self._squares / total - mean**2, LEAST_SPREAD**2))
        own = mean if self._root_values is None else self._root_values
        completed = completed_values(logits, self.values, self.visits, own)
        return sigma(completed - mean[:, None], self.visits, scale / spread)


def _affordable(simulations: Simulations, roots: Roots, seconds: float) -> int:
    """Time a short pilot, and return the simulations for each root that fit into the time left."""
    started, count, done, size = perf_counter(), len(roots.keys), 0, 4
    favourites = np.take_along_axis(roots.actions, roots.logits.argmax(1)[:, None], 1)
    while True:
        owners, visits = np.divmod(np.arange(count * size), size)
        lap = perf_counter()
        simulations.try_moves(roots, owners, -1 - done - visits, favourites[owners])
        now, done = perf_counter(), done + size
        if now - started >= _PILOT_SHARE * seconds * count:
            return int(np.clip((seconds * count - (now - started)) / (now - lap) * size, 2, MOST_SIMS))
        size *= 2
