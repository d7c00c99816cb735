"""Says which cards a seat can name in a position, by what our engine's beliefs hold."""

from typing import Any

import numpy as np

from valuebench.engine.traits import Ints
from valuebench.games.ptcg.rules.terms import DECK_SIZE, HIDDEN_PILES, SEATS


def audiences(state: Any) -> Ints:
    """Return, for each card, a bit for each seat that sees it or knows which hidden pile it lies in."""
    piles = state["players"]["beliefs"]["may_be_in"]  # [owners, viewers, piles]
    may_be_in = piles[..., None] >> np.arange(DECK_SIZE) & 1
    areas = state["cards"]["area"].reshape(SEATS, 1, 1, DECK_SIZE)
    knows = (may_be_in == (areas == np.arange(HIDDEN_PILES)[:, None])).all(2)
    bits: Ints = (knows << np.arange(SEATS)[:, None]).sum(1).ravel()
    return bits
