"""Special Energy. The type that each provides is in the pool's table."""

from valuebench.games.ptcg.cards.definitions import permanent
from valuebench.games.ptcg.cards.expressions import PLAYER, SOURCE, THIS
from valuebench.games.ptcg.cards.kinds import BASIC, EVOLUTION, ROCKET, typed
from valuebench.games.ptcg.cards.language import Passive, draw, if_able, move, search_to_bench
from valuebench.games.ptcg.opcodes import Aspect
from valuebench.games.ptcg.terms import Area, Energy

_PSYCHIC = typed(Energy.PSYCHIC)

CARDS = (
    permanent(11, "Mist Energy", Passive(Aspect.BLOCKS_EFFECTS)),
    permanent(13, "Enriching Energy", Passive(Aspect.ON_ATTACH, against=None, effect=draw(4))),
    permanent(15, "Team Rocket's Energy", fits=ROCKET, units=2),
    permanent(
        17,
        "Ignition Energy",
        Passive(Aspect.ENERGY_UNITS, THIS.of(EVOLUTION), 2, against=None),
        Passive(Aspect.ON_TURN_END, PLAYER, effect=move(SOURCE, Area.DISCARD)),
    ),
    permanent(18, "Grow Grass Energy", Passive(Aspect.MAX_HP, THIS.of(typed(Energy.GRASS)), 20)),
    permanent(
        19,
        "Telepath Psychic Energy",
        Passive(
            Aspect.ON_ATTACH,
            THIS.of(_PSYCHIC),
            against=None,
            effect=if_able(search_to_bench(BASIC & _PSYCHIC, 2)),
        ),
    ),
    permanent(20, "Rock Fighting Energy", Passive(Aspect.BLOCKS_EFFECTS, THIS.of(typed(Energy.FIGHTING)))),
)
