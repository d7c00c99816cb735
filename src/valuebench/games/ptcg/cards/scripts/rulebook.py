"""What the rules themselves ask of players, in the cards' own language."""

from valuebench.games.ptcg.cards.expressions import ACTIVE, BENCH, CHOSEN, EACH, NUMBER, PRIZE_CARDS, THIS
from valuebench.games.ptcg.cards.language.choices import choose
from valuebench.games.ptcg.cards.language.control import steps
from valuebench.games.ptcg.cards.language.effects import Effect, Instruction, Passive
from valuebench.games.ptcg.cards.language.energy import pay_energy
from valuebench.games.ptcg.cards.language.piles import move, take
from valuebench.games.ptcg.cards.language.pokemon import promote
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Code, Procedure, Test
from valuebench.games.ptcg.rules.terms import Area, Context

PROCEDURE_SCRIPTS = {
    Procedure.RETREAT: ("Retreat", steps(pay_energy(NUMBER, ACTIVE.energy()), promote(BENCH))),
    Procedure.TAKE_PRIZES: ("Prize cards", take(PRIZE_CARDS, Area.HAND, NUMBER, least=NUMBER, flags=0)),
    Procedure.PROMOTE: ("A new Active Pokémon", promote(BENCH, Context.TO_ACTIVE)),
    Procedure.TRIM_BENCH: ("A Bench too full", take(BENCH, Area.DISCARD, NUMBER, least=NUMBER)),
    Procedure.TRIM_TOOLS: (
        "Too many Tools",
        steps(
            choose(EACH.tools(), Context.DISCARD_TOOL_CARD, NUMBER, least=NUMBER), move(CHOSEN, Area.DISCARD)
        ),
    ),
}

TERA_RULE = Passive(Aspect.BLOCKS_DAMAGE, THIS.that(Test.BENCHED), from_anyone=True)
FOSSIL_RULES = (Passive(Aspect.BLOCKS_AILMENTS), Passive(Aspect.CANNOT_RETREAT))
AILMENT_RULE = Passive(Aspect.ON_CHECKUP, effect=Effect((Instruction(Code.CHECK_AILMENTS),)))
