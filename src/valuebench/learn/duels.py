"""The matches in which a network in training is tested."""

from functools import partial
from typing import Final

from valuebench.arena.match import Match
from valuebench.engine.compiled import CompiledSimulator
from valuebench.engine.layout import Records
from valuebench.engine.policy import Policy

_SHARD_ROUNDS: Final = 256


class _Duel(Match):
    usual_rounds = _SHARD_ROUNDS


def playing(simulator: CompiledSimulator, policy: Policy) -> CompiledSimulator:
    other = CompiledSimulator(simulator.engine, policy)
    other.recipe = partial(playing, simulator, policy)
    return other


def duel(
    simulator: CompiledSimulator, blanks: Records, agent: Policy, rival: Policy, games: int, key: int
) -> Match:
    sides = playing(simulator, agent), playing(simulator, rival)
    return _Duel(games, key, *sides, [blanks] * simulator.traits.seats)
