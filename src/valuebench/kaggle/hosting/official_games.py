"""Stores games of the official engine, which no seed can repeat, and gives them back as Kaggle episodes."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import pyarrow as pa

from valuebench.deferred import orjson
from valuebench.games.ptcg.rules.terms import DRAWN_GAME, SEATS
from valuebench.kaggle.episodes.reading import MAX_BYTES
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.official.library import ENGINE_VERSION
from valuebench.runs.folder import Shard

_CODEC, _LEVEL = "zstd", 6
_STATUSES: Final = {"ran out of time": "TIMEOUT", "gave an illegal answer": "INVALID"}


def pack(frames: bytes, observations: Sequence[bytes], choices: Sequence[Sequence[int]]) -> bytes:
    """Compress the engine's replies as they came. Each is nearly the same as the one before."""
    picks = orjson.dumps([[int(pick) for pick in each] for each in choices])
    text = b"[%b,[%b],%b]" % (frames, b",".join(observations), picks)
    packed: bytes = pa.Codec(_CODEC, _LEVEL).compress(text, asbytes=True)
    return packed


def as_arrays(games: Sequence[bytes]) -> Shard:
    return {"replies": np.frombuffer(b"".join(games), np.uint8), "reply_sizes": np.array([*map(len, games)])}


def episode_of(
    shard: Shard,
    row: int,
    teams: Sequence[str],
    decks: Sequence[Sequence[int]],
    forfeit: tuple[int, str] | None,
) -> Json:
    """Return one of a shard's games as a best of one, laid out as `kaggle_environments` would."""
    sizes = shard["reply_sizes"]
    packed = pa.BufferReader(shard["replies"][sizes[:row].sum() :][: sizes[row]].tobytes())
    frames, observations, choices = orjson.loads(pa.CompressedInputStream(packed, _CODEC).read(MAX_BYTES))

    def step(actions: Sequence[object], observation: Json | None) -> list[Json]:
        asked = observation["current"]["yourIndex"] if observation else None
        return [
            {
                "action": actions[seat],
                "observation": observation
                if seat == asked
                else {"select": None, "logs": [], "current": None},
                "reward": 0,
                "status": "ACTIVE" if asked in (seat, None) else "INACTIVE",
            }
            for seat in range(SEATS)
        ]

    steps = [step([[]] * SEATS, None), step([list(each) for each in decks], observations[0])]
    for before, picks, after in zip(observations, choices, [*observations[1:], None], strict=False):
        steps.append(
            step([picks if seat == before["current"]["yourIndex"] else [] for seat in range(SEATS)], after)
        )
    winner = 1 - forfeit[0] if forfeit else frames[-1]["current"]["result"]
    for seat, last in enumerate(steps[-1] if winner >= 0 else ()):
        last["reward"], last["status"] = 0 if winner == DRAWN_GAME else 1 if winner == seat else -1, "DONE"
    if forfeit:
        steps[-1][forfeit[0]]["status"] = _STATUSES.get(forfeit[1], "ERROR")
    steps[0][0]["visualize"] = frames
    return {
        "name": "cabt",
        "configuration": {"version": ENGINE_VERSION, "bo": 1},
        "info": {"TeamNames": list(teams)},
        "rewards": [each["reward"] for each in steps[-1]],
        "statuses": [each["status"] for each in steps[-1]],
        "steps": steps,
    }
