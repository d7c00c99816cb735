"""Information-set MCTS with AlphaZero's PUCT rule. Many roots are searched at once, each with its own tree.

A node is a sequence of moves and what the acting seat has seen by then. So chance, which each simulation
draws afresh, branches the tree, and no move can depend on a card that its player has not seen.
"""

from dataclasses import dataclass
from hashlib import blake2b
from itertools import count
from math import sqrt
from time import perf_counter

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.envs.interface import Games
from valuebench.nets.arithmetic import softmax
from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import LEAST_SPREAD, Method, SearchResult
from valuebench.search.simulations import Roots, Simulations
from valuebench.stats.snapshots import Floats


class _Node:
    """An information set. It is a leaf for its first visits, and is then expanded."""

    __slots__ = ("actions", "arrivals", "children", "priors", "seat", "totals", "visits")

    def __init__(self, seat: int) -> None:
        self.seat, self.arrivals = seat, 0
        self.actions: list[int] = []
        self.children: dict[tuple[int, int, bytes], _Node] = {}

    def expand(self, actions: Ints, priors: Floats) -> None:
        self.actions, self.priors = actions[actions != NO_MOVE].tolist(), priors[actions != NO_MOVE].tolist()
        self.visits, self.totals = [0] * len(self.actions), [0.0] * len(self.actions)

    def values(self) -> list[float]:
        return [total / max(visits, 1) for total, visits in zip(self.totals, self.visits, strict=True)]

    def back_up(self, column: int, value: float, is_last: bool) -> None:
        self.visits[column] += 1
        self.totals[column] += value


class _Root(_Node):
    """The root, whose values use the most visited move as a control variate.

    The nth visits of all moves share their random numbers, so that move measures their luck. Only visits that
    ended right after it count, since those that went deeper differ by more than luck.
    """

    __slots__ = ("running", "squares")

    def expand(self, actions: Ints, priors: Floats) -> None:
        super().expand(actions, priors)
        self.running, self.squares = [[(0, 0.0)] for _ in self.actions], 0.0  # Such visits, and their sum.

    def values(self) -> list[float]:
        leader = max(self.running, key=len)
        usual = leader[-1][1] / max(leader[-1][0], 1)
        return [
            (total - leader[visits][1] + leader[visits][0] * usual) / max(visits, 1)
            for total, visits in zip(self.totals, self.visits, strict=True)
        ]

    def back_up(self, column: int, value: float, is_last: bool) -> None:
        super().back_up(column, value, is_last)
        visits, total = self.running[column][-1]
        self.running[column].append((visits + is_last, total + value * is_last))
        self.squares += value * value

    def spread(self) -> float:
        """Return the standard deviation of the values so far, which is the unit of `cpuct` and `fpu`."""
        visits = max(sum(self.visits), 1)
        return sqrt(max(self.squares / visits - (sum(self.totals) / visits) ** 2, LEAST_SPREAD**2))


Path = list[tuple[_Node, int]]


@dataclass(frozen=True)
class Puct(Method):
    """Grows a tree from each root, and plays the most visited move."""

    sims: int
    seconds: float | None  # A time budget for each decision, in place of `sims`.
    cpuct: float
    fpu: float  # First-play urgency: an unvisited move counts as this much worse than the node's mean.
    expand: int  # A node is expanded after this many visits.

    def _select(self, node: _Node, spread: float) -> int:
        total, values = sum(node.visits), node.values()
        mean = sum(map(float.__mul__, values, node.visits)) / max(total, 1)
        untried, pull = mean - self.fpu * spread, self.cpuct * spread * sqrt(max(total, 1))
        scores = [
            (value if visits else untried) + pull * prior / (1 + visits)
            for value, prior, visits in zip(values, node.priors, node.visits, strict=True)
        ]
        return scores.index(max(scores))

    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        trees = [_Root(seat) for seat in roots.seats.tolist()]
        for tree, actions, priors in zip(trees, roots.actions, softmax(roots.logits), strict=True):
            tree.expand(actions, priors)
        started = perf_counter()
        for done in count(1):
            self._simulate(simulations, roots, trees)
            is_late = self.seconds is not None and perf_counter() - started >= self.seconds * len(trees)
            if is_late or (self.seconds is None and done >= self.sims):
                break
        visits, values = np.zeros(roots.actions.shape, np.int64), np.zeros(roots.actions.shape)
        for row, tree in enumerate(trees):
            visits[row, : len(tree.visits)], values[row, : len(tree.visits)] = tree.visits, tree.values()
        columns = np.where(visits == visits.max(1, keepdims=True), values, -np.inf).argmax(1)
        values = np.where(visits > 0, values, np.nan)
        return SearchResult(columns, visits / done, values, visits, np.zeros(values.shape))

    def _simulate(self, simulations: Simulations, roots: Roots, trees: list[_Root]) -> None:
        """Run one simulation from each root: select down to a leaf, evaluate it, and back up its value."""
        spreads, rows = [tree.spread() for tree in trees], np.arange(len(trees))
        paths: list[Path] = [
            [(tree, self._select(tree, each))] for tree, each in zip(trees, spreads, strict=True)
        ]
        games = simulations.open(roots, rows, np.array([node.visits[column] for ((node, column),) in paths]))
        going = rows
        while True:
            steps = (paths[row][-1] for row in going.tolist())
            games.step(going, np.array([node.actions[column] for node, column in steps]))
            going = games.running(going)
            nodes = _descend(simulations, games, going, paths, self.expand) if len(going) else {}
            if not nodes:
                break
            for row, node in nodes.items():
                paths[row].append((node, self._select(node, spreads[row])))
            going = np.array(list(nodes))
        turns = np.maximum(roots.turns, games.locate(rows)[0] + 1 - simulations.evaluator.horizons[0])
        for path, returns in zip(paths, simulations.leaf_values(games, turns).tolist(), strict=True):
            for node, column in path:
                node.back_up(column, returns[node.seat], len(path) == 1)


def _descend(
    simulations: Simulations, games: Games, rows: Ints, paths: list[Path], expand: int
) -> dict[int, _Node]:
    """Return, by row, the node that each game has reached, leaving out those that are still leaves."""
    known: dict[int, _Node] = {}
    views, masks = games.observe(rows)
    seats = games.current_player(rows).tolist()
    for row, seat, view, mask in zip(rows.tolist(), seats, views, masks, strict=True):
        parent, column = paths[row][-1]
        name = column, seat, blake2b(view.tobytes() + mask.tobytes(), digest_size=16).digest()
        node = parent.children.setdefault(name, _Node(seat))
        node.arrivals += 1
        if node.arrivals > expand:
            known[row] = node
    if len(bare := np.array([row for row, node in known.items() if not node.actions])):
        moves, logits = simulations.moves(games, bare, games.decision_keys(bare))
        for row, actions, priors in zip(bare.tolist(), moves.actions, softmax(logits), strict=True):
            known[row].expand(actions, priors)
    return known
