"""Plays a game on the official engine, and keeps all that it showed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from valuebench.deferred import orjson
from valuebench.games.ptcg.decks.generator import Pairing
from valuebench.kaggle.official.library import OfficialBattle
from valuebench.kaggle.parity.drivers import Driver

_END_OF_FRAME = re.compile(rb',"selected":(?:null|\[[\d,]*\]),"ver":\d+}')


@dataclass(frozen=True)
class Recording:
    """`frames` and `observations` are the official bytes, with one entry more than `choices`: the end."""

    ids: list[int]  # Both deck lists.
    choices: list[list[int]]
    frames: list[bytes]
    observations: list[bytes]


def _split(frames: bytes) -> list[bytes]:
    """Split the frames, and drop each one's last two keys: the choice and the format's version."""
    return [frame[1:] + b"}" for frame in _END_OF_FRAME.split(frames)[:-1]]


def record(lists: Pairing, drivers: Sequence[Driver], rng: Random, most_decisions: int) -> Recording:
    choices: list[list[int]] = []
    with OfficialBattle(*lists) as battle:
        observations = [battle.observation()]
        while len(choices) < most_decisions:
            seen = orjson.loads(observations[-1])
            if seen["current"]["result"] >= 0:
                break
            choices.append(drivers[seen["current"]["yourIndex"]](seen, rng))
            battle.select(choices[-1])
            observations.append(battle.observation())
        return Recording([*lists[0], *lists[1]], choices, _split(battle.frames()), observations)
