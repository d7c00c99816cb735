"""A seat's view of a mahjong hand, in words. The suits are m (characters), p (dots) and s (bamboo)."""

from typing import Any, Final

import numpy as np

from valuebench.engine.layout import Records
from valuebench.games.mahjong.state import CHOW, PASS
from valuebench.games.mahjong.tiles import RANKS

WIND_NAMES: Final = ("East", "South", "West", "North")
TILE_NAMES: Final = (
    *(f"{rank + 1}{suit}" for suit in "mps" for rank in range(RANKS)),
    *WIND_NAMES,
    *("White", "Green", "Red"),
)
_KINDS: Final = ("discard", "kong", "chow", "pung", "kong", "win on", "pass")


def _tiles(counts: Any) -> str:
    return " ".join(np.repeat(TILE_NAMES, counts)) or "none"


def in_words(option: Any) -> str:
    """Describe a legal action, given its features."""
    action, tile, kind = option["action"], option["tile"], _KINDS[option["kind"]]
    if kind == "chow":
        lowest = tile - (action - CHOW)
        return f"chow {' '.join(TILE_NAMES[lowest : lowest + 3])}"
    return kind + ("" if action == PASS else f" {TILE_NAMES[tile]}")


def render(view: Any, options: Records) -> list[str]:
    """Return lines that show one observation, and the legal actions with their numbers."""
    own = view["seats"][0]
    return [
        f"{WIND_NAMES[view['round_wind']]} round, with {view['wall_left']} tiles in the wall.",
        *(
            f"{WIND_NAMES[seat['wind']]}{' (you)' * (offset == 0)}. Flowers: {seat['flowers'].sum()}. "
            f"Melded: {_tiles(seat['melded'])}. Face-down kongs: {seat['hidden_kong_count']}. "
            f"Discarded: {_tiles(seat['discarded'])}."
            for offset, seat in enumerate(view["seats"])
        ),
        f"Your hand: {_tiles(own['concealed'])}",
        *(
            f"{title}: {_tiles(view[name])}"
            for title, name in (("Just drawn", "drawn"), ("On offer", "offered"))
            if view[name].any()
        ),
        *(f"[{option['action']}] {in_words(option)}" for option in options),
    ]
