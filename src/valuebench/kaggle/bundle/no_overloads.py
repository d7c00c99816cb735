"""Replaces `engine/jit/overloads.py` in a bundle, where everything is compiled already."""

from typing import Any

trailing_zeros = None


def compile_as(*arguments: Any, **options: Any) -> None:
    """Do nothing, since a bundle has no Numba."""
