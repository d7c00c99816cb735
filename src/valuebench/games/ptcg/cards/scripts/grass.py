"""Grass Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, pokemon, standing
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    BENCH,
    CHOSEN,
    DECK,
    DEFENDER,
    DISCARD,
    HAND,
    IN_PLAY,
    PLAYER,
    STADIUM,
    TARGETS,
    THIS,
    both,
    count,
    their,
    there_is,
    units,
)
from valuebench.games.ptcg.cards.kinds import (
    BASIC_ENERGY,
    EVOLUTION,
    EX,
    ITEM,
    ROCKET,
    RULE_BOX,
    basic_energy,
    named,
    owned_by,
)
from valuebench.games.ptcg.cards.language import (
    THEIR_NEXT_TURN,
    Passive,
    attach_to_one,
    choose,
    damage,
    draw,
    during,
    evolve,
    heal,
    promote,
    shuffle,
)
from valuebench.games.ptcg.cards.scripts.common import ANY_EFFECTS, more_on_heads, recoil
from valuebench.games.ptcg.opcodes import Aspect, Flag, Test
from valuebench.games.ptcg.terms import Context, Energy

_GRASS_ENERGY = basic_energy(Energy.GRASS)

CARDS = (
    pokemon(92, "Applin", attack("Tumbling Attack", more_on_heads(10, 20))),
    pokemon(
        93,
        "Dipplin",
        standing(
            "Festival Lead",
            Passive(Aspect.ATTACKS_TWICE, when=there_is(STADIUM.of(named("Festival Grounds")))),
        ),
        attack("Do the Wave", damage(20 * count(BENCH))),
    ),
    pokemon(
        96,
        "Teal Mask Ogerpon ex",
        ability("Teal Dance", attach_to_one(HAND.of(_GRASS_ENERGY), THIS), draw(1)),
        attack("Myriad Leaf Shower", damage(30 + 30 * units(both(ACTIVE).energy()))),
    ),
    pokemon(
        150,
        "Hydrapple ex",
        ability("Ripening Charge", attach_to_one(HAND.of(_GRASS_ENERGY), IN_PLAY), heal(30, TARGETS)),
        attack("Syrup Storm", damage(30 + 30 * units(IN_PLAY.energy(provides=Energy.GRASS)))),
    ),
    pokemon(
        235,
        "Budew",
        attack(
            "Itchy Pollen", during(THEIR_NEXT_TURN, Passive(Aspect.CANNOT_PLAY, their(PLAYER), against=ITEM))
        ),
    ),
    pokemon(
        342,
        "Cynthia's Roserade",
        standing("Cheer On to Glory", Passive(Aspect.BONUS_DAMAGE, IN_PLAY.of(owned_by("Cynthia")), 30)),
    ),
    pokemon(343, "Shaymin", standing("Flower Curtain", Passive(Aspect.BLOCKS_DAMAGE, BENCH.of(~RULE_BOX)))),
    pokemon(
        344,
        "Dwebble",
        attack(
            "Ascension",
            choose(DECK.of(EVOLUTION).that(Test.EVOLVES_FROM_THIS), Context.EVOLVES_TO, about=THIS),
            evolve(CHOSEN, THIS),
            shuffle(),
        ),
    ),
    pokemon(
        345,
        "Crustle",
        standing("Mysterious Rock Inn", Passive(Aspect.BLOCKS_DAMAGE, against=EX)),
        attack("Superb Scissors", damage(ignoring=ANY_EFFECTS)),
    ),
    pokemon(400, "Team Rocket's Tarountula", attack("Take Down", recoil(10))),
    pokemon(
        401,
        "Team Rocket's Spidops",
        ability("Charging Up", attach_to_one(DISCARD.of(BASIC_ENERGY), THIS)),
        attack("Rocket Rush", damage(30 * count(IN_PLAY.of(ROCKET)))),
    ),
    pokemon(
        709, "Bayleef", attack("Push Down", promote(their(BENCH), flags=Flag.THEIRS | Flag.UNLESS_SHIELDED))
    ),
    pokemon(
        710,
        "Meganium",
        standing("Wild Growth", Passive(Aspect.ENERGY_UNITS, IN_PLAY, against=_GRASS_ENERGY, stacks=False)),
    ),
    pokemon(
        917,
        "Chikorita",
        attack("Growl", during(THEIR_NEXT_TURN, Passive(Aspect.DAMAGE_DONE, amount=-20), on=DEFENDER)),
    ),
    pokemon(920, "Tapu Bulu", attack("Wood Hammer", recoil(30))),
)
