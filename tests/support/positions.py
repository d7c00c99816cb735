"""Positions from play, for the tests that every game must pass."""

import numpy as np

from valuebench.engine.lane import Lane
from valuebench.engine.layout import take, zeros
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.games import CompiledGames


def keys(seed, count):
    return derive_keys(seed, np.arange(count))


def started(engine, games, seed=0, seat=0):
    return CompiledGames.start(engine, keys(2 * seed, games), keys(2 * seed + 1, games), seat=seat)


def held(engine, states):
    """States as they are, to look at or to step by given actions."""
    return CompiledGames(engine, states, zeros(Lane, len(states)), seat=0)


def decisions(engine, policy, games, seat=0):
    """The state at every decision of the seat."""
    batch, found = started(engine, games, seat=seat), []
    while len(rows := batch.running()):
        found.append(take(batch.states, rows[batch.lanes["at_prompt"][rows] == 1]))
        policy.play(batch, pause=True)
    return np.concatenate(found)


def reopened(engine, states, seed, **options):
    return CompiledGames.reopen(
        engine, states.copy(), keys(seed, len(states)), keys(99, len(states)), **options
    )


def observed(batch, oracle=False):
    return np.hstack(batch.observe(np.arange(len(batch.states)), oracle=oracle))
