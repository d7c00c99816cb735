"""One hand of Taiwanese 16-tile mahjong. docs/reference/mahjong.md states the rules."""

from dataclasses import replace
from pathlib import Path

from valuebench.engine.contract import Game
from valuebench.games.mahjong import rules
from valuebench.games.mahjong.encoding import ENCODING
from valuebench.games.mahjong.options import Move
from valuebench.games.mahjong.state import ACTIONS, SEATS, Mahjong
from valuebench.games.mahjong.summary import SENSES
from valuebench.games.mahjong.tables import Tables, fill_tables
from valuebench.games.mahjong.view import View

# The base point plus the fan of the best hand: heavenly 24, big four winds 16, all honours 16, five concealed
# pungs 8, a pung of dragons 1, seven flowers 3 and the dealer 1.
_LARGEST_PAYMENT = 70

GAME = Game(
    name="mahjong",
    version=1,
    rules=rules,
    state=Mahjong,
    view=View,
    option=Move,
    senses=replace(SENSES, encoding=ENCODING),
    weights=Path(__file__).with_name("network.safetensors"),
    seats=SEATS,
    actions=ACTIONS,
    max_steps=512,  # No hand reaches it: there are at most 105 turns, each with up to three answers.
    return_range=(-_LARGEST_PAYMENT, (SEATS - 1) * _LARGEST_PAYMENT),
    outcomes=("pay", "nothing", "gain"),
    decision_kinds=("discard", "claim"),
    phases=(
        (1, "turns 1-2"),
        (3, "turns 3-4"),
        (5, "turns 5-6"),
        (7, "turns 7-8"),
        (9, "turns 9-11"),
        (12, "turns 12+"),
    ),
    tables=Tables,
    fill_tables=fill_tables,
)
