"""Brute force over hands, and scoring from the documented table. It shares no code with the package."""

import re
from collections import Counter
from functools import cache

FLOWER = 34


def tiles(text):
    """`123m 55z 1f`: characters, dots, bamboo; then E S W N, white, green, red; then flowers."""
    first = {"m": 0, "p": 9, "s": 18, "z": 27, "f": FLOWER}
    return [
        first[suit] + int(rank) - 1 for ranks, suit in re.findall(r"(\d+)([mpszf])", text) for rank in ranks
    ]


@cache
def _least_to_add(counts, limits, runs_allowed, melds, pairs, open_runs=(0, 0)):
    """Tries every count of chows, pungs and pairs at every rank of one suit."""
    if not counts:
        return 0 if melds == pairs == 0 else 99
    best = 99
    for runs in range(min(melds, 4) + 1 if runs_allowed and len(counts) >= 3 else 1):
        for pung in range(min(melds - runs, 1) + 1):
            for pair in range(pairs + 1):
                needed = sum(open_runs) + runs + 3 * pung + 2 * pair
                if needed <= limits[0]:
                    rest = (melds - runs - pung, pairs - pair, (open_runs[1], runs))
                    best = min(
                        best,
                        max(0, needed - counts[0])
                        + _least_to_add(counts[1:], limits[1:], runs_allowed, *rest),
                    )
    return best


def distance(concealed, melded=(), melds=0):
    best = {(0, 0): 0}
    for suit in (range(9), range(9, 18), range(18, 27), range(27, 34)):
        counts = tuple(concealed.count(tile) for tile in suit)
        limits = tuple(4 - melded.count(tile) for tile in suit)
        best = {
            (wanted, pairs): min(
                cost + _least_to_add(counts, limits, len(suit) == 9, wanted - made, pairs - paired)
                for (made, paired), cost in best.items()
                if made <= wanted and paired <= pairs
            )
            for wanted in range(6 - melds)
            for pairs in (0, 1)
        }
    return best[5 - melds, 1]


def useful(concealed, melded=(), melds=0):
    now = distance(concealed, melded, melds)
    free = [tile for tile in range(34) if concealed.count(tile) + melded.count(tile) < 4]
    return {tile for tile in free if distance([*concealed, tile], melded, melds) < now}


def readings(concealed, pair_wanted=True):
    """Every split into chows, pungs and one pair."""
    if not concealed:
        if not pair_wanted:
            yield []
        return
    low = min(concealed)
    groups = [(low,) * 3, *([(low, low)] if pair_wanted else [])]
    if low < 27 and low % 9 < 7:
        groups.append((low, low + 1, low + 2))
    for group in groups:
        rest = list(concealed)
        if all(rest.count(tile) >= group.count(tile) for tile in group):
            for tile in group:
                rest.remove(tile)
            yield from ([group, *more] for more in readings(rest, pair_wanted and len(group) == 3))


def is_complete(concealed):
    return next(readings(concealed), None) is not None


def best_fan(concealed, tile, open_melds, hidden_kongs, flowers, wind, round_wind, how):
    """`concealed` lacks the winning `tile`. `how` holds: self, robbed, replacement, last, first, dealer."""
    everything = Counter([*concealed, *(member for meld in open_melds + hidden_kongs for member in meld)])
    waits = [wait for wait in range(34) if everything[wait] < 4 and is_complete([*concealed, wait])]
    return max(
        _fan(reading, place, tile, len(waits), open_melds, hidden_kongs, flowers, wind, round_wind, how)
        for reading in readings([*concealed, tile])
        for place, group in enumerate(reading)
        if tile in group
    )


def _fan(reading, place, tile, waits, open_melds, hidden_kongs, flowers, wind, round_wind, how):
    drawn, first = "self" in how, "first" in how and "robbed" not in how
    heavenly = first and drawn and "dealer" in how
    groups = reading + open_melds + hidden_kongs
    pair = next(group[0] for group in groups if len(group) == 2)
    pungs = [group[0] for group in groups if len(group) > 2 and group[0] == group[1]]
    closed = len(hidden_kongs) + sum(
        len(group) == 3 and group[0] == group[1] and (drawn or index != place)
        for index, group in enumerate(reading)
    )
    suits = {group[0] // 9 for group in groups}
    winds, dragons = sum(27 <= pung < 31 for pung in pungs), sum(pung >= 31 for pung in pungs)

    if first:
        fan = 24 if heavenly else 16 if drawn else 8
    else:
        fan = (3 if drawn else 1) if not open_melds else int(drawn)
    if len(open_melds) == 5:
        fan += 1 if drawn else 2
    elif waits == 1 and not heavenly:
        fan += 1
    fan += ("robbed" in how) + ("last" in how) + ("replacement" in how and not heavenly)

    fan += 8 if dragons == 3 else 4 if dragons == 2 and pair >= 31 else dragons
    if winds == 4:
        fan += 16
    else:
        fan += (
            (27 + wind in pungs) + (27 + round_wind in pungs) + (8 if winds == 3 and 27 <= pair < 31 else 0)
        )
    if suits == {3}:
        fan += 16
    else:
        fan += 4 * (len(pungs) == 5) + (8 if len(suits) == 1 else 4 if len(suits - {3}) == 1 else 0)
    fan += {3: 2, 4: 5, 5: 8}.get(closed, 0)

    for start in (FLOWER, FLOWER + 4):
        fan += 2 if all(start + index in flowers for index in range(4)) else start + wind in flowers
    if not pungs and pair < 27 and not flowers and not drawn and len(reading[place]) == 3:
        low, high = (member % 9 for member in reading[place] if member != tile)
        fan += 2 * (high == low + 1 and low > 0 and high < 8)
    return fan
