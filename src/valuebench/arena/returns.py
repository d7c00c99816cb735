"""Checks what a verdict assumes of a game's returns: that they keep to a range, and sum to zero."""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Final, NamedTuple

import numpy as np

from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Traits
from valuebench.envs.interface import Env
from valuebench.errors import GameError, naming_games
from valuebench.stats.estimate import Estimate
from valuebench.stats.snapshots import Floats

NO_RANGE: Final = (
    "The game does not declare how large its returns can be, and a rare one could undo any lead. Add "
    "`return_range=(least, most)` to the game, or `only_wins_count=True` if it returns only 1, 0 or -1."
)
NOT_ZERO_SUM: Final = (
    "The game's returns do not sum to zero, so one above zero does not show the better agent. Have `returns` "
    "give a seat's lead over the others, such as 1 for a win and -1 for a loss."
)
_PROBE_GAMES: Final = 256


class Range(NamedTuple):
    """The least and the most that a result can be."""

    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def scaled(self, results: Floats) -> Floats:
        """Map results onto the range from 0 to 1."""
        return np.clip((results - self.low) / self.width, 0, 1)

    def estimate(self, lower_bound: Callable[[Floats], float], sums: Floats, counts: Floats) -> Estimate:
        """Return the mean of rounds with these sums and numbers of games, and a bound on each side."""
        mean, results = float(sums.sum() / counts.sum()), self.scaled(sums / counts)
        low = self.low + self.width * lower_bound(results)
        high = self.high - self.width * lower_bound(1 - results)
        return Estimate(mean, min(low, mean), max(high, mean))

    def check(self, returns: Floats) -> None:
        if len(outside := returns[(returns < self.low) | (returns > self.high)]):
            raise GameError(
                f"A game returned {outside[0]:g}, outside the range that it declares, {self.low:g} to "
                f"{self.high:g}. Mend its `returns`, or its `return_range` or `only_wins_count`."
            )


WINS: Final = Range(-1, 1)
SCORES: Final = Range(0, 1)


def declared_range(game: Traits) -> Range | None:
    if game.only_wins_count:
        return WINS
    if game.return_range is None:
        return None
    with suppress(TypeError, ValueError):
        declared = Range(*map(float, game.return_range))
        if 0 < declared.width < inf:
            return declared
    raise GameError(
        f"The `return_range` of {game.name} is {game.return_range!r}. It must be two finite numbers, the "
        "least return and then the most."
    )


def range_seen(returns: Floats) -> Range:
    """Return a stand-in for a range that is not declared. No verdict may rest on it."""
    largest = float(np.abs(returns).max(initial=1))
    return Range(-largest, largest)


def sums_to_zero(env: Env) -> bool:
    """Say whether the seats' returns cancel, by some games of random play."""
    game, limits = env.traits, declared_range(env.traits)
    if game.only_wins_count:
        return True
    if limits and not limits.low < 0 < limits.high:
        return False
    numbers = np.arange(min(_PROBE_GAMES, max(8, env.decisions_per_second // 2**10)))
    keys = [derive_keys(0, stream, numbers) for stream in range(2)]
    lineup = [env.policies["random"]] * game.seats
    with naming_games(lambda _: "a game of random play"):
        ends = [env.play_games(lineup, *keys, seat=each) for each in range(game.seats)]
    return bool(np.allclose(np.sum([each.total for each in ends], 0)[~ends[0].capped], 0, atol=1e-6))
