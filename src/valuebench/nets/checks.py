"""Checks that what a sparse network reads of a game is no more than its sight allows."""

from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.contract import BLIND, ORACLE
from valuebench.engine.layout import Records, copy
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Env
from valuebench.errors import GameError
from valuebench.nets.features import feature_map
from valuebench.nets.inference import CompiledNetwork

_PROBES: Final = 256
_DEALING: Final = -7  # A stream of its own: a game's first key would deal the very same cards again.


def encoding_does_not_peek(engine: Runner, states: Records) -> int:
    """Encode each position again with a new future and, when blind, with new hidden cards too."""
    rows, held = np.arange(len(states)), copy(states)
    keys = derive_keys(0, _DEALING, rows)
    for sight in (BLIND, ORACLE):
        recorder = CompiledNetwork.recorder(feature_map(engine.game), sight)
        resamples = sight == BLIND and engine.game.defines("resample")
        dealt = CompiledGames.reopen(engine, copy(states), keys, rows, resample=resamples)
        true, other = (recorder.evaluate(engine, each, rows) for each in (held, dealt.states))
        if (
            true.positions.tobytes() != other.positions.tobytes()
            or true.moves.tobytes() != other.moves.tobytes()
        ):
            raise GameError("The encoding changes with what its sight cannot see.")
    if held.tobytes() != states.tobytes():
        raise GameError("Encoding a position changed the state.")
    return len(states)


def probe_states(engine: Runner, blanks: Records) -> Records:
    """Return positions from all stages of a few games of random play."""
    keys = derive_keys(0, np.arange(_PROBES))
    whole, games = (CompiledGames.start(engine, keys, keys, blanks=blanks) for _ in range(2))
    whole.advance(whole.running(), lane.RANDOM)
    actions = whole.lanes["steps"] * np.arange(_PROBES) // _PROBES
    games.advance_for(rows := np.flatnonzero(actions), lane.RANDOM, actions[rows])
    return games.snapshots(games.running())


def encoding_checks(env: Env) -> dict[str, Callable[[Records], int]]:
    if not (isinstance(env, CompiledEnv) and env.engine.game.senses.encoding):
        return {}
    return {"The encoding hides what is hidden": partial(encoding_does_not_peek, env.engine)}
