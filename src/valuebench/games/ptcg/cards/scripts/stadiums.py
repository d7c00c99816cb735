"""Stadiums. "Mine" is the side of whichever player one is acting on."""

from valuebench.games.ptcg.cards.definitions import permanent, trainer
from valuebench.games.ptcg.cards.expressions import BENCH, DISCARD, EACH, IN_PLAY, PLAYED, PLAYER, there_is
from valuebench.games.ptcg.cards.kinds import BASIC, SUPPORTER, TERA, basic_energy, name_has, owned_by, typed
from valuebench.games.ptcg.cards.language import Passive, draw, place_counters, search, switch, take
from valuebench.games.ptcg.opcodes import Aspect, Test
from valuebench.games.ptcg.terms import Area, Energy

_GRASS = typed(Energy.GRASS)

CARDS = (
    permanent(1244, "Full Metal Lab", Passive(Aspect.DAMAGE_TAKEN, IN_PLAY.of(typed(Energy.METAL)), -30)),
    permanent(1245, "Festival Grounds", Passive(Aspect.BLOCKS_AILMENTS, IN_PLAY.that(Test.HAS_ENERGY))),
    permanent(1246, "Jamming Tower", Passive(Aspect.TOOLS_MUTED, IN_PLAY)),
    permanent(
        1250, "Area Zero Underdepths", Passive(Aspect.BENCH_SIZE, PLAYER, 3, when=there_is(IN_PLAY.of(TERA)))
    ),
    trainer(1254, "Levincia", take(DISCARD.of(basic_energy(Energy.LIGHTNING)), Area.HAND, 2)),
    trainer(
        1257,
        "Team Rocket's Factory",
        draw(2),
        only_if=there_is(PLAYED.of(SUPPORTER & name_has("Team Rocket"))),
    ),
    trainer(1259, "Spikemuth Gym", search(owned_by("Marnie"))),
    permanent(
        1260,
        "Risky Ruins",
        Passive(Aspect.ON_BENCHED, BENCH.of(BASIC & ~typed(Energy.DARKNESS)), effect=place_counters(2, EACH)),
    ),
    permanent(
        1261, "Forest of Vitality", Passive(Aspect.EVOLVES_AT_ONCE, IN_PLAY.of(_GRASS), against=_GRASS)
    ),
    trainer(1262, "Surfing Beach", switch(typed(Energy.WATER))),
    permanent(1264, "Battle Cage", Passive(Aspect.BLOCKS_COUNTERS, BENCH)),
    permanent(1266, "Nighttime Mine", Passive(Aspect.ATTACK_COST, IN_PLAY.of(TERA))),
)
