"""What mahjong and Leduc lack: rewards in mid-game, prompts of several picks, no outcome classes."""

from functools import cache

from support.dice import rules
from valuebench import Game


@cache
def dice(variant=rules.SOUND):
    def fill_tables(tables):
        tables.variant = variant

    return Game(
        name=f"dice{variant}",
        version=1,
        rules=rules,
        state=rules.Dice,
        view=rules.View,
        seats=1,
        actions=2,
        max_steps=20,
        outcomes=(),
        decision_kinds=("picks",),
        phases=((1, "roll 1"), (2, "roll 2"), (3, "roll 3")),
        perfect_information=True,
        tables=rules.Tables,
        fill_tables=fill_tables,
    )
