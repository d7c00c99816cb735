import os
import subprocess
import sys
from pathlib import Path

from valuebench.files import CACHE_VARIABLE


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
from valuebench.engine.batch import Batch
from valuebench.engine.compiler import engine_for
batch = Batch.start(engine_for(loud.GAME), np.arange(1), np.arange(1))
batch.step(np.arange(1), batch.observe(np.arange(1))[1].argmax(axis=1))
print("action", batch.lanes["action"][0])
"""
    for _ in ("fresh", "cached"):
        env = os.environ | {CACHE_VARIABLE: "cache"}
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=env)
        inside, outside = done.stdout.splitlines()
        assert inside == outside
