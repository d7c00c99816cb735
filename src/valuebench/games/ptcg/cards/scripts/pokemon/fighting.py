"""Fighting Pokémon."""

from valuebench.games.ptcg.cards.definitions import (
    ability,
    attack,
    on_benching,
    on_evolving,
    optional,
    pokemon,
    standing,
)
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    ALWAYS,
    BENCH,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    EACH,
    HAND,
    HEADS,
    IN_PLAY,
    LAST_ATTACKER,
    NUMBER,
    PLAYED,
    PLAYER,
    PRIZE_CARDS,
    SOURCE,
    STADIUM,
    THEIR_LAST_PRIZES,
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
    EVOLVED_FOES,
    FELLED,
    IS_ACTIVE,
    IS_BENCHED,
    is_not_all_in_view,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_energy,
    discard_energy_for,
    search_and_attach,
    strip,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    ANY_EFFECTS,
    PARALYZE,
    POISON,
    PUSH_BACK,
    SWITCH_THIS,
    WEAKNESS_AND_RESISTANCE,
    damage_if,
    drag_off,
    for_each_heads,
    may_instead,
    more_against,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    ENDURES_ON_HEADS,
    NO_ATTACK_NEXT_TURN,
    NO_RETREAT,
    NOT_AGAIN_NEXT_TURN,
    UNTOUCHABLE,
    brace,
    charge_up,
    cheers,
    expose,
    guard,
    hinder,
    when_felled_in_front,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    DISCARD_STADIUM,
    MAY_DISCARD_TOP_CARD,
    evolve_from_deck,
    may_draw_until,
    search_for_any,
)
from valuebench.games.ptcg.cards.kinds import (
    ANCIENT,
    BASIC,
    EVOLUTION,
    EX,
    POKEMON,
    STADIUM_CARD,
    STAGE_2,
    SUPPORTER,
    WITH_ABILITY,
    basic_energy,
    name_has,
    named,
    owned_by,
    resisting,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import choose, copy_attack
from valuebench.games.ptcg.cards.language.control import (
    flip_until_tails,
    for_each,
    measure_retreat,
    on_heads,
    when,
    you_may,
)
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach_freely, attach_to_one, pay_energy
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    draw,
    mill,
    search,
    search_to_bench,
    shuffle,
    shuffle_hand_in,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict,
    damage,
    devolve,
    gust,
    knock_out,
    more,
    place_counters,
    snipe,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import Ailment, Area, Context, Energy

CARDS = (
    pokemon(22, "Hippopotas", attack("Push Down", PUSH_BACK)),
    pokemon(23, "Hippowdon", attack("Super Sandstorm", damage(40, to=both(BENCH).that(Test.DAMAGED)))),
    pokemon(
        40,
        "Greninja ex",
        attack("Shinobi Blade", you_may(search_for_any(1))),
        attack("Mirage Barrage", discard_energy_for(2, snipe(120, their(IN_PLAY), 2))),
    ),
    pokemon(
        41,
        "Ting-Lu",
        attack("Ground Crasher", when(there_is(STADIUM), damage(30, to=their(BENCH)), DISCARD_STADIUM)),
    ),
    pokemon(57, "Relicanth", standing("Memory Dive", Passive(Aspect.EARLIER_ATTACKS, IN_PLAY))),
    pokemon(
        58,
        "Great Tusk",
        attack(
            "Land Collapse",
            mill(1, their(DECK)),
            when(there_is(PLAYED.of(SUPPORTER & ANCIENT)), mill(3, their(DECK))),
        ),
    ),
    pokemon(
        81,
        "Drilbur",
        on_benching("Dig Dig Dig", take(DECK.of(basic_energy(Energy.FIGHTING)), Area.DISCARD, 3), shuffle()),
    ),
    pokemon(82, "Excadrill", attack("Wild Tackle", recoil(50))),
    pokemon(113, "Timburr", attack("Best Punch", on_heads(damage()))),
    pokemon(114, "Gurdurr", attack("Superpower", may_instead(recoil(30), more(30)))),
    pokemon(
        115,
        "Conkeldurr",
        attack("Tantrum", afflict(Ailment.CONFUSED, THIS)),
        attack(
            "Gutsy Swing", always=Passive(Aspect.ATTACK_DISCOUNT, THIS.where(Measure.AILMENTS, 1), UNLIMITED)
        ),
    ),
    pokemon(
        116,
        "Okidogi",
        standing(
            "Adrena-Power",
            *(
                Passive(aspect, THIS.powered_by(Energy.DARKNESS), 100)
                for aspect in (Aspect.MAX_HP, Aspect.BONUS_DAMAGE)
            ),
        ),
    ),
    pokemon(
        117,
        "Cornerstone Mask Ogerpon ex",
        standing("Cornerstone Stance", Passive(Aspect.BLOCKS_DAMAGE, against=WITH_ABILITY)),
        attack("Demolish", damage(ignoring=WEAKNESS_AND_RESISTANCE | ANY_EFFECTS)),
    ),
    pokemon(
        135,
        "Bloodmoon Ursaluna",
        on_benching("Battle-Hardened", attach_to_one(HAND.of(basic_energy(Energy.FIGHTING)), THIS, most=2)),
        attack("Mad Bite", more(30 * counters_on(DEFENDER))),
    ),
    pokemon(187, "Trapinch", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(188, "Vibrava", attack("Screech", expose(50))),
    pokemon(
        189,
        "Flygon ex",
        attack("Reversing Storm", you_may(SWITCH_THIS)),
        attack("Sonic Peridot", damage(100, to=their(IN_PLAY).of(EX), ignoring=WEAKNESS_AND_RESISTANCE)),
    ),
    pokemon(
        224,
        "Annihilape",
        attack("Tantrum", afflict(Ailment.CONFUSED, THIS)),
        attack("Destined Fight", knock_out(both(ACTIVE))),
    ),
    pokemon(
        225,
        "Gastrodon",
        standing("Sticky Bind", Passive(Aspect.ABILITIES_MUTED, both(BENCH).of(STAGE_2), when=IS_BENCHED)),
    ),
    pokemon(
        226,
        "Koraidon",
        attack(
            "Unrelenting Onslaught", more_if(there_is(LAST_ATTACKER.of(ANCIENT).but_not(Test.IS_THIS)), 150)
        ),
    ),
    pokemon(281, "Swinub", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(
        283,
        "Mamoswine ex",
        ability("Mammoth Hauler", search(POKEMON)),
        attack("Rumbling March", more(40 * count(BENCH.of(STAGE_2)))),
    ),
    pokemon(284, "Larvitar", attack("Crunch", on_heads(strip()), only_if=ALWAYS)),
    pokemon(285, "Pupitar", attack("Take Down", recoil(20))),
    pokemon(286, "Rockruff", attack("Dig It Up", MAY_DISCARD_TOP_CARD)),
    pokemon(
        287,
        "Lycanroc",
        on_evolving("Spike-Clad", attach_to_one(DISCARD.of(named("Spiky Energy")), THIS, most=2)),
        attack("Clamping Fangs", more(40 * counters_on(DEFENDER))),
    ),
    pokemon(288, "Hop's Silicobra", attack("Turf Maker", search(STADIUM_CARD))),
    pokemon(
        289, "Hop's Sandaconda", attack("Rumble", NO_RETREAT), attack("Break Ground", damage(20, to=BENCH))
    ),
    pokemon(
        312,
        "Sandy Shocks",
        attack("Magnetic Burst", more_if(units(IN_PLAY.energy()) >= 3, 70, ignoring=Flag.IGNORE_WEAKNESS)),
    ),
    pokemon(333, "Riolu", attack("Quick Attack", more_on_heads(20))),
    pokemon(
        378,
        "Ethan's Sudowoodo",
        attack("Impound", NO_RETREAT),
        attack("Try to Imitate", on_heads(copy_attack(DEFENDER))),
    ),
    pokemon(379, "Cynthia's Gible", attack("Rock Hurl", damage(ignoring=Flag.IGNORE_RESISTANCE))),
    pokemon(380, "Cynthia's Gabite", ability("Champion's Call", search(owned_by("Cynthia")))),
    pokemon(
        381,
        "Cynthia's Garchomp ex",
        attack("Corkscrew Dive", may_draw_until(6)),
        attack("Draconic Buster", DISCARD_ALL_ENERGY),
    ),
    pokemon(382, "Mudbray", attack("Running Charge", flip_until_tails(), damage(40 * HEADS))),
    pokemon(
        383, "Mudsdale", standing("Mud Coat", Passive(Aspect.DAMAGE_TAKEN, amount=-30, from_anyone=True))
    ),
    pokemon(384, "Arven's Toedscool", attack("Slight Intrusion", recoil(10))),
    pokemon(385, "Arven's Toedscruel", attack("Pull", gust()), attack("Reckless Charge", recoil(30))),
    pokemon(
        386,
        "Cornerstone Mask Ogerpon",
        attack("Rock Kagura", search_and_attach(basic_energy(Energy.FIGHTING), IN_PLAY)),
        attack("Mountain Ramming", mill(1, their(DECK))),
    ),
    pokemon(437, "Mankey", attack("Wild Kick", on_heads(damage()))),
    pokemon(
        438,
        "Primeape",
        attack("Drag Off", drag_off(30), only_if=there_is(their(BENCH))),
    ),
    pokemon(
        439,
        "Annihilape",
        standing("Lose Cool", Passive(Aspect.BONUS_DAMAGE, THIS.where(Measure.COUNTERS, 2), 120)),
        attack("Impact Blow", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(440, "Team Rocket's Larvitar", attack("Mountain Munch", mill(1, their(DECK)))),
    pokemon(441, "Team Rocket's Pupitar", attack("Explosive Ascension", evolve_from_deck(THIS), shuffle())),
    pokemon(
        442,
        "Team Rocket's Tyranitar",
        standing(
            "Sand Stream",
            Passive(
                Aspect.ON_CHECKUP,
                both(PLAYER),
                when=IS_ACTIVE,
                effect=place_counters(2, their(IN_PLAY).of(BASIC)),
            ),
        ),
        attack("Demolition Tackle", strip()),
    ),
    pokemon(444, "Probopass", attack("Mountain Drop", more_if(there_is(STADIUM), 70))),
    pokemon(445, "Meditite", attack("Steady Punch", more_on_heads(20))),
    pokemon(
        446,
        "Medicham",
        attack("Harmonious Spirit Palm", more_if(equal(units(THIS.energy()), units(DEFENDER.energy())), 120)),
    ),
    pokemon(
        447,
        "Regirock ex",
        attack(
            "Regi Charge", attach_to_one(DISCARD.of(basic_energy(Energy.FIGHTING)), THIS, most=2, least=0)
        ),
        attack("Giant Rock", more_against(STAGE_2, 140)),
    ),
    pokemon(
        527,
        "Excadrill ex",
        attack("Piercing Drill", snipe(60, their(BENCH).that(Test.DAMAGED))),
        attack("Rock Tumble", damage(ignoring=Flag.IGNORE_RESISTANCE)),
    ),
    pokemon(529, "Gurdurr", attack("Hammer Arm", mill(1, their(DECK)))),
    pokemon(
        530,
        "Conkeldurr",
        standing(
            "Craftsmanship", Passive(Aspect.MAX_HP, amount=40 * units(THIS.energy(provides=Energy.FIGHTING)))
        ),
        attack("Swing Around", more_on_heads(50, coins=2)),
    ),
    pokemon(531, "Throh", attack("Shoulder Throw", measure_retreat(DEFENDER), more(-30 * NUMBER))),
    pokemon(532, "Dwebble", attack("Flail", damage(10 * counters_on(THIS)))),
    pokemon(
        533,
        "Crustle",
        standing("Sturdy", Passive(Aspect.ENDURES, from_anyone=True)),
        attack("Stone Edge", more_on_heads(60)),
    ),
    pokemon(
        534,
        "Landorus",
        attack("Abundant Harvest", attach_to_one(DISCARD.of(basic_energy(Energy.FIGHTING)), THIS)),
        attack("Earthquake", damage(10, to=BENCH)),
    ),
    pokemon(599, "Roggenrola", attack("Harden", guard(Passive(Aspect.BLOCKS_UP_TO, amount=40)))),
    pokemon(600, "Boldore", attack("Smack Down", more_against(resisting(Energy.FIGHTING), 50))),
    pokemon(
        601, "Gigalith", attack("Vengeful Cannon", damage(20 * counters_on(BENCH.of(typed(Energy.FIGHTING)))))
    ),
    pokemon(
        602,
        "Sawk",
        attack("Rising Chop", when(there_is(DEFENDER.of(EX)), damage(ignoring=WEAKNESS_AND_RESISTANCE))),
    ),
    pokemon(603, "Archen", attack("Acrobatics", more_on_heads(30, coins=2))),
    pokemon(
        604,
        "Archeops",
        ability(
            "Ancient Wing",
            choose(EVOLVED_FOES, Context.DEVOLVE),
            devolve(CHOSEN, Area.HAND),
            only_if=IS_ACTIVE,
        ),
    ),
    pokemon(606, "Mienshao", attack("Smash Uppercut", damage(ignoring=Flag.IGNORE_RESISTANCE))),
    pokemon(607, "Terrakion", attack("Retaliate", more_if(there_is(FELLED), 80))),
    pokemon(670, "Sandslash", attack("Sand Attack", hinder(Passive(Aspect.ATTACK_FLIPS)))),
    pokemon(671, "Onix", attack("Bind", on_heads(PARALYZE))),
    pokemon(672, "Tyrogue", attack("Pow-Pow Punching", flip_until_tails(), more(30 * HEADS))),
    pokemon(674, "Hariyama", on_evolving("Heave-Ho Catcher", gust()), attack("Wild Press", recoil(70))),
    pokemon(
        675,
        "Lunatone",
        ability(
            "Lunar Cycle",
            draw(3).needing(ALWAYS),
            cost=discard(1, HAND.of(basic_energy(Energy.FIGHTING))),
            only_if=there_is(IN_PLAY.of(named("Solrock"))),
            one_of_its_name=True,
        ),
    ),
    pokemon(
        676,
        "Solrock",
        attack(
            "Cosmic Beam",
            when(there_is(BENCH.of(named("Lunatone"))), damage(ignoring=WEAKNESS_AND_RESISTANCE)),
        ),
    ),
    pokemon(677, "Riolu", attack("Accelerating Stab", NOT_AGAIN_NEXT_TURN)),
    pokemon(
        678,
        "Mega Lucario ex",
        attack("Aura Jab", attach_freely(DISCARD.of(basic_energy(Energy.FIGHTING)), BENCH, most=3, least=0)),
        attack("Mega Brave", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(680, "Toxicroak", attack("Reckless Charge", recoil(20))),
    pokemon(
        681, "Marshadow", attack("Shadowy Side Kick", when(there_is(DEFENDER.that(Test.FELLED)), UNTOUCHABLE))
    ),
    pokemon(
        682,
        "Stonjourner",
        attack("Stony Kick", snipe(20, their(BENCH))),
        attack("Boundless Power", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(684, "Naclstack", attack("Rock Hurl", damage(ignoring=Flag.IGNORE_RESISTANCE))),
    pokemon(685, "Garganacl", standing("Powerful a-Salt", cheers(typed(Energy.FIGHTING), 30))),
    pokemon(
        819,
        "Paldean Tauros",
        attack("Raging Charge", damage(40 * count(IN_PLAY.of(name_has("Tauros")).that(Test.DAMAGED)))),
        attack("Double-Edge", recoil(20)),
    ),
    pokemon(820, "Gligar", attack("Poison Jab", POISON)),
    pokemon(821, "Gliscor", attack("Poison Ring", POISON, NO_RETREAT)),
    pokemon(822, "Trapinch", attack("Double Headbutt", for_each_heads(10, coins=2))),
    pokemon(
        824,
        "Flygon",
        standing(
            "Sandy Flapping",
            optional(Aspect.ON_EVOLVE, mill(2, their(DECK))),
            when_felled_in_front(you_may(mill(2, their(DECK)), about=SOURCE)),
        ),
    ),
    pokemon(
        881,
        "Team Rocket's Diglett",
        attack(
            "Relentless Burrowing",
            flip_until_tails(),
            mill(HEADS, their(DECK)),
            only_if=there_is(their(DECK)),
        ),
    ),
    pokemon(
        882,
        "Team Rocket's Dugtrio",
        standing("Holes", Passive(Aspect.ON_STEP_BACK, their(IN_PLAY), effect=place_counters(2, EACH))),
    ),
    pokemon(883, "Meditite", attack("Collect", draw(1))),
    pokemon(884, "Medicham", attack("Seventh Kick", damage_if(equal(count(HAND), 7)))),
    pokemon(885, "Pancham", attack("Reckless Charge", recoil(10))),
    pokemon(
        886,
        "Mega Hawlucha ex",
        standing("Tenacious Body", ENDURES_ON_HEADS),
        attack("Somersault Dive", more_if(there_is(STADIUM), 140), DISCARD_STADIUM),
    ),
    pokemon(888, "Carkol", attack("Guard Press", brace(20))),
    pokemon(
        889,
        "Coalossal",
        attack(
            "Tar Cannon",
            when(count(DISCARD.of(basic_energy(Energy.FIGHTING))) >= 10, snipe(140, their(IN_PLAY))),
            only_if=ALWAYS,
        ),
        attack("Bulky Bump", discard_energy(3)),
    ),
    pokemon(890, "Okidogi", attack("Settle the Score", more(60 * THEIR_LAST_PRIZES))),
    pokemon(972, "Hitmontop", attack("Spin and Draw", shuffle_hand_in(), draw(6))),
    pokemon(973, "Groudon", attack("Megaton Fall", recoil(30))),
    pokemon(
        975,
        "Stunfisk ex",
        attack("Big Bite", NO_RETREAT),
        attack("Flopping Trap", more_if(there_is(THIS.that(Test.DAMAGED)), 100)),
    ),
    pokemon(
        976,
        "Carbink",
        standing("Double Type"),
        attack("Counter Jewel", more_if(count(their(PRIZE_CARDS)) <= 2, 100)),
    ),
    pokemon(978, "Passimian", attack("Coordinated Throwing", damage(20 * count(IN_PLAY.of(BASIC))))),
    pokemon(
        979,
        "Koraidon ex",
        attack("Orichalcum Fang", more_if(there_is(FELLED), 120)),
        attack("Impact Blow", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(1047, "Probopass", attack("Obliterating Nose", discard_energy(3))),
    pokemon(1048, "Hippopotas", attack("Sand Attack", hinder(Passive(Aspect.ATTACK_FLIPS)))),
    pokemon(
        1049,
        "Hippowdon",
        attack("Twister Spewing", when(there_is(PLAYED.of(named("Tarragon"))), mill(3, their(DECK)))),
    ),
    pokemon(
        1050,
        "Landorus",
        attack("Rock Tumble", damage(ignoring=Flag.IGNORE_RESISTANCE)),
        attack("Screw Knuckle", pay_energy(1, THIS.energy(), Area.HAND)),
    ),
    pokemon(1051, "Binacle", attack("Double Draw", draw(2))),
    pokemon(
        1052,
        "Barbaracle",
        ability(
            "Stone Arms",
            attach_to_one(HAND.of(basic_energy(Energy.FIGHTING)), IN_PLAY.of(typed(Energy.FIGHTING))),
        ),
    ),
    pokemon(1053, "Tyrunt", attack("Get Angry", damage(20 * counters_on(THIS)))),
    pokemon(
        1054,
        "Tyrantrum",
        standing("Tyrannically Gutsy", Passive(Aspect.MAX_HP, THIS.where(Measure.SPECIAL_ENERGY, 1), 150)),
        attack("Wreak Havoc", when(there_is(their(DECK)), flip_until_tails(), mill(HEADS, their(DECK)))),
    ),
    pokemon(1055, "Hawlucha", attack("Vengeful Kick", more_if(there_is(BENCH.that(Test.DAMAGED)), 60))),
    pokemon(
        1056,
        "Mega Zygarde ex",
        attack("Gaia Wave", brace(30)),
        attack("Nullifying Zero", for_each(their(IN_PLAY), on_heads(damage(150, to=EACH)))),
    ),
    pokemon(
        1315,
        "Sudowoodo",
        attack(
            "Trials and Trip-ulations",
            search(named("Transformation Tome"), up_to=2),
            only_if=there_is(DECK) & is_not_all_in_view("Transformation Tome"),
        ),
        attack("Rock Hurl", damage(ignoring=Flag.IGNORE_RESISTANCE)),
    ),
    pokemon(
        1317, "Donphan", attack("No Reprieve", charge_up(120)), attack("Smashing Headbutt", discard_energy(2))
    ),
    pokemon(1318, "Baltoy", attack("Continuous Spin", flip_until_tails(), damage(30 * HEADS))),
    pokemon(1319, "Claydol", attack("Devolution Ray", devolve(DEFENDER, Area.HAND))),
    pokemon(1385, "Cranidos", attack("Push Down", PUSH_BACK)),
    pokemon(
        1386,
        "Rampardos ex",
        ability("Destructive Headbutting", on_heads(pay_energy(1, DEFENDER.energy())), only_if=IS_ACTIVE),
        attack("Rowdy Hammer", charge_up(150)),
    ),
    pokemon(1387, "Drilbur", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(
        1388,
        "Koraidon",
        attack("Battle Claw", more_against(EVOLUTION, 30)),
        attack("Gaia Impact", DISCARD_ALL_ENERGY),
    ),
)
