"""Describes games that are played to their ends in one go."""

from typing import NamedTuple

from valuebench.engine.layout import Records
from valuebench.engine.traits import Ints


class Playouts(NamedTuple):
    origins: Records
    owners: Ints  # For each game, the index of the state that it is opened from.
    opening: int  # `lane.START`, `REDRAW` or `RESAMPLE`.
    chance_keys: Ints
    policy_keys: Ints
