"""The types that the card language's verbs are built from."""

from dataclasses import dataclass, replace

from valuebench.games.ptcg.cards.expressions import ALWAYS, CHOSEN, THIS, Cards, Condition, Number, conjuncts
from valuebench.games.ptcg.cards.kinds import ANY, Kind
from valuebench.games.ptcg.interpreter.opcodes import Code, Flag, Side

MY_TURN, THEIR_NEXT_TURN, MY_NEXT_TURN = 0, 1, 2


@dataclass(frozen=True)
class Passive:
    """A change of `aspect` by `amount`, or with `effect` a trigger. A yes-or-no aspect needs no amount."""

    aspect: int
    whom: Cards = THIS
    amount: Number = 1
    against: Kind | None = ANY  # None for the passive's own card.
    when: Condition = ALWAYS
    attack: str = ""  # The name of the only attack of its card that it concerns.
    stacks: bool = True
    once: bool = False
    is_late: bool = False
    outlasts_switch: bool = False
    reaches_newcomers: bool = False
    from_anyone: bool = False  # A defence that also works against its own side's attacks.
    effect: "Effect | None" = None


@dataclass(frozen=True)
class Instruction:
    code: int
    cards: Cards | None = None
    amount: Number = 0
    least: Number = 0
    adds_printed: bool = False  # The attack's printed damage is added to the amount.
    check: Condition = ALWAYS
    jump: int = 0  # It counts from the instruction that follows.
    flags: int = 0
    detail: int = 0
    into: Cards = CHOSEN
    about: Cards | None = None
    passive: Passive | None = None


@dataclass(frozen=True)
class Effect:
    """A run of instructions, and the condition under which a card that begins with them is playable."""

    instructions: tuple[Instruction, ...] = ()
    needs: Condition = ALWAYS

    def needing(self, needs: Condition) -> "Effect":
        return replace(self, needs=needs)

    def given(self, known: Condition) -> "Effect":
        """Return the effect without its opening test, if `known` makes that sure to pass."""
        first = self.instructions[:1]
        is_idle = first and first[0].code == Code.JUMP and {*conjuncts(first[0].check)} <= {*conjuncts(known)}
        is_target = any(index + 1 + each.jump == 0 for index, each in enumerate(self.instructions))
        return replace(self, instructions=self.instructions[1:]) if is_idle and not is_target else self


def op(instruction: Instruction, needs: Condition = ALWAYS) -> Effect:
    return Effect((instruction,), needs)


def whose(cards: Cards) -> int:
    return Flag.THEIRS if cards.side == Side.THEIRS else 0
