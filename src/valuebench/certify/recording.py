"""Plays a game on the official engine, and keeps all that it showed."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import orjson

from valuebench.certify.drivers import Driver
from valuebench.games.ptcg.cabt.events import Json
from valuebench.official.library import OfficialBattle

MAX_DECISIONS = 3000


@dataclass(frozen=True)
class Recording:
    """`frames` and `observations` have one entry more than `choices`: the end."""

    ids: list[int]  # Both deck lists.
    choices: list[list[int]]
    frames: list[Json]
    observations: list[Json]


def record(first: Sequence[int], second: Sequence[int], drivers: Sequence[Driver], rng: Random) -> Recording:
    choices: list[list[int]] = []
    with OfficialBattle(first, second) as battle:
        observations = [orjson.loads(battle.observation())]
        while (current := observations[-1]["current"])["result"] < 0 and len(choices) < MAX_DECISIONS:
            choices.append(drivers[current["yourIndex"]](observations[-1], rng))
            battle.select(choices[-1])
            observations.append(orjson.loads(battle.observation()))
        frames = orjson.loads(battle.frames())
    for frame in frames:  # The choices, which we have, and the format's version.
        del frame["selected"], frame["ver"]
    return Recording([*first, *second], choices, frames, observations)
