"""`tools/search_gain.py` must price a move by what it does to the mover's chance of winning."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from valuebench.api.names import load_simulator
from valuebench.engine.layout import take
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg.rules.terms import END_TURN

TOOL = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "tools" / "search_gain.py")))


def test_a_planted_blunder_costs_what_plain_replays_say():
    simulator = load_simulator("ptcg", "argmax")
    found = TOOL.sample_positions(simulator, 40)

    def reopened(states):
        keys = 1 + np.arange(len(states))
        return CompiledGames.reopen(simulator.engine, states.copy(), keys, keys)

    may_pass = reopened(found.states).legal(np.arange(len(found.games)))[:, END_TURN]
    rows = np.flatnonzero(may_pass & (found.actions != END_TURN))[:16]
    positions = TOOL.Positions(take(found.states, rows), found.games[rows], found.actions[rows])
    passes = np.full(len(rows), END_TURN)

    def chance_after(actions):
        owners = np.arange(len(rows)).repeat(64)
        games, every = reopened(take(positions.states, owners)), np.arange(len(owners))
        movers = games.current_player(every)
        games.step(every, actions[owners])
        return 100 * (games.roll_out(simulator.policy)[every, movers] > 0).mean()

    expected = chance_after(passes) - chance_after(positions.actions)
    assert expected < -8
    assert TOOL.gains(simulator, positions, passes).mean() == pytest.approx(expected, abs=5)
    assert not TOOL.gains(simulator, positions, positions.actions).any()
