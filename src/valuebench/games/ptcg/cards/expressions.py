"""The nouns of the card language: cards in a place, amounts, and conditions."""

from dataclasses import dataclass, replace
from typing import Final

from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.interpreter.opcodes import Measure, Side, Test
from valuebench.games.ptcg.rules.terms import NONE, PRIZES, Area

UNLIMITED: Final = 2999


@dataclass(frozen=True)
class Cards:
    """A query for the cards in an area. Its methods return narrower queries."""

    area: int
    side: int = Side.MINE
    kind: Kind = ANY
    test: int = Test.NOTHING
    part: int = NONE
    part_kind: Kind = ANY
    provides: int = NONE
    negated: bool = False
    gauge: int = 0
    low: int = 0
    high: int = UNLIMITED

    def of(self, kind: Kind) -> "Cards":
        return replace(self, kind=self.kind & kind)

    def that(self, test: int) -> "Cards":
        return replace(self, test=test, negated=False)

    def but_not(self, test: int) -> "Cards":
        return replace(self, test=test, negated=True)

    def where(self, gauge: int, low: int = 0, high: int = UNLIMITED) -> "Cards":
        """Keep the cards whose `gauge`, a Measure, is in that range."""
        return replace(self, test=self.test or Test.IN_RANGE, gauge=gauge, low=low, high=high)

    def powered_by(self, energy: int) -> "Cards":
        return replace(self, test=Test.HAS_TYPE, provides=energy)

    def energy(self, kind: Kind = ANY, *, provides: int = NONE) -> "Cards":
        """Return the Energy cards attached to these Pokémon."""
        return replace(self, part=Area.ENERGY, part_kind=kind, provides=provides)

    def tools(self) -> "Cards":
        return replace(self, part=Area.TOOL)

    def attached(self, kind: Kind = ANY) -> "Cards":
        """Return the Energy and Tools attached to these Pokémon."""
        return replace(self, part=Area.ATTACHED, part_kind=kind)

    def stages(self, kind: Kind) -> "Cards":
        """Return the cards that these Pokémon evolved from."""
        return replace(self, part=Area.PRE_EVOLUTION, part_kind=kind)


def their(cards: Cards) -> Cards:
    return replace(cards, side=Side.THEIRS)


def mine(cards: Cards) -> Cards:
    return replace(cards, side=Side.MINE)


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
STADIUM = both(Cards(Area.STADIUM))
THIS = Cards(Area.THIS)
SOURCE = Cards(Area.SOURCE)
ATTACKER = Cards(Area.ATTACKER)
LAST_ATTACKER = Cards(Area.LAST_ATTACKER)
EACH = Cards(Area.EACH)
CHOSEN = Cards(Area.CHOSEN)
TARGETS = Cards(Area.TARGETS)
PLAYED = Cards(Area.PLAYED)
FALLEN = Cards(Area.FALLEN)
PLAYER = Cards(Area.PLAYER)
DEFENDER = their(ACTIVE)
OTHERS = IN_PLAY.but_not(Test.IS_THIS)


@dataclass(frozen=True)
class Summand:
    measure: int
    cards: Cards | None = None
    scale: int = 1
    cap: int = UNLIMITED


@dataclass(frozen=True)
class Amount:
    """A number that is worked out in play, as a sum. Comparing it gives a Condition."""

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
    """Return how much Energy those cards provide."""
    return Amount((Summand(Measure.UNITS, energy),))


def total(measure: int, pokemon: Cards) -> Amount:
    return Amount((Summand(measure, pokemon),))


def _scalar(measure: int) -> Amount:
    return Amount((Summand(measure),))


NUMBER = _scalar(Measure.NUMBER)
HEADS = _scalar(Measure.HEADS)
ROUNDS = _scalar(Measure.ROUNDS)
MEMO = _scalar(Measure.MEMO)
AFFECTED = _scalar(Measure.AFFECTED)
COST = _scalar(Measure.COST)
IN_ATTACK = _scalar(Measure.IN_ATTACK)
TURN = _scalar(Measure.TURN)
BENCH_ROOM = _scalar(Measure.BENCH_ROOM)
THEIR_BENCH_ROOM = _scalar(Measure.THEIR_BENCH_ROOM)
THEIR_LAST_PRIZES = _scalar(Measure.THEIR_LAST_PRIZES)
LAST_ATTACK = _scalar(Measure.LAST_ATTACK)
PRIZES_TAKEN = PRIZES - count(PRIZE_CARDS)
THEIR_PRIZES_TAKEN = PRIZES - count(their(PRIZE_CARDS))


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
NOT_USED_UP = _scalar(Measure.USED_UP) < 1
NOT_A_COPY = _scalar(Measure.IS_COPY) < 1
GOING_FIRST = _scalar(Measure.GOES_FIRST) > 0
AT_SEAT_0 = _scalar(Measure.SEAT) < 1
FIRST_TURN = TURN <= 2


def conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, Both):
        return conjuncts(condition.first) + conjuncts(condition.second)
    return [] if condition is ALWAYS else [condition]


def there_is(cards: Cards) -> Condition:
    return count(cards) >= 1


def equal(amount: Amount, other: Number) -> Condition:
    return (amount >= other) & (amount <= other)
