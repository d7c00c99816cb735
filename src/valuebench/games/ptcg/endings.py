"""Says how finished games ended, how many turns they took, and who went first."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import Records
from valuebench.games.ptcg.rules.terms import NONE, Area, Ending

ENDINGS: Final[dict[int, str]] = {
    Ending.PRIZES: "Prize cards",
    Ending.DECK_OUT: "empty deck",
    Ending.NO_POKEMON: "no Pokémon",
    Ending.EFFECT: "card effect",
}


def describe_ends(states: Records) -> dict[str, NDArray[Any]]:
    """Return each game's `ending`, which is empty if it has not ended, its `turns` and its `first_seat`.

    Of several reasons it gives the official engine's, which is the last in the order of play.
    """
    rows, players, first = np.arange(len(states)), states["players"], states["first"].astype(np.int64)
    counts = players["piles"]["count"]
    is_out = (counts[rows, states["mover"], Area.DECK] == 0) & (states["result"] != states["mover"])
    reasons = np.where(is_out, Ending.DECK_OUT, Ending.EFFECT)
    is_empty = (players["line"][:, :, 0] == NONE) & (players["benched"] == 0)
    for seat in (first, 1 - first.clip(0)):
        reasons[counts[rows, seat, Area.PRIZE] == 0] = Ending.PRIZES
        reasons[is_empty[rows, seat]] = Ending.NO_POKEMON
    names = np.array([ENDINGS.get(reason, "") for reason in range(max(ENDINGS) + 1)])
    return {
        "ending": names[np.where(states["result"] == NONE, 0, reasons)],
        "turns": states["turn"].astype(np.int16),
        "first_seat": states["first"].astype(np.int8),
    }
