"""Stadiums. "Mine" is the side of whichever player one is acting on."""

from valuebench.games.ptcg.cards.definitions import permanent, trainer
from valuebench.games.ptcg.cards.expressions import (
    BENCH,
    CHOSEN,
    DECK,
    DISCARD,
    EACH,
    FIRST_TURN,
    HAND,
    IN_PLAY,
    PLAYED,
    PLAYER,
    STADIUM,
    TARGETS,
    count,
    there_is,
)
from valuebench.games.ptcg.cards.idioms.conditions import ROCKET_SUPPORTER
from valuebench.games.ptcg.cards.idioms.passives import cheers, retreats_freely
from valuebench.games.ptcg.cards.idioms.piles import evolve_from_deck, evolve_one_from_deck
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    ENERGY,
    EX,
    FOSSIL,
    RULE_BOX,
    STAGE_1,
    STAGE_2,
    SUPPORTER,
    TERA,
    basic_energy,
    named,
    owned_by,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import select
from valuebench.games.ptcg.cards.language.control import end_turn, for_each, steps
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    draw,
    draw_until,
    search,
    search_to_bench,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import heal, place_counters, switch
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Measure, Test
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import Area, Energy

CARDS = (
    trainer(1242, "Community Center", heal(10, IN_PLAY), only_if=there_is(PLAYED.of(SUPPORTER))),
    permanent(1243, "Perilous Jungle", Passive(Aspect.POISON, IN_PLAY.of(~typed(Energy.DARKNESS)), 2)),
    permanent(1244, "Full Metal Lab", Passive(Aspect.DAMAGE_TAKEN, IN_PLAY.of(typed(Energy.METAL)), -30)),
    permanent(1245, "Festival Grounds", Passive(Aspect.BLOCKS_AILMENTS, IN_PLAY.that(Test.HAS_ENERGY))),
    permanent(1246, "Jamming Tower", Passive(Aspect.TOOLS_MUTED, IN_PLAY)),
    permanent(
        1247,
        "Neutralization Zone",
        Passive(Aspect.BLOCKS_DAMAGE, IN_PLAY.of(~RULE_BOX), against=EX),
        traits=Trait.STAYS_DISCARDED,
    ),
    trainer(1248, "Academy at Night", take(HAND, Area.DECK, flags=0)),
    trainer(
        1249,
        "Grand Tree",
        evolve_one_from_deck(
            STAGE_1,
            ready=True,
            then=steps(select(CHOSEN, into=TARGETS), for_each(TARGETS, evolve_from_deck(EACH))),
        ),
        only_if=there_is(IN_PLAY.of(BASIC).where(Measure.READY, 1)),
    ),
    permanent(
        1250, "Area Zero Underdepths", Passive(Aspect.BENCH_SIZE, PLAYER, 3, when=there_is(IN_PLAY.of(TERA)))
    ),
    permanent(1251, "Lively Stadium", Passive(Aspect.MAX_HP, IN_PLAY.of(BASIC), 30)),
    permanent(1252, "Gravity Mountain", Passive(Aspect.MAX_HP, IN_PLAY.of(STAGE_2), -30)),
    permanent(1253, "N's Castle", retreats_freely(IN_PLAY.of(owned_by("N")))),
    trainer(1254, "Levincia", take(DISCARD.of(basic_energy(Energy.LIGHTNING)), Area.HAND, 2)),
    permanent(1255, "Postwick", cheers(owned_by("Hop"), 30)),
    permanent(
        1256, "Team Rocket's Watchtower", Passive(Aspect.ABILITIES_MUTED, IN_PLAY.of(typed(Energy.COLORLESS)))
    ),
    trainer(1257, "Team Rocket's Factory", draw(2), only_if=there_is(PLAYED.of(ROCKET_SUPPORTER))),
    permanent(1258, "Granite Cave", Passive(Aspect.DAMAGE_TAKEN, IN_PLAY.of(owned_by("Steven")), -30)),
    trainer(1259, "Spikemuth Gym", search(owned_by("Marnie"))),
    permanent(
        1260,
        "Risky Ruins",
        Passive(Aspect.ON_BENCHED, BENCH.of(BASIC & ~typed(Energy.DARKNESS)), effect=place_counters(2, EACH)),
    ),
    permanent(
        1261,
        "Forest of Vitality",
        Passive(
            Aspect.EVOLVES_AT_ONCE,
            IN_PLAY.of(typed(Energy.GRASS)),
            against=typed(Energy.GRASS),
            when=~FIRST_TURN,
        ),
    ),
    trainer(1262, "Surfing Beach", switch(typed(Energy.WATER))),
    trainer(
        1263,
        "Mystery Garden",
        draw_until(count(IN_PLAY.of(typed(Energy.PSYCHIC)))).needing(
            there_is(DECK) & (count(HAND) <= count(IN_PLAY.of(typed(Energy.PSYCHIC))))
        ),
        cost=discard(1, HAND.of(ENERGY)),
    ),
    permanent(1264, "Battle Cage", Passive(Aspect.BLOCKS_COUNTERS, BENCH)),
    permanent(1265, "Dizzying Valley", Passive(Aspect.KEEPS_CONFUSION, IN_PLAY)),
    permanent(1266, "Nighttime Mine", Passive(Aspect.ATTACK_COST, IN_PLAY.of(TERA))),
    trainer(1267, "Lumiose City", search_to_bench(BASIC, 1), end_turn()),
    permanent(
        1429,
        "Ange Floette",
        Passive(Aspect.MAX_HP, IN_PLAY.of(named("Mega Floette ex")), 150),
        playable_if=there_is(STADIUM.of(named("Prism Tower"))),
    ),
    trainer(1430, "Prism Tower", draw(1), cost=discard(2)),
    trainer(1431, "Fossil Quarry", search_to_bench(FOSSIL, 2)),
)
