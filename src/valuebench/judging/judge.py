"""The agent by whose play a review values positions, and the scale of those values."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Policy
from valuebench.nets.net import Network
from valuebench.stats.snapshots import Floats

GRADES: Final = ("inaccuracy", "mistake", "blunder")
# The critic is asked after so many turns, the present one included. Longer replays add noise and time, and
# predict no better.
_HORIZONS: Final = (2, 3)
_SPREAD_OF_WINS, _SPREAD_OF_POINTS = 0.5, 4.0  # The second is that of a hand of mahjong.


@dataclass(frozen=True)
class Scale:
    """The unit of a review's values: a probability of winning, or the game's own points."""

    is_probability: bool
    spread: float  # The rough standard deviation of a game's result.
    noise: float  # And that of one replay's value.

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The least cost of each of GRADES."""
        return self.spread / 10, self.spread / 5, self.spread / 2.5

    def grade(self, cost: float) -> str | None:
        reached = sum(cost >= least for least in self.thresholds)
        return GRADES[reached - 1] if reached else None

    def from_returns(self, returns: Floats) -> Floats:
        return (returns + 1) / 2 if self.is_probability else returns

    def clip(self, value: float) -> float:
        return min(1.0, max(0.0, value)) if self.is_probability else value


@dataclass(frozen=True)
class Judge:
    name: str
    env: CompiledEnv
    player: Policy  # It gives the judge's own move at each decision.
    rollout: Policy  # It plays on in every seat. A search would be too slow for that, and lends its own.
    critic: Network | None = None  # Without one, replays are played to the end.

    @property
    def scale(self) -> Scale:
        is_probability = self.env.traits.only_wins_count
        spread = _SPREAD_OF_WINS if is_probability else _SPREAD_OF_POINTS
        return Scale(is_probability, spread, spread / 4 if self.critic else spread)

    def values(self, games: CompiledGames, turns: Ints) -> Floats:
        """Play the games on, and return each seat's value, [games, seats]. They were opened in `turns`."""
        if self.critic is None:
            self.rollout.play(games)
            return self.scale.from_returns(games.returns().astype(np.float64))
        returns = np.zeros((len(turns), games.traits.seats))
        for ahead in _HORIZONS:
            games.play_through(self.rollout, turns + ahead - 1)
            returns += games.returns()
            if len(rows := games.running()):
                returns[rows] += self.critic.values(games, rows)
        # Returns sum to zero, and a critic's outputs only nearly do.
        return self.scale.from_returns((returns - returns.mean(1, keepdims=True)) / len(_HORIZONS))
