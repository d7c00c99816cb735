"""Lightning Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, pokemon, standing
from valuebench.games.ptcg.cards.expressions import (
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
    LOOKING,
    MEMO,
    PLAYED,
    PRIZES_TAKEN,
    THEIR_PRIZES_TAKEN,
    THIS,
    both,
    count,
    counters_on,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    BEHIND_ON_PRIZES,
    EQUAL_HANDS,
    IS_ACTIVE,
    has_extra_energy,
    has_just_evolved_from,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    attach_all_chosen,
    discard_attached,
    discard_energy,
    discard_for_damage,
    move_energy,
    search_and_attach,
    search_and_attach_to_one,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    ANY_EFFECTS,
    CONFUSE,
    PARALYZE,
    SWITCH_THIS,
    damage_if,
    for_each_heads,
    may_instead,
    more_against,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    AT_ONCE,
    NO_ATTACK_NEXT_TURN,
    NO_RETREAT,
    NOT_AGAIN_NEXT_TURN,
    expose,
    forbid,
    guard,
    hinder,
    weaken,
    when_felled_in_front,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    MAY_DISCARD_TOP_CARD,
    discard_from_hand,
    see_their_hand,
    shuffle_in_at_random,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    BASIC_ENERGY,
    ENERGY,
    EVOLUTION,
    EX,
    FUTURE,
    ITEM,
    RULE_BOX,
    TOOL,
    basic_energy,
    name_has,
    named,
    owned_by,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import choose, select
from valuebench.games.ptcg.cards.language.control import (
    flip_until_tails,
    if_able,
    if_you_do,
    on_heads,
    refresh,
    remember,
    you_may,
)
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach_freely, attach_one, attach_to_one
from valuebench.games.ptcg.cards.language.piles import (
    discard_hand,
    draw,
    draw_until,
    move,
    search,
    search_to_bench,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import damage, heal, knock_out, more, place_counters, snipe
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Test
from valuebench.games.ptcg.rules.terms import Area, Context, Energy

CARDS = (
    pokemon(
        36,
        "Morpeko",
        ability("Snack Seek", MAY_DISCARD_TOP_CARD),
        attack("Pick and Stick", attach_freely(DISCARD.of(BASIC_ENERGY), IN_PLAY, most=2, least=0)),
    ),
    pokemon(
        37,
        "Iron Thorns ex",
        standing(
            "Initialization",
            Passive(Aspect.ABILITIES_MUTED, both(IN_PLAY).of(RULE_BOX & ~FUTURE), when=IS_ACTIVE),
        ),
        attack("Volt Cyclone", move_energy(1, THIS.energy(), BENCH)),
    ),
    pokemon(
        52,
        "Wugtrio ex",
        attack(
            "Tricolor Pump",
            discard_from_hand(ENERGY, 3),
            remember(count(CHOSEN)),
            snipe(60 * MEMO, their(IN_PLAY)),
            only_if=ALWAYS,
        ),
        attack("Numbing Hold", NO_RETREAT),
    ),
    pokemon(
        130,
        "Revavroom ex",
        attack("Accelerator Flash", more_if(there_is(THIS.that(Test.PROMOTED_THIS_TURN)), 120)),
        attack("Shattering Speed", move(THIS, Area.DISCARD)),
    ),
    pokemon(
        160,
        "Joltik",
        attack(
            "Jolting Charge",
            attach_freely(DECK.of(basic_energy(Energy.GRASS)), IN_PLAY, most=2, flags=Flag.SHOWS_DECK),
            search_and_attach(basic_energy(Energy.LIGHTNING), IN_PLAY, 2),
        ),
    ),
    pokemon(
        161,
        "Galvantula ex",
        attack("Charged Web", more_against(EX, 110)),
        attack("Fulgurite", DISCARD_ALL_ENERGY, forbid(ITEM)),
    ),
    pokemon(
        210,
        "Pikachu ex",
        standing("Resolute Heart", Passive(Aspect.ENDURES, from_anyone=True)),
        attack("Topaz Bolt", discard_energy(3)),
    ),
    pokemon(
        211,
        "Magneton",
        ability(
            "Overvolt Discharge",
            knock_out(THIS).needing(there_is(DISCARD.of(BASIC_ENERGY))),
            attach_freely(DISCARD.of(BASIC_ENERGY), IN_PLAY.of(typed(Energy.LIGHTNING)), most=3),
        ),
    ),
    pokemon(
        212,
        "Rotom",
        attack("Crushing Pulse", see_their_hand(), move(their(HAND).of(ITEM | TOOL), Area.DISCARD)),
        attack("Energy Short", damage(20 * units(DEFENDER.energy()))),
    ),
    pokemon(
        213,
        "Tapu Koko",
        attack("Summon Lightning", search(typed(Energy.LIGHTNING), up_to=2)),
        attack("Prize Count", more_if(BEHIND_ON_PRIZES, 90)),
    ),
    pokemon(
        244,
        "Jolteon ex",
        attack("Flashing Spear", discard_for_damage(BENCH.energy(BASIC_ENERGY), 2, 60 + 90 * count(CHOSEN))),
        attack("Dravite", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        265,
        "Iono's Voltorb",
        attack(
            "Voltaic Chain",
            damage(20 + 20 * units(IN_PLAY.of(owned_by("Iono")).energy(provides=Energy.LIGHTNING))),
        ),
    ),
    pokemon(266, "Iono's Electrode", attack("Thump-Thump Boom", recoil(100), on_heads(knock_out(DEFENDER)))),
    pokemon(
        267,
        "N's Joltik",
        attack(
            "Zapping Short", move(DEFENDER.tools(), Area.DISCARD), if_you_do(PARALYZE), refresh(), damage()
        ),
    ),
    pokemon(
        269,
        "Iono's Bellibolt ex",
        ability(
            "Electric Streamer",
            attach_to_one(HAND.of(basic_energy(Energy.LIGHTNING)), IN_PLAY.of(owned_by("Iono"))),
            repeats=True,
        ),
        attack("Thunderous Bolt", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(270, "Iono's Wattrel", attack("Quick Attack", more_on_heads(20))),
    pokemon(
        271,
        "Iono's Kilowattrel",
        ability(
            "Flashing Draw", draw_until(6), cost=discard_attached(THIS.energy(basic_energy(Energy.LIGHTNING)))
        ),
    ),
    pokemon(328, "Pikachu ex", attack("Thunder", recoil(30))),
    pokemon(329, "Tapu Koko ex", attack("Linked Lightning", more(20 * count(BENCH)))),
    pokemon(
        372,
        "Electivire ex",
        attack("Dual Bolt", snipe(50, their(IN_PLAY), 2)),
        attack("High-Voltage Press", more_if(has_extra_energy(2), 100)),
    ),
    pokemon(373, "Ethan's Pichu", attack("Zapping Draw", draw(1))),
    pokemon(375, "Manectric", attack("Flash Impact", snipe(40, BENCH))),
    pokemon(
        376,
        "Rotom",
        attack("Astonish", shuffle_in_at_random(1)),
        attack("Gadget Show", damage(30 * count(IN_PLAY.tools()))),
    ),
    pokemon(
        377,
        "Zeraora",
        attack("Thunder Raid", snipe(210, their(BENCH).of(EX)), DISCARD_ALL_ENERGY, only_if=ALWAYS),
    ),
    pokemon(
        425,
        "Team Rocket's Zapdos",
        attack("Jamming Wing", you_may(move_energy(1, DEFENDER.energy(), their(BENCH)))),
        attack("Wicked Thunder", more_if(there_is(THIS.energy(named("Team Rocket's Energy"))), 60)),
    ),
    pokemon(426, "Team Rocket's Mareep", attack("Procurement", search(ITEM))),
    pokemon(427, "Team Rocket's Flaaffy", attack("Thunder Shock", on_heads(PARALYZE))),
    pokemon(
        428,
        "Team Rocket's Ampharos",
        standing(
            "Darkest Impulse",
            Passive(Aspect.ON_EVOLVE, their(IN_PLAY), stacks=False, effect=place_counters(4, EACH)),
        ),
    ),
    pokemon(510, "Emolga", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(511, "Tynamo", attack("Hold Still", heal(10), only_if=ALWAYS)),
    pokemon(
        512, "Eelektrik", ability("Dynamotor", attach_one(DISCARD.of(basic_energy(Energy.LIGHTNING)), BENCH))
    ),
    pokemon(
        513,
        "Eelektross",
        attack("Thunder Fang", on_heads(PARALYZE)),
        attack("Buzz Flip", for_each_heads(100, coins=4)),
    ),
    pokemon(
        514,
        "Thundurus",
        attack("Charge", search_and_attach_to_one(basic_energy(Energy.LIGHTNING), THIS)),
        attack("Disaster Volt", discard_energy(1)),
    ),
    pokemon(515, "Zekrom ex", attack("Voltage Burst", more(50 * THEIR_PRIZES_TAKEN), recoil(30))),
    pokemon(585, "Zebstrika", attack("Electrobullet", snipe(30, their(BENCH)))),
    pokemon(586, "Joltik", attack("Surprise Attack", on_heads(damage()))),
    pokemon(
        587,
        "Galvantula",
        attack(
            "Discharge",
            select(THIS.energy(provides=Energy.LIGHTNING)),
            damage(50 * count(CHOSEN)),
            move(CHOSEN, Area.DISCARD),
        ),
    ),
    pokemon(588, "Stunfisk", attack("Muddy Bolt", more_if(there_is(THIS.powered_by(Energy.FIGHTING)), 20))),
    pokemon(733, "Magneton", attack("Thunder Shock", on_heads(PARALYZE))),
    pokemon(
        734,
        "Magnezone",
        attack("Upper Spark", more_if(has_just_evolved_from("Magneton"), 120)),
        attack("Flashing Bolt", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        735,
        "Raikou",
        attack("Electro Fall", more_if(units(IN_PLAY.energy(provides=Energy.LIGHTNING)) >= 4, 90)),
    ),
    pokemon(736, "Electrike", attack("Thunder Jolt", recoil(10))),
    pokemon(
        737,
        "Mega Manectric ex",
        attack("Flash Ray", guard(Passive(Aspect.BLOCKS_DAMAGE, against=BASIC))),
        attack("Riotous Blasting", may_instead(more(130), DISCARD_ALL_ENERGY)),
    ),
    pokemon(
        738,
        "Pachirisu",
        attack(
            "Electrified Incisors",
            hinder(Passive(Aspect.ON_ATTACH, against=ENERGY, effect=place_counters(8, EACH))),
        ),
    ),
    pokemon(739, "Helioptile", attack("Double Scratch", for_each_heads(10, coins=2))),
    pokemon(740, "Heliolisk", attack("Dazzle Blast", CONFUSE)),
    pokemon(
        806,
        "Rotom ex",
        standing("Multi Adapter", Passive(Aspect.MORE_TOOLS, IN_PLAY.of(name_has("Rotom")), stacks=False)),
        attack("Thunderbolt", DISCARD_ALL_ENERGY),
    ),
    pokemon(807, "Yamper", attack("Play Rough", more_on_heads(20))),
    pokemon(808, "Boltund", attack("Electric Run", more_on_heads(70))),
    pokemon(809, "Pawmi", attack("Growl", weaken(30))),
    pokemon(811, "Pawmot", attack("Voltaic Fist", you_may(recoil(60), PARALYZE))),
    pokemon(
        868,
        "Mega Eelektross ex",
        attack("Split Bomb", snipe(60, their(IN_PLAY), 2)),
        attack("Disaster Shock", you_may(discard_energy(2, Energy.LIGHTNING).needing(ALWAYS), PARALYZE)),
    ),
    pokemon(869, "Stunfisk", attack("Pouncing Trap", NO_RETREAT, expose(100))),
    pokemon(
        871,
        "Heliolisk",
        ability(
            "Frilled Generator",
            search_and_attach_to_one(basic_energy(Energy.LIGHTNING), THIS, 2),
            only_if=there_is(PLAYED.of(named("Canari"))),
        ),
        attack("Powerful Bolt", for_each_heads(70, coins=units(THIS.energy()))),
    ),
    pokemon(
        872,
        "Tapu Koko",
        attack("Fast Flight", discard_hand(), draw(5), always=AT_ONCE),
        attack("Thunder Blast", discard_energy(2)),
    ),
    pokemon(
        949,
        "Raichu",
        attack("Quick Blow", more_on_heads(50)),
        attack("Strong Volt", discard_energy(1, Energy.LIGHTNING)),
    ),
    pokemon(951, "Voltorb ex", attack("Hundred-Hitting Ball", flip_until_tails(), more(100 * HEADS))),
    pokemon(952, "Zapdos", attack("Follow-Up Bolt", more(10 * counters_on(DEFENDER)))),
    pokemon(
        953, "Zapdos", attack("Thunder Wave", on_heads(PARALYZE)), attack("Thunderbolt", DISCARD_ALL_ENERGY)
    ),
    pokemon(
        954,
        "Luxray ex",
        attack("Piercing Gaze", see_their_hand(take(their(LOOKING), Area.DISCARD))),
        attack("Volt Strike", DISCARD_ALL_ENERGY),
    ),
    pokemon(955, "Helioptile", attack("Collect", draw(1))),
    pokemon(956, "Zeraora", attack("Combat Thunder", more(20 * count(their(BENCH))))),
    pokemon(957, "Miraidon ex", attack("Hadron Spark", more_against(EX, 120))),
    pokemon(1035, "Shinx", attack("Double Scratch", for_each_heads(10, coins=2))),
    pokemon(
        1036,
        "Luxio",
        standing("Fighting Roar", Passive(Aspect.EVOLVES_AT_ONCE, when=there_is(DEFENDER.of(EX)))),
    ),
    pokemon(
        1037,
        "Luxray",
        attack("Incessant Onslaught", damage(70 * PRIZES_TAKEN)),
        attack("Strong Volt", discard_energy(2)),
    ),
    pokemon(
        1038,
        "Dedenne",
        attack(
            "Tail Generator",
            attach_freely(
                DISCARD.of(basic_energy(Energy.LIGHTNING)),
                IN_PLAY.of(typed(Energy.LIGHTNING)),
                most=units(their(IN_PLAY).energy()),
                least=0,
            ),
            only_if=there_is(their(IN_PLAY).energy()) & there_is(DISCARD.of(basic_energy(Energy.LIGHTNING))),
        ),
        attack("Thunder Shock", on_heads(PARALYZE)),
    ),
    pokemon(1299, "Mareep", attack("Thunder Wave", on_heads(PARALYZE))),
    pokemon(1300, "Flaaffy", attack("Disconnect", forbid(ITEM))),
    pokemon(
        1301,
        "Ampharos",
        standing("Synchro Pulse", Passive(Aspect.BONUS_DAMAGE, amount=80, when=EQUAL_HANDS)),
        attack("Flashing Bolt", NOT_AGAIN_NEXT_TURN),
    ),
    pokemon(
        1302,
        "Emolga",
        attack("Minor Errand-Running", search(BASIC_ENERGY, up_to=2)),
        attack("Sky Return", move(THIS, Area.HAND)),
    ),
    pokemon(1365, "Electrike", attack("Collect", draw(1))),
    pokemon(
        1366,
        "Manectric",
        attack("Flashing Barrier", guard(Passive(Aspect.BLOCKS_DAMAGE, against=EVOLUTION))),
        attack("Sonic Edge", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(
        1368,
        "Vikavolt",
        attack("Quick Dive", snipe(50, their(IN_PLAY))),
        attack("Giga Railgun", damage_if(there_is(THIS.energy(name_has("Voltaic"))))),
    ),
    pokemon(
        1369,
        "Mega Zeraora ex",
        attack("Thunderous Fist", damage(60 * units(THIS.energy(provides=Energy.LIGHTNING)))),
        attack("Zepto Turn", SWITCH_THIS),
    ),
    pokemon(
        1370,
        "Miraidon",
        standing(
            "Photon Cord",
            when_felled_in_front(
                if_able(
                    choose(
                        THIS.energy(basic_energy(Energy.LIGHTNING)), Context.SWITCH_ENERGY_CARD, 2
                    ).needing(there_is(BENCH.but_not(Test.IS_THIS))),
                    attach_all_chosen(BENCH.but_not(Test.IS_THIS)),
                )
            ),
        ),
        attack("Thunder", recoil(30)),
    ),
)
