"""Our loader against the real `kaggle_environments`, case by case."""

import json
import subprocess
import sys
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.kaggle_agents import play_one_game, write_files
from support.ptcg_play import needs_official
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.kaggle.bundle.main import plain_answer
from valuebench.kaggle.formats.battle import is_answer
from valuebench.kaggle.hosting.loader import Forfeit, picks_in

REFEREE = Path(__file__).parents[1] / "support" / "kaggle_referee.py"
MAIN = """{top}
DECK = {cards}
def agent({parameters}):
    if obs["select"] is None:
        return {deck}
    picks = list(range(obs["select"]["maxCount"]))
    {move}
    return picks
{bottom}
"""
NEIGHBOURS = {
    "brain.py": "",
    "parts/__init__.py": "",
    "parts/late.py": "",
    "lib/vendored.py": "",
    "cg/__init__.py": "",
    "cg/api.py": "",
}


class Case(NamedTuple):
    cause: str  # A part of the forfeit's cause, or nothing for an agent that plays its game out.
    move: str = "pass"
    top: str = ""
    bottom: str = ""
    deck: str = "DECK"
    parameters: str = "obs"
    encoding: str = "utf-8"


CASES = {
    "plain": Case(""),
    # Imports.
    "late_import": Case("No module named 'brain'", "import brain"),
    "late_import_of_cg": Case("No module named 'cg'", "import cg.api"),
    "repeated_import": Case("", "import brain, cg.api", "import brain, cg"),
    "late_submodule": Case("", "import parts.late", "import parts"),
    "own_path_first": Case("", "import brain", "import os, sys; sys.path.insert(0, os.getcwd())"),
    "own_path_last": Case("No module named 'vendored'", "import vendored", "import sys; sys.path += ['lib']"),
    "folder_left_on_the_path": Case("", "import brain, cg.api", "import sys; sys.path += ['lib']"),
    # Loading and calling.
    "file_name": Case("NameError", top="__file__"),
    "main_guard": Case("", bottom="if __name__ == '__main__': 1 / 0"),
    "byte_order_mark": Case("SyntaxError", encoding="utf-8-sig"),
    "latin_1": Case("UnicodeDecodeError", top="# coding: latin-1\n# é", encoding="latin-1"),
    "later_callable": Case("TypeError", bottom="def helper(a, b, c): pass"),
    "no_callable": Case("has no function", bottom="del agent"),
    "callable_object": Case("", bottom="class A:\n  def __call__(self, o, c): return agent(o)\na = A()"),
    "starred_parameters": Case("IndexError", bottom="def last(*given): return agent(given[0])"),
    "configuration": Case(
        "", "assert c.actTimeout == 0 and c['__raw_path__'].endswith('main.py')", parameters="obs, c"
    ),
    "path_as_an_attribute": Case("AttributeError", "c.__raw_path__", parameters="obs, c"),
    "attributes": Case("", "obs.mine = obs.select.maxCount; obs['mine']"),
    "step_counts_both_seats": Case("", "assert obs.step >= obs.current.turn + obs.current.turnActionCount"),
    "exit": Case("SystemExit", "raise SystemExit(0)"),
    # Streams.
    "print": Case("", "print('é\\ud800', flush=True); print(1, file=sys.stderr)", "import sys"),
    "reconfigure": Case("AttributeError", top="import sys; sys.stdout.reconfigure(line_buffering=True)"),
    "fault_handler": Case("fileno", top="import faulthandler; faulthandler.enable()"),
    "kept_stderr": Case("closed file", "print(1, file=stderr)", "from sys import stderr"),
    "kept_stdout": Case("", "print(1, file=stdout)", "from sys import stdout"),
    "logging": Case("", "logging.warning('x')", "import logging; logging.basicConfig()"),
    # Answers.
    "tuple": Case("tuple in place of list", "return tuple(picks)"),
    "numpy_picks": Case("numpy.int64 in place of int", "return list(np.array(picks))", "import numpy as np"),
    "under_action": Case("", "return {'action': picks, 'note': 1}"),
    "nothing_where_allowed": Case("", "if not obs.select.minCount: return"),
    "nothing": Case("illegal answer", "return"),
    # Decks.
    "tuple_deck": Case("tuple in place of list", deck="tuple(DECK)"),
    "deck_under_action": Case("dict in place of list", deck="{'action': DECK}"),
    "numpy_deck": Case("", top="import numpy as np", deck="list(np.array(DECK))"),
    "deck_of_text": Case("str in place of int", deck="list(map(str, DECK))"),
    "long_deck": Case("no legal deck", deck="DECK + [6]"),
    "deck_with_a_zero": Case("no legal deck", deck="DECK[1:] + [0]"),
    "deck_with_a_negative": Case("no legal deck", deck="DECK[1:] + [-6]"),
    "five_copies": Case("no legal deck", deck="DECK[:59] + DECK[:1]"),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root, cards = tmp_path_factory.mktemp("agents"), list(load_deck("lucario").cards)
    cards.sort(key=lambda id: cards.count(id) != 4)
    return {
        name: write_files(
            root / name,
            NEIGHBOURS | {"main.py": MAIN.format(cards=cards, **case._asdict()).encode(case.encoding)},
        )
        for name, case in CASES.items()
    }


@needs_official
@pytest.mark.slow
def test_the_cases_forfeit_in_kaggle_environments_as_the_table_says(folders):
    done = subprocess.run([sys.executable, "-P", REFEREE, *folders.values()], capture_output=True, check=True)
    assert json.loads(done.stdout.splitlines()[-1]) == {
        name: bool(case.cause) for name, case in CASES.items()
    }


@pytest.mark.parametrize("name", CASES)
def test_a_case_forfeits_here_as_the_table_says(folders, name):
    [forfeit], cause = play_one_game(folders[name])["forfeit"], CASES[name].cause
    assert cause in forfeit if cause else not forfeit


def test_a_relative_import_path_does_not_reach_into_the_folder(folders, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":.", prepend=":")
    assert "No module named 'brain'" in play_one_game(folders["late_import"])["forfeit"][0]


class Pick(IntEnum):
    FIRST = 0


class Picks(list):
    pass


PICKS = st.lists(st.integers(-1, 4), max_size=3) | st.lists(
    st.sampled_from([0, 1, True, Pick.FIRST, 2**32, 2**64 + 1, 0.0, "0", None, np.int64(0), np.True_, [0]]),
    max_size=2,
)
SHAPED = PICKS | st.builds(lambda shape, picks: shape(picks), st.sampled_from([tuple, Picks, iter]), PICKS)
ANSWERS = st.one_of(
    SHAPED,
    st.sampled_from([None, 0, "action", range(1), {0}, np.zeros(1, int), ValueError(), {"action": None}]),
    st.dictionaries(st.sampled_from(["action", "action", "note", 1]), SHAPED, max_size=2),
)


@needs_official
@settings(max_examples=150)
@given(ANSWERS, st.booleans())
@example(None, True)
@example([0, 0], True)
@example([2**32], False)
@example({"action": [True]}, False)
def test_an_answer_is_legal_here_just_if_kaggle_takes_it(answer, may_pick_several):
    from kaggle_environments.envs.cabt import cabt
    from kaggle_environments.utils import process_schema, structify

    def is_wanted(select):
        return select["minCount"] == 0 and select["maxCount"] > 1 if may_pick_several else True

    deck = list(load_deck("lucario").cards)
    seen = cabt.battle_start(deck, deck)[0]
    while not is_wanted(seen["select"]) or seen["current"]["result"] >= 0:
        if seen["current"]["result"] >= 0:
            cabt.battle_finish()
            seen = cabt.battle_start(deck, deck)[0]
        else:
            seen = cabt.battle_select(plain_answer(seen))
    try:
        is_ours_legal = is_answer(picks_in(answer), seen["select"])
    except Forfeit:
        is_ours_legal = False
    try:
        fault, stored = process_schema(cabt.specification["action"], answer)
        seat = {
            "status": "INVALID" if fault else "ACTIVE",
            "action": None if fault else stored,
            "observation": {},
        }
        state = structify([seat, seat])
        with patch.object(cabt, "finish"):
            cabt.interpreter(state, structify({"done": False, "configuration": {"version": 2, "bo": 1}}))
        is_theirs_legal = all(each.status != "INVALID" for each in state)
    except TypeError:  # Their runner ends on what it cannot copy.
        is_theirs_legal = False
    cabt.battle_finish()
    assert is_ours_legal == is_theirs_legal
