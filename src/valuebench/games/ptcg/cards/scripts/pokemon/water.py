"""Water Pokémon."""

from valuebench.games.ptcg.cards.definitions import (
    Ability,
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
    LOOKING,
    NUMBER,
    PLAYER,
    PRIZE_CARDS,
    STADIUM,
    TARGETS,
    THEIR_PRIZES_TAKEN,
    THIS,
    UNLIMITED,
    both,
    count,
    counters_on,
    equal,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    IS_ACTIVE,
    IS_BENCHED,
    SAFE_FROM_EFFECTS,
    has_just_evolved_from,
    is_not_all_in_view,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_energy,
    discard_energy_for,
    draw_energy_to,
    move_energy,
    search_and_attach,
    strip,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    ANY_EFFECTS,
    FALL_ASLEEP,
    PARALYZE,
    PUSH_BACK,
    PUT_TO_SLEEP,
    SWITCH_THIS,
    WEAKNESS_AND_RESISTANCE,
    aim_counters,
    damage_if,
    drag_off,
    for_each_heads,
    heal_one,
    knock_out_one,
    may_instead,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    FESTIVAL_LEAD,
    NO_ATTACK_NEXT_TURN,
    NO_RETREAT,
    NOT_AGAIN_NEXT_TURN,
    UNTOUCHABLE,
    at_end_of_their_turn,
    brace,
    hinder,
    strikes_back,
    untouchable,
    when_felled,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    DISCARD_STADIUM,
    each_draws,
    revive,
    shuffle_in,
    shuffle_in_at_random,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    BASIC_ENERGY,
    ENERGY,
    EVOLUTION,
    EX,
    ITEM,
    POKEMON,
    ROCKET,
    SPECIAL_ENERGY,
    SUPPORTER,
    TERA,
    WITH_ABILITY,
    basic_energy,
    hp_up_to,
    name_has,
    named,
    owned_by,
    typed,
    with_attack,
    with_ids,
)
from valuebench.games.ptcg.cards.language.choices import choose, choose_number, select
from valuebench.games.ptcg.cards.language.control import (
    ask,
    flip_until_tails,
    for_each,
    if_able,
    on_heads,
    steps,
    when,
    you_may,
)
from valuebench.games.ptcg.cards.language.effects import MY_TURN, THEIR_NEXT_TURN, Passive
from valuebench.games.ptcg.cards.language.energy import (
    attach,
    attach_freely,
    attach_to_one,
    gather_energy,
    pay_energy,
)
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    draw,
    draw_until,
    look_at_top,
    mill,
    move,
    search,
    search_to_bench,
    select_top,
    shuffle,
    shuffle_back_the_rest,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict,
    damage,
    during,
    exchange,
    heal,
    more,
    place_counters,
    snipe,
    switch,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import Ailment, Area, Context, Energy

DAMP = standing(
    "Damp", Passive(Aspect.ABILITIES_MUTED, both(IN_PLAY).of(with_ids(132, 133, 211)), is_late=True)
)

