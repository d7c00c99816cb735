"""Records how `ceiling` was called, so that its report can give commands for the same game."""

import os
import re
from pathlib import Path
from typing import Any, Final

from valuebench.api.config.measuring import CeilingConfig
from valuebench.api.decks import as_sources
from valuebench.api.names import trained_discount
from valuebench.envs.sb3 import is_model
from valuebench.envs.simulator import CompiledSimulator, Simulator
from valuebench.report.commands import Invocation
from valuebench.search.refusals import why_not_searchable

_OF_THE_MEASUREMENT: Final = (
    "opponent",
    "episodes",
    "seat",
    "positions",
    "turns",
    "discount",
    "truncation",
    "gain",
    "blind_critic",
    "perfect_information",
    "future_chance",
)
_ABSOLUTE_PATH: Final = re.compile(r"(?<![^:=])/[^:,=]*")  # Alone, or inside the name of a game or a search.


def _named(role: str, given: Any) -> Any:
    """Return a value as a command would give it. Paths become relative, since reports get passed on."""
    if is_model(given):
        return _named(role, given.named_as) if given.named_as else {"variable": "model"}
    if isinstance(given, str | Path):
        return _ABSOLUTE_PATH.sub(lambda path: os.path.relpath(path[0]), str(given))
    if isinstance(given, bool | int | float):
        return given
    name = getattr(given, "__name__", "")
    return {"variable": name if name.isidentifier() else role}


def invocation_of(config: CeilingConfig, simulator: Simulator, decisions_per_game: int) -> Invocation:
    env, declared = simulator.env, config.declared()
    options = {
        name: _named(name, value)
        for name in _OF_THE_MEASUREMENT
        if (value := getattr(config, name)) != declared[name].parameter.default
    }
    if trained_discount(simulator) != 1:  # Left out, even a discount of 1 would become the model's own.
        options["discount"] = config.discount
    if decks := [_named("decks", each) for each in as_sources(config.decks)]:
        options["decks"] = decks if all(isinstance(each, str) for each in decks) else {"variable": "decks"}
    default = next(iter(env.policies))
    policy = default if config.policy is None else _named("policy", config.policy)
    can_search = why_not_searchable(env) is None
    return Invocation(
        game=_named("game", config.game),
        policy=policy,
        options=options,
        seats=env.traits.seats,
        is_default_policy=policy == default,
        can_train=isinstance(simulator, CompiledSimulator) and env.traits.seats > 1 and can_search,
        can_search=can_search,
        needs_resampler=not can_search and why_not_searchable(env, sees_all=True) is None,
        decisions_per_game=decisions_per_game,
        decisions_per_second=simulator.decisions_per_second,
    )
