"""Special Energy. The type that each provides is in the pool's table."""

from dataclasses import replace

from valuebench.games.ptcg.cards.definitions import permanent
from valuebench.games.ptcg.cards.expressions import ATTACKER, PLAYER, SOURCE, THIS, there_is
from valuebench.games.ptcg.cards.idioms.passives import (
    ONE_PRIZE_FEWER,
    retreats_freely,
    strikes_back,
    when_felled,
)
from valuebench.games.ptcg.cards.kinds import BASIC, EVOLUTION, ROCKET, STAGE_2, typed
from valuebench.games.ptcg.cards.language.control import if_able, when
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach
from valuebench.games.ptcg.cards.language.piles import draw, move, search_to_bench
from valuebench.games.ptcg.cards.language.pokemon import place_counters
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Test
from valuebench.games.ptcg.rules.terms import Area, Energy

CARDS = (
    permanent(9, "Boomerang Energy", Passive(Aspect.ON_SPENT, against=None, effect=attach(SOURCE, ATTACKER))),
    permanent(
        10,
        "Neo Upper Energy",
        *(
            Passive(aspect, THIS.of(STAGE_2), against=None)
            for aspect in (Aspect.ANY_ENERGY_TYPE, Aspect.ENERGY_UNITS)
        ),
    ),
    permanent(11, "Mist Energy", Passive(Aspect.BLOCKS_EFFECTS)),
    permanent(
        12,
        "Legacy Energy",
        replace(when_felled(ONE_PRIZE_FEWER, when=~there_is(SOURCE.that(Test.USED))), once=True),
    ),
    permanent(13, "Enriching Energy", Passive(Aspect.ON_ATTACH, against=None, effect=draw(4))),
    permanent(14, "Spiky Energy", strikes_back(place_counters(2, ATTACKER))),
    permanent(15, "Team Rocket's Energy", fits=ROCKET, units=2),
    permanent(16, "Prism Energy", Passive(Aspect.ANY_ENERGY_TYPE, THIS.of(BASIC), against=None)),
    permanent(
        17,
        "Ignition Energy",
        Passive(Aspect.ENERGY_UNITS, THIS.of(EVOLUTION), 2, against=None),
        Passive(Aspect.AFTER_TURN, PLAYER, effect=move(SOURCE, Area.DISCARD)),
    ),
    permanent(18, "Grow Grass Energy", Passive(Aspect.MAX_HP, THIS.of(typed(Energy.GRASS)), 20)),
    permanent(
        19,
        "Telepath Psychic Energy",
        Passive(
            Aspect.ON_ATTACH,
            against=None,
            effect=when(
                there_is(THIS.of(typed(Energy.PSYCHIC))),
                if_able(search_to_bench(BASIC & typed(Energy.PSYCHIC), 2)),
            ),
        ),
    ),
    permanent(20, "Rock Fighting Energy", Passive(Aspect.BLOCKS_EFFECTS, THIS.of(typed(Energy.FIGHTING)))),
    permanent(
        1268,
        "Nitro {R} Energy",
        Passive(Aspect.ON_SPENT, THIS.of(typed(Energy.FIRE)), against=None, effect=move(SOURCE, Area.HAND)),
    ),
    permanent(1269, "Bubbly {W} Energy", Passive(Aspect.BLOCKS_AILMENTS, THIS.of(typed(Energy.WATER)))),
    permanent(1270, "Magnetic {M} Energy", retreats_freely(THIS.of(typed(Energy.METAL)))),
    permanent(1271, "Voltaic {L} Energy", Passive(Aspect.BONUS_DAMAGE, THIS.of(typed(Energy.LIGHTNING)), 20)),
    permanent(
        1272,
        "Shadowy {D} Energy",
        Passive(Aspect.BLOCKS_DAMAGE, THIS.of(typed(Energy.DARKNESS)).that(Test.BENCHED)),
    ),
)
