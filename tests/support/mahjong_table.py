"""Sets up mahjong positions on the real engine."""

from collections import Counter
from functools import cache

import numba
import numpy as np

from support.mahjong_solver import FLOWER, tiles
from support.positions import held
from valuebench.engine.layout import as_attributes, zeros
from valuebench.games.mahjong import rules, wall
from valuebench.games.mahjong.patterns import PATTERNS
from valuebench.games.mahjong.state import Mahjong

EVERY_TILE = [*np.repeat(range(34), 4).tolist(), *range(FLOWER, FLOWER + 8)]
ONLY_ROW = np.array([0])


@cache
def _kernels():
    deal, expert = wall.deal, rules.expert
    return numba.njit(lambda states: deal(states[0])), numba.njit(
        lambda states, tables: expert(states[0], tables[0], (), 0, 0)
    )


def names(found):
    return {pattern.name for bit, pattern in enumerate(PATTERNS) if int(found) >> bit & 1}


class Table:
    def __init__(self, engine, order, dealer=0, round_wind=0):
        states = zeros(Mahjong, 1)
        self.state = as_attributes(states)[0]
        self.state.wall[:] = order
        self.state.board.dealer, self.state.board.round_wind, self.state.board.wall_left = (
            dealer,
            round_wind,
            144,
        )
        _kernels()[0](states)
        self.batch = held(engine, states)

    @classmethod
    def staged(cls, engine, hands, draws="", replacements="", **table):
        """`hands` are in turn order from the dealer. Flowers not named lie in the dead wall."""
        front, back = [tile for text in (*hands, draws) for tile in tiles(text)], tiles(replacements)
        rest = Counter(EVERY_TILE)
        rest.subtract(front + back)
        assert min(rest.values()) >= 0, "a fifth copy was staged"
        rest = sorted(rest.elements(), reverse=True)
        flowers = sum(tile >= FLOWER for tile in rest)
        return cls(
            engine,
            back + rest[flowers : flowers + 4] + rest[:flowers] + rest[flowers + 4 :] + front[::-1],
            **table,
        )

    @property
    def seat(self):
        return int(self.state.seat)

    @property
    def legal(self):
        return np.flatnonzero(self.batch.observe(ONLY_ROW)[1][0]).tolist()

    @property
    def payoffs(self):
        return self.state.payoffs.tolist()

    @property
    def patterns(self):
        return names(self.state.patterns)

    def expert(self):
        return _kernels()[1](self.batch.states, self.batch.engine.tables)

    def act(self, *actions):
        """A tile's name discards it."""
        for action in actions:
            self.batch.step(ONLY_ROW, np.array(tiles(action) if isinstance(action, str) else [action]))
        return self
