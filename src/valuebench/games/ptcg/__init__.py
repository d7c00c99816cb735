"""The Pokémon Trading Card Game, as Kaggle's official engine plays it. See docs/reference/ptcg.md."""

from dataclasses import replace
from pathlib import Path

from valuebench.engine.contract import Game
from valuebench.engine.traits import SIGN_OUTCOMES
from valuebench.games.ptcg import contract as rules
from valuebench.games.ptcg.cards.assembler import fill_tables
from valuebench.games.ptcg.decks.deck import shipped_pairings
from valuebench.games.ptcg.encoding import ENCODING
from valuebench.games.ptcg.features.options import Move
from valuebench.games.ptcg.features.summary import SENSES
from valuebench.games.ptcg.features.view import View
from valuebench.games.ptcg.interpreter.tables import Tables
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.games.ptcg.rules.terms import ACTIONS, SEATS

GAME = Game(
    name="ptcg",
    version=3,
    rules=rules,
    state=Ptcg,
    view=View,
    option=Move,
    senses=replace(SENSES, encoding=ENCODING),
    weights=Path(__file__).with_name("alphamon.safetensors"),
    seats=SEATS,
    actions=ACTIONS,
    max_steps=5000,
    outcomes=SIGN_OUTCOMES,
    only_wins_count=True,
    decision_kinds=("main", "effect", "setup"),
    phases=(
        (1, "turns 1-2"),
        (3, "turns 3-4"),
        (5, "turns 5-6"),
        (7, "turns 7-9"),
        (10, "turns 10-13"),
        (14, "turns 14+"),
    ),
    tables=Tables,
    fill_tables=fill_tables,
    blanks=shipped_pairings,
    decisions_per_second=2**19,
    compile_seconds=90,
)
