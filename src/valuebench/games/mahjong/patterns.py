"""The scoring table. A hand's patterns are a set, a bit a pattern. See docs/reference/mahjong.md."""

from dataclasses import dataclass
from typing import Final

import numpy as np


@dataclass(frozen=True)
class Pattern:
    name: str
    chinese: str
    fan: int
    replaces: int  # The patterns that are not counted beside this one.


PATTERNS: Final[list[Pattern]] = []


def _pattern(name: str, chinese: str, fan: int, replaces: int = 0) -> int:
    PATTERNS.append(Pattern(name, chinese, fan, replaces))
    return 1 << (len(PATTERNS) - 1)


DEALER = _pattern("Dealer", "莊家", 1)
SELF_DRAW = _pattern("Self-draw", "自摸", 1)
CONCEALED = _pattern("Concealed hand", "門清", 1)
CONCEALED_SELF_DRAW = _pattern("Concealed self-draw", "門清自摸", 3, SELF_DRAW | CONCEALED)
SINGLE_WAIT = _pattern("Single wait", "獨聽", 1)
ROBBED_KONG = _pattern("Robbing a kong", "搶槓", 1)
REPLACEMENT = _pattern("Replacement tile", "槓上開花", 1)
LAST_DRAW = _pattern("Last draw", "海底撈月", 1)
LAST_DISCARD = _pattern("Last discard", "河底撈魚", 1)
HALF_MELDED = _pattern("All melded, self-drawn", "半求人", 1, SINGLE_WAIT)
ALL_MELDED = _pattern("All melded", "全求人", 2, SINGLE_WAIT)

SEAT_WIND = _pattern("Seat wind", "門風", 1)
ROUND_WIND = _pattern("Round wind", "圈風", 1)
WHITE_PUNG = _pattern("White dragons", "白板", 1)
GREEN_PUNG = _pattern("Green dragons", "青發", 1)
RED_PUNG = _pattern("Red dragons", "紅中", 1)
SMALL_DRAGONS = _pattern("Small three dragons", "小三元", 4, WHITE_PUNG | GREEN_PUNG | RED_PUNG)
BIG_DRAGONS = _pattern("Big three dragons", "大三元", 8, WHITE_PUNG | GREEN_PUNG | RED_PUNG)
SMALL_WINDS = _pattern("Small four winds", "小四喜", 8)
BIG_WINDS = _pattern("Big four winds", "大四喜", 16, SEAT_WIND | ROUND_WIND)

ALL_CHOWS = _pattern("All chows", "平胡", 2)
ALL_PUNGS = _pattern("All pungs", "碰碰胡", 4)
THREE_CONCEALED = _pattern("Three concealed pungs", "三暗刻", 2)
FOUR_CONCEALED = _pattern("Four concealed pungs", "四暗刻", 5)
FIVE_CONCEALED = _pattern("Five concealed pungs", "五暗刻", 8)
HALF_FLUSH = _pattern("Half flush", "混一色", 4)
FULL_FLUSH = _pattern("Full flush", "清一色", 8)
ALL_HONOURS = _pattern("All honours", "字一色", 16, ALL_PUNGS)

OWN_SEASON = _pattern("Own season", "正花", 1)
OWN_PLANT = _pattern("Own plant", "正花", 1)
ALL_SEASONS = _pattern("Four seasons", "花槓", 2, OWN_SEASON)
ALL_PLANTS = _pattern("Four plants", "花槓", 2, OWN_PLANT)
SEVEN_FLOWERS = _pattern("Seven flowers rob one", "七搶一", 8)
EIGHT_FLOWERS = _pattern("Eight flowers", "八仙過海", 8)

HUMAN = _pattern("Human hand", "人胡", 8, CONCEALED)
EARTHLY = _pattern("Earthly hand", "地胡", 16, CONCEALED_SELF_DRAW)
HEAVENLY = _pattern("Heavenly hand", "天胡", 24, CONCEALED_SELF_DRAW | SINGLE_WAIT | REPLACEMENT)

FAN: Final = np.array([pattern.fan for pattern in PATTERNS], np.int64)
REPLACES: Final = np.array([pattern.replaces for pattern in PATTERNS], np.int64)
