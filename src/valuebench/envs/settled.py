"""Refuses a game that settles chance ahead with no `redraw`, and tests a compiled game for that."""

from collections.abc import Hashable
from typing import Final

import numpy as np

from valuebench.engine.layout import Records
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.interface import Env, Forks, Games
from valuebench.errors import GameError

SETUP: Final = "when it is set up"
LEAST_STOCK: Final = 3  # Unseen draws of one step in play. Fewer pass as hidden state.
_WORLDS: Final = 64
_PROMPTS: Final = 200


def settled_ahead(game: str, parts: str, when: str, *, is_dealt_from: bool = False) -> GameError:
    """Return the refusal. It offers a declaration only where that could be true."""
    otherwise = (
        " If nothing waits to be drawn, because all of that is the present state as the hands of Kuhn poker "
        "are, declare `future_chance = False` in the game instead."
    )
    return GameError(
        f"{game} shuffles or samples {when}{f' ({parts})' * bool(parts)}, and has no `redraw`. With a deck "
        "that is dealt in advance, every replay would have the same future, and luck would count as "
        "predictable. Give the game a `redraw` that draws anew all that is still to come."
        + ("" if is_dealt_from else otherwise)
    )


def check_compiled(env: Env) -> int:
    """Refuse a game that samples at its start, or shuffles unseen in play. Count the states tested."""
    name, same, policy = env.traits.name, np.zeros(_WORLDS, np.int64), env.policies["random"]
    keys, rows = derive_keys(1, np.arange(_WORLDS)), np.arange(_WORLDS)
    starts = env.reset(keys, same).snapshots(rows)
    if starts["rolls"].any():
        raise settled_ahead(name, ", ".join(_varying(starts)), SETUP)
    game, prompts = env.reset(same[:1], same[:1]), 0
    while len(game.running()) and prompts < _PROMPTS:
        policy.play(worlds := env.fork(Forks(game.snapshots(rows[:1]), same, keys, same)), pause=True)
        prompts += 1
        for alike in _look_alikes(worlds):
            states, count = worlds.snapshots(alike), len(alike)
            if stocks := [field for field, entries in _varying(states).items() if entries >= LEAST_STOCK]:
                policy.play(futures := env.fork(Forks(states, rows[:count], same[:count], same[:count])))
                if np.ptp(futures.standing().total):
                    raise settled_ahead(name, ", ".join(stocks), f"at step {prompts}")
        policy.play(game, pause=True)
    return _WORLDS * (1 + prompts)


def _varying(states: Records) -> dict[str, int]:
    """Count, for each field that differs between the states, its entries that do."""
    counts = {}
    for field in states.dtype.names or ():
        entries = states[field].reshape(len(states), -1)
        counts[field] = int((entries != entries[0]).any(axis=0).sum())
    return {field: count for field, count in counts.items() if count and field not in ("chance_key", "rolls")}


def _look_alikes(games: Games) -> list[Ints]:
    """Group the running games by what an oracle sees."""
    rows, groups = np.flatnonzero(games.standing().running), dict[Hashable, list[int]]()
    for row, view in zip(rows.tolist(), games.views(rows, oracle=True), strict=True):
        groups.setdefault(view, []).append(row)
    return [np.array(group) for group in groups.values() if len(group) > 1]
