"""Items."""

from valuebench.games.ptcg.cards.definitions import trainer
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    BENCH,
    CHOSEN,
    DISCARD,
    EACH,
    HAND,
    IN_PLAY,
    TARGETS,
    both,
    count,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    BASIC_ENERGY,
    MEGA,
    POKEMON,
    RULE_BOX,
    SPECIAL_ENERGY,
    STAGE_2,
    SUPPORTER,
    TERA,
    basic_energy,
    hp_up_to,
    name_has,
    typed,
)
from valuebench.games.ptcg.cards.language import (
    MY_TURN,
    Passive,
    attach,
    choose,
    discard,
    discard_down_to,
    during,
    evolve_skipping_a_stage,
    for_each,
    gust,
    heal,
    move,
    on_heads,
    pay_energy,
    search,
    search_to_bench,
    shuffle,
    switch,
    take,
)
from valuebench.games.ptcg.cards.scripts.common import (
    LOST_A_POKEMON,
    dig,
    each_draws,
    everyone_shuffles_hand_in,
)
from valuebench.games.ptcg.opcodes import Aspect, Flag, Test
from valuebench.games.ptcg.terms import Area, Context, Energy

_POKEMON_OR_ENERGY = DISCARD.of(POKEMON | BASIC_ENERGY)

CARDS = (
    trainer(1079, "Rare Candy", evolve_skipping_a_stage(HAND.of(STAGE_2))),
    trainer(1080, "Unfair Stamp", everyone_shuffles_hand_in(), each_draws(5, 2), only_if=LOST_A_POKEMON),
    trainer(1081, "Enhanced Hammer", pay_energy(1, their(IN_PLAY).energy(SPECIAL_ENERGY))),
    trainer(1086, "Buddy-Buddy Poffin", search_to_bench(BASIC & hp_up_to(70), 2)),
    trainer(
        1087,
        "Hand Trimmer",
        discard_down_to(5, their(HAND)).needing((count(their(HAND)) > 5) | (count(HAND) > 5)),
        discard_down_to(5, HAND),
    ),
    trainer(1088, "Prime Catcher", gust(), switch()),
    trainer(1094, "Bug Catching Set", dig(7, typed(Energy.GRASS) | basic_energy(Energy.GRASS), 2)),
    trainer(1097, "Night Stretcher", take(_POKEMON_OR_ENERGY, Area.HAND)),
    trainer(
        1098,
        "Glass Trumpet",
        choose(BENCH.of(typed(Energy.COLORLESS)), Context.ATTACH_FROM, 2, into=TARGETS),
        for_each(
            TARGETS,
            choose(DISCARD.of(BASIC_ENERGY), Context.ATTACH_TO, about=EACH, flags=Flag.ALWAYS_COUNTS),
            attach(CHOSEN, EACH),
        ),
        only_if=there_is(IN_PLAY.of(TERA)) & there_is(DISCARD.of(BASIC_ENERGY)),
    ),
    trainer(1110, "Max Rod", take(_POKEMON_OR_ENERGY, Area.HAND, 5)),
    trainer(
        1116,
        "Energy Switch",
        choose(IN_PLAY.energy(BASIC_ENERGY), Context.SWITCH_ENERGY_CARD),
        choose(IN_PLAY.that(Test.NOT_HOLDING_CHOSEN), Context.ATTACH_FROM, into=TARGETS, about=CHOSEN),
        attach(CHOSEN, TARGETS),
        only_if=there_is(BENCH),
    ),
    trainer(1118, "Energy Retrieval", take(DISCARD.of(BASIC_ENERGY), Area.HAND, 2)),
    trainer(1120, "Crushing Hammer", on_heads(pay_energy(1, their(IN_PLAY).energy()))),
    trainer(1121, "Ultra Ball", search(POKEMON), cost=discard(2)),
    trainer(1122, "Pokégear 3.0", dig(7, SUPPORTER, 1)),
    trainer(1123, "Switch", switch()),
    trainer(1126, "Precious Trolley", search_to_bench(BASIC)),
    trainer(1129, "Sacred Ash", take(DISCARD.of(POKEMON), Area.DECK, 5), shuffle()),
    trainer(1134, "Team Rocket's Transceiver", search(SUPPORTER & name_has("Team Rocket"))),
    trainer(
        1137,
        "Tool Scrapper",
        choose(both(IN_PLAY).tools(), Context.DISCARD_TOOL_CARD, 2),
        move(CHOSEN, Area.DISCARD),
    ),
    trainer(
        1141,
        "Premium Power Pro",
        during(MY_TURN, Passive(Aspect.BONUS_DAMAGE, IN_PLAY.of(typed(Energy.FIGHTING)), 30)),
    ),
    trainer(1142, "Fighting Gong", search(basic_energy(Energy.FIGHTING) | BASIC & typed(Energy.FIGHTING))),
    trainer(1145, "Mega Signal", search(MEGA)),
    trainer(1147, "Jumbo Ice Cream", heal(80, ACTIVE), only_if=units(ACTIVE.energy()) >= 3),
    trainer(1152, "Poké Pad", search(POKEMON & ~RULE_BOX)),
)
