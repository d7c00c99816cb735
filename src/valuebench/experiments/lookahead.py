"""Asks critics a few turns after a position, to show how much of their error is about the next moves."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.nets.net import Network
from valuebench.stats.snapshots import Floats
from valuebench.training.context import Context
from valuebench.training.keys import Stream

TURNS: Final = {"1 turn": 1, "2 turns": 2}  # The first is the rest of the position's own.
FUTURES: Final = 32
_POSITIONS_AT_ONCE: Final = 32


def values_ahead(context: Context, states: Records, critics: Sequence[Network]) -> Floats:
    """Return each critic's mean value to the acting seat over fresh futures, [critics, TURNS, states]."""
    simulator, key = context.simulator, context.key(Stream.LOOKAHEAD)

    def of_part(positions: Ints) -> Floats:
        owners = positions.repeat(FUTURES)
        rows = np.arange(len(owners))
        keys = (derive_keys(key, owners, rows % FUTURES, stream) for stream in range(2))
        games = CompiledGames.reopen(simulator.engine, states, *keys, owners=owners)
        seats, turns, earned = games.current_player(rows), games.locate(rows)[0], games.returns()
        values = np.zeros((len(critics), len(TURNS), len(rows)))
        for place, ahead in enumerate(TURNS.values()):
            games.play_through(simulator.policy, turns + ahead - 1)
            values[:, place] = (games.returns() - earned)[rows, seats]
            if len(running := games.running()):
                to_go = np.array([critic.values(games, running) for critic in critics])
                values[:, place, running] += to_go[:, np.arange(len(running)), seats[running]]
        means: Floats = values.reshape(*values.shape[:2], -1, FUTURES).mean(3)
        return means

    parts = np.split(np.arange(len(states)), range(_POSITIONS_AT_ONCE, len(states), _POSITIONS_AT_ONCE))
    with context.shown.waiting("Looking ahead"):
        found = [*map(of_part, parts)] if simulator.holds_the_gil else context.threads.map(of_part, parts)
    return np.concatenate(found, axis=2)
