import os
import subprocess
import sys
from pathlib import Path

import pytest

from valuebench.engine.jit import callees, overloads
from valuebench.engine.jit.internals import Internal
from valuebench.files import CACHE_VARIABLE

# Numba still works after each, but our overrides would not.
RENAMED_METHOD = """
from numba.core import codegen
library = codegen.CPUCodeLibrary
library._finish = library._finalize_final_module
code = library.finalize.__code__
names = tuple(name.replace("_finalize_final_module", "_finish") for name in code.co_names)
library.finalize.__code__ = code.replace(co_names=names)
"""
NEW_PARAMETER = """
from numba.core.typing import templates
make = templates.make_overload_template
def changed(func, overload_func, options, is_strict, *rest, **kwargs):
    return make(func, overload_func, options, is_strict, *rest, **kwargs)
templates.make_overload_template = changed
"""
COMPARE_WITH_PYTHON = """
import numpy as np, valuebench
from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.envs.compiled.env import play_out
from valuebench.envs.compiled.playouts import Playouts
from valuebench.envs.policies import RANDOM, RULES
game, rows = valuebench.load_game("leduc"), np.arange(200)
games = Playouts(game.blank_states(), 0 * rows, lane.START, rows, rows + 200)
ours, plain = (play_out(Engine(game, interpreted=each), games, [RANDOM, RULES]) for each in (False, True))
assert ours.tobytes() == plain.tobytes() and ours["total"].any()

import numba
from valuebench.contract import compiled
@compiled
def is_among(value, one, other=7):
    return value in (one, other)  # This compiles only if both have one width.
calls = numba.njit(lambda byte: (is_among(3, byte), is_among(4, byte), is_among(3, other=byte, one=5)))
assert calls(np.int8(3)) == (True, False, True)
"""


def python(code):
    environment = os.environ | {CACHE_VARIABLE: "cache"}
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=environment)


def test_the_installed_numba_takes_our_overrides():
    assert [each for each in (*callees._INTERNALS, *overloads._INTERNALS) if not each.is_as_assumed()] == []


@pytest.mark.parametrize(
    ("internal", "is_as_assumed"),
    [
        (Internal("json:JSONDecoder.decode", "self s _w", uses="raw_decode"), True),
        (Internal("json:JSONDecoder.decode", "self s"), False),
        (Internal("json:JSONDecoder.decode", uses="raw_decode absent"), False),
        (Internal("json:JSONDecoder.absent"), False),
        (Internal("json.absent:decode"), False),
    ],
)
def test_a_changed_internal_is_noticed(internal, is_as_assumed):
    assert internal.is_as_assumed() == is_as_assumed


def test_where_numbas_internals_differ_its_stock_pipeline_plays_the_same():
    done = python(RENAMED_METHOD + NEW_PARAMETER + COMPARE_WITH_PYTHON)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "JITCodeLibrary.finalize differs" in done.stderr
    assert "make_overload_template differs" in done.stderr


def test_compiled_rules_can_print_when_fresh_and_when_cached():
    Path("loud.py").write_text(
        """
from dataclasses import replace
from types import SimpleNamespace

from valuebench.contract import compiled
from valuebench.games.leduc import GAME as QUIET

quiet_step = QUIET.rules.step

@compiled
def say(action):
    print("action", action)

@compiled
def step(state, tables, action):
    say(action)
    quiet_step(state, tables, action)

GAME = replace(QUIET, name="loud", rules=SimpleNamespace(**vars(QUIET.rules) | {"step": step}))
"""
    )
    code = """
import numpy as np, loud
from valuebench.envs.compiled.games import CompiledGames
from valuebench.engine.compiler import engine_for
batch = CompiledGames.start(engine_for(loud.GAME), np.arange(1), np.arange(1))
batch.step(np.arange(1), batch.observe(np.arange(1))[1].argmax(axis=1))
print("action", batch.lanes["action"][0])
"""
    for _ in ("fresh", "cached"):
        inside, outside = python(code).stdout.splitlines()
        assert inside == outside
