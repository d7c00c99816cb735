"""Fire and Water Pokémon."""

from valuebench.games.ptcg.cards.definitions import attack, pokemon, standing
from valuebench.games.ptcg.cards.expressions import (
    BENCH,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    HAND,
    IN_PLAY,
    PLAYER,
    THIS,
    both,
    count,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC,
    BASIC_ENERGY,
    EX,
    ROCKET,
    WITH_ABILITY,
    basic_energy,
    named,
)
from valuebench.games.ptcg.cards.language import (
    THEIR_NEXT_TURN,
    Passive,
    afflict,
    attach_freely,
    damage,
    during,
    if_able,
    mill,
    move,
    on_heads,
    pay_energy,
    place_counters,
    select,
    shuffle,
    snipe,
    you_may,
)
from valuebench.games.ptcg.cards.scripts.common import ANY_EFFECTS, WEAKNESS_AND_RESISTANCE, more_if
from valuebench.games.ptcg.opcodes import Aspect, Flag
from valuebench.games.ptcg.tables import Trait
from valuebench.games.ptcg.terms import Ailment, Area, Energy

_WATER_ENERGY = basic_energy(Energy.WATER)

CARDS = (
    pokemon(77, "Litten", attack("Fake Out", on_heads(afflict(Ailment.PARALYZED)))),
    pokemon(
        104,
        "Froslass",
        standing(
            "Freezing Shroud",
            Passive(
                Aspect.ON_CHECKUP,
                both(PLAYER),
                effect=place_counters(1, both(IN_PLAY).of(WITH_ABILITY & ~named("Froslass"))),
            ),
        ),
    ),
    pokemon(
        108,
        "Wellspring Mask Ogerpon ex",
        attack("Sob", during(THEIR_NEXT_TURN, Passive(Aspect.CANNOT_RETREAT), on=DEFENDER)),
        attack(
            "Torrential Pump",
            you_may(
                pay_energy(units(THIS.energy()).up_to(3), THIS.energy(), Area.DECK).needing(
                    there_is(their(BENCH))
                ),
                snipe(120, their(BENCH)),
            ),
        ),
    ),
    pokemon(
        414,
        "Team Rocket's Articuno",
        standing("Repelling Veil", Passive(Aspect.BLOCKS_EFFECTS, IN_PLAY.of(BASIC & ROCKET))),
        attack("Dark Frost", more_if(there_is(THIS.energy(named("Team Rocket's Energy"))), 60, 60)),
    ),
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
        721,
        "Kyogre",
        attack(
            "Riptide",
            select(DISCARD.of(_WATER_ENERGY)),
            damage(20 * count(CHOSEN)),
            if_able(move(CHOSEN, Area.DECK), shuffle()),
        ),
        attack("Swirling Waves", pay_energy(2, THIS.energy())),
    ),
    pokemon(
        723,
        "Mega Abomasnow ex",
        attack("Hammer-lanche", mill(6), damage(100 * count(CHOSEN.of(_WATER_ENERGY)))),
        attack("Frost Barrier", during(THEIR_NEXT_TURN, Passive(Aspect.DAMAGE_TAKEN, amount=-30), on=THIS)),
    ),
    pokemon(791, "Moltres", attack("Fighting Wings", more_if(there_is(DEFENDER.of(EX)), 20, 90))),
    pokemon(
        861,
        "Mega Froslass ex",
        attack("Resentful Refrain", damage(50 * count(their(HAND)))),
        attack("Absolute Snow", afflict(Ailment.ASLEEP)),
    ),
    pokemon(935, "Fuecoco", attack("Heat Burn", afflict(Ailment.BURNED))),
    pokemon(
        1031,
        "Mega Starmie ex",
        attack("Jetting Blow", snipe(50, their(BENCH))),
        attack("Nebula Beam", damage(ignoring=WEAKNESS_AND_RESISTANCE | ANY_EFFECTS)),
    ),
)
