"""OpenSpiel's policies and bots, as ours."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyspiel

from valuebench.engine.random import derive_keys
from valuebench.envs.openspiel.game import Node, SpielGame
from valuebench.envs.python.generators import generators_in, reseed, seed_for
from valuebench.envs.python.stepwise import StatePolicy, next_key, pick_weighted
from valuebench.errors import GameError, PlayError, ValuebenchError, describe

_VETTED_GAMES = 4
_VETTED_STEPS = 300
_BOT_DECISIONS_PER_SECOND = 2**11


def adopt(game: SpielGame, name: str, given: Any) -> StatePolicy | None:
    """Return our policy for a `Policy`, a maker `(game) -> Policy`, or a maker `(game, seat, seed) -> Bot`.

    For anything else, return None.
    """
    if isinstance(given, pyspiel.Bot):
        raise ValuebenchError(
            f"{name} is one bot. Give a function (game, seat, seed) that makes a bot, so that it can be "
            "seeded."
        )
    arity = 0
    if inspect.isfunction(given) or inspect.isclass(given):
        arity = sum(each.default is each.empty for each in inspect.signature(given).parameters.values())
    if arity == 3:
        return _from_bots(game, name, given)
    if arity == 1:
        try:
            given = given(game.spiel)
        except Exception as error:
            raise ValuebenchError(f"Making the policy {name} raised {describe(error)}.") from error
    if not hasattr(given, "action_probabilities"):
        return None

    def choose(node: Node, seat: int, legal: Sequence[int], key: int) -> int:
        return pick_weighted(action_chances(given, node.spiel, seat), key)

    return StatePolicy(name, choose, 2**15, source=given)


def action_chances(policy: Any, state: Any, seat: int) -> list[tuple[int, float]]:
    # Only Python's policies take the seat, and only a simultaneous move needs it.
    chances = (
        policy.action_probabilities(state, seat)
        if state.is_simultaneous_node()
        else policy.action_probabilities(state)
    )
    if not abs(sum(chances.values()) - 1) < 1e-4 or min(chances.values()) < 0:
        raise PlayError(0, 0, f"the policy's probabilities are negative or sum to {sum(chances.values()):g}")
    return sorted((int(action), float(chance)) for action, chance in chances.items())


def _step_seeded(bot: Any, node: Node, key: int) -> int:
    """Reseed the bot and ask it, so that only its memory can set it apart from a new one."""
    for number, generator in enumerate(generators_in(bot)):
        reseed(generator, seed_for(key, number))
    return int(bot.step(node.spiel.clone()))


def _from_bots(game: SpielGame, name: str, make: Callable[[Any, int, int], Any]) -> StatePolicy:
    """A new bot for each decision: a snapshot cannot hold a bot's memory, or its place in a random stream."""

    def choose(node: Node, seat: int, legal: Sequence[int], key: int) -> int:
        return int(make(game.spiel, seat, key >> 32).step(node.spiel.clone()))

    def vet() -> int:
        """Where new bots agree whatever their seed, one that has played all along must agree too."""
        checked = mismatches = 0
        for key in range(_VETTED_GAMES):
            node, bots = game.start(key), [make(game.spiel, seat, key) for seat in range(game.traits.seats)]
            for _ in range(_VETTED_STEPS):
                if not (movers := game.movers(node)):
                    break
                actions = [_step_seeded(bots[seat], node, key) for seat in movers]
                for seat, action in zip(movers, actions, strict=True):
                    fresh: set[int | None] = {None}
                    with suppress(pyspiel.SpielError):
                        seeds = derive_keys(key, np.arange(3)) >> 32
                        fresh = {_step_seeded(make(game.spiel, seat, int(each)), node, key) for each in seeds}
                    if len(fresh) > 1:
                        return checked + 1  # Its generator is out of reach, and nothing more can be told.
                    checked, mismatches = checked + 1, mismatches + (fresh != {action})
                    for bot in (*bots[:seat], *bots[seat + 1 :]) if game.sequential else ():
                        bot.inform_action(node.spiel, seat, action)
                game.step(node, actions)
                key = next_key(key)
        if mismatches:
            raise GameError(
                f"The bot {name} has hidden memory: at {mismatches} of {checked} decisions, a new one chose "
                "otherwise than one that had played from the start. A snapshot cannot hold that."
            )
        return checked

    return StatePolicy(name, choose, _BOT_DECISIONS_PER_SECOND, vet)
