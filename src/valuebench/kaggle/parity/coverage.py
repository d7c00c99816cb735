"""Works out from the journal's marks which effects and branches some games have covered."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from valuebench.games.ptcg.cards.assembler import Piece, program
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag
from valuebench.games.ptcg.interpreter.tables import MARKS, MAX_OPS, Ran

Marks = NDArray[np.int16]  # As in the journal.


@dataclass(frozen=True)
class Coverage:
    """The coverage of games that agreed. An effect counts once each verb has acted or its passive applied."""

    cards: int
    effects: int
    covered: int
    not_covered: list[str]
    branches: int  # Coin flips, answers and conditions.
    both_ways: int
    one_way: list[str]  # The effects with a branch that has not gone both ways.


def no_marks() -> Marks:
    return np.zeros(MARKS, np.int16)


def card_name(card: int) -> str:
    return f"{pool()[card].name} #{card}" if card else "the rules"


def _places(piece: Piece) -> slice:
    first = piece.ops[0] if piece.ops else MAX_OPS + piece.passive
    return slice(first, first + max(1, len(piece.ops)))


@cache
def _marks_of_effects() -> Marks:
    codes, marks = program().tables["ops"]["code"][0], no_marks()
    acts = (codes >= Code.MOVE) | (codes == Code.DRAW)
    marks[:MAX_OPS] = np.select([acts, codes > Code.DRAW], [Ran.YES, Ran.AT_ALL])
    for piece in program().pieces:
        marks[_places(piece).start] |= Ran.AT_ALL
    return marks


@cache
def _marks_of_branches() -> Marks:
    ops, marks = program().tables["ops"][0], no_marks()
    is_coin = (ops["code"] == Code.FLIP) & (ops["flags_set"] & Flag.AGAIN == 0)
    marks[:MAX_OPS][is_coin | (ops["code"] == Code.JUMP) & (ops["check"] > 0)] = Ran.YES | Ran.NO
    return marks


@cache
def needed_marks() -> Marks:
    return _marks_of_effects() | _marks_of_branches()


def unfinished_cards(marks: Marks) -> set[int]:
    missing = needed_marks() & ~marks
    return {piece.card for piece in program().pieces if missing[_places(piece)].any()}


def coverage_of(cards: Iterable[int], marks: Marks) -> Coverage:
    present = {0, *cards}
    effects = [piece for piece in program().pieces if piece.card in present]
    undone, lopsided = _marks_of_effects() & ~marks, _marks_of_branches() & ~marks

    def names(missing: Marks) -> list[str]:
        return [f"{card_name(each.card)}: {each.name}" for each in effects if missing[_places(each)].any()]

    def count(branches: Marks) -> int:
        return sum(int(np.count_nonzero(branches[_places(piece)])) for piece in effects)

    missed, branches = names(undone), count(_marks_of_branches())
    return Coverage(
        len(present) - 1,
        len(effects),
        len(effects) - len(missed),
        missed,
        branches,
        branches - count(lopsided),
        names(lopsided),
    )
