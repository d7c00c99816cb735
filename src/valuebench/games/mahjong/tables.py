"""Lookup tables for the distance to a winning hand.

A suit's row gives, for 0 to 5 melds without and with the pair, how many tiles that suit lacks. The two
million holdings of a suit have a few hundred different rows, called classes. Two classes merge into
the class of both suits together, so a whole hand takes four lookups and three merges.
"""

from itertools import product
from typing import Annotated, Any, Final

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.layout import I8, I16, I64, Array, Record
from valuebench.games.mahjong.state import MELDS
from valuebench.games.mahjong.tiles import COPIES, EAST, KINDS, RANKS

DIGITS: Final = COPIES + 1
HONOURS_START: Final = 5**RANKS
HOLDINGS: Final = HONOURS_START + 5 ** (KINDS - EAST)
MAX_CLASSES: Final = 328
ROW_STRIDE: Final = 8
CLASS_SHIFT: Final = RANKS * (MELDS + 1)
_FAR = 31

Rows = NDArray[np.int8]  # [..., melds, pair]


class Holding(Record):
    """One suit's tiles: for each of its row's six entries, the nine-bit set of ranks that lower it.

    The class sits in the spare top bits, so that one cache miss brings all that a lookup needs.
    """

    without_pair: I64
    with_pair_and_class: I64


class Tables(Record):
    holdings: Annotated[Array[Holding], HOLDINGS]
    merged: Annotated[Array[I16], MAX_CLASSES * MAX_CLASSES]
    # The tiles lacking, by class and by the number of melds already made.
    lacking: Annotated[Array[I8], MAX_CLASSES * ROW_STRIDE]
    # By melds made, the suit's class and the other suits': the row's entries that lie on a shortest way.
    # Six bits without the pair, then six with it.
    best_shares: Annotated[Array[I16], (MELDS + 1) * MAX_CLASSES * MAX_CLASSES]


def fill_tables(tables: Any) -> None:
    suited, honours = _suit_rows(RANKS, chows=True), _suit_rows(KINDS - EAST, chows=False)
    holdings = np.concatenate([_pack(suited), _pack(honours)])
    known = np.unique(holdings)
    while True:
        merged = _pack(_merge(_unpack(known)))
        grown = np.union1d(known, merged)
        if len(grown) == len(known):
            break
        known = grown
    count, rows = len(known), _unpack(known)
    tables.merged.reshape(MAX_CLASSES, MAX_CLASSES)[:count, :count] = np.searchsorted(known, merged)
    tables.lacking.reshape(MAX_CLASSES, ROW_STRIDE)[:count, : MELDS + 1] = rows[:, ::-1, 1]
    for made in range(MELDS + 1):
        tables.best_shares.reshape(-1, MAX_CLASSES, MAX_CLASSES)[made, :count, :count] = _best_shares(
            rows, made
        )
    useful = np.concatenate([_useful_ranks(suited, RANKS), _useful_ranks(honours, KINDS - EAST)])
    tables.holdings["without_pair"] = useful[:, 0]
    tables.holdings["with_pair_and_class"] = useful[:, 1] | np.searchsorted(known, holdings) << CLASS_SHIFT


def _best_shares(rows: Rows, made: int) -> NDArray[np.int64]:
    wanted = MELDS - made
    totals = {
        melds + (MELDS + 1) * pair: rows[:, None, melds, pair] + rows[None, :, wanted - melds, 1 - pair]
        for melds, pair in product(range(wanted + 1), range(2))
    }
    least = np.min(list(totals.values()), axis=0)
    return np.asarray(sum((total == least).astype(np.int64) << bit for bit, total in totals.items()))


def _useful_ranks(rows: Rows, ranks: int) -> NDArray[np.int64]:
    useful = np.zeros((len(rows), 2), np.int64)
    for melds in range(MELDS + 1):
        lacking = np.ascontiguousarray(rows[:, melds])
        lowering = np.zeros(lacking.shape, np.int16)
        for rank in range(ranks):
            by_count = lacking.reshape(-1, DIGITS, 2 * DIGITS**rank)
            lowers = by_count[:, 1:] < by_count[:, :-1]
            lowering.reshape(by_count.shape)[:, :-1] |= lowers * np.int16(1 << rank)
        useful |= lowering.astype(np.int64) << (RANKS * melds)
    return useful


def _suit_rows(ranks: int, *, chows: bool) -> Rows:
    groups = 3 * np.eye(ranks, dtype=np.int64)
    if chows:
        runs = sum(np.eye(ranks - 2, ranks, shift, dtype=np.int64) for shift in range(3))
        groups = np.vstack([groups, runs])
    pairs = 2 * np.eye(ranks, dtype=np.int64)
    rows = np.empty((DIGITS**ranks, MELDS + 1, 2), np.int8)
    targets = np.zeros((1, ranks), np.int64)
    for melds in range(MELDS + 1):
        rows[:, melds, 0] = _tiles_lacking(targets)
        rows[:, melds, 1] = _tiles_lacking(_extend(targets, pairs))
        targets = _extend(targets, groups)
    return rows


def _extend(targets: NDArray[np.int64], groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return each target with each group added, except for those that need a fifth copy."""
    sums = (targets[:, None] + groups).reshape(-1, targets.shape[1])
    return np.unique(sums[sums.max(axis=1) <= COPIES], axis=0)


def _tiles_lacking(targets: NDArray[np.int64]) -> NDArray[np.int8]:
    """Return, for every holding, the fewest tiles to add so that it contains a target."""
    ranks = targets.shape[1]
    lacking = np.full(DIGITS**ranks, _FAR, np.int8)
    lacking[targets @ DIGITS ** np.arange(ranks)] = 0
    for _ in range(ranks):
        by_count = lacking.reshape(DIGITS, -1)
        for held in range(1, DIGITS):  # A spare tile costs nothing.
            np.minimum(by_count[held], by_count[held - 1], out=by_count[held])
        for held in reversed(range(COPIES)):  # A missing one costs 1.
            np.minimum(by_count[held], by_count[held + 1] + 1, out=by_count[held])
        lacking = by_count.T.ravel()  # Brings the next rank to the front.
    return lacking


def _merge(rows: Rows) -> Rows:
    merged = np.full((len(rows), *rows.shape), _FAR, np.int8)
    for melds, other_melds in product(range(MELDS + 1), repeat=2):
        for pair, other_pair in ((0, 0), (0, 1), (1, 0)):
            if melds + other_melds <= MELDS:
                best = merged[:, :, melds + other_melds, pair + other_pair]
                np.minimum(
                    best, rows[:, None, melds, pair] + rows[None, :, other_melds, other_pair], out=best
                )
    return merged


_SHIFTS = 5 * np.arange(2 * (MELDS + 1)).reshape(MELDS + 1, 2)


def _pack(rows: Rows) -> NDArray[np.int64]:
    """Pack each row into one integer, at five bits an entry."""
    packed = np.zeros(rows.shape[:-2], np.int64)
    for (melds, pair), shift in np.ndenumerate(_SHIFTS):
        packed |= rows[..., melds, pair].astype(np.int64) << shift
    return packed


def _unpack(packed: NDArray[np.int64]) -> Rows:
    return ((packed[:, None, None] >> _SHIFTS) & _FAR).astype(np.int8)
