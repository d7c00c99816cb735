"""What the rules themselves ask of players, in the cards' own language."""

from valuebench.games.ptcg.cards.expressions import ACTIVE, BENCH, NUMBER, PRIZE_CARDS, THIS
from valuebench.games.ptcg.cards.language import (
    Effect,
    Instruction,
    Passive,
    pay_energy,
    promote,
    steps,
    take,
)
from valuebench.games.ptcg.opcodes import Aspect, Code, Procedure, Test
from valuebench.games.ptcg.terms import Area, Context

PROCEDURE_SCRIPTS = {
    Procedure.RETREAT: ("Retreat", steps(pay_energy(NUMBER, ACTIVE.energy()), promote(BENCH))),
    Procedure.TAKE_PRIZES: ("Prize cards", take(PRIZE_CARDS, Area.HAND, NUMBER, least=NUMBER, flags=0)),
    Procedure.PROMOTE: ("A new Active Pokémon", promote(BENCH, Context.TO_ACTIVE)),
    Procedure.TRIM_BENCH: ("A Bench too full", take(BENCH, Area.DISCARD, NUMBER, least=NUMBER)),
}

TERA_RULE = Passive(Aspect.BLOCKS_DAMAGE, THIS.that(Test.BENCHED))
AILMENT_RULE = Passive(Aspect.ON_CHECKUP, effect=Effect((Instruction(Code.CHECK_AILMENTS),)))
