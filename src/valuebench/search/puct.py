"""Information-set MCTS with AlphaZero's PUCT rule. Many roots are searched at once, each with its own tree.

A node is a sequence of moves and what the acting seat has seen by then. So chance, which each simulation
draws afresh, branches the tree, and no move can depend on a card that its player has not seen.
"""

from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import count
from math import sqrt
from time import perf_counter

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.envs.interface import Games
from valuebench.nets.arithmetic import softmax
from valuebench.search.policy import Method, SearchResult
from valuebench.search.simulations import Roots, Simulations
from valuebench.search.tree import Node, Path, Root


@dataclass(frozen=True)
class Puct(Method):
    """Grows a tree from each root, and plays the most visited move."""

    sims: int
    seconds: float | None  # A time budget for each decision, in place of `sims`.
    cpuct: float
    fpu: float  # First-play urgency: an unvisited move counts as this much worse than the node's mean.
    expand: int  # A node is expanded after this many visits.
    temperature: float = field(default=1.0, repr=False)  # Of the softmax that makes the prior.

    def _new_tree(self, simulations: Simulations, seat: int) -> Root:
        return Root(seat)

    def _select(self, tree: Root, node: Node, spread: float) -> int:
        if (forced := tree.forced_at(node)) is not None:
            return forced
        total, values = sum(node.visits), tree.values_at(node)
        mean = sum(map(float.__mul__, values, node.visits)) / max(total, 1)
        untried, pull = mean - self.fpu * spread, self.cpuct * spread * sqrt(max(total, 1))
        scores = [
            (value if visits else untried) + pull * prior / (1 + visits)
            for value, prior, visits in zip(values, node.priors, node.visits, strict=True)
        ]
        return scores.index(max(scores))

    def search(self, simulations: Simulations, roots: Roots) -> SearchResult:
        trees = [self._new_tree(simulations, seat) for seat in roots.seats.tolist()]
        for tree, actions, priors in zip(
            trees, roots.actions, softmax(roots.logits / self.temperature), strict=True
        ):
            tree.expand(actions, priors)
        started = perf_counter()
        for done in count(1):
            self._simulate(simulations, roots, trees)
            is_late = self.seconds is not None and perf_counter() - started >= self.seconds * len(trees)
            if is_late or (self.seconds is None and done >= self.sims):
                break
        visits, values = np.zeros(roots.actions.shape, np.int64), np.zeros(roots.actions.shape)
        for row, tree in enumerate(trees):
            visits[row, : len(tree.visits)], values[row, : len(tree.visits)] = (
                tree.visits,
                tree.values_at(tree),
            )
        columns = np.array([tree.best() for tree in trees])
        values = np.where(visits > 0, values, np.nan)
        return SearchResult(columns, visits / done, values, visits, np.zeros(values.shape))

    def _simulate(self, simulations: Simulations, roots: Roots, trees: list[Root]) -> None:
        """Run one simulation from each root: select down to a leaf, evaluate it, and back up its value."""
        spreads, rows = [tree.spread() for tree in trees], np.arange(len(trees))
        paths: list[Path] = [
            [(tree, self._select(tree, tree, each))] for tree, each in zip(trees, spreads, strict=True)
        ]
        games = simulations.open(roots, rows, np.array([node.visits[column] for ((node, column),) in paths]))
        going, unshown = rows, dict[int, tuple[int, ...]]()
        while True:
            steps = (paths[row][-1] for row in going.tolist())
            games.step(going, np.array([node.actions[column] for node, column in steps]))
            going = games.running(going)
            nodes = _descend(simulations, games, going, paths, unshown, self) if len(going) else {}
            if not nodes:
                break
            for row, node in nodes.items():
                paths[row].append((node, self._select(trees[row], node, spreads[row])))
            going = np.array(list(nodes))
        turns = np.maximum(roots.turns, games.locate(rows)[0] + 1 - simulations.evaluator.horizons[0])
        leaves = set(games.running().tolist())
        for row, returns in enumerate(simulations.leaf_values(games, turns, roots.seats).tolist()):
            trees[row].record(paths[row], returns, row not in leaves)


def _descend(
    simulations: Simulations,
    games: Games,
    rows: Ints,
    paths: list[Path],
    unshown: dict[int, tuple[int, ...]],
    method: Puct,
) -> dict[int, Node]:
    """Return, by row, the node that each game has reached, leaving out those that are still leaves.

    Where seats move at once, their choices wait in `unshown`, and branch the tree only when all are made.
    """
    known: dict[int, Node] = {}
    views, masks = games.observe(rows)
    seats, mid_moves = games.current_player(rows).tolist(), games.is_mid_move(rows).tolist()
    for row, seat, is_mid_move, view, mask in zip(rows.tolist(), seats, mid_moves, views, masks, strict=True):
        parent, column = paths[row][-1]
        shown = (*unshown.pop(row, ()), column)
        if is_mid_move:
            unshown[row], shown = shown, ()
        name = shown, seat, blake2b(view.tobytes() + mask.tobytes(), digest_size=16).digest()
        node = parent.children.setdefault(name, Node(seat))
        node.arrivals += 1
        if node.arrivals > method.expand:
            known[row] = node
    if len(bare := np.array([row for row, node in known.items() if not node.actions])):
        moves, logits = simulations.moves(games, bare, games.decision_keys(bare))
        for row, actions, priors in zip(
            bare.tolist(), moves.actions, softmax(logits / method.temperature), strict=True
        ):
            known[row].expand(actions, priors)
    return known
