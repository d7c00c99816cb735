"""The featurizer's gates. Each returns how many positions it checked."""

import numpy as np

from valuebench.engine import lane
from valuebench.engine.batch import Batch, orders_for
from valuebench.engine.compiler import Engine
from valuebench.engine.contract import BLIND, ORACLE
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


def summaries_do_not_peek(engine: Engine, states: Records) -> int:
    """No sight shows the order of the cards but the last, and the blind one shows no hidden card."""
    rows = np.arange(len(states))
    held = Batch.resume(engine, copy(states), rows, rows)
    before = held.states.tobytes()
    for sight in (BLIND, ORACLE):
        resamples = sight == BLIND and engine.game.defines("resample")
        dealt = Batch.reopen(engine, copy(states), derive_keys(0, rows), rows, resample=resamples)
        if not np.array_equal(held.summarize(rows, sight), dealt.summarize(rows, sight)):
            raise GameError("A summary changes with what its sight cannot see.")
    if held.states.tobytes() != before:
        raise GameError("Working out a summary changed the state.")
    return len(states)
