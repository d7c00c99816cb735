"""Decks for the few cards whose conditions no generated deck would meet. Each maps IDs to copies."""

from typing import Final

_NS_SIX: Final = {
    **dict.fromkeys((257, 292, 294, 862, 303, 906), 1),  # The Basics, which just fill the places in play.
    **dict.fromkeys((258, 293, 295, 296, 863, 864), 3),
    **dict.fromkeys((1234, 1231, 1225, 1152, 1086, 1097), 4),
    **dict.fromkeys((2, 3, 4, 7), 3),
}
_SNEAKS_TO_DISCARD: Final = {
    **dict.fromkeys((1348, 1349, 1374, 1375, 1376), 4),
    **dict.fromkeys((1078, 1121, 1192, 1206, 1428, 1430), 4),
    **{1128: 1, 1123: 3, 5: 12},
}
_BURN_AND_HIDE: Final = {**dict.fromkeys((1350, 1225, 496, 497, 1227, 1121, 1123, 1235), 4), 1095: 1, 2: 27}

SHOWCASES: Final[dict[int, dict[int, int]]] = {
    1234: _NS_SIX,
    1349: _SNEAKS_TO_DISCARD,
    1350: _BURN_AND_HIDE,
    1376: _SNEAKS_TO_DISCARD,
}
