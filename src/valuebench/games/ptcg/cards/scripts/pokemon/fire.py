"""Fire Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, pokemon, standing
from valuebench.games.ptcg.cards.expressions import (
    AT_SEAT_0,
    ATTACKER,
    BENCH,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    HAND,
    IN_PLAY,
    LOOKING,
    MEMO,
    STADIUM,
    THEIR_PRIZES_TAKEN,
    THIS,
    UNLIMITED,
    both,
    count,
    counters_on,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    IS_ACTIVE,
    SAFE_FROM_ABILITIES,
    has_mega,
    is_not_all_in_view,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    DISCARD_ALL_ENERGY,
    discard_attached,
    discard_energy,
    discard_energy_for,
    discard_for_damage,
    move_energy,
    search_and_attach,
    strip_for_each_heads,
)
from valuebench.games.ptcg.cards.idioms.hits import (
    BURN,
    CONFUSE,
    PARALYZE,
    POISON,
    SWITCH_THIS,
    can_catch,
    damage_if,
    for_each_heads,
    lift_all_counters,
    more_against,
    more_if,
    more_on_heads,
    recoil,
)
from valuebench.games.ptcg.cards.idioms.passives import (
    NO_ATTACK_NEXT_TURN,
    NOT_AGAIN_NEXT_TURN,
    brace,
    cheers,
    forbid,
    guard,
    retreats_freely,
    strikes_back,
    weaken,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    DISCARD_STADIUM,
    MAY_DISCARD_TOP_CARD,
    discard_at_random,
    each_draws,
    in_order,
    revive,
    search_for_any,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    BASIC_ENERGY,
    ENERGY,
    EVOLUTION,
    EX,
    POKEMON,
    STADIUM_CARD,
    SUPPORTER,
    TERA,
    basic_energy,
    named,
    owned_by,
    typed,
    with_attack,
)
from valuebench.games.ptcg.cards.language.choices import copy_card
from valuebench.games.ptcg.cards.language.control import (
    flip,
    if_able,
    on_heads,
    refresh,
    remember,
    steps,
    when,
)
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach_freely, attach_one, attach_to_one, pay_energy
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    draw,
    draw_until,
    look_at_top,
    mill,
    move,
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
from valuebench.games.ptcg.interpreter.opcodes import FOR_GOOD, Aspect, Flag, Test
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import Ailment, Area, Energy

CARDS = (
    pokemon(
        30,
        "Magcargo ex",
        attack("Hot Magma", BURN),
        attack(
            "Ground Burn",
            in_order(
                AT_SEAT_0,
                *(
                    steps(mill(1, deck), remember(MEMO + count(CHOSEN.of(ENERGY))))
                    for deck in (DECK, their(DECK))
                ),
            ),
            more(140 * MEMO),
        ),
    ),
    pokemon(
        31,
        "Chi-Yu",
        attack("Allure", draw(2)),
        attack("Ground Melter", more_if(there_is(STADIUM), 60), DISCARD_STADIUM),
    ),
    pokemon(
        46,
        "Gouging Fire ex",
        attack(
            "Blaze Blitz", during(FOR_GOOD, Passive(Aspect.CANNOT_ATTACK), on=THIS, flags=Flag.THIS_ATTACK)
        ),
    ),
    pokemon(76, "Slugma", attack("Roasting Heat", more_if(there_is(DEFENDER.that(Test.BURNED)), 40))),
    pokemon(77, "Litten", attack("Fake Out", on_heads(PARALYZE))),
    pokemon(78, "Torracat", attack("Flare Strike", NOT_AGAIN_NEXT_TURN)),
    pokemon(
        79,
        "Incineroar ex",
        standing(
            "Hustle Play",
            Passive(Aspect.ATTACK_COST, amount=-1 * count(their(BENCH).of(~SAFE_FROM_ABILITIES))),
        ),
        attack("Blaze Blast", BURN),
    ),
    pokemon(97, "Litwick", attack("Call for Family", search_to_bench(BASIC, 1))),
    pokemon(
        98,
        "Chandelure",
        ability("Alluring Light", each_draws(1, 1)),
        attack("Mind Ruler", damage(30 * count(their(HAND)))),
    ),
    pokemon(
        99,
        "Hearthflame Mask Ogerpon ex",
        attack("Wrathful Hearth", damage(20 * counters_on(THIS))),
        attack(
            "Dynamic Blaze",
            when(there_is(DEFENDER.of(EVOLUTION)), more(140), DISCARD_ALL_ENERGY, otherwise=damage()),
        ),
    ),
    pokemon(151, "Scorbunny", attack("Quick Attack", more_on_heads(10))),
    pokemon(
        153,
        "Cinderace ex",
        attack("Flare Strike", NOT_AGAIN_NEXT_TURN),
        attack("Garnet Volley", snipe(180, their(IN_PLAY))),
    ),
    pokemon(202, "Victini", standing("Victory Cheer", cheers(EVOLUTION & typed(Energy.FIRE), 10))),
    pokemon(
        203,
        "Skeledirge",
        standing("Unaware", Passive(Aspect.BLOCKS_EFFECTS)),
        attack("Torcherto", more(20 * count(both(BENCH)))),
    ),
    pokemon(204, "Charcadet", attack("Flamethrower", discard_energy(1))),
    pokemon(
        205, "Scovillain ex", standing("Double Type"), attack("Spicy Rage", more(70 * counters_on(THIS)))
    ),
    pokemon(
        239,
        "Flareon ex",
        attack(
            "Burning Charge",
            attach_to_one(DECK.of(BASIC_ENERGY), IN_PLAY, most=2, flags=Flag.SHOWS_DECK),
            when(
                there_is(CHOSEN) | ~there_is(DECK), shuffle(), otherwise=shuffle(flags=Flag.KEEPS_DECK_OPEN)
            ),
        ),
        attack("Carnelian", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        256,
        "Magmortar",
        standing("Magma Surge", Passive(Aspect.BURN, DEFENDER, 3)),
        attack("Searing Flame", on_heads(BURN)),
    ),
    pokemon(
        258,
        "N's Darmanitan",
        attack("Back Draft", damage(30 * count(their(DISCARD).of(BASIC_ENERGY)))),
        attack("Flamebody Cannon", snipe(90, their(BENCH)), DISCARD_ALL_ENERGY),
    ),
    pokemon(
        259,
        "Volcanion ex",
        ability("Scalding Steam", BURN, only_if=IS_ACTIVE & can_catch(Ailment.BURNED)),
        attack("Scorching Cyclone", move_energy(1, THIS.energy(), BENCH)),
    ),
    pokemon(318, "Ho-Oh", attack("Shining Blaze", more_if(there_is(BENCH.of(TERA)), 100))),
    pokemon(
        320,
        "Ceruledge ex",
        attack("Abyssal Flames", more(20 * count(DISCARD.of(ENERGY)))),
        attack("Raging Amethyst", DISCARD_ALL_ENERGY),
    ),
    pokemon(
        326,
        "Blaziken ex",
        ability("Seething Spirit", attach_one(DISCARD.of(BASIC_ENERGY), IN_PLAY)),
        attack("Smolder-sault", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(350, "Ponyta", attack("Double Headbutt", for_each_heads(10, coins=2))),
    pokemon(351, "Rapidash", ability("Hurried Gait", draw(1))),
    pokemon(352, "Ethan's Cyndaquil", attack("Ember", discard_energy(1))),
    pokemon(
        353,
        "Ethan's Quilava",
        ability(
            "Bonded by the Journey",
            search(named("Ethan's Adventure")),
            only_if=is_not_all_in_view("Ethan's Adventure"),
        ),
    ),
    pokemon(
        354,
        "Ethan's Typhlosion",
        attack("Buddy Blast", more(60 * count(DISCARD.of(named("Ethan's Adventure"))))),
    ),
    pokemon(
        356,
        "Ethan's Magcargo",
        standing("Melt Away", retreats_freely(THIS.but_not(Test.HAS_ENERGY))),
        attack("Lava Burst", discard_for_damage(THIS.energy(provides=Energy.FIRE), 5, 70 * count(CHOSEN))),
    ),
    pokemon(
        357,
        "Ethan's Ho-Oh ex",
        ability(
            "Golden Flame",
            attach_to_one(HAND.of(basic_energy(Energy.FIRE)), BENCH.of(owned_by("Ethan")), most=2).needing(
                there_is(HAND.of(basic_energy(Energy.FIRE)))
            ),
        ),
        attack("Shining Feathers", heal(50, IN_PLAY)),
    ),
    pokemon(
        358,
        "Hearthflame Mask Ogerpon",
        attack("Fire Kagura", search_and_attach(basic_energy(Energy.FIRE), IN_PLAY)),
        attack("Searing Flame", BURN),
    ),
    pokemon(406, "Arcanine", attack("Punishing Fang", more_against(typed(Energy.DARKNESS), 100))),
    pokemon(
        407,
        "Team Rocket's Moltres ex",
        attack("Flame Screen", brace(50)),
        attack(
            "Evil Incineration",
            discard_attached(THIS.energy(named("Team Rocket's Energy"))),
            move(DEFENDER, Area.DISCARD),
        ),
    ),
    pokemon(
        409,
        "Team Rocket's Houndoom",
        attack("Cruel Coal", BURN, CONFUSE),
        attack("Scorching Fire", discard_energy(1)),
    ),
    pokemon(410, "Torchic", attack("Collect", draw(1))),
    pokemon(411, "Combusken", attack("Double Kick", for_each_heads(40, coins=2))),
    pokemon(
        412,
        "Blaziken",
        attack("Inferno Kick Flurry", discard_energy_for(2, damage(), snipe(120, their(BENCH)))),
    ),
    pokemon(
        413, "Heat Rotom", attack("Singe", BURN), attack("Gadget Show", damage(30 * count(IN_PLAY.tools())))
    ),
    pokemon(490, "Victini", attack("V-Force", damage_if(count(BENCH) > 4))),
    pokemon(492, "Darmanitan", attack("Searing Flame", BURN), attack("Smashing Headbutt", discard_energy(2))),
    pokemon(493, "Litwick", attack("Brighten and Burn", MAY_DISCARD_TOP_CARD)),
    pokemon(494, "Lampent", attack("Fire Blast", discard_energy(1))),
    pokemon(
        495,
        "Chandelure",
        attack("Incendiary Pillar", more_if(count(DISCARD.of(basic_energy(Energy.FIRE))) >= 10, 100)),
        attack("Burn It All Up", DISCARD_ALL_ENERGY),
    ),
    pokemon(496, "Larvesta", attack("Peck Off", move(DEFENDER.tools(), Area.DISCARD), refresh(), damage())),
    pokemon(
        497,
        "Volcarona",
        ability(
            "Torrid Scales",
            BURN,
            cost=discard(1, HAND.of(basic_energy(Energy.FIRE))),
            only_if=can_catch(Ailment.BURNED),
        ),
    ),
    pokemon(
        569,
        "Emboar",
        ability("Inferno Fandango", attach_one(HAND.of(basic_energy(Energy.FIRE)), IN_PLAY), repeats=True),
    ),
    pokemon(570, "Pansear", attack("Collect", draw(1))),
    pokemon(
        572,
        "Heatmor",
        attack("Licking Catch", search(typed(Energy.FIRE) | basic_energy(Energy.FIRE), up_to=3)),
    ),
    pokemon(573, "Reshiram ex", attack("Blazing Burst", more(50 * THEIR_PRIZES_TAKEN), discard_energy(1))),
    pokemon(660, "Ninetales", attack("Supernatural Shapeshifter", mill(1), copy_card(CHOSEN.of(SUPPORTER)))),
    pokemon(661, "Numel", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(
        662,
        "Mega Camerupt ex",
        attack("Roasting Heat", more_if(there_is(DEFENDER.that(Test.BURNED)), 160)),
        attack("Volcanic Meteor", discard_energy(2)),
    ),
    pokemon(
        663,
        "Volcanion",
        attack("Singe", BURN),
        attack("Backfire", pay_energy(2, THIS.energy(provides=Energy.FIRE), Area.HAND, Flag.NEW_ONLY)),
    ),
    pokemon(664, "Scorbunny", attack("Wild Kick", on_heads(damage()))),
    pokemon(665, "Raboot", attack("Jumping Kick", snipe(40, their(IN_PLAY)))),
    pokemon(
        666,
        "Cinderace",
        standing("Explosiveness", traits=Trait.STARTS_ACTIVE),
        attack(
            "Turbo Flare",
            if_able(
                attach_freely(DECK.of(BASIC_ENERGY), BENCH, most=3, flags=Flag.SHOWS_DECK).needing(
                    there_is(DECK)
                ),
                shuffle(),
            ),
        ),
    ),
    pokemon(
        716,
        "Pyroar",
        standing("Intimidating Fang", Passive(Aspect.DAMAGE_DONE, DEFENDER, -30, when=IS_ACTIVE)),
        attack("Searing Flame", BURN),
    ),
    pokemon(718, "Centiskorch", attack("Coiling Crush", flip(2), strip_for_each_heads())),
    pokemon(
        719,
        "Chi-Yu",
        attack("Scorching Earth", if_able(move(their(STADIUM), Area.DISCARD), forbid(STADIUM_CARD))),
    ),
    pokemon(788, "Charmander", standing("Agile", retreats_freely(THIS.but_not(Test.HAS_ENERGY)))),
    pokemon(
        790,
        "Mega Charizard X ex",
        attack(
            "Inferno X",
            discard_for_damage(IN_PLAY.energy(provides=Energy.FIRE), UNLIMITED, 90 * count(CHOSEN)),
        ),
    ),
    pokemon(791, "Moltres", attack("Fighting Wings", more_against(EX, 90))),
    pokemon(792, "Darumaka", attack("Blaze Ball", more(20 * units(THIS.energy(provides=Energy.FIRE))))),
    pokemon(793, "Darmanitan", attack("Blaze Ball", more(40 * units(THIS.energy(provides=Energy.FIRE))))),
    pokemon(794, "Reshiram", attack("Burning Flare", recoil(60))),
    pokemon(
        795,
        "Oricorio ex",
        ability(
            "Excited Turbo",
            attach_one(HAND.of(basic_energy(Energy.FIRE)), BENCH.of(typed(Energy.FIRE))),
            only_if=has_mega(Energy.FIRE),
            repeats=True,
        ),
    ),
    pokemon(796, "Charcadet", attack("Gather Strength", search(BASIC_ENERGY, up_to=2))),
    pokemon(
        797,
        "Ceruledge",
        attack("Infernal Slash", if_able(discard(4, HAND.of(basic_energy(Energy.FIRE))), damage())),
    ),
    pokemon(
        855, "Entei", attack("Flare Fall", more_if(units(IN_PLAY.energy(provides=Energy.FIRE)) >= 4, 90))
    ),
    pokemon(856, "Numel", standing("Incandescent Body", strikes_back(afflict(Ailment.BURNED, ATTACKER)))),
    pokemon(
        857,
        "Camerupt",
        attack("Roasting Burn", damage_if(there_is(DEFENDER.that(Test.BURNED)))),
        attack("Power Stomp", discard_energy(2)),
    ),
    pokemon(
        928, "Mega Charizard Y ex", attack("Explosion Y", discard_energy_for(3, snipe(280, their(IN_PLAY))))
    ),
    pokemon(929, "Magmar", attack("Searing Flame", on_heads(BURN))),
    pokemon(931, "Pignite", attack("Super Singe", BURN)),
    pokemon(932, "Mega Emboar ex", attack("Crimson Blast", recoil(60))),
    pokemon(934, "Centiskorch", attack("Billowing Heat Wave", damage(30, to=BENCH))),
    pokemon(935, "Fuecoco", attack("Heat Burn", BURN)),
    pokemon(936, "Crocalor", attack("Heat Breath", more_on_heads(50))),
    pokemon(1024, "Talonflame", ability("Sky Hunt", on_heads(discard_at_random(1)))),
    pokemon(
        1026,
        "Salazzle ex",
        attack("Nasty Plot", search_for_any(2, least=0)),
        attack("Dire Nails", POISON, BURN, SWITCH_THIS),
    ),
    pokemon(
        1027,
        "Turtonator",
        standing("Shell Spikes", strikes_back(pay_energy(1, ATTACKER.energy()))),
        attack("Heat Breath", more_on_heads(80)),
    ),
    pokemon(1280, "Vulpix", attack("Singe", BURN)),
    pokemon(
        1281,
        "Ninetales",
        attack(
            "Nine-Tailed Transfer", lift_all_counters(BENCH), when(MEMO > 0, place_counters(MEMO, DEFENDER))
        ),
    ),
    pokemon(
        1282,
        "Ho-Oh",
        attack("Flames of Revival", revive(BASIC, 3)),
        attack("Bright Wing", discard_energy(1, Energy.FIRE)),
    ),
    pokemon(1283, "Fennekin", attack("Call for Family", search_to_bench(BASIC, 2))),
    pokemon(1284, "Braixen", attack("Flamethrower", discard_energy(1))),
    pokemon(
        1285,
        "Delphox",
        ability(
            "Flaring Magic",
            draw_until(7).needing(count(HAND) <= 7),
            cost=discard(1, HAND.of(basic_energy(Energy.FIRE))),
        ),
        attack("Energized Storm", damage(30 * units(both(IN_PLAY).energy()))),
    ),
    pokemon(
        1287,
        "Mega Pyroar ex",
        attack("Ferocious Bellow", weaken(50)),
        attack("Fiery Big Bang", more(-10 * counters_on(THIS))),
    ),
    pokemon(
        1350,
        "Heatran",
        attack("Singe", BURN),
        attack("Lava Wall", guard(Passive(Aspect.BLOCKS_DAMAGE, when=there_is(DEFENDER.that(Test.BURNED))))),
    ),
    pokemon(
        1351,
        "Sizzlipede",
        attack("Controlled Burn", mill(1, their(DECK))),
        attack(
            "Bug Out",
            look_at_top(7, flags=Flag.FROM_BOTTOM | Flag.REVEAL),
            remember(count(LOOKING.of(with_attack("Bug Out")))),
            move(LOOKING.of(POKEMON), Area.DECK, Flag.REVEAL),
            shuffle(),
            move(LOOKING, Area.DISCARD),
            damage(50 * MEMO),
        ),
    ),
    pokemon(
        1352,
        "Centiskorch",
        attack("Controlled Burn", mill(2, their(DECK))),
        attack("Heat Tackle", recoil(30)),
    ),
    pokemon(1353, "Charcadet", attack("Best Punch", on_heads(damage()))),
    pokemon(1354, "Armarouge", attack("Flame Legion", more(40 * count(BENCH.powered_by(Energy.FIRE))))),
)
