"""Measures what one searched decision adds to Alphamon's chance of winning, by the search's budget.

    python tools/search_gain.py POSITIONS DECK...

A match can afford few games at a second for each decision. So every search decides the same positions
of Alphamon's own games. Where it leaves the network's move, both moves are replayed to the end from the true
state, with the network in both seats. No search has seen those replays' hidden cards or their luck.
`make pictures` draws the figures that this writes.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import valuebench
from valuebench.api.names import load_simulator
from valuebench.api.searches import build_search
from valuebench.api.weights import load_weights
from valuebench.engine.layout import Records, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.simulator import CompiledSimulator
from valuebench.experiments.reanalysis import positions_in_play
from valuebench.search.moves import NO_MOVE
from valuebench.search.policy import Search
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import mean_estimate
from valuebench.stats.snapshots import Floats

FIGURES = Path(__file__).parents[1] / "docs" / "pictures" / "search_gain.csv"
SEED = 2028
AGENTS = [f"gumbel:sims={sims}" for sims in (12, 48, 192, 1024)]
REPLAYS = 64  # Positions differ far more than so many replays' means do.
_POINTS_A_RETURN = 50  # A loss returns -1 and a win 1, and they are 100 points apart.
_PLAY, _SEARCH, _REPLAY = derive_keys(SEED, np.arange(3)).tolist()


class Positions(NamedTuple):
    """Positions that have a choice, each with its game and the network's own action."""

    states: Records
    games: Ints
    actions: Ints

    def keys(self, stream: int) -> Ints:
        return derive_keys(stream, np.arange(len(self.games)))

    def mean(self, figures: Floats) -> Estimate:
        """Return the mean, with an interval that allows for positions of the same game."""
        games = np.unique(self.games, return_inverse=True)[1]
        found = mean_estimate(np.bincount(games, figures), np.bincount(games))
        assert found
        return found


def search_named(name: str, simulator: CompiledSimulator) -> Search:
    return build_search(valuebench.agent(name), simulator.engine)


def sample_positions(simulator: CompiledSimulator, count: int) -> Positions:
    network = load_weights(simulator.engine.game, "alphamon")
    states, games = positions_in_play(simulator, simulator.env.blanks, network, count, _PLAY)
    own = search_named("argmax", simulator).decide(states, np.arange(len(games)))
    rows = np.flatnonzero((own.moves != NO_MOVE).sum(1) > 1)
    return Positions(take(states, rows), games[rows], own.actions[rows])


def gains(simulator: CompiledSimulator, positions: Positions, actions: Ints) -> Floats:
    """Return the points of winning chance that each action gains on the network's."""
    referee = search_named("oneply:sees=all,mix=1", simulator).simulations
    roots = referee.roots(positions.states, positions.keys(_REPLAY))
    owners = np.flatnonzero(actions != positions.actions).repeat(REPLAYS)
    pairs = np.column_stack([positions.actions, actions])[owners]
    own, searched = referee.try_moves(roots, owners, np.arange(len(owners)) % REPLAYS, pairs).T
    return np.bincount(owners, _POINTS_A_RETURN * (searched - own), len(actions)) / REPLAYS


def measure(simulator: CompiledSimulator, positions: Positions) -> Iterator[dict[str, Any]]:
    before, keys = np.zeros(len(positions.games)), positions.keys(_SEARCH)
    games = CompiledGames.reopen(simulator.engine, positions.states.copy(), keys, keys)
    for agent in AGENTS:
        started = process_time()
        actions = search_named(agent, simulator).choose(games, np.arange(len(keys)))
        cost = 1000 * (process_time() - started) / len(actions)
        gained = gains(simulator, positions, actions)
        gain, step, before = positions.mean(gained), positions.mean(gained - before), gained
        changed = np.mean(actions != positions.actions)
        print(f"{agent}: {gain}, {step} over the last, {changed:.1%} changed, {cost:.3g} ms", flush=True)
        yield {"agent": agent, "positions": len(actions), **asdict(gain), "milliseconds": cost}


def main(count: int, decks: list[str]) -> None:
    simulator = load_simulator("ptcg", None, decks=decks)
    assert isinstance(simulator, CompiledSimulator)
    rows = measure(simulator, sample_positions(simulator, count))
    pd.DataFrame(rows).to_csv(FIGURES, index=False, float_format="%.3f")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
