"""Metal Pokémon."""

from valuebench.games.ptcg.cards.definitions import (
    Ability,
    ability,
    attack,
    on_evolving,
    on_stepping,
    pokemon,
    standing,
)
from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    ATTACKER,
    BENCH,
    BENCH_ROOM,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    EACH,
    HAND,
    HEADS,
    IN_PLAY,
    LAST_ATTACKER,
    LOOKING,
    OTHERS,
    PLAYER,
    PRIZE_CARDS,
    PRIZES_TAKEN,
    THEIR_PRIZES_TAKEN,
    THIS,
    UNLIMITED,
    both,
    count,
    counters_on,
    equal,
    their,
    there_is,
    total,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    IS_ACTIVE,
    IS_BENCHED,
    has_extra_energy,
    has_just_evolved_from,
    has_used,
    is_benched,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_energy,
    discard_energy_for,
    discard_for_damage,
    move_any_energy,
    move_energy_freely,
    search_and_attach_to_one,
    strip,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    CONFUSE,
    PARALYZE,
    PUSH_BACK,
    for_each_heads,
    may_instead,
    more_against,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    NO_ATTACK_NEXT_TURN,
    NO_RETREAT,
    NOT_AGAIN_NEXT_TURN,
    brace,
    guard,
    retreats_freely,
    strikes_back,
)
from valuebench.games.ptcg.cards.idioms.piles import discard_from_hand, search_for_any, shuffle_in
from valuebench.games.ptcg.cards.kinds import (
    ACE_SPEC,
    BASIC,
    ENERGY,
    EVOLUTION,
    POKEMON,
    SPECIAL_ENERGY,
    STAGE_2,
    TOOL,
    basic_energy,
    named,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import choose, choose_attack, select
from valuebench.games.ptcg.cards.language.control import flip_until_tails, if_you_do, on_heads, when, you_may
from valuebench.games.ptcg.cards.language.effects import MY_NEXT_TURN, THEIR_NEXT_TURN, Passive
from valuebench.games.ptcg.cards.language.energy import (
    attach_each_chosen,
    attach_freely,
    attach_to_one,
    pay_energy,
)
from valuebench.games.ptcg.cards.language.piles import (
    draw,
    look_at_top,
    mill,
    move,
    move_to_bottom_shuffled,
    search,
    search_to_bench,
    shuffle,
)
from valuebench.games.ptcg.cards.language.pokemon import (
    afflict,
    damage,
    during,
    heal,
    more,
    place_counters,
    snipe,
)
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Measure, Test
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import Ailment, Area, Context, Energy

CARDS = (
    pokemon(
        84,
        "Scizor ex",
        attack("Steel Wing", brace(50)),
        attack(
            "Cross Breaker", discard_for_damage(THIS.energy(provides=Energy.METAL), 2, 120 * count(CHOSEN))
        ),
    ),
    pokemon(85, "Beldum", attack("Iron Tackle", recoil(10))),
    pokemon(
        86,
        "Metang",
        ability(
            "Metal Maker",
            look_at_top(4),
            attach_freely(LOOKING.of(basic_energy(Energy.METAL)), IN_PLAY, most=4, least=0),
            move_to_bottom_shuffled(LOOKING),
        ),
    ),
    pokemon(
        118,
        "Heatran",
        standing("Incandescent Body", strikes_back(afflict(Ailment.BURNED, ATTACKER))),
        attack(
            "Steel Burst",
            select(THIS.energy(provides=Energy.METAL)),
            damage(50 * count(CHOSEN)),
            move(CHOSEN, Area.DISCARD),
        ),
    ),
    pokemon(
        142,
        "Genesect",
        standing(
            "ACE Nullifier",
            Passive(Aspect.CANNOT_PLAY, their(PLAYER), against=ACE_SPEC, when=there_is(THIS.tools())),
        ),
    ),
    pokemon(143, "Varoom", attack("Rigidify", brace(30))),
    pokemon(165, "Klink", attack("Allure", draw(1))),
    pokemon(166, "Klang", attack("Iron Tackle", recoil(20))),
    pokemon(
        167,
        "Klinklang",
        Ability(
            "Emergency Rotation",
            traits=Trait.GOES_TO_BENCH,
            playable_if=(BENCH_ROOM > 0) & there_is(their(IN_PLAY).of(STAGE_2)),
        ),
        attack("Hyper Ray", DISCARD_ALL_ENERGY),
    ),
    pokemon(168, "Meltan", attack("Knickknack Carrying", search(TOOL))),
    pokemon(169, "Duraludon", attack("Raging Hammer", damage(80 + 10 * counters_on(THIS)))),
    pokemon(
        170,
        "Archaludon",
        standing("Metal Bridge", retreats_freely(IN_PLAY.powered_by(Energy.METAL))),
        attack("Iron Blaster", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        190,
        "Archaludon ex",
        on_evolving(
            "Assemble Alloy",
            attach_freely(DISCARD.of(basic_energy(Energy.METAL)), IN_PLAY.of(typed(Energy.METAL)), most=2),
        ),
        attack("Metal Defender", guard(Passive(Aspect.NO_WEAKNESS))),
    ),
    pokemon(
        191,
        "Gholdengo",
        attack("Strike It Rich", more_if(has_just_evolved_from("Gimmighoul"), 90)),
        attack("Surf Back", you_may(shuffle_in(THIS))),
    ),
    pokemon(192, "Iron Crown", attack("Deleting Slash", more_if(count(their(BENCH)) >= 3, 80))),
    pokemon(294, "N's Klink", attack("Double Spin", for_each_heads(10, coins=2))),
    pokemon(295, "N's Klang", attack("Spinning Gears", CONFUSE)),
    pokemon(296, "N's Klinklang", attack("Triple Smash", for_each_heads(120, coins=3))),
    pokemon(
        297,
        "Magearna",
        standing(
            "Auto Heal",
            Passive(Aspect.ON_ATTACH, IN_PLAY, against=ENERGY, when=IS_ACTIVE, effect=heal(90, EACH)),
        ),
        attack("Spike Draw", draw(2)),
    ),
    pokemon(
        298,
        "Hop's Corviknight",
        attack("Shoot Through", snipe(50, their(BENCH))),
        attack("Steel Wing", brace(60)),
    ),
    pokemon(
        299,
        "Hop's Zacian ex",
        attack("Insta-Strike", snipe(30, their(BENCH))),
        attack("Brave Slash", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        336,
        "Zacian ex",
        attack("Steel Armament", search_and_attach_to_one(basic_energy(Energy.METAL), THIS)),
        attack("Slashing Strike", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        465,
        "Forretress",
        attack("Iron Shake-Up", move_energy_freely(IN_PLAY.energy(provides=Energy.METAL))),
        attack("Hurricane of Needles", for_each_heads(80, coins=4)),
    ),
    pokemon(
        466,
        "Skarmory",
        attack(
            "Roost", heal(50), during(MY_NEXT_TURN, Passive(Aspect.CANNOT_RETREAT), on=THIS), only_if=ALWAYS
        ),
    ),
    pokemon(
        467,
        "Zamazenta",
        attack(
            "Strong Bash", guard(strikes_back(place_counters(total(Measure.TENS_HIT, EACH), ATTACKER), THIS))
        ),
    ),
    pokemon(543, "Escavalier", attack("Wild Lances", recoil(30))),
    pokemon(544, "Pawniard", attack("Corner", NO_RETREAT)),
    pokemon(545, "Bisharp", attack("Finishing Blow", more_if(there_is(DEFENDER.that(Test.DAMAGED)), 60))),
    pokemon(
        546,
        "Cobalion",
        attack("Righteous Edge", strip(DEFENDER.energy(SPECIAL_ENERGY))),
        attack("Metal Arms", more_if(there_is(THIS.tools()), 40)),
    ),
    pokemon(
        547,
        "Genesect ex",
        ability("Metallic Signal", search(EVOLUTION & typed(Energy.METAL), up_to=2)),
        attack("Protect Charge", brace(30)),
    ),
    pokemon(620, "Ferrothorn", attack("Power Whip", snipe(20 * units(THIS.energy()), their(IN_PLAY)))),
    pokemon(621, "Klink", attack("Hard Gears", brace(10))),
    pokemon(622, "Klang", attack("Hard Gears", brace(20))),
    pokemon(
        623,
        "Klinklang",
        standing(
            "Gear Coating",
            Passive(Aspect.DAMAGE_TAKEN, IN_PLAY.powered_by(Energy.METAL), -20, from_anyone=True),
        ),
    ),
    pokemon(624, "Durant", attack("Bite Together", more_if(is_benched("Durant"), 20))),
    pokemon(638, "Steven's Skarmory", attack("Sonic Double", snipe(50, their(IN_PLAY), 2))),
    pokemon(640, "Steven's Metang", attack("Metal Slash", NO_ATTACK_NEXT_TURN)),
    pokemon(
        641,
        "Steven's Metagross ex",
        ability(
            "X-Boot",
            choose(DECK.of(basic_energy(Energy.PSYCHIC) | basic_energy(Energy.METAL)), Context.ATTACH_TO),
            if_you_do(
                choose(
                    DECK.of(basic_energy(Energy.PSYCHIC) | basic_energy(Energy.METAL)).but_not(
                        Test.TYPE_OF_CHOSEN
                    ),
                    Context.ATTACH_TO,
                    flags=Flag.ADDS,
                )
            ),
            attach_each_chosen(IN_PLAY.of(typed(Energy.PSYCHIC, Energy.METAL)), Flag.SHOWS_DECK),
            shuffle(),
        ),
    ),
    pokemon(694, "Steelix", attack("Welcoming Tail", more_if(equal(count(PRIZE_CARDS), 6), 200))),
    pokemon(
        695,
        "Mega Mawile ex",
        attack("Gobble Down", damage(80 * PRIZES_TAKEN)),
        attack("Huge Bite", when(there_is(DEFENDER.that(Test.DAMAGED)), damage(30), otherwise=damage())),
    ),
    pokemon(696, "Dialga", attack("Chrono Burst", may_instead(shuffle_in(THIS.energy()), more(80)))),
    pokemon(
        698,
        "Tinkatuff",
        on_evolving("Haphazard Hammer", on_heads(pay_energy(1, DEFENDER.energy())).needing(ALWAYS)),
    ),
    pokemon(699, "Tinkaton", attack("Windup Swing", more(-60 * units(DEFENDER.energy())))),
    pokemon(
        700,
        "Gholdengo",
        attack(
            "All-You-Can-Grab",
            flip_until_tails(),
            when(HEADS > 0, search_for_any(HEADS, least=0)),
            only_if=there_is(DECK),
        ),
    ),
    pokemon(
        835,
        "Empoleon ex",
        standing("Emperor's Stance", Passive(Aspect.BLOCKS_EFFECTS)),
        attack("Iron Feathers", brace(60)),
    ),
    pokemon(836, "Bronzor", attack("Iron Defense", on_heads(guard(Passive(Aspect.BLOCKS_DAMAGE))))),
    pokemon(
        837,
        "Bronzong",
        attack("Triple Draw", draw(3)),
        attack("Tool Drop", damage(40 * count(both(IN_PLAY).tools()))),
    ),
    pokemon(838, "Togedemaru", attack("Find a Friend", search(POKEMON))),
    pokemon(839, "Duraludon", attack("Hyper Beam", strip())),
    pokemon(840, "Archaludon", attack("Coated Attack", guard(Passive(Aspect.BLOCKS_DAMAGE, against=BASIC)))),
    pokemon(899, "Pawniard", attack("Push Down", PUSH_BACK)),
    pokemon(900, "Bisharp", attack("Rapid Draw", draw(2))),
    pokemon(
        901,
        "Kingambit",
        standing("Supreme Overlord", Passive(Aspect.BONUS_DAMAGE, amount=30 * THEIR_PRIZES_TAKEN)),
        attack("Double-Edged Slash", recoil(50)),
    ),
    pokemon(987, "Mawile", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(
        988,
        "Registeel ex",
        attack("Regi Charge", attach_to_one(DISCARD.of(basic_energy(Energy.METAL)), THIS, most=2, least=0)),
        attack("Protecting Steel", brace(50)),
    ),
    pokemon(989, "Bronzor", attack("Shield Attack", more_on_heads(20))),
    pokemon(
        990,
        "Togedemaru ex",
        attack("Stun Needle", on_heads(PARALYZE)),
        attack(
            "Spiky Rolling",
            more_if(has_used("Spiky Rolling") & there_is(LAST_ATTACKER.that(Test.IS_THIS)), 80),
        ),
    ),
    pokemon(992, "Duraludon", attack("Duralubeam", discard_energy(2))),
    pokemon(
        993,
        "Orthworm ex",
        standing(
            "Pummeling Payback",
            strikes_back(place_counters(2 * units(THIS.energy(provides=Energy.METAL)), ATTACKER), THIS),
        ),
        attack("Rock Tomb", NO_RETREAT),
    ),
    pokemon(
        1064,
        "Mega Skarmory ex",
        attack("Sonic Ripper", shuffle_in(THIS.energy()), snipe(220, their(IN_PLAY))),
    ),
    pokemon(
        1066,
        "Doublade",
        attack(
            "Weaponized Swords",
            choose(
                HAND.of(named("Honedge", "Doublade", "Aegislash")),
                Context.LOOK,
                UNLIMITED,
                least=0,
                flags=Flag.ALWAYS_COUNTS,
            ),
            move(CHOSEN, Area.LOOKING, Flag.REVEAL),
            move(CHOSEN, Area.HAND, Flag.REVEAL),
            damage(60 * count(CHOSEN)),
        ),
    ),
    pokemon(1067, "Aegislash", attack("Metal Slash", NO_ATTACK_NEXT_TURN)),
    pokemon(
        1068,
        "Klefki",
        attack(
            "Memory Lock",
            choose_attack(DEFENDER, Context.DISABLE_ATTACK, flags=Flag.UNLESS_SHIELDED),
            if_you_do(
                during(THEIR_NEXT_TURN, Passive(Aspect.CANNOT_ATTACK), on=DEFENDER, flags=Flag.THIS_ATTACK)
            ),
        ),
    ),
    pokemon(1330, "Metang", attack("Guard Press", brace(30))),
    pokemon(
        1331,
        "Metagross",
        attack("Bounce Back", PUSH_BACK),
        attack(
            "Metallic Hammer",
            may_instead(discard_energy_for(3, more(150), provides=Energy.METAL).needing(ALWAYS)),
        ),
    ),
    pokemon(
        1333,
        "Ferrothorn",
        standing("Startling Drop", Passive(Aspect.ON_MILLED, effect=mill(8, their(DECK)))),
        attack("Special Whip", more_if(there_is(THIS.energy(SPECIAL_ENERGY)), 70)),
    ),
    pokemon(
        1334,
        "Cobalion ex",
        on_stepping(
            "Metal Road",
            Aspect.ON_STEP_UP,
            move_any_energy(OTHERS.energy(provides=Energy.METAL), THIS, least=1).needing(ALWAYS),
        ),
        attack("Power Tackle", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        1401,
        "Skarmory",
        attack("Steel Cutter", discard_from_hand(basic_energy(Energy.METAL), 2), damage(40 * count(CHOSEN))),
    ),
    pokemon(1402, "Shieldon", attack("Smithereen Smash", strip())),
    pokemon(
        1403,
        "Bastiodon",
        standing(
            "Ancient Bulwark",
            Passive(Aspect.BLOCKS_DAMAGE, IN_PLAY, when=IS_BENCHED & (units(DEFENDER.energy()) <= 2)),
        ),
    ),
    pokemon(1404, "Bronzor", attack("Mirror Attack", more_against(typed(Energy.METAL), 30))),
    pokemon(
        1405,
        "Bronzong",
        attack("Metal Block", guard(Passive(Aspect.DAMAGE_TAKEN, amount=-100, against=EVOLUTION))),
    ),
    pokemon(
        1406,
        "Mega Excadrill ex",
        attack("Undermine", mill(2, their(DECK))),
        attack("Maximum Drilling", more_if(has_extra_energy(2), 130)),
    ),
)
