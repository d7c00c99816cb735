"""Follows a recorded game on our engine, for as long as the two agree."""

from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import Any, Final

import numpy as np

from valuebench.deferred import orjson
from valuebench.engine.compiler import Engine
from valuebench.engine.layout import Records, dtype_of
from valuebench.errors import ValuebenchError
from valuebench.games.ptcg.rules.state import Ptcg
from valuebench.judging.record import Departure
from valuebench.kaggle.episodes.reading import MALFORMED, Episode, RecordedGame, damaged
from valuebench.kaggle.formats.battle import Battle
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.parity.lockstep import differences
from valuebench.kaggle.parity.tape import tape_of
from valuebench.kaggle.parity.trace import is_sound

_MOST_DIFFERENCES: Final = 3
# The match's score and clock are no part of a game. Version 1 has no score at all.
_OF_THE_MATCH: Final = ("draw", "round")
_OF_A_PLAYER_IN_THE_MATCH: Final = ("win", "remainingTime")


@dataclass(frozen=True)
class FollowedGame:
    """The positions on which both engines agree. Each but the last has its choice."""

    recorded: RecordedGame
    states: Records
    frames: list[Json]  # Our own, so that nothing later need trust the file.
    departure: Departure | None

    @property
    def choices(self) -> list[tuple[int, ...]]:
        return [tuple(map(int, picks)) for picks in self.recorded.choices[: max(0, len(self.frames) - 1)]]


def follow(engine: Engine, episode: Episode) -> list[FollowedGame]:
    try:
        return [_follow(engine, game, episode.version) for game in episode.games]
    except MALFORMED as error:
        raise damaged(episode.name, error) from None


def _follow(engine: Engine, game: RecordedGame, version: int) -> FollowedGame:
    tape = list(takewhile(is_sound, chain(*tape_of(game.frames, game.choices))))
    states, frames, departure = bytearray(), [], None
    for index in range(len(game.frames)):
        try:
            if index == 0:
                battle = Battle(
                    engine, game.ids, tape=tape, chooser=int(game.frames[0]["current"]["yourIndex"] == 1)
                )
            else:
                battle.select(game.choices[index - 1])
            frame = orjson.loads(battle.frame_json())
            found = _compare(game.frames[index], frame, "frame", version)
            if not found and index < len(game.observations):
                found = _compare(game.observations[index], battle.observation(), "observation", version)
        except ValuebenchError as error:
            found = [f"{error!s:.200}"]
        if found:
            departure = Departure(game.first_step + index, found)
            break
        states += battle.state.tobytes()
        frames.append(frame)
    return FollowedGame(game, np.frombuffer(states, dtype_of(Ptcg)), frames, departure)


def _position(shown: Json) -> dict[str, Any]:
    """Return the prompt and the position. Logs are left out, since a review does not depend on them."""
    current = {name: value for name, value in shown["current"].items() if name not in _OF_THE_MATCH}
    current["players"] = [
        {name: value for name, value in player.items() if name not in _OF_A_PLAYER_IN_THE_MATCH}
        for player in current["players"]
    ]
    return {"select": shown["select"], "current": current}


def _stop_hp_at_zero(position: Json) -> None:
    """Show a version 1 position as version 2 would: only version 1 lets HP go below zero."""
    for player in position["current"]["players"]:
        for zone in ("active", "bench"):
            player[zone] = [each and each | {"hp": max(0, each["hp"])} for each in player[zone]]


def _compare(recorded: Json, ours: Json, name: str, version: int) -> list[str]:
    theirs, mine = _position(recorded), _position(ours)
    if version == 1:
        _stop_hp_at_zero(theirs)
    return [] if theirs == mine else list(islice(differences(theirs, mine, name), _MOST_DIFFERENCES))
