"""Grass Pokémon."""

from valuebench.games.ptcg.cards.definitions import (
    ability,
    attack,
    on_benching,
    on_evolving,
    on_stepping,
    pokemon,
    standing,
)
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    AFFECTED,
    ALWAYS,
    ATTACKER,
    BENCH,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    EACH,
    HAND,
    HEADS,
    IN_PLAY,
    NUMBER,
    OTHERS,
    PRIZE_CARDS,
    STADIUM,
    TARGETS,
    THEIR_PRIZES_TAKEN,
    THIS,
    UNLIMITED,
    both,
    count,
    equal,
    mine,
    their,
    there_is,
    total,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    AILING_DEFENDER,
    DISCARDED_SNEAKS,
    FACE_DOWN_PRIZES,
    FELLED,
    IS_BENCHED,
    has_extra_energy,
    has_mega,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_energy,
    discard_for_damage,
    move_any_energy,
    move_energy,
    search_and_attach,
    search_and_attach_to_one,
    strip,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    ANY_EFFECTS,
    CONFUSE,
    PARALYZE,
    POISON,
    PUSH_BACK,
    PUT_TO_SLEEP,
    SWITCH_THIS,
    WEAKNESS_AND_RESISTANCE,
    aim_counters,
    for_each_heads,
    heal_and_discard_energy,
    heal_one,
    may_instead,
    more_against,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    AT_ONCE,
    FESTIVAL_LEAD,
    NO_ATTACK_NEXT_TURN,
    NO_RETREAT,
    NOT_AGAIN_NEXT_TURN,
    UNTOUCHABLE,
    at_end_of_their_turn,
    brace,
    cheers,
    forbid,
    guard,
    hinder,
    strikes_back,
    untouchable,
    weaken,
    when_felled_in_front,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    DISCARD_STADIUM,
    dig,
    evolve_from_deck,
    search_for_any,
    see_their_hand,
    shuffle_in,
)
from valuebench.games.ptcg.cards.kinds import (
    ANY,
    BASIC,
    BASIC_ENERGY,
    ENERGY,
    EX,
    ITEM,
    POKEMON,
    ROCKET,
    RULE_BOX,
    SPECIAL_ENERGY,
    STADIUM_CARD,
    TRAINER,
    WITH_ABILITY,
    basic_energy,
    named,
    owned_by,
    typed,
    with_ability,
    with_attack,
)
from valuebench.games.ptcg.cards.language.choices import choose, select
from valuebench.games.ptcg.cards.language.control import (
    flip,
    flip_until_tails,
    for_each,
    if_able,
    if_you_do,
    measure_retreat,
    on_heads,
    refresh,
    repeat,
    when,
    you_may,
)
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach_to_one, pay_energy
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    draw,
    draw_until,
    mill,
    move,
    move_to_bottom_shuffled,
    peek,
    search,
    search_to_bench,
    shuffle,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict_with_one_of,
    damage,
    heal,
    knock_out,
    make_active,
    more,
    place_counters,
    recover,
    snipe,
    spread_counters,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import COUNTER, Ailment, Area, Context, Energy

