"""Items that are played as Pokémon."""

from valuebench.games.ptcg.cards.definitions import fossil, standing
from valuebench.games.ptcg.cards.expressions import ATTACKER, DEFENDER, IN_PLAY, THIS, their
from valuebench.games.ptcg.cards.idioms.conditions import IS_ACTIVE
from valuebench.games.ptcg.cards.idioms.passives import strikes_back
from valuebench.games.ptcg.cards.kinds import BASIC, SUPPORTER
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.pokemon import place_counters
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Test

CARDS = (
    fossil(
        1099,
        "Antique Root Fossil",
        standing("Primal Root", Passive(Aspect.ATTACK_COST, their(IN_PLAY).of(BASIC), when=IS_ACTIVE)),
    ),
    fossil(1136, "Antique Cover Fossil", standing("Protective Cover", Passive(Aspect.BLOCKS_EFFECTS))),
    fossil(
        1138,
        "Antique Plume Fossil",
        standing("Plume Protection", Passive(Aspect.BLOCKS_DAMAGE, THIS.that(Test.BENCHED))),
    ),
    fossil(
        1150,
        "Antique Jaw Fossil",
        standing("Intimidating Jaw", Passive(Aspect.DAMAGE_DONE, DEFENDER, -30, when=IS_ACTIVE)),
    ),
    fossil(
        1151,
        "Antique Sail Fossil",
        standing("Protective Sail", Passive(Aspect.BLOCKS_TRAINERS, against=SUPPORTER)),
    ),
    fossil(1417, "Antique Skull Fossil", standing("Spiny Skull", strikes_back(place_counters(3, ATTACKER)))),
    fossil(
        1418,
        "Antique Armor Fossil",
        standing("Protective Armor", Passive(Aspect.DAMAGE_TAKEN, IN_PLAY, -10, when=IS_ACTIVE)),
    ),
)
