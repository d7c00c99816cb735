"""The checks that only a compiled game needs. Each returns how many items it checked."""

from collections.abc import Callable
from functools import partial

import numpy as np

from valuebench.engine import lane
from valuebench.engine.compiler import Engine
from valuebench.engine.contract import BLIND, ORACLE
from valuebench.engine.features import Allocator, Features, featurize
from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys
from valuebench.engine.runner import Runner
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames, step_params
from valuebench.envs.interface import Policy
from valuebench.errors import GameError, describe

_MOST_TRIALS = 100_000  # Of single actions.


def _features(engine: Runner, states: Records) -> Features:
    return featurize(Allocator(engine), states, np.arange(len(states)))


def masks_are_legality(engine: Runner, states: Records) -> int:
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
            take(states, np.full_like(actions, row)), lanes, actions, step_params(engine.game, lane.GIVEN)
        )
        taken = np.flatnonzero(lanes["status"] != lane.ILLEGAL_ACTION).tolist()
        if not taken == np.flatnonzero(mask).tolist() == sorted(listed[listed >= 0].tolist()):
            raise GameError("A mask, or a list of options, is not the set of actions that the engine takes.")
    return len(states)


def options_do_not_peek(engine: Runner, states: Records) -> int:
    keys = derive_keys(0, np.arange(len(states)))
    dealt = CompiledGames.reopen(
        engine, copy(states), keys, keys, resample=engine.game.defines("resample")
    ).states
    if not np.array_equal(_features(engine, states).options, _features(engine, dealt).options):
        raise GameError("The features of an action change with what the seat cannot see.")
    return len(states)


def summaries_do_not_peek(engine: Runner, states: Records) -> int:
    """No sight shows the order of the cards but the last, and the blind one shows no hidden card."""
    rows = np.arange(len(states))
    held = CompiledGames.resume(engine, copy(states), rows, rows)
    before = held.states.tobytes()
    for sight in (BLIND, ORACLE):
        resamples = sight == BLIND and engine.game.defines("resample")
        dealt = CompiledGames.reopen(engine, copy(states), derive_keys(0, rows), rows, resample=resamples)
        if not np.array_equal(held.summarize(rows, sight), dealt.summarize(rows, sight)):
            raise GameError("A summary changes with what its sight cannot see.")
    if held.states.tobytes() != before:
        raise GameError("Working out a summary changed the state.")
    return len(states)


def feature_checks(engine: Runner) -> dict[str, Callable[[Records], int]]:
    checks = {
        "Masks are the engine's legal actions": masks_are_legality,
        "Features of actions hide what is hidden": options_do_not_peek,
    } | ({"Summaries hide what is hidden": summaries_do_not_peek} if engine.game.senses.summary else {})
    return {title: partial(check, engine) for title, check in checks.items()}


def plays_as_python_does(env: CompiledEnv, policy: Policy, *, thorough: bool) -> int:
    """Play some games as plain Python too, which checks bounds as compiled code does not."""
    game = env.engine.game
    is_ours = game.rules.step.__module__.startswith("valuebench.")
    if is_ours and not thorough:
        return 0
    # Our own games are long, and the soak test plays far more of them with bounds checks.
    keys = derive_keys(0, np.arange(16 if thorough and not is_ours else 4))

    def played(engine: Runner) -> bytes:
        batch = CompiledGames.start(engine, keys, keys[::-1].copy(), blanks=env.blanks)
        rows = batch.running()
        seen = batch.observe(rows, oracle=True)[0]
        again = CompiledGames.reopen(
            engine, take(batch.states, rows), keys[rows], keys[rows], resample=env.can_resample
        )
        for each in (batch, again):
            policy.play(each)
        return b"".join(each.tobytes() for each in (seen, batch.states, again.states))

    try:
        interpreted = played(Engine(game, interpreted=True))
    except (ArithmeticError, LookupError, ValueError) as error:
        raise GameError(f"Run as plain Python, the rules raised {describe(error)}.") from error
    if interpreted != played(env.engine):
        raise GameError(
            "The rules play differently when compiled. Do they use floats, or a global that changes?"
        )
    return len(keys)
