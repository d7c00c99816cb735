"""Batches of observations, as an environment gives them or flattened to rows of numbers."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, Final

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from valuebench.errors import GameError, ValuebenchError

_MISSION_BYTES: Final = 320  # BabyAI's longest missions join four instructions.
_ARRAYS: Final = (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete, spaces.Discrete)


def _parts(space: Any) -> dict[Any, Any] | None:
    if isinstance(space, spaces.Dict):
        return dict(space.spaces)
    return dict(enumerate(space.spaces)) if isinstance(space, spaces.Tuple) else None


def _joined(space: Any, parts: dict[Any, Any]) -> Any:
    return parts if isinstance(space, spaces.Dict) else tuple(parts.values())


def _is_mission(space: Any) -> bool:
    """Say whether it holds MiniGrid's sentences, which Gymnasium cannot flatten. We take their bytes."""
    return any(kind.__module__ == "minigrid.core.mission" for kind in type(space).__mro__)


def flat_size(space: Any, path: str = "observation") -> int:
    """Return the length of a flattened observation, or say which part of it has no fixed length."""
    if (parts := _parts(space)) is not None:
        return sum(flat_size(part, f"{path}[{key!r}]") for key, part in parts.items())
    try:
        return _MISSION_BYTES if _is_mission(space) else spaces.flatdim(space)
    except (NotImplementedError, ValueError):
        raise ValuebenchError(
            f"The {path} has the space {type(space).__name__}, which cannot be flattened to a fixed "
            "number of numbers. Wrap the environment so that it is left out or encoded, as "
            "gymnasium.wrappers.FilterObservation does, and name the function as gymnasium:file.py:make_env."
        ) from None


def stack(space: Any, observations: Sequence[Any]) -> Any:
    """Batch them as `gymnasium.vector` does: as an array, a dict or tuple of batches, or else a tuple."""
    if (parts := _parts(space)) is not None:
        return _joined(
            space, {key: stack(part, [each[key] for each in observations]) for key, part in parts.items()}
        )
    if not isinstance(space, _ARRAYS):
        return tuple(observations)
    return np.array(observations, space.dtype).reshape(len(observations), *space.shape or ())


def flatten(space: Any, observations: Sequence[Any]) -> NDArray[np.float32]:
    """Return a row for each observation, which is what `gymnasium.spaces.flatten` makes of it."""
    count = len(observations)
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        rows: NDArray[Any] = stack(space, observations).reshape(count, math.prod(space.shape))
        return rows.astype(np.float32, copy=False)
    if (parts := _parts(space)) is not None:
        return np.hstack([flatten(part, [each[key] for each in observations]) for key, part in parts.items()])
    flat = np.zeros((count, flat_size(space)), np.float32)
    if isinstance(space, spaces.Discrete):
        flat[np.arange(count), stack(space, observations) - space.start] = 1
        return flat
    is_mission = _is_mission(space)
    for row, observation in zip(flat, observations, strict=True):
        if not is_mission:
            row[:] = np.asarray(spaces.flatten(space, observation))
        elif len(text := observation.encode()) <= _MISSION_BYTES:
            row[: len(text)] = np.frombuffer(text, np.uint8)
        else:
            raise GameError(f"The mission {observation!r} is longer than {_MISSION_BYTES} bytes.")
    return flat


def unflatten(space: Any, flat: NDArray[Any]) -> Any:
    """Turn rows from `flatten` into the batch that `stack` gives, to single precision."""
    if (parts := _parts(space)) is not None:
        bounds = pairwise(accumulate(map(flat_size, parts.values()), initial=0))
        columns = zip(parts.items(), bounds, strict=True)
        return _joined(space, {key: unflatten(part, flat[:, slice(*ends)]) for (key, part), ends in columns})
    flat = flat[:, : flat_size(space)]  # A seat's row may be padded to the length of another's.
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return flat.astype(space.dtype).reshape(len(flat), *space.shape)
    if isinstance(space, spaces.Discrete):
        return (flat.argmax(axis=1) + space.start).astype(space.dtype)
    if _is_mission(space):
        return tuple(row.tobytes().rstrip(b"\0").decode() for row in flat.astype(np.uint8))
    rows = flat.astype(np.int32) if isinstance(space, spaces.Text) else flat
    return stack(space, [spaces.unflatten(space, row) for row in rows])
