import random
import re
from collections import Counter
from pathlib import Path

import numba
import pytest

from support import mahjong_solver as solver
from support.mahjong_solver import FLOWER, tiles
from support.mahjong_table import names
from valuebench.engine.layout import as_attributes, zeros
from valuebench.games.mahjong.patterns import PATTERNS
from valuebench.games.mahjong.scoring import best_patterns, fan_of
from valuebench.games.mahjong.state import DISCARD_OFFERED, KONG_OFFERED, OWN_TURN, Mahjong, add


@numba.njit
def _score(states, tables, tile):
    found = best_patterns(states[0].board, states[0].hands[0], tables[0], 0, tile)
    return found, fan_of(found)


def score(engine, concealed, tile, open_melds, hidden_kongs, flowers, wind, round_wind, how):
    states = zeros(Mahjong, 1)
    board, hand = as_attributes(states)[0].board, as_attributes(states)[0].hands[0]
    front = board.fronts[0]
    for member in (*concealed, tile):
        add(hand, member, 1)
    for member in (member for meld in open_melds + hidden_kongs for member in meld):
        hand.melded[member] += 1
    hand.melds, hand.hidden_kongs = len(open_melds + hidden_kongs), sum(1 << kong[0] for kong in hidden_kongs)
    front.melds, front.pungs = len(open_melds), sum(1 << meld[0] for meld in open_melds if meld[0] == meld[1])
    front.flowers, front.discards = sum(1 << flower - FLOWER for flower in flowers), "first" not in how
    board.dealer, board.round_wind, board.wall_left = -wind % 4, round_wind, 16 if "last" in how else 40
    board.stage = OWN_TURN if "self" in how else KONG_OFFERED if "robbed" in how else DISCARD_OFFERED
    board.replaced = "replacement" in how
    found, fan = _score(states, engine.tables, tile)
    return names(found), fan


def random_win(rng):
    suit = list(range(9 * (first := rng.randrange(3)), 9 * first + 9))
    kinds = rng.choice([suit, suit[:5], [*suit, *range(27, 34)], range(27, 34), range(27), range(34)])
    pung_odds, open_odds = rng.choice([0, 0.4, 1]), rng.choice([0, 0, 0.4, 1])
    concealed, open_melds, hidden_kongs = [rng.choice(kinds)] * 2, [], []
    for low in rng.choices(kinds, k=5) if rng.random() < 0.5 else rng.sample(kinds, 5):
        is_pung = low >= 27 or rng.random() < pung_odds
        low -= 0 if is_pung else max(0, low % 9 - 6)
        meld = (low,) * rng.choice([3, 3, 3, 4]) if is_pung else (low, low + 1, low + 2)
        if rng.random() < open_odds:
            open_melds.append(meld)
        elif len(meld) == 4:
            hidden_kongs.append(meld)
        else:
            concealed += meld
    if max(Counter(concealed + [tile for meld in open_melds + hidden_kongs for tile in meld]).values()) > 4:
        return random_win(rng)
    tile, wind = concealed.pop(rng.randrange(len(concealed))), rng.randrange(4)
    how = set(rng.choice([[], [], ["last"], ["robbed"], ["self"], ["self", "last"], ["self", "replacement"]]))
    if not open_melds + hidden_kongs and "last" not in how and rng.random() < 0.3:
        how |= {"first"} - ({"first"} if "robbed" in how else set())
    flowers = rng.sample(range(FLOWER, FLOWER + 8), rng.choice([0, 0, 1, 3, 6]))
    return (
        concealed,
        tile,
        open_melds,
        hidden_kongs,
        flowers,
        wind,
        rng.randrange(4),
        how | ({"dealer"} if wind == 0 else set()),
    )


def test_best_reading_matches_an_independent_scorer_on_every_pattern(mahjong):
    rng, seen = random.Random(0), set()
    for _ in range(5000):
        win = random_win(rng)
        found, fan = score(mahjong, *win)
        assert fan == solver.best_fan(*win), (win, found)
        seen |= found
    # The other three are not read from a hand; test_rules.py plays them.
    assert {pattern.name for pattern in PATTERNS} - seen == {
        "Dealer",
        "Seven flowers rob one",
        "Eight flowers",
    }


@pytest.mark.parametrize(
    ("concealed", "tile", "melds", "how", "expected"),
    [
        # A pung that a discard completes is not concealed; drawn, it is.
        ("111m 555p 99s 234s 77p", "9s", ["678m"], "", set()),
        ("111m 555p 99s 234s 77p", "9s", ["678m"], "self", {"Self-draw", "Three concealed pungs"}),
        # Here the discard can be read into a chow, and the pung stays concealed.
        ("111m 555p 99978s 77p", "9s", ["678m"], "", {"Three concealed pungs"}),
        # Three chows or three pungs: the pungs score more.
        ("111222333m 5p 777s", "5p", ["999p"], "", {"All pungs", "Four concealed pungs", "Single wait"}),
        ("123m 456m 234p 23s 99s", "4s", ["678p"], "", {"All chows"}),
        ("123m 456m 234p 12s 99s", "3s", ["678p"], "", {"Single wait"}),
        ("123m 456m 234p 23s 11z", "4s", ["678p"], "", set()),
        ("555z 666z 7z 123m 456m", "7z", ["789m"], "", {"Small three dragons", "Half flush", "Single wait"}),
        ("1p", "1p", ["123m", "456m", "789s", "234p", "999p"], "", {"All melded"}),
    ],
)
def test_known_hands(mahjong, concealed, tile, melds, how, expected):
    win = (
        tiles(concealed),
        *tiles(tile),
        [tuple(tiles(meld)) for meld in melds],
        [],
        [],
        1,
        1,
        set(how.split()),
    )
    assert score(mahjong, *win)[0] == expected


def test_the_docs_list_the_same_table():
    page = (Path(__file__).parents[3] / "docs/reference/mahjong.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([^|]+) \| ([^|]+) \| (\d+) \| [^|]+ \|([^|]*)\|$", page, re.MULTILINE)
    listed = {
        (name, chinese, int(fan), frozenset(filter(None, gone.strip().split("; "))))
        for name, chinese, fan, gone in rows
    }
    assert listed == {
        (each.name, each.chinese, each.fan, frozenset(names(each.replaces))) for each in PATTERNS
    }
