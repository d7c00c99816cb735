"""Leduc poker: small enough to solve exactly, and the model for a game of your own."""

from valuebench.contract import Game
from valuebench.games.leduc import rules

GAME = Game(
    name="leduc",
    version=1,
    rules=rules,
    state=rules.Leduc,
    view=rules.View,
    seats=2,
    actions=3,
    max_steps=8,
    return_range=(-13, 13),  # The ante, two raises of 2 and two of 4.
    outcomes=("loss", "draw", "win"),
    decision_kinds=("bet",),
    phases=((1, "round 1"), (2, "round 2")),
    future_chance=False,  # The public card is rolled only when it is shown.
    exact_under_random_play=True,
    independent_proposals=True,
)
