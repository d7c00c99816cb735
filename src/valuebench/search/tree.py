"""The nodes of a PUCT tree, which hold each move's visits and values."""

from math import sqrt

from valuebench.engine.traits import Ints
from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import LEAST_SPREAD
from valuebench.stats.snapshots import Floats


class Node:
    """An information set. It is a leaf for its first visits, and is then expanded."""

    __slots__ = ("actions", "arrivals", "children", "priors", "seat", "totals", "visits")

    def __init__(self, seat: int) -> None:
        self.seat, self.arrivals = seat, 0
        self.actions: list[int] = []
        self.children: dict[tuple[tuple[int, ...], int, bytes], Node] = {}

    def expand(self, actions: Ints, priors: Floats) -> None:
        self.actions, self.priors = actions[actions != NO_MOVE].tolist(), priors[actions != NO_MOVE].tolist()
        self.visits, self.totals = [0] * len(self.actions), [0.0] * len(self.actions)

    def values(self) -> list[float]:
        return [total / max(visits, 1) for total, visits in zip(self.totals, self.visits, strict=True)]

    def back_up(self, column: int, value: float, is_last: bool) -> None:
        self.visits[column] += 1
        self.totals[column] += value


class Root(Node):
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

    def values_at(self, node: Node) -> list[float]:
        """Return the values by which a move is selected at one of this tree's nodes."""
        return node.values()

    def forced_at(self, node: Node) -> int | None:
        """Return the column of a move that is to be selected whatever its score, if there is one."""
        return None

    def record(self, path: "Path", returns: list[float], is_over: bool) -> None:
        """Back up a simulation's value for each seat. `is_over` says that its last move ended the game."""
        for node, column in path:
            node.back_up(column, returns[node.seat], len(path) == 1)

    def best(self) -> int:
        """Return the column of the most visited move. Values break ties."""
        ranks = list(zip(self.visits, self.values(), strict=True))
        return ranks.index(max(ranks))


Path = list[tuple[Node, int]]
