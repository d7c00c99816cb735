"""Nim with a die. Take 1 to 3 stones, and the last stone wins. Or, at the start, bet the game on one roll."""

from valuebench.contract import Game

from . import rules

GAME = Game(
    name="nim",
    rules=rules,
    state=rules.Nim,
    view=rules.View,
    seats=2,
    actions=4,
    perfect_information=True,
    only_wins_count=True,
)
