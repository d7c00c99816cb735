"""PUCT that proves wins and losses, as MCTS-Solver does (Winands, Björnsson and Saito 2008).

A proof holds only where each move has one result. Games do not declare that, so a tree gives up its proofs
as soon as it sees a move lead to two.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

from valuebench.engine.traits import Traits
from valuebench.search.puct import Puct
from valuebench.search.simulations import Simulations
from valuebench.search.tree import Node, Path, Root

Returns = list[float]  # One for each seat.


class _SolvingRoot(Root):
    """A tree that keeps the exact returns of the moves that it has solved."""

    __slots__ = ("_expand", "_has_chance", "_killers", "_least", "_most", "_proofs")

    def __init__(self, seat: int, game: Traits, expand: int) -> None:
        super().__init__(seat)
        limits: tuple[float, float] = (-1, 1) if game.only_wins_count else game.return_range or (-inf, inf)
        self._least, self._most = limits
        self._expand, self._has_chance = expand, False
        self._proofs: dict[Node, dict[int, Returns]] = {}  # By column.
        self._killers: dict[int, list[int]] = {}  # Each seat's actions that have won at once, latest first.

    def values_at(self, node: Node) -> list[float]:
        values = node.values()
        for column, returns in self._proofs.get(node, {}).items():
            values[column] = returns[node.seat]
        return values

    def forced_at(self, node: Node) -> int | None:
        """Return a solved node's best move, or else an untried move that has won elsewhere in the tree."""
        if (solution := self._solution(node)) is not None:
            return solution
        for action in self._killers.get(node.seat, ()):
            if action in node.actions and not node.visits[column := node.actions.index(action)]:
                return column
        return None

    def _solution(self, node: Node) -> int | None:
        """Return the best move's column, if it is proved that no other can do better."""
        if not (proofs := self._proofs.get(node)):
            return None
        best = max(proofs, key=lambda column: proofs[column][node.seat])
        return best if proofs[best][node.seat] >= self._most or len(proofs) == len(node.actions) else None

    def record(self, path: Path, returns: Returns, is_over: bool) -> None:
        super().record(path, returns, is_over)
        if self._has_chance:
            return
        if self._shows_chance(path, returns if is_over else None):
            self._has_chance, self._proofs, self._killers = True, {}, {}
        elif is_over:
            self._prove(path, returns)

    def _shows_chance(self, path: Path, ending: Returns | None) -> bool:
        """Say whether some move on the path has had another result before."""
        node, column = path[-1]
        proof = self._proofs.get(node, {}).get(column)
        if ending is None:  # With one result, the leaf would have been expanded by now.
            differs = proof is not None or node.visits[column] > self._expand
        else:
            differs = node.visits[column] > 1 and proof != ending
        steps = pairwise(path)
        return differs or any(child.arrivals != parent.visits[move] for (parent, move), (child, _) in steps)

    def _prove(self, path: Path, returns: Returns) -> None:
        """Record the last move's returns, and pass them up for as long as they solve a node."""
        node, column = path[-1]
        if returns[node.seat] >= self._most:
            action, others = node.actions[column], self._killers.get(node.seat, [])
            self._killers[node.seat] = [action, *(each for each in others if each != action)]
        for node, column in reversed(path):
            proofs = self._proofs.setdefault(node, {})
            proofs[column] = returns
            if (solution := self._solution(node)) is None:
                return
            returns = proofs[solution]

    def best(self) -> int:
        """Return the solution if there is one, and else the most visited move that is not a proved loss."""
        if (solution := self._solution(self)) is not None:
            return solution
        lost = {
            column for column, each in self._proofs.get(self, {}).items() if each[self.seat] <= self._least
        }
        values = self.values_at(self)
        return max(range(len(values)), key=lambda each: (each not in lost, self.visits[each], values[each]))


@dataclass(frozen=True)
class SolvingPuct(Puct):
    """Grows a tree as `Puct` does, and solves what it can of it."""

    def _new_tree(self, simulations: Simulations, seat: int) -> Root:
        return _SolvingRoot(seat, simulations.env.traits, self.expand)
