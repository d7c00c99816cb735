"""Supporters."""

from valuebench.games.ptcg.cards.definitions import trainer
from valuebench.games.ptcg.cards.expressions import (
    CHOSEN,
    DECK,
    DISCARD,
    FALLEN,
    HAND,
    IN_PLAY,
    LOOKING,
    PRIZE_CARDS,
    TARGETS,
    UNLIMITED,
    count,
    their,
    there_is,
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
    STAGE_1,
    STAGE_2,
    TRAINER,
    WITH_ABILITY,
    typed,
)
from valuebench.games.ptcg.cards.language import (
    attach_freely,
    attach_to_one,
    choose,
    discard,
    discard_down_to,
    discard_hand,
    draw,
    draw_until,
    evolve,
    gust,
    heal,
    if_you_do,
    look_at_top,
    move,
    on_heads,
    search,
    shuffle,
    shuffle_back_the_rest,
    shuffle_hand_in,
    switch,
    take,
    when,
)
from valuebench.games.ptcg.cards.scripts.common import each_draws, everyone_shuffles_hand_in
from valuebench.games.ptcg.opcodes import Flag, Test
from valuebench.games.ptcg.tables import Trait
from valuebench.games.ptcg.terms import Area, Context, Energy

CARDS = (
    trainer(1182, "Boss's Orders", gust()),
    trainer(1184, "Lana's Aid", take(DISCARD.of(POKEMON & ~RULE_BOX | BASIC_ENERGY), Area.HAND, 3)),
    trainer(
        1185,
        "Explorer's Guidance",
        look_at_top(6),
        take(LOOKING, Area.HAND, 2, least=2, flags=0),
        move(LOOKING, Area.DISCARD),
    ),
    trainer(
        1186,
        "Eri",
        move(their(HAND), Area.LOOKING),
        take(their(LOOKING).of(ITEM), Area.DISCARD, 2),
        move(their(LOOKING), Area.HAND, Flag.REVEAL),
    ),
    trainer(
        1189,
        "Salvatore",
        choose(DECK.of(EVOLUTION & ~WITH_ABILITY).that(Test.EVOLVES_FROM_ONE_IN_PLAY), Context.EVOLVES_TO),
        if_you_do(
            choose(IN_PLAY.that(Test.EVOLVES_INTO_CHOSEN), Context.EVOLVES_FROM, into=TARGETS, about=CHOSEN),
            evolve(CHOSEN, TARGETS),
        ),
        shuffle(),
    ),
    trainer(1192, "Carmine", discard_hand(), draw(5), traits=Trait.ON_FIRST_TURN),
    trainer(1197, "Xerosic's Machinations", discard_down_to(3, their(HAND))),
    trainer(
        1198,
        "Crispin",
        take(DECK.of(BASIC_ENERGY), Area.HAND),
        if_you_do(
            attach_freely(
                DECK.of(BASIC_ENERGY).that(Test.OTHER_TYPE_THAN_CHOSEN),
                IN_PLAY,
                most=1,
                flags=Flag.SHOWS_DECK,
            )
        ),
        shuffle(),
    ),
    trainer(1203, "Surfer", switch(), draw_until(5)),
    trainer(1205, "Cyrano", search(EX, up_to=3)),
    trainer(1213, "Judge", everyone_shuffles_hand_in(), each_draws(4, 4)),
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
        1223, "Harlequin", everyone_shuffles_hand_in(), on_heads(each_draws(5, 3), otherwise=each_draws(3, 5))
    ),
    trainer(
        1225,
        "Hilda",
        take(DECK.of(EVOLUTION), Area.HAND),
        take(DECK.of(ENERGY), Area.HAND, flags=Flag.REVEAL | Flag.ALWAYS_COUNTS),
        shuffle(),
    ),
    trainer(
        1227,
        "Lillie's Determination",
        shuffle_hand_in(),
        when(count(PRIZE_CARDS) >= 6, draw(8), otherwise=draw(6)),
    ),
    trainer(
        1229,
        "Wally's Compassion",
        choose(IN_PLAY.of(MEGA).that(Test.DAMAGED), Context.HEAL),
        heal(UNLIMITED, CHOSEN),
        move(CHOSEN.energy(), Area.HAND),
    ),
    trainer(1231, "Dawn", search(BASIC, STAGE_1, STAGE_2)),
    trainer(1233, "Canari", search(typed(Energy.LIGHTNING), up_to=4), cost=discard(1)),
    trainer(
        1235,
        "Waitress",
        look_at_top(6),
        attach_freely(LOOKING.of(BASIC_ENERGY), IN_PLAY, most=1, least=0),
        shuffle_back_the_rest(),
    ),
    trainer(
        1240,
        "Rosa's Encouragement",
        attach_to_one(DISCARD.of(BASIC_ENERGY), IN_PLAY.of(STAGE_2), most=2),
        only_if=count(PRIZE_CARDS) > count(their(PRIZE_CARDS)),
    ),
)
