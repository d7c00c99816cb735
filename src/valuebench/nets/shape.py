"""The sizes of networks. This file imports no NumPy, so that `--help` can read the presets."""

from typing import NamedTuple


class SparseShape(NamedTuple):
    """The size of a sparse network. Both widths are multiples of `layout.VECTOR_SIZE`."""

    width: int = 64  # Of a token, and of a move.
    trunk: int = 128
    layers: int = 2  # Of the trunk.


class Shape(NamedTuple):
    """The size of a dense network."""

    width: int = 64  # Of a token: a multiple of `layers.HEAD_SIZE`.
    trunk: int = 128
    blocks: int = 1  # Residual ones, on the trunk.
    layers: int = 0  # Of a transformer.
    embedding: int = 16
