"""The nouns of the card language: cards in a place, amounts, and conditions."""

from dataclasses import dataclass, replace
from typing import Final

from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.opcodes import Measure, Side, Test
from valuebench.games.ptcg.terms import NONE, Area

UNLIMITED: Final = 999


@dataclass(frozen=True)
class Cards:
    area: int
    side: int = Side.MINE
    kind: Kind = ANY
    test: int = Test.NOTHING
    part: int = NONE
    part_kind: Kind = ANY
    provides: int = NONE

    def of(self, kind: Kind) -> "Cards":
        return replace(self, kind=self.kind & kind)

    def that(self, test: int) -> "Cards":
        return replace(self, test=test)

    def energy(self, kind: Kind = ANY, *, provides: int = NONE) -> "Cards":
        """The Energy cards attached to these Pokémon."""
        return replace(self, part=Area.ENERGY, part_kind=kind, provides=provides)

    def tools(self) -> "Cards":
        return replace(self, part=Area.TOOL)


def their(cards: Cards) -> Cards:
    return replace(cards, side=Side.THEIRS)


def both(cards: Cards) -> Cards:
    return replace(cards, side=Side.BOTH)


DECK = Cards(Area.DECK)
HAND = Cards(Area.HAND)
DISCARD = Cards(Area.DISCARD)
PRIZE_CARDS = Cards(Area.PRIZE)
LOOKING = Cards(Area.LOOKING)
ACTIVE = Cards(Area.ACTIVE)
BENCH = Cards(Area.BENCH)
IN_PLAY = Cards(Area.IN_PLAY)
STADIUM = Cards(Area.STADIUM)
THIS = Cards(Area.THIS)
SOURCE = Cards(Area.SOURCE)
EACH = Cards(Area.EACH)
CHOSEN = Cards(Area.CHOSEN)
TARGETS = Cards(Area.TARGETS)
PLAYED = Cards(Area.PLAYED)
FALLEN = Cards(Area.FALLEN)
PLAYER = Cards(Area.PLAYER)
DEFENDER = their(ACTIVE)


@dataclass(frozen=True)
class Summand:
    measure: int
    cards: Cards | None = None
    scale: int = 1
    cap: int = UNLIMITED


@dataclass(frozen=True)
class Amount:
    """A sum. Comparing two gives a Condition."""

    summands: tuple[Summand, ...]

    def __add__(self, other: "Number") -> "Amount":
        return Amount(self.summands + amount_of(other).summands)

    def __mul__(self, factor: int) -> "Amount":
        return Amount(tuple(replace(each, scale=each.scale * factor) for each in self.summands))

    def __sub__(self, other: "Number") -> "Amount":
        return self + amount_of(other) * -1

    def __rsub__(self, other: int) -> "Amount":
        return amount_of(other) - self

    __radd__, __rmul__ = __add__, __mul__

    def up_to(self, cap: int) -> "Amount":
        (only,) = self.summands
        return Amount((replace(only, cap=min(cap, only.cap)),))

    def __ge__(self, other: "Number") -> "Condition":
        if isinstance(other, Amount):
            return Reaches(self - other, 0)
        is_plain_count = len(self.summands) == 1 and self.summands[0].scale == 1
        return Reaches(self.up_to(other) if is_plain_count else self, other)  # Then a scan can stop early.

    def __gt__(self, other: "Number") -> "Condition":
        return self >= other + 1

    def __lt__(self, other: "Number") -> "Condition":
        return ~(self >= other)

    def __le__(self, other: "Number") -> "Condition":
        return ~(self > other)


Number = Amount | int


def amount_of(number: Number) -> Amount:
    if isinstance(number, Amount):
        return number
    return Amount((Summand(Measure.ONE, scale=number),) if number else ())


def count(cards: Cards) -> Amount:
    return Amount((Summand(Measure.CARDS, cards),))


def counters_on(pokemon: Cards) -> Amount:
    return Amount((Summand(Measure.COUNTERS, pokemon),))


def units(energy: Cards) -> Amount:
    """How much Energy those cards provide."""
    return Amount((Summand(Measure.UNITS, energy),))


NUMBER = HEADS = Amount((Summand(Measure.NUMBER),))
ROUNDS = Amount((Summand(Measure.ROUNDS),))
AFFECTED = Amount((Summand(Measure.AFFECTED),))
TURN = Amount((Summand(Measure.TURN),))
BENCH_ROOM = Amount((Summand(Measure.BENCH_ROOM),))


class Condition:
    def __and__(self, other: "Condition") -> "Condition":
        return other if self is ALWAYS else self if other is ALWAYS else Both(self, other)

    def __or__(self, other: "Condition") -> "Condition":
        return ~Both(~self, ~other)

    def __invert__(self) -> "Condition":
        return Not(self)


@dataclass(frozen=True)
class Reaches(Condition):
    amount: Amount
    least: int


@dataclass(frozen=True)
class Both(Condition):
    first: Condition
    second: Condition


@dataclass(frozen=True)
class Not(Condition):
    negated: Condition


ALWAYS = Condition()
IT_WORKED = AFFECTED > 0
NOT_USED_UP = Amount((Summand(Measure.USED_UP),)) < 1
FIRST_TURN = TURN <= 2


def there_is(cards: Cards) -> Condition:
    return count(cards) >= 1
