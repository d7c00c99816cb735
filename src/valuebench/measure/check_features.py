"""The featurizer's two gates. Each returns how many positions it checked."""

import numpy as np

from valuebench.engine import lane
from valuebench.engine.batch import Batch, orders_for
from valuebench.engine.compiler import Engine
from valuebench.engine.features import Features, Memory, featurize
from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys
from valuebench.errors import GameError

_MOST_TRIALS = 100_000  # Of single actions.


def _features(engine: Engine, states: Records) -> Features:
    return featurize(Memory(engine), states, np.arange(len(states)))


def masks_are_legality(engine: Engine, states: Records) -> int:
    """Offers every action to the engine, on a copy of the position, and sees which it takes."""
    actions = np.arange(engine.game.actions)
    states = take(states, np.arange(0, len(states), 1 + len(states) * len(actions) // _MOST_TRIALS))
    before, features = states.tobytes(), _features(engine, states)
    if states.tobytes() != before:
        raise GameError("Working out the features changed the state.")
    for row, (mask, listed) in enumerate(zip(features.mask, features.options[:, :, 0], strict=True)):
        lanes = lane.new_lanes(actions)
        lanes["action"] = actions
        engine.advance(
            take(states, np.full_like(actions, row)), lanes, actions, orders_for(engine.game, lane.GIVEN)
        )
        taken = np.flatnonzero(lanes["status"] != lane.ILLEGAL_ACTION).tolist()
        if not taken == np.flatnonzero(mask).tolist() == sorted(listed[listed >= 0].tolist()):
            raise GameError("A mask, or a list of options, is not the set of actions that the engine takes.")
    return len(states)


def options_do_not_peek(engine: Engine, states: Records) -> int:
    keys = derive_keys(0, np.arange(len(states)))
    dealt = Batch.reopen(engine, copy(states), keys, keys, resample=engine.game.defines("resample")).states
    if not np.array_equal(_features(engine, states).options, _features(engine, dealt).options):
        raise GameError("The features of an action change with what the seat cannot see.")
    return len(states)
