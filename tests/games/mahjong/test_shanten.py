import random

import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import mahjong_solver as solver
from support.mahjong_solver import tiles
from valuebench.engine.layout import as_attributes, zeros
from valuebench.games.mahjong.shanten import distance, outlook, table_distance
from valuebench.games.mahjong.state import Hand, add


@numba.njit
def _evaluate(hands, tables):
    hand = hands[0]
    return distance(hand, tables[0]), outlook(hand, tables[0]), table_distance(hand, tables[0])


def evaluate(engine, concealed, melds=()):
    """The distance, the useful tiles, and the tables' own bound."""
    hands = zeros(Hand, 1)
    hand = as_attributes(hands)[0]
    for tile in concealed:
        add(hand, tile, 1)
    for meld in melds:
        hand.melds += 1
        for tile in meld:
            hand.melded[tile] += 1
    before = hands.tobytes()
    away, (again, useful), bound = _evaluate(hands, engine.tables)
    assert hands.tobytes() == before
    assert away == again
    return away, {tile for tile in range(34) if useful >> tile & 1}, bound


def solve(concealed, melds):
    melded = [tile for meld in melds for tile in meld]
    return solver.distance(concealed, melded, len(melds)), solver.useful(concealed, melded, len(melds))


def random_hand(rng):
    """From few kinds, as often as not, since fifth copies matter only in crowded hands."""
    first = rng.randrange(34)
    kinds = [(first + step) % 34 for step in range(rng.choice([6, 7, 9, 12, 18, 34]))]
    pool, melds = kinds * 4, []
    for _ in range(rng.randrange(6)):
        low = rng.choice(kinds)
        meld = rng.choice(
            [(low,) * 3, (low,) * 4, (low, low + 1, low + 2) if low < 27 and low % 9 < 7 else (low,) * 3]
        )
        if all(pool.count(tile) >= meld.count(tile) for tile in meld):
            melds.append(meld)
            for tile in meld:
                pool.remove(tile)
    return rng.sample(pool, rng.choice([16, 17]) - 3 * len(melds)), melds


def test_distance_and_useful_tiles_match_brute_force(mahjong):
    rng, beyond_tables, complete = random.Random(0), 0, 0
    for _ in range(2500):
        concealed, melds = random_hand(rng)
        away, useful, bound = evaluate(mahjong, concealed, melds)
        assert (away, useful) == solve(concealed, melds), (concealed, melds)
        assert (away == 0) == solver.is_complete(concealed)
        beyond_tables += bound < away
        complete += away == 0
    # So the comparison would have caught an engine that trusted its tables alone.
    assert beyond_tables > 10
    assert complete > 50


@pytest.mark.parametrize(
    ("concealed", "melds", "away", "useful"),
    [
        ("1112345678999m 111z", [], 1, "123456789m"),
        ("1111m 234p 567p 234s 567s", [], 2, None),  # The only wait would be a fifth 1m.
        ("5m 234p 567p 234s 567s", ["555m"], 2, None),  # The same, with three copies in a meld.
        ("12m 99p 234p 234s 567s", ["3333m"], 2, None),
        ("23m 99p 234p 234s 567s", ["1111m"], 1, "4m"),
        ("11123m 234p 234s 567s 99s", [], 1, "14m 9s"),  # A greedy pung would miss two of the waits.
        ("89m 1p 123z 234s 567s 999s 1s", [], 4, None),  # No chow crosses suits, or runs through honours.
    ],
)
def test_known_hands(mahjong, concealed, melds, away, useful):
    hand = tiles(concealed), [tiles(meld) for meld in melds]
    found = evaluate(mahjong, *hand)
    assert found[:2] == solve(*hand)
    assert found[0] == away
    assert useful is None or found[1] == set(tiles(useful))


@given(st.integers(0, 2**32), st.permutations(range(3)), st.booleans())
def test_distance_ignores_the_names_of_suits_and_the_direction_of_ranks(mahjong, seed, suits, mirrored):
    def renamed(group):
        return [
            tile if tile >= 27 else 9 * suits[tile // 9] + (8 - tile % 9 if mirrored else tile % 9)
            for tile in group
        ]

    concealed, melds = random_hand(random.Random(seed))
    away, useful, _ = evaluate(mahjong, concealed, melds)
    assert evaluate(mahjong, renamed(concealed), [*map(renamed, melds)])[:2] == (away, set(renamed(useful)))
