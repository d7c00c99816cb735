"""Darkness Pokémon."""

from dataclasses import replace

from valuebench.games.ptcg.cards.definitions import (
    ability,
    attack,
    copying_attack,
    on_evolving,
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
    NOT_A_COPY,
    PLAYER,
    TARGETS,
    THEIR_BENCH_ROOM,
    THEIR_PRIZES_TAKEN,
    THIS,
    UNLIMITED,
    both,
    count,
    counters_on,
    their,
    there_is,
    total,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    AILING_DEFENDER,
    FELLED,
    FELLED_THIS,
    IS_ACTIVE,
    LOST_A_POKEMON,
    ROCKET_SUPPORTER,
    has_mega,
    with_hp_up_to,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_energy,
    discard_energy_for,
    move_energy,
    search_and_attach,
    search_and_attach_to_one,
    strip,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    CONFUSE,
    PARALYZE,
    POISON,
    SWITCH_THIS,
    aim_counters,
    damage_if,
    for_each_heads,
    more_against,
    more_if,
    more_on_heads,
    recoil,
    wear_down_to,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    NO_ATTACK_NEXT_TURN,
    NO_RETREAT,
    NOT_AGAIN_NEXT_TURN,
    ONE_PRIZE_FEWER,
    at_end_of_their_turn,
    charge_up,
    costs_one,
    guard,
    strikes_back,
    when_felled,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    DISCARD_STADIUM,
    discard_at_random,
    discard_from_hand,
    evolve_from_deck,
    may_draw_until,
    search_for_any,
    search_to_top,
    see_their_hand,
    take_prize,
    they_discard,
)
from valuebench.games.ptcg.cards.kinds import (
    ANCIENT,
    BASIC,
    EX,
    ITEM,
    POKEMON,
    ROCKET,
    STAGE_2,
    SUPPORTER,
    WITH_ABILITY,
    basic_energy,
    hp_up_to,
    name_has,
    named,
    owned_by,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import choose, choose_attack
from valuebench.games.ptcg.cards.language.control import (
    flip,
    for_each,
    if_able,
    if_you_do,
    on_heads,
    when,
    you_may,
)
from valuebench.games.ptcg.cards.language.effects import THEIR_NEXT_TURN, Passive
from valuebench.games.ptcg.cards.language.energy import attach_freely
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    draw,
    mill,
    move,
    search,
    search_to_bench,
    shuffle,
    shuffle_hand_in,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict,
    afflict_with_one_of,
    damage,
    during,
    knock_out,
    more,
    place_counters,
    promote,
    snipe,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import AILMENTS, Ailment, Area, Context, Energy

CARDS = (
    pokemon(
        21,
        "Scrafty",
        attack(
            "Nab 'n' Dash", search_for_any(count(BENCH), least=0), only_if=there_is(DECK) & there_is(BENCH)
        ),
    ),
    pokemon(59, "Gastly", attack("Mysterious Beam", on_heads(strip()), only_if=ALWAYS)),
    pokemon(60, "Haunter", attack("Super Poison Breath", POISON)),
    pokemon(61, "Roaring Moon", attack("Vengeance Fletching", more(10 * count(DISCARD.of(ANCIENT))))),
    pokemon(
        83,
        "Farigiraf ex",
        standing("Armor Tail", Passive(Aspect.BLOCKS_DAMAGE, against=BASIC & EX)),
        attack("Dirty Beam", snipe(30, their(BENCH))),
    ),
    pokemon(136, "Zorua", attack("Double Scratch", for_each_heads(20, coins=2))),
    pokemon(137, "Zoroark", attack("Illusory Hijacking", damage(60 * count(their(IN_PLAY).of(EX))))),
    pokemon(
        138,
        "Okidogi ex",
        attack(
            "Poisonous Musculature",
            search_and_attach_to_one(basic_energy(Energy.DARKNESS), THIS, 2),
            when(there_is(CHOSEN), afflict(Ailment.POISONED, THIS)),
        ),
        attack("Chain-Crazed", more_if(there_is(THIS.that(Test.POISONED)), 130)),
    ),
    pokemon(
        139,
        "Munkidori ex",
        standing(
            "Oh No You Don't", when_felled(when(there_is(IN_PLAY.of(named("Pecharunt ex"))), ONE_PRIZE_FEWER))
        ),
        attack("Dirty Headbutt", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        140,
        "Fezandipiti ex",
        ability("Flip the Script", draw(3), only_if=LOST_A_POKEMON, one_of_its_name=True),
        attack("Cruel Arrow", snipe(100, their(IN_PLAY))),
    ),
    pokemon(
        141,
        "Pecharunt ex",
        ability(
            "Subjugating Chains",
            promote(BENCH.of(typed(Energy.DARKNESS) & ~named("Pecharunt ex"))),
            afflict(Ailment.POISONED, ACTIVE),
            one_of_its_name=True,
        ),
        attack("Irritated Outburst", damage(60 * THEIR_PRIZES_TAKEN)),
    ),
    pokemon(227, "Deino", attack("Stomp Off", mill(1, their(DECK)))),
    pokemon(228, "Zweilous", attack("Stomp Off", mill(2, their(DECK)))),
    pokemon(
        229,
        "Hydreigon ex",
        attack("Crashing Headbutt", mill(3, their(DECK))),
        attack("Obsidian", snipe(130, their(BENCH), 2)),
    ),
    pokemon(
        230,
        "Pecharunt",
        standing("Toxic Subjugation", Passive(Aspect.POISON, DEFENDER, 5, when=IS_ACTIVE)),
        attack("Poison Chain", POISON, NO_RETREAT),
    ),
    pokemon(
        248, "Umbreon ex", attack("Moon Mirage", CONFUSE), attack("Onyx", DISCARD_ALL_ENERGY, take_prize())
    ),
    pokemon(
        290,
        "Tyranitar",
        standing("Daunting Gaze", Passive(Aspect.CANNOT_PLAY, their(PLAYER), against=ITEM, when=IS_ACTIVE)),
        attack("Cracking Stomp", mill(2, their(DECK))),
    ),
    pokemon(
        291, "N's Purrloin", attack("Thieving Swipe", see_their_hand(take(their(LOOKING), Area.DECK_BOTTOM)))
    ),
    pokemon(
        293,
        "N's Zoroark ex",
        ability("Trade", draw(2), cost=discard(1)),
        copying_attack("Night Joker", BENCH.of(owned_by("N"))),
    ),
    pokemon(
        387,
        "Cynthia's Spiritomb",
        attack(
            "Raging Curse",
            damage(10 * counters_on(BENCH.of(owned_by("Cynthia"))), ignoring=Flag.IGNORE_WEAKNESS),
        ),
    ),
    pokemon(
        389,
        "Arven's Mabosstiff ex",
        attack("Vigorous Tackle", more_if(~there_is(THIS.that(Test.DAMAGED)), 120)),
        attack("Boss Headbutt", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(448, "Team Rocket's Ekans", attack("Drag Down", on_heads(PARALYZE))),
    pokemon(
        449,
        "Team Rocket's Arbok",
        standing(
            "Potent Glare",
            Passive(Aspect.CANNOT_PLAY, their(PLAYER), against=WITH_ABILITY & ~ROCKET, when=IS_ACTIVE),
        ),
        attack("Spinning Tail", damage(30, to=their(IN_PLAY))),
    ),
    pokemon(450, "Team Rocket's Nidoran♀", attack("Surprise Attack", on_heads(damage()))),
    pokemon(
        451,
        "Team Rocket's Nidorina",
        attack(
            "Dark Awakening",
            choose(IN_PLAY.of(typed(Energy.DARKNESS)), Context.EVOLVES_FROM, 2, least=0, into=TARGETS),
            for_each(TARGETS, evolve_from_deck(EACH)),
            shuffle(),
            only_if=there_is(DECK),
        ),
    ),
    pokemon(
        452,
        "Team Rocket's Nidoqueen",
        attack("Love Impact", more_if(there_is(BENCH.of(name_has("Nidoking"))), 120)),
    ),
    pokemon(
        454, "Team Rocket's Nidorino", attack("Horn Rend", more_if(there_is(DEFENDER.that(Test.DAMAGED)), 60))
    ),
    pokemon(455, "Team Rocket's Nidoking ex", attack("Tainted Horn", afflict(Ailment.POISONED, counters=8))),
    pokemon(456, "Team Rocket's Zubat", attack("Poison Spray", POISON)),
    pokemon(
        457,
        "Team Rocket's Golbat",
        on_evolving("Sneaky Bite", aim_counters(2, their(IN_PLAY))),
        attack("Confuse Ray", CONFUSE),
    ),
    pokemon(
        458,
        "Team Rocket's Crobat ex",
        on_evolving("Biting Spree", aim_counters(2, their(IN_PLAY), 2).needing(ALWAYS)),
        attack("Assassin's Return", you_may(move(THIS, Area.HAND, Flag.DISCARDS_ATTACHED).needing(ALWAYS))),
    ),
    pokemon(
        459,
        "Team Rocket's Grimer",
        attack("Corrosive Sludge", at_end_of_their_turn(move(EACH, Area.DISCARD))),
    ),
    pokemon(
        460,
        "Team Rocket's Muk",
        attack("Gooped Up", CONFUSE, NO_RETREAT),
        attack("Hazardous Venom", damage(100 * total(Measure.AILMENTS, DEFENDER))),
    ),
    pokemon(
        461,
        "Team Rocket's Koffing",
        standing("Smog Signals", strikes_back(if_able(search_to_bench(POKEMON & name_has("Koffing"), 2)))),
    ),
    pokemon(
        462,
        "Team Rocket's Weezing",
        attack(
            "Explode Together Now",
            damage(40 * count(both(IN_PLAY).of(name_has("Koffing") | name_has("Weezing")))),
        ),
    ),
    pokemon(
        463,
        "Team Rocket's Murkrow",
        attack("Deceit", search(SUPPORTER)),
        attack(
            "Torment",
            choose_attack(DEFENDER, Context.DISABLE_ATTACK, flags=Flag.UNLESS_SHIELDED),
            if_you_do(
                during(THEIR_NEXT_TURN, Passive(Aspect.CANNOT_ATTACK), on=DEFENDER, flags=Flag.THIS_ATTACK)
            ),
        ),
    ),
    pokemon(
        464,
        "Team Rocket's Sneasel",
        attack(
            "Strike the Sleeper",
            choose(their(BENCH), Context.DAMAGE),
            damage(20 * counters_on(CHOSEN), to=CHOSEN),
        ),
    ),
    pokemon(535, "Venipede", attack("Poison Spray", POISON)),
    pokemon(536, "Whirlipede", attack("Venoshock", more_if(there_is(DEFENDER.that(Test.POISONED)), 60))),
    pokemon(
        537,
        "Scolipede",
        standing("Poison Point", strikes_back(afflict(Ailment.POISONED, ATTACKER))),
        attack("Venoshock", more_if(there_is(DEFENDER.that(Test.POISONED)), 90)),
    ),
    pokemon(538, "Sandile", attack("Tighten Up", they_discard(1))),
    pokemon(539, "Krokorok", attack("Tighten Up", they_discard(2))),
    pokemon(
        540,
        "Krookodile",
        attack("Tighten Up", they_discard(2)),
        attack("Cursed Slug", more_if(count(their(HAND)) <= 3, 120)),
    ),
    pokemon(
        542,
        "Mandibuzz",
        ability(
            "Look for Prey",
            see_their_hand(take(their(LOOKING).of(BASIC & hp_up_to(70)), Area.BENCH)),
            only_if=THEIR_BENCH_ROOM > 0,
        ),
    ),
    pokemon(608, "Purrloin", attack("Invite Evil", search(typed(Energy.DARKNESS), up_to=3))),
    pokemon(609, "Liepard", attack("Knock Off", discard_at_random(1))),
    pokemon(
        611,
        "Scrafty",
        attack("Ruffians Attack", for_each_heads(60, coins=count(IN_PLAY.of(typed(Energy.DARKNESS))))),
    ),
    pokemon(613, "Garbodor", attack("Gunk Shot", POISON)),
    pokemon(614, "Zorua", attack("Take Down", recoil(10))),
    pokemon(
        615,
        "Zoroark",
        attack("Mind Jack", damage(30 * count(their(BENCH)))),
        copying_attack("Foul Play", DEFENDER),
    ),
    pokemon(616, "Deino", attack("Body Slam", on_heads(PARALYZE))),
    pokemon(617, "Zweilous", attack("Double Hit", for_each_heads(40, coins=2))),
    pokemon(
        618,
        "Hydreigon ex",
        standing("Greedy Eater", Passive(Aspect.PRIZES, their(IN_PLAY).of(BASIC), against=None)),
        attack("Dark Bite", NO_RETREAT),
    ),
    pokemon(642, "Marnie's Purrloin", attack("Pointy Nails", more_against(EX, 40))),
    pokemon(643, "Marnie's Liepard", attack("Pointy Claws", more_against(EX, 70))),
    pokemon(644, "Marnie's Scraggy", attack("Crunch", strip())),
    pokemon(645, "Marnie's Scrafty", attack("Wild Tackle", recoil(30))),
    pokemon(646, "Marnie's Impidimp", attack("Filch", draw(1))),
    pokemon(
        648,
        "Marnie's Grimmsnarl ex",
        on_evolving(
            "Punk Up",
            attach_freely(DECK.of(basic_energy(Energy.DARKNESS)), IN_PLAY.of(owned_by("Marnie")), most=5),
            shuffle(),
        ),
        attack("Shadow Bullet", snipe(30, their(BENCH))),
    ),
    pokemon(
        649,
        "Marnie's Morpeko",
        attack("Spiky Wheel", more(40 * units(THIS.energy(provides=Energy.DARKNESS)))),
    ),
    pokemon(
        686,
        "Crawdaunt",
        attack("Cutting Riposte", always=costs_one(Energy.DARKNESS, there_is(THIS.that(Test.DAMAGED)))),
    ),
    pokemon(
        687,
        "Mega Absol ex",
        attack("Terminal Period", knock_out(DEFENDER.where(Measure.COUNTERS, 6, 6))),
        attack("Claw of Darkness", see_their_hand(take(their(LOOKING), Area.DISCARD))),
    ),
    pokemon(
        688,
        "Spiritomb",
        standing(
            "Spiteful Swirl", strikes_back(place_counters(1, ATTACKER), ACTIVE.of(typed(Energy.DARKNESS)))
        ),
        attack("Mountain Breaker", mill(1, their(DECK))),
    ),
    pokemon(689, "Yveltal", attack("Clutch", NO_RETREAT)),
    pokemon(691, "Thievul", attack("Greedy Hunt", may_draw_until(6))),
    pokemon(692, "Shroodle", attack("Poison Jab", POISON)),
    pokemon(693, "Grafaiai", attack("Miraculous Paint", on_heads(afflict_with_one_of(*range(AILMENTS))))),
    pokemon(
        772,
        "Mega Gengar ex",
        standing(
            "Shadowy Concealment",
            replace(
                when_felled(ONE_PRIZE_FEWER, IN_PLAY.of(typed(Energy.DARKNESS)), against=EX), stacks=False
            ),
        ),
        attack("Void Gale", move_energy(1, THIS.energy(), BENCH)),
    ),
    pokemon(773, "Murkrow", attack("Ambush", more_on_heads(20))),
    pokemon(774, "Honchkrow", attack("Sniping Feathers", discard_energy_for(2, snipe(120, their(IN_PLAY))))),
    pokemon(
        775,
        "Sableye",
        attack("Cocky Claw", more_if(there_is(BENCH.of(STAGE_2 & typed(Energy.DARKNESS))), 70)),
    ),
    pokemon(776, "Absol", attack("Allure", draw(2))),
    pokemon(
        777,
        "Eternatus",
        attack("Shatter", DISCARD_STADIUM),
        attack("Power Rush", flip(), when(HEADS < 1, NO_ATTACK_NEXT_TURN)),
    ),
    pokemon(826, "Weavile", attack("Retaliatory Claw", more_if(there_is(with_hp_up_to(50, THIS)), 170))),
    pokemon(827, "Carvanha", attack("Reckless Charge", recoil(10))),
    pokemon(
        828,
        "Mega Sharpedo ex",
        attack("Greedy Fang", draw(2)),
        attack("Hungry Jaws", more_if(there_is(THIS.that(Test.DAMAGED)), 150)),
    ),
    pokemon(
        829,
        "Seviper",
        standing("Excited Power", Passive(Aspect.BONUS_DAMAGE, amount=120, when=has_mega(Energy.DARKNESS))),
    ),
    pokemon(832, "Krookodile", attack("Vengeful Fang", more_if(there_is(FELLED), 160))),
    pokemon(833, "Toxel", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(
        834,
        "Toxtricity",
        ability(
            "Sinister Surge",
            search_and_attach(basic_energy(Energy.DARKNESS), BENCH.of(typed(Energy.DARKNESS)), flags=0),
            place_counters(2, TARGETS),
        ),
    ),
    pokemon(
        891,
        "Team Rocket's Honchkrow",
        attack("Rocket Feathers", discard_from_hand(ROCKET_SUPPORTER, UNLIMITED), damage(60 * count(CHOSEN))),
    ),
    pokemon(
        894,
        "Galarian Obstagoon",
        attack("Scarring Shout", damage(70 * counters_on(DEFENDER))),
        attack("Punk Smash", discard_energy(1)),
    ),
    pokemon(895, "Scraggy", attack("Knock Off", discard_at_random(1))),
    pokemon(
        896,
        "Mega Scrafty ex",
        standing("Counterattacking Crest", strikes_back(place_counters(5, ATTACKER))),
        attack("Outlaw Leg", discard_at_random(1), mill(1, their(DECK))),
    ),
    pokemon(
        897,
        "Pangoro",
        attack("Master's Punch", more_if(there_is(BENCH.of(named("Pancham")).that(Test.DAMAGED)), 120)),
    ),
    pokemon(
        898,
        "Pecharunt",
        standing("Final Chain", when_felled(search_for_any(1))),
        attack("Mochi Rush", charge_up(50, NOT_A_COPY)),
    ),
    pokemon(980, "Venipede", attack("Spit Poison", POISON)),
    pokemon(981, "Whirlipede", attack("Poison Ring", POISON, NO_RETREAT)),
    pokemon(982, "Scolipede", attack("Dastardly Jab", wear_down_to(10, DEFENDER))),
    pokemon(
        984,
        "Mandibuzz ex",
        attack("Bone Shot", snipe(50, their(IN_PLAY))),
        attack("Vulture Claw", discard_at_random(1)),
    ),
    pokemon(985, "Hoopa", attack("Filch", draw(2)), attack("Knuckle Impact", NO_ATTACK_NEXT_TURN)),
    pokemon(
        986,
        "Brute Bonnet",
        attack("Poison Spray", POISON),
        attack("Relentless Punches", more(50 * counters_on(DEFENDER))),
    ),
    pokemon(1057, "Gastly", attack("Surprise Attack", on_heads(damage()))),
    pokemon(1058, "Haunter", attack("Haunt", place_counters(3, DEFENDER))),
    pokemon(
        1059,
        "Gengar",
        standing("Infinite Shadow", Passive(Aspect.FALLS_TO_HAND, FELLED_THIS)),
        attack("Mind Jack", more(30 * count(their(BENCH)))),
    ),
    pokemon(1060, "Skorupi", attack("Poison Jab", POISON)),
    pokemon(1061, "Drapion", attack("Hazardous Tail", recoil(70), POISON, PARALYZE)),
    pokemon(
        1062,
        "Yveltal ex",
        attack("Soul Destroyer", knock_out(with_hp_up_to(50, their(IN_PLAY)))),
        attack("Dark Strike", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        1063,
        "Chien-Pao",
        attack("Strafe", you_may(SWITCH_THIS)),
        attack("Rising Blade", more_against(EX, 80)),
    ),
    pokemon(1320, "Zubat", attack("Supersonic", CONFUSE)),
    pokemon(1321, "Golbat", attack("Covert Flight", guard(Passive(Aspect.BLOCKS_DAMAGE, against=BASIC)))),
    pokemon(
        1322,
        "Crobat",
        ability("Nighttime Maneuvers", search_to_top(1), only_if=IS_ACTIVE),
        attack("Poison Sound Wave", POISON, CONFUSE),
    ),
    pokemon(
        1323,
        "Qwilfish",
        standing("Poison Point", strikes_back(afflict(Ailment.POISONED, ATTACKER))),
        attack("Venoshock", more_if(there_is(DEFENDER.that(Test.POISONED)), 50)),
    ),
    pokemon(1325, "Skuntank", attack("Smash Turn", SWITCH_THIS)),
    pokemon(1326, "Trubbish", attack("Acid Spray", on_heads(strip()), only_if=ALWAYS)),
    pokemon(
        1327,
        "Garbodor",
        standing("Gloomy Garbage", Passive(Aspect.DAMAGE_DONE, DEFENDER.where(Measure.TOOLS, 1), -20)),
    ),
    pokemon(
        1389,
        "Mega Darkrai ex",
        attack("Dusk Raid", more_if(there_is(BENCH.that(Test.DAMAGED)), 110)),
        attack("Abyss Eye", knock_out(AILING_DEFENDER)),
    ),
    pokemon(
        1391, "Mandibuzz", attack("Bone Sniper", snipe(70, their(IN_PLAY).where(Measure.SPECIAL_ENERGY, 1)))
    ),
    pokemon(1392, "Inkay", attack("Procurement", search(ITEM))),
    pokemon(
        1393,
        "Malamar",
        attack("Perplex", CONFUSE),
        attack("Brain Crush", damage_if(there_is(DEFENDER.that(Test.CONFUSED)))),
    ),
    pokemon(1395, "Thievul", copying_attack("Skill Thief", their(IN_PLAY), only_if=~there_is(HAND))),
    pokemon(
        1396,
        "Morpeko ex",
        attack("Wheely Draw", shuffle_hand_in(), draw(6)),
        attack("Hangry Blaster", more(40 * counters_on(THIS))),
    ),
    pokemon(
        1397,
        "Zarude",
        attack("Overhead Throw", snipe(30, BENCH)),
        attack("Shadowy Whip", more_if(there_is(BENCH.energy(name_has("Shadowy"))), 70)),
    ),
    pokemon(1399, "Mabosstiff", attack("Plunging Headbutt", guard(Passive(Aspect.DAMAGE_TAKEN, amount=100)))),
    pokemon(
        1400,
        "Chi-Yu",
        attack("Whirling Envy", more_if(counters_on(THIS) >= 2, 90, ignoring=Flag.IGNORE_WEAKNESS)),
    ),
)
