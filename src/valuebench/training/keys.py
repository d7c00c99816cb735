"""The streams of random keys that training uses under a seed."""

from enum import IntEnum

from valuebench.engine.random import derive_keys


class Stream(IntEnum):
    """They start above those of `ceiling` and `match`, so that no game is in both."""

    DEMONSTRATIONS = 100
    HELD_OUT = 101
    SELF_PLAY = 102
    TESTS = 103
    FITTING = 104
    REPLAYED = 105
    FIXED_ORDER = 106
    REANALYZED = 107
    ROLLOUTS = 108
    TRIALS = 109
    RESCORING = 110
    BREEDING = 111
    LOOKAHEAD = 112


def key_at(root: int, *path: int) -> int:
    return int(derive_keys(root, *path)[0])
