"""Gymnasium and PettingZoo environments."""

from collections.abc import Callable
from typing import Any

from valuebench.adapters.farama.game import EnvironmentGame
from valuebench.adapters.farama.tabular import TabularSimulator

__all__ = ["TabularSimulator", "gymnasium_game", "pettingzoo_game"]


def gymnasium_game(name: str, target: str | Callable[..., Any], options: dict[str, Any]) -> EnvironmentGame:
    import gymnasium

    if callable(target):
        return EnvironmentGame(name, lambda: target(**options))
    return EnvironmentGame(name, lambda: gymnasium.make(target, **{"disable_env_checker": True} | options))


def pettingzoo_game(name: str, target: str | Callable[..., Any], options: dict[str, Any]) -> EnvironmentGame:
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
