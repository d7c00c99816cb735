"""Gymnasium and PettingZoo environments."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium

from valuebench.envs.farama.cartpole import BatchedCartPole
from valuebench.envs.farama.game import EnvironmentGame
from valuebench.envs.farama.tabular import TabularEnv
from valuebench.envs.interface import Env
from valuebench.errors import ValuebenchError


def gymnasium_game(name: str, target: str | Callable[..., Any], options: dict[str, Any]) -> Env:
    """`target` is an ID of the registry, or a function that makes the environment."""
    try:
        if not callable(target):
            if target.startswith(("MiniGrid-", "BabyAI-")):
                importlib.import_module("minigrid")  # This registers them.
            target, options = partial(gymnasium.make, target), {"disable_env_checker": True} | options
        game = EnvironmentGame(name, make := partial(target, **options))
    except ModuleNotFoundError as error:  # Our own extra would not bring it.
        raise ValuebenchError(f"{name} needs the module {error.name}, which is not installed.") from error
    if table := game.table():
        return TabularEnv(game.traits, table)
    return BatchedCartPole.of(game.traits, make) or game


def pettingzoo_game(name: str, target: str | Callable[..., Any], options: dict[str, Any]) -> Env:
    """`target` is an ID of the registry, with or without its family, as in `connect_four_v3`."""
    import pettingzoo

    if callable(target):
        return EnvironmentGame(name, lambda: target(**options))
    kind: Any = "parallel" if options.get("parallel") else "aec"
    rest = {key: value for key, value in options.items() if key != "parallel"}
    known = (
        full
        for full in pettingzoo.aec_registry
        if full.partition("/")[2].replace("-", "_") == target.replace("-", "_")
    )
    full_name = next(known, target)
    return EnvironmentGame(name, lambda: pettingzoo.make(kind, full_name, **rest))
