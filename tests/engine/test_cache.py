import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import valuebench.games.leduc
from valuebench.engine import compiler, sources

SCRIPT = """
import importlib, sys
import numpy as np
from valuebench.envs.compiled.games import CompiledGames
from valuebench.engine.compiler import Engine, is_cached

for name in sys.argv[1:]:
    game = importlib.import_module(name).GAME
    cached = is_cached(game)
    print(cached, CompiledGames.start(Engine(game), np.arange(1), np.arange(1)).states["stakes"][0, 0])
"""


def copy_of_leduc(name, ante):
    """The ante lives in a file of its own, which Numba's cache would not watch."""
    folder = Path(name)
    shutil.copytree(Path(valuebench.games.leduc.__file__).parent, folder, dirs_exist_ok=True)
    for source in (folder / "__init__.py", folder / "rules.py"):
        text = source.read_text().replace("valuebench.games.leduc", name)
        source.write_text(text.replace("ANTE: Final = 1", f"from {name}.ante import ANTE"))
    (folder / "ante.py").write_text(f"ANTE = {ante}\n")


def run(*names, **variables):
    environment = os.environ | {"VALUEBENCH_CACHE": "cache", "PYTHONDONTWRITEBYTECODE": "1"} | variables
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *names], env=environment, capture_output=True, text=True
    )
    return done.stdout.splitlines() if done.returncode == 0 else done.stderr


def test_the_cache_never_serves_stale_code_or_another_games():
    copy_of_leduc("first", 2)
    copy_of_leduc("second", 3)
    assert run("first") == ["False 2"]
    assert run("second") == ["False 3"]
    assert run("first", "second") == ["True 2", "True 3"]
    copy_of_leduc("first", 4)
    assert run("first") == ["False 4"]


def test_bounds_checks_get_a_build_of_their_own_and_reach_the_rules():
    copy_of_leduc("stray", 2)
    rules = Path("stray/rules.py")
    start = "def start(state: Leduc, tables: Any) -> None:\n"
    read_past_the_end = "    state.error = 0 * state.stakes[2 + state.rolls]\n"
    rules.write_text(rules.read_text().replace(start, start + read_past_the_end))
    assert run("stray") == ["False 2"]
    assert "IndexError" in run("stray", NUMBA_BOUNDSCHECK="1")


@pytest.mark.parametrize("name", ["mahjong", "ptcg"])
def test_our_games_tables_are_kept_and_equal_new_ones(name, monkeypatch):
    game = valuebench.load_game(name)
    compiler.engine_for(game)
    fresh = compiler._fill_tables(game)
    monkeypatch.delattr(compiler, "_fill_tables")
    assert compiler.Engine(game).tables.tobytes() == fresh.tobytes()


@pytest.mark.parametrize("file", ["cards/cards.csv", "cards/scripts/new.py", "heuristic/weights.json"])
def test_a_change_to_a_card_or_a_weight_makes_new_tables(file, monkeypatch):
    game = valuebench.load_game("ptcg")
    monkeypatch.setattr(sources, "PACKAGE", Path())
    (path := Path("games/ptcg", file)).parent.mkdir(parents=True)
    digests = set()
    for text in ("one", "two"):
        path.write_text(text)
        digests.add(sources.tables_digest(game))
    assert len(digests) == 2
