"""Lightning and Psychic Pokémon."""

from valuebench.games.ptcg.cards.definitions import (
    ability,
    attack,
    copying_attack,
    on_evolving,
    pokemon,
    standing,
)
from valuebench.games.ptcg.cards.expressions import (
    BENCH,
    CHOSEN,
    DEFENDER,
    HAND,
    IN_PLAY,
    NUMBER,
    THIS,
    UNLIMITED,
    both,
    count,
    counters_on,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.kinds import BASIC, ROCKET, TERA, basic_energy, owned_by, typed
from valuebench.games.ptcg.cards.language import (
    Passive,
    afflict,
    attach_to_one,
    choose,
    choose_number,
    damage,
    draw,
    draw_until,
    heal,
    move,
    place_counters,
    steps,
)
from valuebench.games.ptcg.cards.scripts.common import (
    NO_ATTACK_NEXT_TURN,
    SWITCH_THIS,
    discard_for_damage,
    more_on_heads,
)
from valuebench.games.ptcg.opcodes import Aspect, Test
from valuebench.games.ptcg.terms import Ailment, Area, Context, Energy

_LIGHTNING_ENERGY = basic_energy(Energy.LIGHTNING)
_IONOS_POKEMON = IN_PLAY.of(owned_by("Iono"))

_MOVE_THREE_COUNTERS = steps(
    choose(IN_PLAY.that(Test.DAMAGED), Context.REMOVE_DAMAGE_COUNTER),
    choose_number(counters_on(CHOSEN).up_to(3), Context.REMOVE_DAMAGE_COUNTER_COUNT, about=CHOSEN),
    heal(10 * NUMBER, CHOSEN),
    choose(their(IN_PLAY), Context.DAMAGE_COUNTER),
    place_counters(NUMBER, CHOSEN),
)

CARDS = (
    pokemon(
        112,
        "Munkidori",
        ability(
            "Adrena-Brain", _MOVE_THREE_COUNTERS, only_if=there_is(THIS.energy(provides=Energy.DARKNESS))
        ),
        attack("Mind Bend", afflict(Ailment.CONFUSED)),
    ),
    pokemon(
        184,
        "Latias ex",
        standing("Skyliner", Passive(Aspect.RETREAT_COST, IN_PLAY.of(BASIC), -UNLIMITED)),
        attack("Eon Blade", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(
        265,
        "Iono's Voltorb",
        attack("Voltaic Chain", damage(20 + 20 * units(_IONOS_POKEMON.energy(provides=Energy.LIGHTNING)))),
    ),
    pokemon(
        269,
        "Iono's Bellibolt ex",
        ability("Electric Streamer", attach_to_one(HAND.of(_LIGHTNING_ENERGY), _IONOS_POKEMON), repeats=True),
        attack("Thunderous Bolt", NO_ATTACK_NEXT_TURN),
    ),
    pokemon(270, "Iono's Wattrel", attack("Quick Attack", more_on_heads(10, 20))),
    pokemon(
        271,
        "Iono's Kilowattrel",
        ability(
            "Flashing Draw",
            draw_until(6),
            cost=steps(
                choose(THIS.energy(_LIGHTNING_ENERGY), Context.DISCARD_ENERGY_CARD),
                move(CHOSEN, Area.DISCARD),
            ),
        ),
    ),
    pokemon(
        272,
        "Lillie's Clefairy ex",
        standing(
            "Fairy Zone",
            Passive(Aspect.WEAKNESS, their(IN_PLAY).of(typed(Energy.DRAGON)), Energy.PSYCHIC, stacks=False),
        ),
        attack("Full Moon Rondo", damage(20 + 20 * count(both(BENCH)))),
    ),
    pokemon(
        431,
        "Team Rocket's Mewtwo ex",
        standing("Power Saver", Passive(Aspect.CANNOT_ATTACK, when=count(IN_PLAY.of(ROCKET)) < 4)),
        attack("Erasure Ball", discard_for_damage(BENCH.energy(), 2, 160 + 60 * count(CHOSEN))),
    ),
    pokemon(434, "Team Rocket's Mimikyu", copying_attack("Gemstone Mimicry", DEFENDER.of(TERA))),
    pokemon(741, "Abra", attack("Teleportation Attack", SWITCH_THIS)),
    pokemon(742, "Kadabra", on_evolving("Psychic Draw", draw(2))),
    pokemon(
        743,
        "Alakazam",
        on_evolving("Psychic Draw", draw(3)),
        attack("Powerful Hand", place_counters(2 * count(HAND), DEFENDER)),
    ),
)
