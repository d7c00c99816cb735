"""Stand-ins for the rules that a game may leave out."""

from typing import Any

from valuebench.engine.jit import compiled
from valuebench.engine.layout import Array
from valuebench.engine.random import below


@compiled
def outcome(state: Any, seat: int) -> int:
    return 0


@compiled
def decision_kind(state: Any) -> int:
    return 0


@compiled
def describe(state: Any, tables: Any, action: int, option: Any) -> None:
    """Add no features, so that an option holds only its action."""


@compiled
def move_key(state: Any, tables: Any, action: int) -> int:
    return action


@compiled
def rate(state: Any, tables: Any, action: int) -> int:
    return 0


@compiled
def summarize(state: Any, tables: Any, sight: int, summary: Any) -> None:
    """Do nothing. It is never run, since networks then read the view."""


@compiled
def redraw(state: Any, tables: Any) -> None:
    """Do nothing, which is right where every chance outcome is rolled only when it is needed."""


@compiled
def resample(state: Any, tables: Any) -> None:
    """Do nothing. It is never run, since the game then has no player replays."""


@compiled
def perturb(origin: Any, present: Any, tables: Any, key: int) -> None:
    """Do nothing. It is never run, since the oracle gain then has no lower bound."""


@compiled
def expert(state: Any, tables: Any, actions: Array[int], count: int, key: int) -> int:
    """Return no action, since the game then has no `rules` policy."""
    return -1


plain = expert


@compiled
def random(state: Any, tables: Any, actions: Array[int], count: int, key: int) -> int:
    return actions[below(key, count)]
