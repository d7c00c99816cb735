"""Forecasts what a script will gain, without running it. The `rules` policy plays by these forecasts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from valuebench.games.ptcg.cards import expressions as e
from valuebench.games.ptcg.cards.kinds import ANY
from valuebench.games.ptcg.cards.language.effects import MY_TURN, Effect, Instruction
from valuebench.games.ptcg.heuristic.advice import Gain
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Code, Flag, Measure, Side, Test
from valuebench.games.ptcg.rules.terms import COUNTER, NONE, Area, Context

_LISTS = (Area.CHOSEN, Area.TARGETS, Area.EACH)
_LETHAL_COUNTERS = 40
_REGISTERS = (Measure.NUMBER, Measure.HEADS, Measure.ROUNDS, Measure.MEMO, Measure.AFFECTED, Measure.COST)
_ABOUT_CHOSEN = (
    Test.IS_EACH,
    Test.IS_CHOSEN,
    Test.HOLDS_CHOSEN,
    Test.TYPE_OF_CHOSEN,
    Test.EVOLVES_FROM_EACH,
    Test.EVOLVES_INTO_CHOSEN,
)


@dataclass(frozen=True)
class Forecast:
    """One thing that a script will likely gain or cost, with its condition and its chance."""

    gain: int
    amount: e.Number = 1
    cards: e.Cards | None = None
    target: e.Cards | None = None
    when: e.Condition = e.ALWAYS
    percent: int = 100
    flags: int = 0
    as_counters: bool = False


def summands_of(condition: e.Condition) -> Iterator[e.Summand]:
    match condition:
        case e.Not(negated):
            yield from summands_of(negated)
        case e.Both(first, second):
            yield from (*summands_of(first), *summands_of(second))
        case e.Reaches(amount, _):
            yield from amount.summands


def _is_hidden(cards: e.Cards) -> bool:
    """Return whether counting the cards takes private knowledge. Both players read each forecast."""
    is_unseen = cards.area in (Area.DECK, Area.PRIZE, Area.HAND)
    return is_unseen and (cards.kind != ANY or cards.test != Test.NOTHING)


def _is_known(summand: e.Summand) -> bool:
    cards = summand.cards
    if cards and (cards.area in (*_LISTS, Area.LOOKING, Area.LAST_ATTACKER) or cards.test in _ABOUT_CHOSEN):
        return False
    return summand.measure not in _REGISTERS and not (cards and _is_hidden(cards))


def _constant(number: e.Number) -> int | None:
    summands = e.amount_of(number).summands
    is_constant = all(each.measure == Measure.ONE for each in summands)
    return sum(each.scale for each in summands) if is_constant else None


class _Reader:
    """Tracks what the lists and the number register stand for, from one instruction to the next."""

    def __init__(self) -> None:
        self.lists: dict[int, tuple[e.Cards, e.Number]] = {}  # Each list's source, and its size.
        self.number_halves, self.rounds, self.is_coin = 2, 1, False
        self.context = NONE

    def source(self, cards: e.Cards | None) -> tuple[e.Cards, e.Number]:
        if cards is None:
            return e.DECK, 1
        if cards.area not in _LISTS:
            return replace(cards, test=Test.NOTHING) if cards.test in _ABOUT_CHOSEN else cards, e.UNLIMITED
        origin, most = self.lists.get(cards.area, (e.IN_PLAY, 1))
        origin = replace(origin, test=Test.NOTHING) if origin.test in _ABOUT_CHOSEN else origin
        return replace(origin, part=cards.part) if cards.part != NONE else origin.of(cards.kind), most

    def amount(self, number: e.Number) -> e.Amount:
        total = e.amount_of(0)
        for each in e.amount_of(number).summands:
            if _is_known(each):
                total += e.Amount((each,))
            elif each.cards is None:
                total += each.scale * self.number_halves // 2
            else:
                cards, most = self.source(each.cards)
                cap = min(each.cap, _constant(most) or e.UNLIMITED)
                is_blind = _is_hidden(cards) or cards.area == Area.LOOKING
                total += (
                    each.scale * max(1, min(cap, 6) // 2)
                    if is_blind
                    else e.Amount((replace(each, cards=cards, cap=cap),))
                )
        return total

    def note(self, each: Instruction) -> None:
        if each.code in (Code.CHOOSE, Code.CHOOSE_EVOLUTION, Code.SELECT, Code.PICK):
            is_all = each.code == Code.SELECT and each.cards is not None
            most = e.UNLIMITED if is_all else self.amount(each.amount or 1)
            deck = e.their(e.DECK) if each.flags & Flag.THEIRS else e.DECK
            self.lists[each.into.area] = self.source(each.cards)[0] if each.cards else deck, most
            self.context = each.detail
        elif each.code == Code.NEXT:
            self.lists[Area.EACH] = self.source(each.cards)
        elif each.code == Code.FLIP:
            self.number_halves = 2 if each.flags & Flag.UNTIL_TAILS else _constant(each.amount) or 3
            self.is_coin = True
        elif each.code in (Code.ASK, Code.SET):
            self.is_coin = False
        elif each.code == Code.CHOOSE_NUMBER:
            most = min(summand.cap for summand in e.amount_of(each.amount).summands)
            self.number_halves = 2 * (_constant(each.amount) or most)
        elif each.code == Code.SET_ROUNDS:
            self.rounds = _constant(each.amount or 0) or self.rounds

    def _move(self, each: Instruction) -> Forecast | None:
        (cards, most), to = self.source(each.cards), each.detail
        is_whole = most == e.UNLIMITED
        if cards.part != NONE:
            gain = Gain.BURN_ENERGY if cards.side == Side.MINE else Gain.STRIP
            return Forecast(gain, e.count(cards).up_to((_constant(most) or 1) * self.rounds), cards)
        if cards.side == Side.THEIRS:
            lost = self.amount(e.count(cards)) if is_whole else most
            is_a_look = is_whole and Area.LOOKING in (to, cards.area)
            return None if is_a_look else Forecast(Gain.GIVE_CARDS, lost * -1)
        if cards.area == Area.THIS:
            return Forecast(Gain.LEAVE)
        if cards.area == Area.HAND:
            whole = Gain.SHUFFLE_HAND if to == Area.DECK else Gain.DISCARD_HAND
            return Forecast(whole) if is_whole else Forecast(Gain.DISCARD, most, cards)
        if to in (Area.HAND, Area.BENCH):
            return Forecast(Gain.FETCH if to == Area.HAND else Gain.RECRUIT, most, cards)
        return Forecast(Gain.RECYCLE, most, cards) if (cards.area, to) == (Area.DISCARD, Area.DECK) else None

    def _damage(self, each: Instruction) -> Forecast:
        cards, as_counters = self.source(each.cards)[0], each.code == Code.PLACE_COUNTERS
        amount = self.amount(each.amount) * (COUNTER if as_counters else 1)
        if cards.side == Side.MINE:
            return Forecast(Gain.RECOIL, amount)
        if self.context == Context.DAMAGE_COUNTER_ANY:
            return Forecast(Gain.SPREAD, amount * self.rounds, cards, as_counters=True)
        gain = Gain.STRIKE if cards == e.DEFENDER else Gain.SNIPE
        return Forecast(gain, amount, cards, flags=each.flags, as_counters=as_counters)

    def _linger(self, each: Instruction) -> Forecast:
        assert each.passive
        if each.passive.aspect == Aspect.BONUS_DAMAGE and each.detail == MY_TURN:
            return Forecast(Gain.BOOST, each.passive.amount, replace(each.passive.whom, area=Area.ACTIVE))
        if each.cards != e.THIS:
            return Forecast(Gain.HINDER)
        return Forecast(Gain.TIRE if each.passive.aspect == Aspect.CANNOT_ATTACK else Gain.PROTECT)

    def gain(self, each: Instruction) -> Forecast | None:
        cards, most = self.source(each.cards)
        if each.code == Code.MOVE:
            return self._move(each) if each.cards else None
        if each.code in (Code.HIT, Code.PLACE_COUNTERS):
            return self._damage(each)
        if each.code == Code.KNOCK_OUT:
            return self._damage(replace(each, code=Code.PLACE_COUNTERS, amount=_LETHAL_COUNTERS))
        if each.code == Code.LINGER:
            return self._linger(each)
        if each.code == Code.ATTACH:
            target, receivers = self.source(e.Cards(each.detail))
            gain = Gain.ACCELERATE if cards.part == NONE else Gain.SHIFT_ENERGY
            return Forecast(gain, receivers if each.detail == Area.EACH else most, cards, target)
        if each.code == Code.SWITCH:
            on_theirs = Gain.HINDER if each.flags & Flag.THEIRS else Gain.GUST
            return Forecast(Gain.SWITCH if cards.side == Side.MINE else on_theirs, cards=cards)
        drawing = Gain.GIVE_CARDS if each.flags & Flag.THEIRS else Gain.DRAW
        simple: dict[int, int] = {
            Code.DRAW: drawing,
            Code.HEAL: Gain.HEAL,
            Code.EVOLVE: Gain.EVOLVE,
            Code.AFFLICT: Gain.AFFLICT if cards.side == Side.THEIRS else Gain.TIRE,
        }
        return Forecast(simple[each.code], self.amount(each.amount), cards) if each.code in simple else None


def forecast(effect: Effect, start: int = 0) -> list[Forecast]:
    """Forecast the instructions from `start` on. A coin's branch counts half, and an answer's whole."""
    reader, found = _Reader(), []
    branches: list[tuple[int, e.Condition, int]] = []  # Where each ends, its condition and its chance.
    for index, each in enumerate(effect.instructions):
        branches = [branch for branch in branches if branch[0] > index]
        if each.code == Code.JUMP and each.jump > 0:
            end = index + 1 + each.jump
            if each.check == ~e.ALWAYS:  # From the end of one branch, over the other.
                _, condition, percent = branches[-1]
                branches[-1] = (
                    (end, condition, percent if percent < 100 else 0)
                    if condition is e.ALWAYS
                    else (end, ~condition, 100)
                )
            elif all(map(_is_known, summands_of(each.check))):
                branches.append((end, each.check, 100))
            else:
                is_on_heads = reader.is_coin and each.check == (e.HEADS > 0)
                branches.append((end, e.ALWAYS, 50 if is_on_heads else 100))
        reader.note(each)
        if index >= start and (gain := reader.gain(each)):
            for _, condition, percent in branches:
                gain = replace(gain, when=gain.when & condition, percent=gain.percent * percent // 100)
            found.append(gain)
    return found
