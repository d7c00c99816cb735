"""Counter-based randomness: each number is a hash of where it is used, not of what ran before it.

A key is an integer below 2**63.
"""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from valuebench.engine.contract import State
from valuebench.engine.jit import compiled, wide
from valuebench.engine.jit.overloads import compile_as
from valuebench.engine.layout import Array
from valuebench.errors import ValuebenchError

KEY_LIMIT = 2**63
_DROPPED_BITS = 31  # Draws use the top 32 bits of a key.


def checked_seed(seed: int) -> int:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < KEY_LIMIT:
        raise ValuebenchError(f"A seed is a whole number from 0 to {KEY_LIMIT - 1:,}, not {seed!r}.")
    return int(seed)


def _wrap(value: Any) -> Any:
    return value & 0xFFFF_FFFF_FFFF_FFFF


compile_as(_wrap, lambda value: np.uint64(value))


@compiled
def _hash(key: Any, counter: Any) -> Any:
    """Return SplitMix64's output for a stream that starts at `key`, cut to 63 bits."""
    bits = _wrap(_wrap(key) + _wrap(counter + 1) * 0x9E37_79B9_7F4A_7C15)
    bits = _wrap((bits ^ (bits >> 30)) * 0xBF58_476D_1CE4_E5B9)
    bits = _wrap((bits ^ (bits >> 27)) * 0x94D0_49BB_1331_11EB)
    return (bits ^ (bits >> 31)) >> 1


@compiled
def derive(key: int, counter: int) -> int:
    """Return the key of branch number `counter` under `key`."""
    return wide(_hash(wide(key), wide(counter)))


def derive_keys(root: ArrayLike, *path: ArrayLike) -> NDArray[np.int64]:
    """Apply `derive` along a path of counters, broadcasting over arrays."""
    keys = np.atleast_1d(root).astype(np.uint64)
    for counter in path:
        keys = _hash(keys, np.atleast_1d(counter).astype(np.uint64))
    return keys.astype(np.int64)


@compiled
def below(key: int, count: int) -> int:
    """Return an integer that is uniform from 0 to `count` - 1."""
    return ((key >> _DROPPED_BITS) * count) >> 32


def uniforms(keys: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return numbers that are uniform on [0, 1), from the same bits as `below`."""
    return (keys >> _DROPPED_BITS) / 2.0**32


@compiled
def roll(state: State, count: int) -> int:
    """Return the game's next chance outcome, which is uniform from 0 to `count` - 1."""
    key = derive(state.chance_key, state.rolls)
    state.rolls += 1
    return below(key, count)


@compiled
def shuffle(state: State, items: Array[int], count: int) -> None:
    """Shuffle the first `count` items with the game's chance, by Fisher and Yates's method."""
    for last in range(count - 1, 0, -1):
        other = roll(state, last + 1)
        items[last], items[other] = items[other], items[last]
