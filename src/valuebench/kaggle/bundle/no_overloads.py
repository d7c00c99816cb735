"""Takes the place of `engine/jit/overloads.py` in a bundle, where all is compiled already."""

from typing import Any

trailing_zeros = None


def compile_as(*arguments: Any, **options: Any) -> None:
    """There is no Numba to tell."""
