"""Lists every way in which a function's draws from a `random.Random` can fall, with its probability."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, repeat
from math import prod
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_BRANCHES = 10_000  # Of one draw.
_MOST_DRAWS = 1000  # A loop that draws until it is content has no end of ways to fall.


class NotEnumerableError(Exception):
    """The draws are continuous, or can fall in too many ways."""


class ScriptedRandom(random.Random):
    """Takes the branches of `script` at its first draws. At later ones it takes `pick(branches)`."""

    def __new__(cls, *_: Any) -> "ScriptedRandom":
        return super().__new__(cls)

    def __init__(self, script: Sequence[int], pick: Callable[[int], int] = lambda branches: 0) -> None:
        self.script, self._pick = list(script), pick
        self.branches: list[int] = []  # At each draw so far.
        self.chance, self.gauss_next = 1.0, None
        self.is_spent = False  # A draw that is kept for a later step must not branch there.

    def branch(self, weights: Sequence[float]) -> int:
        """Draw an index by its weight. One of weight 0 is no branch."""
        possible = [index for index, weight in enumerate(weights) if weight > 0]
        index = possible[self._take(len(possible))]
        self.chance *= weights[index] / sum(weights)
        return index

    def _take(self, branches: int) -> int:
        if self.is_spent or branches > _MOST_BRANCHES or len(self.branches) == _MOST_DRAWS:
            raise NotEnumerableError
        if len(self.branches) == len(self.script):
            self.script.append(self._pick(branches))
        self.branches.append(branches)
        return self.script[len(self.branches) - 1]

    def _randbelow(self, bound: int) -> int:
        """`random.Random` builds `randrange`, `randint`, `choice` and `shuffle` on this."""
        self.chance /= bound
        return self._take(bound)

    def getrandbits(self, k: int) -> int:
        return self._randbelow(2**k)

    def random(self) -> Any:
        return _Uniform(self)

    def sample(self, population: Any, k: int, *, counts: Any = None) -> Any:
        """Draw from a shrinking pool. On a large population, `random.Random` would retry repeats."""
        if (len(population) if counts is None else sum(counts := list(counts))) > _MOST_BRANCHES:
            raise NotEnumerableError
        pool = [*population] if counts is None else [*chain(*map(repeat, population, counts))]
        return [pool.pop(self._randbelow(len(pool))) for _ in range(k)]

    def choices(self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1) -> Any:
        if cum_weights is None:
            cum_weights = accumulate([1] * len(population) if weights is None else weights)
        shares = [later - earlier for earlier, later in pairwise([0, *cum_weights])]
        return [population[self.branch(shares)] for _ in range(k)]

    def seed(self, *_: Any, **__: Any) -> None:
        raise NotEnumerableError

    def getstate(self) -> Any:
        raise NotEnumerableError


class _Uniform:
    """A draw of `random()` that can only be compared with numbers. Each comparison narrows its range."""

    def __init__(self, rng: ScriptedRandom) -> None:
        self._rng, self._low, self._high = rng, 0.0, 1.0

    def __lt__(self, bound: float) -> bool:
        cut = min(max(float(bound), self._low), self._high)
        is_below = self._rng.branch([cut - self._low, self._high - cut]) == 0
        self._low, self._high = (self._low, cut) if is_below else (cut, self._high)
        return is_below

    def __gt__(self, bound: float) -> bool:
        return not self < bound

    __le__, __ge__ = __lt__, __gt__


def outcomes(function: Callable[[random.Random], T], most: int) -> Iterator[tuple[T, float]]:
    """Yield the function's result and its probability, for each way in which its draws can fall."""
    script: list[int] = []
    while True:
        result = function(rng := ScriptedRandom(script))
        rng.is_spent = True
        if prod(rng.branches) > most:
            raise NotEnumerableError
        yield result, rng.chance
        script = rng.script
        while script and script[-1] + 1 == rng.branches[len(script) - 1]:
            script.pop()
        if not script:
            return
        script[-1] += 1