CARDS = (
    pokemon(25, "Pinsir", attack("Slow Crunch", DISCARD_ALL_ENERGY, at_end_of_their_turn(knock_out(EACH)))),
    pokemon(
        26,
        "Leafeon",
        attack(
            "Leaflet Blessings",
            attach_to_one(HAND.of(basic_energy(Energy.GRASS)), BENCH, most=1, least=0),
            heal(UNLIMITED, TARGETS),
        ),
    ),
    pokemon(
        27,
        "Iron Leaves",
        attack("Recovery Net", take(DISCARD.of(POKEMON), Area.HAND, 2, least=0)),
        attack("Avenging Edge", more_if(there_is(FELLED), 60)),
    ),
    pokemon(28, "Poltchageist", standing("Storehouse Hideaway", *untouchable(THIS.that(Test.BENCHED)))),
    pokemon(
        29,
        "Sinistcha ex",
        attack(
            "Re-Brew",
            select(DISCARD.of(basic_energy(Energy.GRASS)), into=TARGETS),
            aim_counters(2 * count(TARGETS), their(IN_PLAY)),
            if_you_do(shuffle_in(TARGETS)),
            only_if=ALWAYS,
        ),
        attack("Matcha Splash", heal(30, IN_PLAY)),
    ),
    pokemon(45, "Shaymin", attack("Pinpoint Dive", snipe(60, their(BENCH).of(EX)))),
    pokemon(68, "Seedot", attack("Rigidify", brace(30))),
    pokemon(69, "Nuzleaf", attack("Comet Slap", for_each_heads(30, coins=3))),
    pokemon(
        70,
        "Shiftry",
        attack(
            "Expelling Tornado",
            choose(their(BENCH), Context.NOT_MOVE, 3, least=3),
            move(their(BENCH).but_not(Test.IS_CHOSEN), Area.DECK),
            if_you_do(shuffle(their(DECK))),
            only_if=count(their(BENCH)) > 3,
        ),
        attack("Energy Loop", pay_energy(1, THIS.energy(), Area.HAND)),
    ),
    pokemon(71, "Deerling", attack("Leaf Litter Tackle", discard_energy(1, Energy.GRASS))),
    pokemon(72, "Sawsbuck", ability("Changing Seasons", search(STADIUM_CARD))),
    pokemon(73, "Rellor", attack("Slight Intrusion", recoil(10))),
    pokemon(
        74,
        "Rabsca",
        standing("Spherical Shield", *untouchable(BENCH)),
        attack("Psychic", more(30 * units(DEFENDER.energy()))),
    ),
    pokemon(
        75,
        "Iron Leaves ex",
        on_benching("Rapid Vernier", make_active(THIS), move_any_energy(OTHERS.energy(), THIS)),
        attack("Prism Edge", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        88,
        "Volbeat",
        attack("Quick Sign", search_to_bench(BASIC, 2), always=AT_ONCE),
        attack("Coordinated Strike", damage()),
    ),
    pokemon(
        90,
        "Thwackey",
        ability(
            "Boom Boom Groove", search_for_any(1), only_if=there_is(ACTIVE.of(with_ability("Festival Lead")))
        ),
    ),
    pokemon(
        91,
        "Rillaboom",
        attack("Drum Beating", hinder(Passive(Aspect.ATTACK_COST)), hinder(Passive(Aspect.RETREAT_COST))),
        attack("Wood Hammer", recoil(50)),
    ),
    pokemon(92, "Applin", attack("Tumbling Attack", more_on_heads(20))),
    pokemon(93, "Dipplin", FESTIVAL_LEAD, attack("Do the Wave", damage(20 * count(BENCH)))),
    pokemon(
        94,
        "Sinistcha",
        attack("Cursed Drop", spread_counters(4, their(IN_PLAY))),
        attack(
            "Spill the Tea", discard_for_damage(IN_PLAY.energy(provides=Energy.GRASS), 3, 70 * count(CHOSEN))
        ),
    ),
    pokemon(
        95,
        "Teal Mask Ogerpon",
        attack("Mountain Stroll", search(BASIC_ENERGY, up_to=2)),
        attack("Ogre Comeback", more(20 * count(their(BENCH)))),
    ),
    pokemon(
        96,
        "Teal Mask Ogerpon ex",
        ability("Teal Dance", attach_to_one(HAND.of(basic_energy(Energy.GRASS)), THIS), draw(1)),
        attack("Myriad Leaf Shower", damage(30 + 30 * units(both(ACTIVE).energy()))),
    ),
    pokemon(
        126,
        "Galvantula",
        standing("Compound Eyes", Passive(Aspect.BONUS_DAMAGE, amount=50, against=WITH_ABILITY)),
        attack("Shocking Web", more_if(there_is(THIS.powered_by(Energy.LIGHTNING)), 80)),
    ),
    pokemon(127, "Rowlet", attack("Add On", draw(1))),
    pokemon(
        128, "Dartrix", attack("United Wings", damage(20 * count(DISCARD.of(with_attack("United Wings")))))
    ),
    pokemon(
        129,
        "Decidueye",
        attack("Stock Up on Feathers", draw_until(7)),
        attack("Power Shot", if_able(discard(1, HAND.of(basic_energy(Energy.GRASS))), damage())),
    ),
    pokemon(146, "Lileep", attack("Bind Down", NO_RETREAT)),
    pokemon(
        147,
        "Cradily",
        ability(
            "Selective Slime",
            on_heads(afflict_with_one_of(Ailment.BURNED, Ailment.CONFUSED, Ailment.POISONED)),
        ),
        attack("Miasma Wind", damage(100 * total(Measure.AILMENTS, DEFENDER))),
    ),
    pokemon(
        148,
        "Mow Rotom",
        attack(
            "Reaping Dash",
            move(DEFENDER.tools(), Area.DISCARD),
            refresh(),
            damage(),
            move(DEFENDER.energy(SPECIAL_ENERGY), Area.DISCARD),
        ),
    ),
    pokemon(
        150,
        "Hydrapple ex",
        ability(
            "Ripening Charge", attach_to_one(HAND.of(basic_energy(Energy.GRASS)), IN_PLAY), heal(30, TARGETS)
        ),
        attack("Syrup Storm", damage(30 + 30 * units(IN_PLAY.energy(provides=Energy.GRASS)))),
    ),
    pokemon(
        177,
        "Exeggcute",
        attack(
            "Precocious Evolution",
            evolve_from_deck(THIS, Flag.ALWAYS_COUNTS),
            shuffle(),
            always=AT_ONCE,
            only_if=ALWAYS,
        ),
    ),
    pokemon(
        178,
        "Zarude",
        attack("Leaf Drain", heal(20), only_if=ALWAYS),
        attack("Jungle Whip", may_instead(more(80), move(THIS.energy(), Area.HAND))),
    ),
    pokemon(
        198,
        "Durant ex",
        on_benching("Sudden Shearing", mill(1, their(DECK)).needing(ALWAYS)),
        attack("Vengeful Crush", more(30 * THEIR_PRIZES_TAKEN)),
    ),
    pokemon(199, "Scatterbug", attack("Call for Family", search_to_bench(BASIC, 1))),
    pokemon(200, "Spewpa", attack("Wander About", SWITCH_THIS)),
    pokemon(
        201,
        "Wo-Chien",
        attack("Hazardous Greed", when(count(DECK) <= 3, snipe(120, their(BENCH), 2))),
        attack("Entangling Whip", mill(3)),
    ),
    pokemon(235, "Budew", attack("Itchy Pollen", forbid(ITEM))),
    pokemon(
        236,
        "Leafeon ex",
        attack("Verdant Storm", damage(60 * units(their(IN_PLAY).energy()))),
        attack("Moss Agate", heal(100, BENCH)),
    ),
    pokemon(237, "Cottonee", attack("Triple Spin", for_each_heads(10, coins=3))),
    pokemon(
        238,
        "Whimsicott",
        on_evolving("Wafting Heal", heal_and_discard_energy(ACTIVE.of(typed(Energy.GRASS)))),
    ),
    pokemon(253, "Metapod", attack("Harden", guard(Passive(Aspect.BLOCKS_UP_TO, amount=60)))),
    pokemon(
        254, "Butterfree", attack("Scale Hurricane", for_each_heads(60, coins=4), when(HEADS >= 2, PARALYZE))
    ),
    pokemon(
        255,
        "Maractus",
        standing("Exploding Needles", when_felled_in_front(place_counters(6, ATTACKER, Flag.LOGS_IF_GONE))),
        attack("Corner", NO_RETREAT),
    ),
    pokemon(322, "Lilligant", standing("Sunny Day", cheers(typed(Energy.GRASS, Energy.FIRE), 20))),
    pokemon(
        338, "Ethan's Pinsir", attack("Rallying Horn", more_if(there_is(FELLED.of(owned_by("Ethan"))), 100))
    ),
    pokemon(339, "Yanma", attack("Whirlwind", PUSH_BACK)),
    pokemon(
        340,
        "Yanmega ex",
        on_stepping(
            "Buzzing Boost", Aspect.ON_STEP_UP, search_and_attach_to_one(basic_energy(Energy.GRASS), THIS, 3)
        ),
        attack("Jet Cyclone", move_energy(3, THIS.energy(), BENCH)),
    ),
    pokemon(
        342,
        "Cynthia's Roserade",
        standing("Cheer On to Glory", Passive(Aspect.BONUS_DAMAGE, IN_PLAY.of(owned_by("Cynthia")), 30)),
    ),
    pokemon(343, "Shaymin", standing("Flower Curtain", Passive(Aspect.BLOCKS_DAMAGE, BENCH.of(~RULE_BOX)))),
    pokemon(344, "Dwebble", attack("Ascension", evolve_from_deck(THIS), shuffle())),
    pokemon(
        345,
        "Crustle",
        standing("Mysterious Rock Inn", Passive(Aspect.BLOCKS_DAMAGE, against=EX)),
        attack("Superb Scissors", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(346, "Applin", attack("Mini Drain", heal(10), only_if=ALWAYS)),
    pokemon(347, "Dipplin", attack("Energy Loop", pay_energy(1, THIS.energy(), Area.HAND))),
    pokemon(
        348,
        "Hydrapple",
        attack(
            "Hydra Breath",
            if_able(discard(6, HAND.of(basic_energy(Energy.GRASS))), knock_out(DEFENDER)),
            only_if=ALWAYS,
        ),
    ),
    pokemon(
        349,
        "Teal Mask Ogerpon",
        attack("Grass Kagura", search_and_attach(basic_energy(Energy.GRASS), IN_PLAY)),
        attack("Ogre's Hammer", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        395,
        "Breloom",
        attack("Damage Rush", flip_until_tails(), more(50 * HEADS)),
        attack("Mega Drain", heal(30), only_if=ALWAYS),
    ),
    pokemon(
        396,
        "Mow Rotom",
        attack("Trimming Mower", DISCARD_STADIUM),
        attack("Gadget Show", damage(30 * count(IN_PLAY.tools()))),
    ),
    pokemon(
        398,
        "Lurantis",
        attack("Petal Blade Dance", if_able(discard(2, HAND.of(basic_energy(Energy.GRASS))), damage())),
    ),
    pokemon(
        399,
        "Team Rocket's Blipbug",
        attack(
            "Searching Eyes",
            choose(their(PRIZE_CARDS), Context.LOOK).needing(there_is(FACE_DOWN_PRIZES)),
            peek(CHOSEN),
        ),
    ),
    pokemon(400, "Team Rocket's Tarountula", attack("Take Down", recoil(10))),
    pokemon(
        401,
        "Team Rocket's Spidops",
        ability("Charging Up", attach_to_one(DISCARD.of(BASIC_ENERGY), THIS)),
        attack("Rocket Rush", damage(30 * count(IN_PLAY.of(ROCKET)))),
    ),
    pokemon(403, "Dolliv", attack("Nutrients", heal_one(40))),
    pokemon(
        404,
        "Arboliva ex",
        attack(
            "Oil Salvo",
            repeat(6, choose(their(IN_PLAY), Context.DAMAGE, flags=Flag.ADDS)),
            for_each(
                their(IN_PLAY).that(Test.IS_CHOSEN),
                damage(20 * count(CHOSEN.that(Test.IS_EACH)), to=EACH, ignoring=WEAKNESS_AND_RESISTANCE),
            ),
        ),
        attack("Aroma Shot", recover(THIS)),
    ),
    pokemon(480, "Servine", attack("Wrap", on_heads(PARALYZE))),
    pokemon(
        481,
        "Serperior ex",
        standing("Regal Cheer", cheers(ANY, 20)),
        attack("Command the Grass", you_may(search_for_any(3, least=0).needing(ALWAYS))),
    ),
    pokemon(482, "Pansage", attack("Collect", draw(1))),
    pokemon(484, "Petilil", attack("Hide", on_heads(UNTOUCHABLE))),
    pokemon(485, "Lilligant", attack("Bemusing Aroma", on_heads(POISON, PARALYZE, otherwise=CONFUSE))),
    pokemon(
        486, "Maractus", attack("Lively Needles", more_if(there_is(THIS.that(Test.HEALED_THIS_TURN)), 100))
    ),
    pokemon(
        487,
        "Karrablast",
        standing(
            "Stimulated Evolution",
            Passive(Aspect.EVOLVES_AT_ONCE, when=there_is(IN_PLAY.of(named("Shelmet")))),
        ),
    ),
    pokemon(488, "Foongus", attack("Toxic Spore", POISON)),
    pokemon(489, "Amoonguss", attack("Dangerous Reaction", more_if(there_is(AILING_DEFENDER), 120))),
    pokemon(558, "Swadloon", ability("Healing Leaves", heal(20, ACTIVE))),
    pokemon(
        559,
        "Leavanny",
        attack("Healing Wrapping", heal(100, IN_PLAY.of(BASIC))),
        attack("X-Scissor", more_on_heads(40)),
    ),
    pokemon(560, "Cottonee", attack("Absorb", heal(10), only_if=ALWAYS)),
    pokemon(
        561,
        "Whimsicott ex",
        attack("Energy Gift", search_and_attach(BASIC_ENERGY, IN_PLAY, 3)),
        attack("Wondrous Cotton", see_their_hand(), damage(50 * count(their(HAND).of(TRAINER)))),
    ),
    pokemon(563, "Sawsbuck", attack("Push Down", PUSH_BACK)),
    pokemon(
        564,
        "Shelmet",
        standing(
            "Stimulated Evolution",
            Passive(Aspect.EVOLVES_AT_ONCE, when=there_is(IN_PLAY.of(named("Karrablast")))),
        ),
    ),
    pokemon(565, "Accelgor", attack("Acid Spray", on_heads(strip()), only_if=ALWAYS)),
    pokemon(
        566,
        "Virizion",
        attack("Giga Drain", damage(), heal(AFFECTED)),
        attack("Emerald Blade", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(650, "Bulbasaur", attack("Bind Down", NO_RETREAT)),
    pokemon(
        652,
        "Mega Venusaur ex",
        ability(
            "Solar Transfer",
            move_energy(1, IN_PLAY.energy(basic_energy(Energy.GRASS)), IN_PLAY.but_not(Test.HOLDS_CHOSEN)),
            repeats=True,
        ),
        attack("Jungle Dump", heal(30), only_if=ALWAYS),
    ),
    pokemon(
        653, "Exeggcute", attack("Jam-Packed", search_and_attach_to_one(basic_energy(Energy.GRASS), THIS))
    ),
    pokemon(
        654,
        "Exeggutor",
        attack("Guard Press", brace(30)),
        attack("Stomping Wood", more(30 * units(THIS.energy(provides=Energy.GRASS)))),
    ),
    pokemon(655, "Celebi", attack("Traverse Time", search(typed(Energy.GRASS) | STADIUM_CARD, up_to=3))),
    pokemon(656, "Seedot", attack("Nap", heal(20), only_if=ALWAYS)),
    pokemon(
        658,
        "Shiftry",
        attack("Reversing Gust", on_heads(choose(their(IN_PLAY), Context.TO_DECK), move(CHOSEN, Area.DECK))),
        attack("Perplex", CONFUSE),
    ),
    pokemon(706, "Tangela", attack("Poison Powder", POISON)),
    pokemon(
        707,
        "Tangrowth",
        attack("Absorb", heal(30), only_if=ALWAYS),
        attack("Pumped-Up Whip", more_if(has_extra_energy(2), 140)),
    ),
    pokemon(709, "Bayleef", attack("Push Down", PUSH_BACK)),
    pokemon(
        710,
        "Meganium",
        standing(
            "Wild Growth",
            Passive(Aspect.ENERGY_UNITS, IN_PLAY, against=basic_energy(Energy.GRASS), stacks=False),
        ),
    ),
    pokemon(
        711,
        "Shuckle",
        ability("Fermented Juice", heal_one(30), only_if=there_is(THIS.powered_by(Energy.GRASS))),
    ),
    pokemon(
        713,
        "Ninjask",
        on_evolving("Cast-Off Shell", search_to_bench(named("Shedinja"), 1)),
        attack("U-turn", SWITCH_THIS),
    ),
    pokemon(714, "Dhelmise", attack("Earthen Power", more_if(there_is(mine(STADIUM)), 50))),
    pokemon(779, "Gloom", attack("Disperse Drool", damage(20, to=both(BENCH)))),
    pokemon(
        780,
        "Vileplume",
        attack("Pollen Bomb", POISON, PUT_TO_SLEEP),
        attack("Lively Flower", more_if(there_is(THIS.that(Test.HEALED_THIS_TURN)), 120)),
    ),
    pokemon(
        781,
        "Mega Heracross ex",
        attack("Juggernaut Horn", more(COUNTER * total(Measure.TENS_HIT, THIS))),
        attack("Mountain Ramming", mill(2, their(DECK))),
    ),
    pokemon(783, "Lombre", attack("Mega Drain", heal(30), only_if=ALWAYS)),
    pokemon(784, "Ludicolo", ability("Excited Heal", heal_one(60), only_if=has_mega(Energy.GRASS))),
    pokemon(
        785,
        "Genesect",
        attack("Bug's Cannon", snipe(20 * units(THIS.energy(provides=Energy.GRASS)), their(IN_PLAY))),
    ),
    pokemon(786, "Nymble", attack("Flail Around", for_each_heads(10, coins=3))),
    pokemon(787, "Lokix", attack("Jumping Shot", shuffle_in(THIS))),
    pokemon(
        851, "Silcoon", on_evolving("Multiplying Cocoon", search_to_bench(named("Silcoon", "Cascoon"), 1))
    ),
    pokemon(
        852,
        "Beautifly",
        attack("Stun Spore", on_heads(PARALYZE)),
        attack("Energy Straw", see_their_hand(), damage(80 * count(their(HAND).of(ENERGY)))),
    ),
    pokemon(853, "Cascoon", attack("Trading Places", SWITCH_THIS)),
    pokemon(
        854,
        "Dustox",
        ability("Boisterous Wind", on_heads(pay_energy(1, DEFENDER.energy(), Area.HAND))),
        attack("Twilight Poison", POISON, PUT_TO_SLEEP),
    ),
    pokemon(909, "Erika's Oddish", attack("Reckless Charge", recoil(10))),
    pokemon(910, "Erika's Gloom", attack("Poison Spray", POISON)),
    pokemon(
        911,
        "Erika's Vileplume ex",
        ability("Lovely Fragrance", heal(30, IN_PLAY)),
        attack("Bloom Powder", POISON, PUT_TO_SLEEP),
    ),
    pokemon(913, "Erika's Weepinbell", attack("Leafy Cyclone", NO_ATTACK_NEXT_TURN)),
    pokemon(
        914,
        "Erika's Victreebel",
        attack("Flower Garden Rondo", damage(40 * count(IN_PLAY.of(owned_by("Erika"))))),
    ),
    pokemon(
        915,
        "Erika's Tangela",
        ability("Gathering of Blossoms", search(owned_by("Erika"))),
        attack("Bind", on_heads(PARALYZE)),
    ),
    pokemon(916, "Scyther", attack("Slashing Strike", NOT_AGAIN_NEXT_TURN)),
    pokemon(917, "Chikorita", attack("Growl", weaken(20))),
    pokemon(
        919, "Mega Meganium ex", attack("Giant Bouquet", more(50 * units(THIS.energy(provides=Energy.GRASS))))
    ),
    pokemon(920, "Tapu Bulu", attack("Wood Hammer", recoil(30))),
    pokemon(921, "Dipplin", attack("Coated Attack", guard(Passive(Aspect.BLOCKS_DAMAGE, against=BASIC)))),
    pokemon(922, "Sprigatito", attack("Tons of Treading", for_each_heads(10, coins=3))),
    pokemon(
        923,
        "Floragato",
        attack("Magical Leaf", flip(), when(HEADS > 0, more(30), heal(30), otherwise=damage())),
    ),
    pokemon(
        924,
        "Meowscarada",
        ability("Showtime", make_active(THIS), only_if=IS_BENCHED),
        attack("Rising Bloom", more_against(EX, 90)),
    ),
    pokemon(1011, "Spinarak", attack("Gooey Thread", NO_RETREAT)),
    pokemon(1012, "Ariados", attack("Poison Ring", POISON, NO_RETREAT)),
    pokemon(
        1013,
        "Shaymin",
        attack(
            "Send Flowers",
            search_and_attach(ENERGY, BENCH.of(typed(Energy.GRASS)), flags=0),
            only_if=there_is(DECK),
        ),
    ),
    pokemon(1014, "Snivy", attack("Reckless Charge", recoil(10))),
    pokemon(
        1016,
        "Serperior",
        attack("Regal Command", damage(20 * count(IN_PLAY))),
        attack("Solar Coiling", more_if(there_is(DISCARD.of(named("Rosa's Encouragement"))), 150)),
    ),
    pokemon(1018, "Spewpa", attack("Hide", on_heads(UNTOUCHABLE))),
    pokemon(
        1019,
        "Vivillon",
        ability("Grand Wing", move_to_bottom_shuffled(their(HAND)), draw(4, into=their(HAND))),
        attack("Blow Through", more_if(there_is(STADIUM), 60)),
    ),
    pokemon(1020, "Rowlet", attack("Find a Friend", search(POKEMON))),
    pokemon(1021, "Dartrix", attack("Feather Shot", snipe(90, their(IN_PLAY)), DISCARD_ALL_ENERGY)),
    pokemon(
        1022,
        "Decidueye ex",
        standing(
            "Sniper's Eye", Passive(Aspect.ATTACK_COST, amount=-UNLIMITED, when=equal(count(their(HAND)), 4))
        ),
        attack("Crushing Arrow", strip()),
    ),
    pokemon(1273, "Weedle", attack("Surprise Attack", on_heads(damage()))),
    pokemon(
        1274, "Kakuna", standing("Exoskeleton", Passive(Aspect.DAMAGE_TAKEN, amount=-20, from_anyone=True))
    ),
    pokemon(
        1275, "Beedrill ex", attack("Rumbling Bees", damage(110 * count(IN_PLAY.of(named("Beedrill ex")))))
    ),
    pokemon(1276, "Carnivine", attack("Chomp Whole", measure_retreat(DEFENDER), more_if(NUMBER < 1, 80))),
    pokemon(
        1278, "Quilladin", attack("Leafy Charge", search_and_attach_to_one(basic_energy(Energy.GRASS), THIS))
    ),
    pokemon(
        1279,
        "Chesnaught",
        standing(
            "Needly Armor",
            strikes_back(place_counters(3 * units(THIS.energy(provides=Energy.GRASS)), ATTACKER)),
        ),
        attack("Impound", NO_RETREAT),
    ),
    pokemon(1344, "Tropius", attack("Fruity Aroma", dig(6, POKEMON, 6))),
    pokemon(1345, "Grubbin", attack("String Shot", on_heads(PARALYZE))),
    pokemon(1346, "Fomantis", attack("Reckless Charge", recoil(10))),
    pokemon(
        1347,
        "Lurantis ex",
        attack("Lively Cutter", more_if(there_is(THIS.that(Test.HEALED_THIS_TURN)), 200)),
        attack("Leaf Guard", brace(50)),
    ),
    pokemon(
        1348,
        "Poltchageist",
        standing("Hide 'n' Sneak", Passive(Aspect.BLOCKS_EFFECTS), Passive(Aspect.BLOCKS_ABILITIES)),
        attack("Furtive Drop", place_counters(1, DEFENDER)),
    ),
    pokemon(
        1349,
        "Sinistcha",
        standing("Hide 'n' Sneak", Passive(Aspect.BLOCKS_EFFECTS), Passive(Aspect.BLOCKS_ABILITIES)),
        attack("Matcha Spin", when(count(DISCARDED_SNEAKS) >= 6, place_counters(4, their(IN_PLAY)))),
    ),
)
