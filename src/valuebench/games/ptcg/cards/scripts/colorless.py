"""Colorless Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, on_benching, pokemon
from valuebench.games.ptcg.cards.expressions import FIRST_TURN, HEADS, STADIUM, THIS, there_is
from valuebench.games.ptcg.cards.kinds import SUPPORTER, hp_up_to, typed
from valuebench.games.ptcg.cards.language import (
    THEIR_NEXT_TURN,
    Passive,
    afflict,
    damage,
    draw,
    during,
    flip,
    move,
    on_heads,
    search,
    shuffle,
    when,
)
from valuebench.games.ptcg.cards.scripts.common import ANY_EFFECTS, SWITCH_THIS, more_if
from valuebench.games.ptcg.opcodes import Aspect, Test
from valuebench.games.ptcg.terms import Ailment, Area, Energy

CARDS = (
    pokemon(
        65,
        "Dunsparce",
        attack(
            "Dig",
            on_heads(
                during(THEIR_NEXT_TURN, Passive(Aspect.BLOCKS_DAMAGE), on=THIS),
                during(THEIR_NEXT_TURN, Passive(Aspect.BLOCKS_EFFECTS), on=THIS),
            ),
        ),
    ),
    pokemon(66, "Dudunsparce", ability("Run Away Draw", draw(3), move(THIS, Area.DECK), shuffle())),
    pokemon(
        174,
        "Fan Rotom",
        ability(
            "Fan Call",
            search(typed(Energy.COLORLESS) & hp_up_to(100), up_to=3),
            only_if=FIRST_TURN,
            one_of_its_name=True,
        ),
        attack("Assault Landing", when(there_is(STADIUM), damage())),
    ),
    pokemon(305, "Dunsparce", attack("Trading Places", SWITCH_THIS)),
    pokemon(468, "Team Rocket's Rattata", attack("Dangerous Incisors", afflict(Ailment.POISONED))),
    pokemon(
        756,
        "Mega Kangaskhan ex",
        ability("Run Errand", draw(2), only_if=there_is(THIS.that(Test.ACTIVE)), one_of_its_name=True),
        attack("Rapid-Fire Combo", flip(until_tails=True), damage(200 + 50 * HEADS)),
    ),
    pokemon(848, "Buneary", attack("Run Around", SWITCH_THIS)),
    pokemon(
        849,
        "Mega Lopunny ex",
        attack("Gale Thrust", more_if(there_is(THIS.that(Test.PROMOTED_THIS_TURN)), 60, 170)),
        attack("Spiky Hopper", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(
        1071,
        "Meowth ex",
        on_benching("Last-Ditch Catch", search(SUPPORTER), one_of_its_name=True),
        attack("Tuck Tail", move(THIS, Area.HAND)),
    ),
)
