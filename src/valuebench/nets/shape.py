"""The size of a network. This file imports no NumPy, so that `--help` can read the presets."""

from typing import NamedTuple


class Shape(NamedTuple):
    width: int = 64  # Of a token: a multiple of `layers.HEAD_SIZE`.
    trunk: int = 128
    blocks: int = 1  # Residual ones, on the trunk.
    layers: int = 0  # Of a transformer.
    embedding: int = 16
