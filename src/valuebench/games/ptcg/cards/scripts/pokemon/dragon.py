"""Dragon Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, on_stepping, pokemon, standing
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    ALWAYS,
    BENCH,
    BENCH_ROOM,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    HAND,
    IN_PLAY,
    LOOKING,
    THIS,
    UNLIMITED,
    count,
    counters_on,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import IS_ACTIVE
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_energy,
    discard_for_damage,
    move_any_energy,
    search_and_attach,
    strip,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    ANY_EFFECTS,
    SWITCH_THIS,
    knock_out_one,
    more_against,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    NO_ATTACK_NEXT_TURN,
    NOT_AGAIN_NEXT_TURN,
    UNTOUCHABLE,
    brace,
    costs_one,
    guard,
)
from valuebench.games.ptcg.cards.idioms.piles import dig, search_to_top
from valuebench.games.ptcg.cards.kinds import (
    ANCIENT,
    BASIC,
    BASIC_ENERGY,
    EVOLUTION,
    EX,
    FUTURE,
    ITEM,
    POKEMON,
    SPECIAL_ENERGY,
    SUPPORTER,
    TOOL,
    name_has,
    named,
)
from valuebench.games.ptcg.cards.language.control import on_heads, you_may
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach_freely
from valuebench.games.ptcg.cards.language.piles import (
    discard_hand,
    draw,
    look_at_top,
    mill,
    move,
    search,
    shuffle_back_the_rest,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict,
    damage,
    heal,
    knock_out,
    snipe,
    spread_counters,
    switch,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Measure, Test
from valuebench.games.ptcg.rules.terms import Ailment, Area, Energy

CARDS = (
    pokemon(42, "Applin", attack("Find a Friend", search(POKEMON))),
    pokemon(
        62,
        "Koraidon",
        attack("Primordial Beatdown", damage(30 * count(IN_PLAY.of(ANCIENT)))),
        attack("Shred", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(
        63,
        "Raging Bolt ex",
        attack("Burst Roar", discard_hand(), draw(6)),
        attack(
            "Bellowing Thunder",
            discard_for_damage(IN_PLAY.energy(BASIC_ENERGY), UNLIMITED, 70 * count(CHOSEN)),
        ),
    ),
    pokemon(
        87, "Miraidon", attack("Peak Acceleration", search_and_attach(BASIC_ENERGY, IN_PLAY.of(FUTURE), 2))
    ),
    pokemon(
        120,
        "Drakloak",
        ability(
            "Recon Directive",
            look_at_top(2),
            take(LOOKING, Area.HAND, flags=0),
            move(LOOKING, Area.DECK_BOTTOM),
        ),
    ),
    pokemon(121, "Dragapult ex", attack("Phantom Dive", spread_counters(6, their(BENCH)))),
    pokemon(122, "Tatsugiri", ability("Attract Customers", dig(6, SUPPORTER, 1), only_if=IS_ACTIVE)),
    pokemon(
        144,
        "Kyurem",
        standing(
            "Plasma Bane",
            costs_one(Energy.COLORLESS, there_is(their(DISCARD).of(name_has("Colress"))), "Trifrost"),
        ),
        attack("Trifrost", snipe(110, their(IN_PLAY), 3), DISCARD_ALL_ENERGY),
    ),
    pokemon(
        171, "Raging Bolt", attack("Thunderburst Storm", snipe(30 * units(THIS.energy()), their(IN_PLAY)))
    ),
    pokemon(
        193,
        "Alolan Exeggutor ex",
        attack("Tropical Frenzy", attach_freely(HAND.of(BASIC_ENERGY), IN_PLAY, most=UNLIMITED, least=0)),
        attack(
            "Swinging Sphene",
            on_heads(knock_out(DEFENDER.of(BASIC)), otherwise=knock_out_one(their(BENCH).of(BASIC))),
            only_if=ALWAYS,
        ),
    ),
    pokemon(
        194,
        "Altaria",
        attack("Humming Charge", search_and_attach(BASIC_ENERGY, IN_PLAY, 2)),
        attack("Cotton Wings", on_heads(guard(Passive(Aspect.BLOCKS_DAMAGE)))),
    ),
    pokemon(195, "Dialga", attack("Time Manipulation", search_to_top(2))),
    pokemon(196, "Turtonator", attack("Fully Singe", strip(DEFENDER.of(EX).energy()))),
    pokemon(
        231,
        "Tatsugiri ex",
        attack("Surprise Pump", damage(ignoring=ANY_EFFECTS)),
        attack(
            "Cinnabar Lure",
            look_at_top(10),
            take(LOOKING.of(POKEMON), Area.BENCH, BENCH_ROOM, least=0),
            shuffle_back_the_rest(),
            only_if=there_is(DECK) & (BENCH_ROOM > 0),
        ),
    ),
    pokemon(300, "Bagon", attack("Reckless Charge", recoil(10))),
    pokemon(301, "Shelgon", attack("Guard Press", brace(30))),
    pokemon(
        302,
        "Salamence ex",
        attack("Wide Blast", damage(50, to=their(BENCH))),
        attack("Dragon Impact", discard_energy(2)),
    ),
    pokemon(303, "N's Reshiram", attack("Powerful Rage", damage(20 * counters_on(THIS)))),
    pokemon(
        313,
        "Miraidon ex",
        attack("Repulsion Bolt", more_if(there_is(DEFENDER.that(Test.DAMAGED)), 100)),
        attack("Cyber Drive", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(548, "Axew", attack("Gather Strength", search(BASIC_ENERGY, up_to=2))),
    pokemon(549, "Fraxure", attack("Boundless Power", NO_ATTACK_NEXT_TURN)),
    pokemon(
        550,
        "Haxorus",
        attack("Cross-Cut", more_against(EVOLUTION, 80)),
        attack("Axe Blast", knock_out(DEFENDER.of(BASIC))),
    ),
    pokemon(
        625, "Druddigon", attack("Shred", damage(ignoring=ANY_EFFECTS)), attack("Ambush", more_on_heads(60))
    ),
    pokemon(
        754,
        "Mega Latias ex",
        attack("Strafe", you_may(SWITCH_THIS)),
        attack("Illusory Impulse", DISCARD_ALL_ENERGY),
    ),
    pokemon(
        755,
        "Latios",
        on_stepping(
            "Lustrous Assist",
            Aspect.ON_STEP_UP,
            move_any_energy(BENCH.energy(), ACTIVE).needing(ALWAYS),
            whom=IN_PLAY.of(named("Mega Latias ex")),
        ),
    ),
    pokemon(
        903, "Dragonair", ability("Evolutionary Guidance", search(EVOLUTION), only_if=there_is(THIS.energy()))
    ),
    pokemon(
        904, "Mega Dragonite ex", ability("Sky Transport", switch()), attack("Ryuno Glide", discard_energy(2))
    ),
    pokemon(
        905,
        "Rayquaza",
        attack("Breakthrough Assault", more_if(there_is(THIS.that(Test.PROMOTED_THIS_TURN)), 90)),
    ),
    pokemon(
        906,
        "N's Zekrom",
        attack("Shred", damage(ignoring=ANY_EFFECTS)),
        attack("Rampaging Thunder", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(907, "Noibat", attack("Knickknack Carrying", search(TOOL))),
    pokemon(
        908,
        "Noivern",
        attack("Agility", on_heads(UNTOUCHABLE)),
        attack("Enhanced Blade", more_if(there_is(THIS.tools()), 70)),
    ),
    pokemon(
        994,
        "Fraxure",
        standing("Unnerve", Passive(Aspect.BLOCKS_TRAINERS, against=ITEM | SUPPORTER)),
        attack("Dragon Pulse", mill(1)),
    ),
    pokemon(
        995,
        "Haxorus",
        attack("Bring Down the Axe", knock_out(DEFENDER.where(Measure.SPECIAL_ENERGY, 1))),
        attack("Dragon Pulse", mill(3)),
    ),
    pokemon(
        1335,
        "Mega Dragalge ex",
        attack(
            "Corrosive Liquid",
            move(their(IN_PLAY).tools(), Area.DISCARD),
            move(their(IN_PLAY).energy(SPECIAL_ENERGY), Area.DISCARD),
            only_if=there_is(their(IN_PLAY).attached(TOOL | SPECIAL_ENERGY)),
        ),
        attack("Pernicious Poison", afflict(Ailment.POISONED, counters=16)),
    ),
    pokemon(1336, "Goomy", attack("Absorb", heal(30), only_if=ALWAYS)),
    pokemon(
        1338,
        "Goodra",
        standing("Slimy Sliding", Passive(Aspect.RETREAT_FLIPS, DEFENDER, stacks=False)),
        attack("Dragon Pulse", mill(1)),
    ),
)
