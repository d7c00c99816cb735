"""A game in which every policy that ends its games is as good as any other."""

from dataclasses import replace

import numpy as np

from support.wager import rules
from valuebench.contract import Game
from valuebench.engine.layout import zeros

GAME = Game(
    name="wager",
    rules=rules,
    state=rules.Wager,
    view=rules.View,
    seats=2,
    actions=3,
    max_steps=30,
    perfect_information=True,
    return_range=(-rules.ODDS - 1, rules.ODDS + 1),
)
NO_BETS = replace(GAME, return_range=None, only_wins_count=True)


def with_a_gift():
    blanks = zeros(rules.Wager, 1)
    blanks["gift"] = 1
    return blanks


def gambler(observations, masks):
    return masks * (np.arange(3) == rules.BET)


def staller(observations, masks):
    """It never lets a lost game end."""
    return np.eye(3)[np.where(observations[:, 0] < 0, rules.STALL, rules.PASS)]