CARDS = (
    pokemon(32, "Glaceon", attack("Permeating Chill", at_end_of_their_turn(place_counters(9, EACH)))),
    pokemon(33, "Froakie", attack("Flock", search_to_bench(named("Froakie"), 2))),
    pokemon(34, "Frogadier", attack("Numbing Water", on_heads(PARALYZE))),
    pokemon(
        35,
        "Walking Wake",
        attack("Aurora Gain", heal(20), only_if=ALWAYS),
        attack(
            "Undulating Slice",
            choose_number(9, Context.DAMAGE_COUNTER_COUNT, least=0),
            place_counters(NUMBER, THIS),
            damage(20 * NUMBER),
        ),
    ),
    pokemon(47, "Totodile", attack("Big Bite", NO_RETREAT)),
    pokemon(48, "Croconaw", attack("Reverse Thrust", SWITCH_THIS)),
    pokemon(
        49,
        "Feraligatr",
        ability(
            "Torrential Heart",
            place_counters(5, THIS),
            during(MY_TURN, Passive(Aspect.BONUS_DAMAGE, amount=120), on=THIS),
        ),
        attack("Giant Wave", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(50, "Wiglett", attack("Lucky Find", search(ITEM)), attack("Aqua Bomb", recoil(20))),
    pokemon(
        51,
        "Palafin",
        attack("Vanguard Punch", recoil(10 * counters_on(THIS)), damage()),
        attack("Double Hit", for_each_heads(90, coins=2)),
    ),
    pokemon(100, "Goldeen", FESTIVAL_LEAD, attack("Whirlpool", on_heads(strip()), only_if=ALWAYS)),
    pokemon(
        101,
        "Jynx",
        attack(
            "Inviting Kiss",
            search_to_bench(BASIC, 1),
            if_able(
                select(CHOSEN, into=TARGETS),
                select(LOOKING),
                gather_energy(1, THIS.energy()),
                attach(CHOSEN, TARGETS),
            ),
        ),
    ),
    pokemon(102, "Milotic", standing("Mentally Calm", Passive(Aspect.STAYS_OUT_OF_HAND, their(IN_PLAY)))),
    pokemon(103, "Snorunt", attack("Astonish", shuffle_in_at_random(1))),
    pokemon(
        104,
        "Froslass",
        standing(
            "Freezing Shroud",
            Passive(
                Aspect.ON_CHECKUP,
                both(PLAYER),
                effect=place_counters(1, both(IN_PLAY).of(WITH_ABILITY & ~named("Froslass"))),
            ),
        ),
    ),
    pokemon(105, "Finizen", attack("Aqua Slash", NO_ATTACK_NEXT_TURN)),
    pokemon(
        106,
        "Palafin",
        on_stepping(
            "Zero to Hero",
            Aspect.ON_STEP_BACK,
            choose(DECK.of(named("Palafin ex")), Context.TO_FIELD).needing(
                there_is(DECK) & is_not_all_in_view("Palafin ex")
            ),
            exchange(CHOSEN, THIS),
            shuffle(),
        ),
    ),
    pokemon(
        107,
        "Palafin ex",
        Ability("Hero's Spirit", playable_if=~ALWAYS),
        attack("Giga Impact", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        108,
        "Wellspring Mask Ogerpon ex",
        attack("Sob", NO_RETREAT),
        attack(
            "Torrential Pump",
            you_may(
                pay_energy(3, THIS.energy(), Area.DECK).needing(there_is(their(BENCH))),
                snipe(120, their(BENCH)),
            ),
        ),
    ),
    pokemon(
        154,
        "Lapras ex",
        attack("Power Splash", damage(40 * units(THIS.energy()))),
        attack(
            "Larimar Rain",
            look_at_top(20),
            attach_freely(LOOKING.of(ENERGY), IN_PLAY, most=20, least=0),
            shuffle_back_the_rest(flags=Flag.REVEAL),
        ),
    ),
    pokemon(
        155,
        "Carracosta",
        standing("Primal Knowledge", Passive(Aspect.BONUS_DAMAGE, IN_PLAY, 30, against=EVOLUTION)),
    ),
    pokemon(
        156,
        "Crabominable",
        standing("Food Prep", Passive(Aspect.ATTACK_COST, amount=-1 * count(DISCARD.of(named("Kofu"))))),
        attack("Haymaker", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        158,
        "Drednaw",
        standing("Impervious Shell", Passive(Aspect.BLOCKS_FROM, amount=200)),
        attack("Hard Crunch", more_if(there_is(DEFENDER.that(Test.DAMAGED)), 80)),
    ),
    pokemon(
        159,
        "Veluza",
        standing("Food Prep", Passive(Aspect.ATTACK_COST, amount=-1 * count(DISCARD.of(named("Kofu"))))),
        attack("Sonic Edge", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(
        179,
        "Black Kyurem ex",
        attack("Ice Age", afflict(Ailment.PARALYZED, DEFENDER.of(typed(Energy.DRAGON)))),
        attack("Black Frost", recoil(30)),
    ),
    pokemon(
        180,
        "Bruxish",
        standing("Counterattack", strikes_back(place_counters(3, ATTACKER))),
        attack("Big Bite", NO_RETREAT),
    ),
    pokemon(
        182,
        "Quaquaval",
        ability(
            "Up-Tempo",
            draw_until(5).needing(count(HAND) <= 5),
            cost=take(HAND, Area.DECK_BOTTOM, flags=Flag.ALWAYS_COUNTS).needing(ALWAYS),
        ),
    ),
    pokemon(206, "Feebas", attack("Leap Out", SWITCH_THIS)),
    pokemon(
        207,
        "Milotic ex",
        standing("Sparkling Scales", *untouchable(against=TERA)),
        attack("Hypno Splash", PUT_TO_SLEEP),
    ),
    pokemon(
        209,
        "Chien-Pao",
        on_benching("Snow Sink", DISCARD_STADIUM),
        attack("Icicle Loop", pay_energy(1, THIS.energy(), Area.HAND)),
    ),
    pokemon(240, "Seaking", FESTIVAL_LEAD, attack("Rapid Draw", draw(2))),
    pokemon(
        241,
        "Vaporeon ex",
        attack("Severe Squall", damage(60, to=their(IN_PLAY).of(EX), ignoring=WEAKNESS_AND_RESISTANCE)),
        attack("Aquamarine", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(242, "Feebas", attack("Flail", damage(10 * counters_on(THIS)))),
    pokemon(
        243,
        "Glaceon ex",
        attack("Frost Bullet", snipe(30, their(BENCH))),
        attack("Euclase", knock_out_one(their(IN_PLAY).where(Measure.COUNTERS, 6, 6))),
    ),
    pokemon(261, "Lombre", attack("Aqua Slash", NO_ATTACK_NEXT_TURN)),
    pokemon(262, "Ludicolo", standing("Vibrant Dance", Passive(Aspect.MAX_HP, IN_PLAY, 40, stacks=False))),
    pokemon(264, "Wailord", attack("Hydro Pump", more(50 * units(THIS.energy(provides=Energy.WATER))))),
    pokemon(
        359,
        "Misty's Psyduck",
        ability(
            "Flustered Leap",
            select_top(1, end=Flag.FROM_BOTTOM),
            move(CHOSEN, Area.DISCARD),
            move(THIS, Area.DECK, Flag.DISCARDS_ATTACHED),
            only_if=IS_BENCHED,
        ),
    ),
    pokemon(360, "Misty's Staryu", attack("Bubble Beam", on_heads(PARALYZE))),
    pokemon(
        361, "Misty's Starmie", attack("Abrupt Flash", more_if(has_just_evolved_from("Misty's Staryu"), 80))
    ),
    pokemon(362, "Misty's Magikarp", standing("So Submerged", *untouchable(THIS.that(Test.BENCHED)))),
    pokemon(
        363,
        "Misty's Gyarados",
        attack("Splashing Panic", mill(7), damage(70 * count(CHOSEN.of(owned_by("Misty"))))),
    ),
    pokemon(364, "Misty's Lapras", attack("Swim Together", search(owned_by("Misty"), up_to=3))),
    pokemon(365, "Cynthia's Feebas", attack("Undulate", on_heads(UNTOUCHABLE))),
    pokemon(366, "Cynthia's Milotic", attack("Aqua Split", snipe(30, their(BENCH), 2))),
    pokemon(368, "Floatzel", attack("Whirlpool", strip()), attack("Aqua Slash", NO_ATTACK_NEXT_TURN)),
    pokemon(
        369,
        "Dondozo ex",
        attack("Avenging Billow", more(10 * counters_on(THIS))),
        attack("Dynamic Dive", may_instead(recoil(50), more(120))),
    ),
    pokemon(
        370,
        "Wellspring Mask Ogerpon",
        attack("Water Kagura", search_and_attach(basic_energy(Energy.WATER), IN_PLAY)),
        attack("Bubble Drain", heal(30), only_if=ALWAYS),
    ),
    pokemon(
        414,
        "Team Rocket's Articuno",
        standing("Repelling Veil", Passive(Aspect.BLOCKS_EFFECTS, IN_PLAY.of(BASIC & ROCKET))),
        attack("Dark Frost", more_if(there_is(THIS.energy(named("Team Rocket's Energy"))), 60)),
    ),
    pokemon(415, "Clamperl", attack("Shell Press", brace(10))),
    pokemon(
        416,
        "Huntail",
        standing(
            "Diver's Catch",
            when_felled(
                steps(ask(), when(NUMBER > 0, move(EACH.energy(basic_energy(Energy.WATER)), Area.HAND))),
                IN_PLAY.of(typed(Energy.WATER)).energy(basic_energy(Energy.WATER)),
            ),
        ),
    ),
    pokemon(
        417,
        "Gorebyss",
        attack(
            "Crescendo Wave",
            attach_to_one(HAND.of(basic_energy(Energy.WATER)), THIS, most=UNLIMITED, least=0),
            damage(30 * units(THIS.energy(provides=Energy.WATER))),
        ),
    ),
    pokemon(
        419, "Abomasnow", attack("Frozen Wood", more_if(units(THIS.energy(provides=Energy.GRASS)) >= 2, 120))
    ),
    pokemon(
        420,
        "Wash Rotom",
        attack("Manual Wash", heal(10, IN_PLAY)),
        attack("Gadget Show", damage(30 * count(IN_PLAY.tools()))),
    ),
    pokemon(421, "Arrokuda", attack("Reckless Charge", recoil(10))),
    pokemon(422, "Barraskewda", attack("Dive", on_heads(UNTOUCHABLE))),
    pokemon(
        424,
        "Cetitan ex",
        standing("Snow Camouflage", Passive(Aspect.BLOCKS_TRAINERS, against=ITEM | SUPPORTER)),
        attack("Crushing Press", may_instead(more(140).needing(there_is(STADIUM)), DISCARD_STADIUM)),
    ),
    pokemon(498, "Panpour", attack("Collect", draw(1))),
    pokemon(500, "Tympole", attack("Round", damage(20 * count(IN_PLAY.of(with_attack("Round")))))),
    pokemon(501, "Palpitoad", attack("Round", damage(40 * count(IN_PLAY.of(with_attack("Round")))))),
    pokemon(502, "Seismitoad", attack("Round", damage(70 * count(IN_PLAY.of(with_attack("Round")))))),
    pokemon(503, "Tirtouga", attack("Ancient Seaweed", damage(30 * count(their(DISCARD).of(ITEM))))),
    pokemon(
        504,
        "Carracosta",
        standing("Mighty Shell", *untouchable(when=there_is(DEFENDER.energy(SPECIAL_ENERGY)))),
        attack("Big Bite", NO_RETREAT),
    ),
    pokemon(
        505, "Alomomola", ability("Gentle Fin", revive(BASIC & hp_up_to(70), 1, least=1), only_if=IS_ACTIVE)
    ),
    pokemon(506, "Cubchoo", attack("Snotted Up", hinder(Passive(Aspect.CANNOT_ATTACK)))),
    pokemon(
        507,
        "Beartic",
        attack("Continuous Headbutt", flip_until_tails(), damage(50 * HEADS)),
        attack("Sheer Cold", hinder(Passive(Aspect.CANNOT_ATTACK))),
    ),
    pokemon(
        508,
        "Cryogonal",
        attack("Drag Off", drag_off(20), only_if=there_is(their(BENCH))),
    ),
    pokemon(509, "Kyurem ex", attack("Blizzard Burst", damage(10 * THEIR_PRIZES_TAKEN, to=their(BENCH)))),
    pokemon(575, "Dewott", attack("Energized Shell", damage(30 * units(THIS.energy())))),
    pokemon(
        576,
        "Samurott",
        ability("Torrential Whirlpool", switch(), PUSH_BACK),
        attack("Energized Slash", more(50 * units(THIS.energy()))),
    ),
    pokemon(577, "Basculin", attack("Bared Fangs", damage_if(there_is(DEFENDER.that(Test.DAMAGED))))),
    pokemon(578, "Ducklett", attack("Firefighting", strip(DEFENDER.energy(provides=Energy.FIRE)))),
    pokemon(579, "Swanna", attack("Air Slash", discard_energy(1))),
    pokemon(580, "Vanillite", attack("Ice Edge", more_on_heads(20))),
    pokemon(581, "Vanillish", attack("Ice Beam", on_heads(PARALYZE))),
    pokemon(
        582, "Vanilluxe", attack("Double Freeze", for_each_heads(90, coins=2), when(HEADS > 0, PARALYZE))
    ),
    pokemon(
        583,
        "Keldeo ex",
        attack("Gale Thrust", more_if(there_is(THIS.that(Test.PROMOTED_THIS_TURN)), 90)),
        attack("Sonic Edge", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(667, "Corphish", attack("Take Down", recoil(10))),
    pokemon(720, "Mantine", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(
        721,
        "Kyogre",
        attack(
            "Riptide",
            select(DISCARD.of(basic_energy(Energy.WATER))),
            damage(20 * count(CHOSEN)),
            if_able(move(CHOSEN, Area.DECK), shuffle()),
        ),
        attack("Swirling Waves", discard_energy(2)),
    ),
    pokemon(
        723,
        "Mega Abomasnow ex",
        attack("Hammer-lanche", mill(6), damage(100 * count(CHOSEN.of(basic_energy(Energy.WATER))))),
        attack("Frost Barrier", brace(30)),
    ),
    pokemon(
        725,
        "Clawitzer",
        on_stepping(
            "Fall Back to Reload",
            Aspect.ON_STEP_BACK,
            attach_to_one(HAND.of(basic_energy(Energy.WATER)), THIS, most=2),
        ),
        attack("Aqua Launcher", DISCARD_ALL_ENERGY),
    ),
    pokemon(726, "Sobble", attack("Surprise Attack", on_heads(damage()))),
    pokemon(727, "Drizzile", attack("Double Stab", for_each_heads(30, coins=2))),
    pokemon(
        728,
        "Inteleon",
        attack("Bring Down", knock_out_one(both(IN_PLAY).that(Test.WEAKEST))),
        attack("Water Shot", discard_energy(1)),
    ),
    pokemon(729, "Snom", attack("Hide", on_heads(UNTOUCHABLE))),
    pokemon(730, "Frosmoth", attack("Chilling Wings", damage(20, to=their(IN_PLAY)), PUT_TO_SLEEP)),
    pokemon(731, "Eiscue", attack("Freezing Headbutt", on_heads(PARALYZE))),
    pokemon(798, "Seel", attack("Bubble Drain", heal(20), only_if=ALWAYS)),
    pokemon(
        799,
        "Dewgong",
        standing(
            "Thick Fat", Passive(Aspect.DAMAGE_TAKEN, amount=-30, against=typed(Energy.FIRE, Energy.WATER))
        ),
        attack("Slam", for_each_heads(70, coins=2)),
    ),
    pokemon(801, "Piloswine", attack("Rising Lunge", more_on_heads(30))),
    pokemon(
        802,
        "Mamoswine",
        attack("Wreck", more_if(there_is(STADIUM), 120), DISCARD_STADIUM),
        attack("Blizzard Edge", discard_energy(2)),
    ),
    pokemon(
        803, "Suicune", attack("Crystal Fall", more_if(units(IN_PLAY.energy(provides=Energy.WATER)) >= 4, 90))
    ),
    pokemon(804, "Piplup", attack("Call for Support", search(SUPPORTER))),
    pokemon(805, "Prinplup", attack("Targeted Dive", snipe(70, their(BENCH)))),
    pokemon(858, "Psyduck", DAMP),
    pokemon(
        859,
        "Golduck",
        DAMP,
        attack("Hydro Pump", more(20 * units(THIS.energy(provides=Energy.WATER)))),
    ),
    pokemon(
        861,
        "Mega Froslass ex",
        attack("Resentful Refrain", damage(50 * count(their(HAND)))),
        attack("Absolute Snow", PUT_TO_SLEEP),
    ),
    pokemon(862, "N's Vanillite", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(863, "N's Vanillish", attack("Sheer Cold", hinder(Passive(Aspect.CANNOT_ATTACK)))),
    pokemon(
        864,
        "N's Vanilluxe",
        attack("Snow Coating", for_each(their(IN_PLAY), place_counters(counters_on(EACH), EACH))),
        attack("Blizzard", damage(10, to=their(BENCH))),
    ),
    pokemon(
        866,
        "Frosmoth",
        ability("Alluring Wings", each_draws(1, 1), only_if=IS_ACTIVE),
        attack("Cold Cyclone", move_energy(1, THIS.energy(provides=Energy.WATER), BENCH)),
    ),
    pokemon(
        867,
        "Glastrier",
        attack("Ice Shot", snipe(20, their(BENCH))),
        attack("Frosty Typhoon", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(937, "Totodile", attack("Slight Intrusion", recoil(10))),
    pokemon(938, "Croconaw", attack("Crunch", on_heads(strip()), only_if=ALWAYS)),
    pokemon(
        939,
        "Mega Feraligatr ex",
        attack("Mortal Crunch", more_if(there_is(DEFENDER.that(Test.DAMAGED)), 200)),
    ),
    pokemon(
        940,
        "Glalie",
        attack("Damage Beat", damage(20 * counters_on(DEFENDER))),
        attack("Crazy Headbutt", discard_energy(1)),
    ),
    pokemon(941, "Spheal", attack("Powder Snow", PUT_TO_SLEEP)),
    pokemon(
        943,
        "Walrein",
        attack(
            "Frigid Fangs",
            during(
                THEIR_NEXT_TURN,
                Passive(Aspect.CANNOT_ATTACK, THIS.where(Measure.ENERGY, high=2), outlasts_switch=True),
                on=their(IN_PLAY),
            ),
            during(
                THEIR_NEXT_TURN,
                Passive(
                    Aspect.CANNOT_ATTACK,
                    their(IN_PLAY)
                    .of(~SAFE_FROM_EFFECTS)
                    .that(Test.ARRIVED_THIS_TURN)
                    .where(Measure.ENERGY, high=2),
                ),
            ),
        ),
        attack("Megaton Fall", recoil(50)),
    ),
    pokemon(
        944,
        "Regice ex",
        attack("Regi Charge", attach_to_one(DISCARD.of(basic_energy(Energy.WATER)), THIS, most=2, least=0)),
        attack("Ice Prison", discard_energy_for(2, damage(), PARALYZE)),
    ),
    pokemon(946, "Cramorant", attack("Spit Shot", snipe(120, their(IN_PLAY)), DISCARD_ALL_ENERGY)),
    pokemon(947, "Quaxly", attack("Aerial Ace", more_on_heads(20))),
    pokemon(
        1029,
        "Dewgong",
        ability("Wash Out", draw_energy_to(ACTIVE, BENCH.energy(provides=Energy.WATER)), repeats=True),
    ),
    pokemon(
        1031,
        "Mega Starmie ex",
        attack("Jetting Blow", snipe(50, their(BENCH))),
        attack("Nebula Beam", damage(ignoring=WEAKNESS_AND_RESISTANCE | ANY_EFFECTS)),
    ),
    pokemon(1032, "Amaura", attack("Icy Wind", PUT_TO_SLEEP)),
    pokemon(
        1033,
        "Aurorus",
        standing(
            "Tundra Wall", Passive(Aspect.DAMAGE_TAKEN, IN_PLAY.powered_by(Energy.WATER), -50, stacks=False)
        ),
        attack("Freezing Chill", hinder(Passive(Aspect.CANNOT_ATTACK))),
    ),
    pokemon(
        1034,
        "Volcanion",
        attack("Powerful Steam", for_each_heads(90, coins=units(THIS.energy(provides=Energy.WATER)))),
    ),
    pokemon(
        1289,
        "Octillery",
        attack("Jet of Ink", hinder(Passive(Aspect.ATTACK_FLIPS, amount=2))),
        attack("Tantrum", afflict(Ailment.CONFUSED, THIS)),
    ),
    pokemon(
        1290,
        "Delibird",
        attack(
            "Pleasing Present",
            attach_freely(
                their(HAND).of(BASIC_ENERGY),
                their(IN_PLAY),
                most=3,
                least=0,
                flags=Flag.THEIRS | Flag.ALWAYS_COUNTS,
            ),
            attach_freely(HAND.of(BASIC_ENERGY), IN_PLAY, most=3, least=0, flags=Flag.ALWAYS_COUNTS),
            only_if=there_is(HAND.of(BASIC_ENERGY)) | there_is(their(HAND)),
        ),
    ),
    pokemon(
        1291,
        "Keldeo",
        attack("Shoot Through", snipe(20, their(BENCH))),
        attack("Reflect Energy", move_energy(1, THIS.energy(), BENCH)),
    ),
    pokemon(1292, "Froakie", attack("Collect", draw(1))),
    pokemon(1293, "Frogadier", attack("Summoning Jutsu", search(POKEMON, up_to=3))),
    pokemon(
        1294,
        "Mega Greninja ex",
        ability(
            "Mortal Shuriken",
            aim_counters(6, their(IN_PLAY)),
            cost=discard(1, HAND.of(basic_energy(Energy.WATER))),
            only_if=IS_ACTIVE,
        ),
        attack(
            "Ninja Spinner",
            may_instead(discard_energy_for(1, more(80), provides=Energy.WATER, to=Area.HAND).needing(ALWAYS)),
        ),
    ),
    pokemon(
        1296,
        "Avalugg",
        attack("Iceberg Breaker", mill(6), damage(60 * count(CHOSEN.of(basic_energy(Energy.WATER))))),
    ),
    pokemon(
        1298,
        "Golisopod",
        attack("Critical Slash", when(there_is(DEFENDER.that(Test.FELLED)), UNTOUCHABLE)),
        attack("Boundless Power", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        1356,
        "Seaking",
        attack("Hydro Jet", snipe(30 * units(THIS.energy(provides=Energy.WATER)), their(IN_PLAY))),
    ),
    pokemon(1358, "Wailord ex", attack("Falling Down", FALL_ASLEEP)),
    pokemon(1359, "Relicanth", attack("Fossil Beatdown", more(30 * count(BENCH.of(name_has("Antique")))))),
    pokemon(
        1362,
        "Primarina",
        on_evolving("Enriching Melody", heal_one(UNLIMITED).needing(ALWAYS)),
        attack("Aqua Return", shuffle_in(THIS)),
    ),
    pokemon(1363, "Finizen", attack("Draining Fin", heal(20), only_if=ALWAYS)),
    pokemon(1364, "Palafin", attack("Knuckle Justice", more_if(equal(count(their(PRIZE_CARDS)), 1), 200))),
)
