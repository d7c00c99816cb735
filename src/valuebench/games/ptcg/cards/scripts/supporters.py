"""Supporters."""

from dataclasses import replace

from valuebench.games.ptcg.cards.definitions import trainer
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    BENCH,
    BENCH_ROOM,
    CHOSEN,
    DECK,
    DISCARD,
    EACH,
    FALLEN,
    FIRST_TURN,
    HAND,
    HEADS,
    IN_ATTACK,
    IN_PLAY,
    LOOKING,
    MEMO,
    NUMBER,
    PLAYER,
    PRIZE_CARDS,
    SOURCE,
    TARGETS,
    UNLIMITED,
    both,
    count,
    equal,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    BEHIND_ON_PRIZES,
    LOST_A_POKEMON,
    has_all_in_play,
    with_hp_up_to,
)
from valuebench.games.ptcg.cards.idioms.energy import (
    attach_all_chosen,
    attach_to_each,
    search_and_attach_to_one,
)
from valuebench.games.ptcg.cards.idioms.hits import CONFUSE, heal_one
from valuebench.games.ptcg.cards.idioms.passives import (
    IS_IN_VIEW,
    bonus_this_turn,
    more_prizes_this_turn,
    untouchable,
)
from valuebench.games.ptcg.cards.idioms.piles import (
    each_draws,
    everyone_shuffles_hand_in,
    evolve_one_from_deck,
    search_for_any,
    search_to_top,
    see_their_hand,
    take_prize,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    BASIC_ENERGY,
    ENERGY,
    EVOLUTION,
    EX,
    ITEM,
    MEGA,
    POKEMON,
    ROCKET,
    RULE_BOX,
    SPECIAL_ENERGY,
    STADIUM_CARD,
    STAGE_1,
    STAGE_2,
    SUPPORTER,
    TERA,
    TRAINER,
    WITH_ABILITY,
    basic_energy,
    owned_by,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import choose, select
from valuebench.games.ptcg.cards.language.control import (
    ask,
    either,
    end_turn,
    flip,
    for_each,
    if_you_do,
    on_heads,
    remember,
    when,
)
from valuebench.games.ptcg.cards.language.effects import MY_TURN, THEIR_NEXT_TURN, Passive
from valuebench.games.ptcg.cards.language.energy import (
    attach_freely,
    attach_to_one,
    gather_energy,
    pay_energy,
)
from valuebench.games.ptcg.cards.language.piles import (
    discard,
    discard_down_to,
    discard_hand,
    draw,
    draw_until,
    look_at_top,
    move,
    move_to_bottom_shuffled,
    search,
    shuffle,
    shuffle_back_the_rest,
    shuffle_hand_in,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import afflict, during, gust, heal, promote, switch
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Flag, Measure, Test
from valuebench.games.ptcg.interpreter.tables import Trait
from valuebench.games.ptcg.rules.terms import Ailment, Area, Context, Energy

CARDS = (
    trainer(1181, "Billy & O'Nare", draw(2), when(count(HAND) >= 10, draw(2))),
    trainer(1182, "Boss's Orders", gust()),
    trainer(
        1183,
        "Perrin",
        take(HAND.of(POKEMON), Area.DECK, 2),
        if_you_do(take(DECK.of(POKEMON), Area.HAND, count(CHOSEN)), shuffle()),
    ),
    trainer(1184, "Lana's Aid", take(DISCARD.of(POKEMON & ~RULE_BOX | BASIC_ENERGY), Area.HAND, 3)),
    trainer(
        1185,
        "Explorer's Guidance",
        look_at_top(6),
        take(LOOKING, Area.HAND, 2, least=2, flags=0),
        move(LOOKING, Area.DISCARD),
    ),
    trainer(1186, "Eri", see_their_hand(take(their(LOOKING).of(ITEM), Area.DISCARD, 2))),
    trainer(
        1187, "Morty's Conviction", draw(count(their(BENCH))), cost=discard(1), only_if=there_is(their(BENCH))
    ),
    trainer(1188, "Ciphermaniac's Codebreaking", search_to_top(2)),
    trainer(1189, "Salvatore", evolve_one_from_deck(EVOLUTION & ~WITH_ABILITY)),
    trainer(1190, "Bianca's Devotion", heal_one(UNLIMITED, with_hp_up_to(30, IN_PLAY))),
    trainer(1191, "Kieran", either(switch(), bonus_this_turn(30, against=EX), about=SOURCE)),
    trainer(1192, "Carmine", discard_hand(), draw(5), traits=Trait.ON_FIRST_TURN),
    trainer(
        1193,
        "Hassel",
        look_at_top(8),
        take(LOOKING, Area.HAND, 3, flags=0),
        shuffle_back_the_rest(),
        only_if=LOST_A_POKEMON,
    ),
    trainer(1194, "Colress's Tenacity", search(STADIUM_CARD, ENERGY, flags=Flag.ALWAYS_COUNTS)),
    trainer(
        1195,
        "Janine's Secret Art",
        choose(IN_PLAY.of(typed(Energy.DARKNESS)), Context.ATTACH_FROM, 2, into=TARGETS),
        for_each(
            TARGETS,
            attach_to_each(DECK.of(basic_energy(Energy.DARKNESS))),
            if_you_do(remember(MEMO + count(EACH.that(Test.ACTIVE)))),
        ),
        shuffle(),
        when(MEMO > 0, afflict(Ailment.POISONED, ACTIVE)),
        only_if=there_is(DECK),
    ),
    trainer(1196, "Cassiopeia", search_for_any(2), only_if=count(HAND) + IN_ATTACK < 1),
    trainer(1197, "Xerosic's Machinations", discard_down_to(3, their(HAND))),
    trainer(
        1198,
        "Crispin",
        take(DECK.of(BASIC_ENERGY), Area.HAND),
        if_you_do(
            attach_freely(
                DECK.of(BASIC_ENERGY).but_not(Test.TYPE_OF_CHOSEN), IN_PLAY, most=1, flags=Flag.SHOWS_DECK
            )
        ),
        shuffle(),
    ),
    trainer(
        1199, "Lacey", shuffle_hand_in(), when(count(their(PRIZE_CARDS)) <= 3, draw(8), otherwise=draw(4))
    ),
    trainer(
        1200, "Kofu", take(HAND, Area.DECK_BOTTOM, 2, least=2, flags=0).needing(count(HAND) >= 2), draw(4)
    ),
    trainer(1201, "Briar", more_prizes_this_turn(1, TERA), only_if=equal(count(their(PRIZE_CARDS)), 2)),
    trainer(
        1202,
        "Drayton",
        look_at_top(7),
        take(LOOKING.of(POKEMON), Area.HAND, least=0),
        take(LOOKING.of(TRAINER), Area.HAND, least=0),
        shuffle_back_the_rest(),
    ),
    trainer(1203, "Surfer", switch(), draw_until(5)),
    trainer(1204, "Lisia's Appeal", promote(their(BENCH).of(BASIC)), if_you_do(CONFUSE)),
    trainer(1205, "Cyrano", search(EX, up_to=3)),
    trainer(
        1206,
        "Larry's Skill",
        discard_hand(),
        *(
            take(DECK.of(kind), Area.HAND, flags=Flag.REVEAL | Flag.ALWAYS_COUNTS)
            for kind in (POKEMON, SUPPORTER, BASIC_ENERGY)
        ),
        shuffle(),
    ),
    trainer(
        1207,
        "Amarys",
        draw(4),
        during(
            MY_TURN,
            Passive(
                Aspect.ON_TURN_END,
                PLAYER,
                effect=when((count(HAND) >= 5) & IS_IN_VIEW, discard_hand()),
            ),
            on=ACTIVE,
        ),
    ),
    trainer(
        1208,
        "Iris's Fighting Spirit",
        draw_until(6).needing(there_is(DECK) & (count(HAND) <= 6 + IN_ATTACK)),
        cost=discard(1),
    ),
    trainer(
        1209,
        "Ruffian",
        choose(their(IN_PLAY).where(Measure.TOOLS_AND_SPECIAL_ENERGY, 1), Context.DETACH_FROM, into=TARGETS),
        choose(
            TARGETS.tools(),
            Context.DISCARD_TOOL_CARD,
            about=TARGETS,
            flags=Flag.ALWAYS_COUNTS,
        ),
        move(CHOSEN, Area.DISCARD),
        choose(
            TARGETS.energy(SPECIAL_ENERGY), Context.DISCARD_ENERGY_CARD, least=1 - IN_ATTACK, about=TARGETS
        ),
        move(CHOSEN, Area.DISCARD),
    ),
    trainer(
        1210,
        "Brock's Scouting",
        take(DECK.of(POKEMON), Area.HAND),
        when(there_is(CHOSEN.of(BASIC)), take(DECK.of(BASIC), Area.HAND)),
        shuffle(),
    ),
    trainer(1211, "Black Belt's Training", bonus_this_turn(40, against=EX)),
    trainer(1212, "Cook", heal(70, ACTIVE)),
    trainer(1213, "Judge", everyone_shuffles_hand_in(), each_draws(4, 4)),
    trainer(1214, "Emcee's Hype", draw(2), when(count(their(PRIZE_CARDS)) <= 3, draw(2))),
    trainer(1215, "Ethan's Adventure", search(owned_by("Ethan") | basic_energy(Energy.FIRE), up_to=3)),
    trainer(
        1216,
        "Team Rocket's Ariana",
        when(there_is(IN_PLAY.of(~ROCKET)), draw_until(5), otherwise=draw_until(8)),
        only_if=draw_until(5).needs | ~there_is(IN_PLAY.of(~ROCKET)) & draw_until(8).needs,
    ),
    trainer(
        1217,
        "Team Rocket's Archer",
        everyone_shuffles_hand_in(),
        each_draws(5, 3),
        only_if=there_is(FALLEN.of(ROCKET)),
    ),
    trainer(1218, "Team Rocket's Giovanni", switch(ROCKET), gust()),
    trainer(1219, "Team Rocket's Petrel", search(TRAINER)),
    trainer(1220, "Team Rocket's Proton", search(BASIC & ROCKET, up_to=3), traits=Trait.ON_FIRST_TURN),
    trainer(
        1221,
        "N's Plan",
        gather_energy(
            units(BENCH.energy()).up_to(2), BENCH.energy(), least=1 - IN_ATTACK - count(CHOSEN).up_to(1)
        ),
        attach_all_chosen(ACTIVE),
    ),
    trainer(1222, "Fennel", heal(40, IN_PLAY)),
    trainer(
        1223, "Harlequin", everyone_shuffles_hand_in(), on_heads(each_draws(5, 3), otherwise=each_draws(3, 5))
    ),
    trainer(1224, "Cheren", draw(3)),
    trainer(
        1225,
        "Hilda",
        take(DECK.of(EVOLUTION), Area.HAND),
        take(DECK.of(ENERGY), Area.HAND, flags=Flag.REVEAL | Flag.ALWAYS_COUNTS),
        shuffle(),
    ),
    trainer(
        1226,
        "Lt. Surge's Bargain",
        ask(about=SOURCE, flags=Flag.THEIRS),
        when(NUMBER > 0, take_prize(), take_prize(their(PRIZE_CARDS)), otherwise=draw(4)),
    ),
    trainer(
        1227,
        "Lillie's Determination",
        shuffle_hand_in(),
        when(count(PRIZE_CARDS) >= 6, draw(8), otherwise=draw(6)),
    ),
    trainer(
        1228,
        "Acerola's Mischief",
        choose(IN_PLAY, Context.EFFECT_TARGET),
        *(
            during(THEIR_NEXT_TURN, replace(each, outlasts_switch=True), on=CHOSEN)
            for each in untouchable(against=EX)
        ),
        only_if=count(their(PRIZE_CARDS)) <= 2,
    ),
    trainer(
        1229,
        "Wally's Compassion",
        choose(IN_PLAY.of(MEGA).that(Test.DAMAGED), Context.HEAL),
        heal(UNLIMITED, CHOSEN),
        move(CHOSEN.energy(), Area.HAND),
    ),
    trainer(
        1230,
        "Grimsley's Move",
        look_at_top(7),
        take(LOOKING.of(typed(Energy.DARKNESS)), Area.BENCH, least=0),
        move_to_bottom_shuffled(LOOKING),
        only_if=~FIRST_TURN & (BENCH_ROOM > 0),
    ),
    trainer(1231, "Dawn", search(BASIC, STAGE_1, STAGE_2)),
    trainer(1232, "Firebreather", search(basic_energy(Energy.FIRE), up_to=7)),
    trainer(1233, "Canari", search(typed(Energy.LIGHTNING), up_to=4), cost=discard(1)),
    trainer(
        1234,
        "Anthea & Concordia",
        more_prizes_this_turn(3, owned_by("N")),
        only_if=has_all_in_play(
            "N's Darmanitan", "N's Zoroark ex", "N's Vanilluxe", "N's Klinklang", "N's Reshiram", "N's Zekrom"
        ),
    ),
    trainer(
        1235,
        "Waitress",
        look_at_top(6),
        attach_freely(LOOKING.of(BASIC_ENERGY), IN_PLAY, most=1, least=0),
        shuffle_back_the_rest(),
    ),
    trainer(1236, "Urbain", draw(3)),
    trainer(
        1237,
        "Lucian",
        move_to_bottom_shuffled(HAND).needing(there_is(both(HAND))),
        move_to_bottom_shuffled(their(HAND)),
        flip(),
        draw(3 + 3 * HEADS),
        flip(1, Flag.THEIRS),
        draw(3 + 3 * HEADS, into=their(HAND)),
    ),
    trainer(
        1238,
        "Tarragon",
        take(DISCARD.of(typed(Energy.FIGHTING) | basic_energy(Energy.FIGHTING)), Area.HAND, 4),
    ),
    trainer(
        1239,
        "Naveen",
        take(
            HAND, Area.DISCARD, UNLIMITED, least=count(HAND) - 4, flags=Flag.ALWAYS_COUNTS | Flag.KEEPS_LEAST
        ).needing(there_is(DECK)),
        draw_until(5),
    ),
    trainer(
        1240,
        "Rosa's Encouragement",
        attach_to_one(DISCARD.of(BASIC_ENERGY), IN_PLAY.of(STAGE_2), most=2),
        only_if=BEHIND_ON_PRIZES,
    ),
    trainer(1241, "Jacinthe", heal_one(150, IN_PLAY.of(typed(Energy.PSYCHIC)))),
    trainer(
        1421,
        "AZ's Tranquility",
        select(ACTIVE.of(EX), into=TARGETS).needing(there_is(BENCH)),
        switch(),
        heal(80, TARGETS),
    ),
    trainer(
        1422,
        "Philippe",
        attach_to_one(DISCARD.of(basic_energy(Energy.METAL)), IN_PLAY.of(typed(Energy.METAL)), most=2),
    ),
    trainer(
        1423,
        "Roxie's Performance",
        during(THEIR_NEXT_TURN, Passive(Aspect.CANNOT_RETREAT, their(IN_PLAY).that(Test.POISONED))),
    ),
    trainer(1424, "Emma", see_their_hand(), draw(count(their(HAND).of(POKEMON)))),
    trainer(
        1425, "Misty's Vitality", search_and_attach_to_one(basic_energy(Energy.WATER), IN_PLAY, 4), end_turn()
    ),
    trainer(
        1426, "Gladion's Final Battle", bonus_this_turn(80, IN_PLAY.of(~RULE_BOX)), only_if=~there_is(HAND)
    ),
    trainer(1427, "Rust Syndicate Grunt", pay_energy(1, their(IN_PLAY).energy()), only_if=LOST_A_POKEMON),
    trainer(1428, "Gwynn", take(HAND.of(POKEMON & ~RULE_BOX), Area.DISCARD, 2), draw(3 * count(CHOSEN))),
)
