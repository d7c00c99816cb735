"""Stores games of the official engine, which no seed can repeat, and gives them back as Kaggle episodes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from valuebench.deferred import orjson
from valuebench.judging.record import Forfeit
from valuebench.kaggle.episodes.reading import MAX_BYTES
from valuebench.kaggle.episodes.writing import Replies, lay_out
from valuebench.kaggle.formats.events import Json
from valuebench.runs.folder import Shard

_CODEC, _LEVEL = "zstd", 6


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
    """Return one of a shard's games as a best of one."""
    sizes = shard["reply_sizes"]
    packed = pa.BufferReader(shard["replies"][sizes[:row].sum() :][: sizes[row]].tobytes())
    replies = Replies(*orjson.loads(pa.CompressedInputStream(packed, _CODEC).read(MAX_BYTES)))
    return lay_out(replies, [*decks[0], *decks[1]], teams, Forfeit(*forfeit) if forfeit else None)
