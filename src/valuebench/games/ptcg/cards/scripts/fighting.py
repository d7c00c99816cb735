"""Fighting Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, on_evolving, pokemon, standing
from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    BENCH,
    DISCARD,
    HAND,
    IN_PLAY,
    THIS,
    count,
    there_is,
)
from valuebench.games.ptcg.cards.kinds import WITH_ABILITY, basic_energy, named, owned_by
from valuebench.games.ptcg.cards.language import (
    Passive,
    attach_freely,
    damage,
    discard,
    draw,
    draw_until,
    gust,
    move,
    search,
    when,
    you_may,
)
from valuebench.games.ptcg.cards.scripts.common import (
    ANY_EFFECTS,
    NOT_AGAIN_NEXT_TURN,
    WEAKNESS_AND_RESISTANCE,
    recoil,
)
from valuebench.games.ptcg.opcodes import Aspect, Flag
from valuebench.games.ptcg.terms import Area, Energy

_FIGHTING_ENERGY = basic_energy(Energy.FIGHTING)

CARDS = (
    pokemon(57, "Relicanth", standing("Memory Dive", Passive(Aspect.EARLIER_ATTACKS, IN_PLAY))),
    pokemon(
        117,
        "Cornerstone Mask Ogerpon ex",
        standing("Cornerstone Stance", Passive(Aspect.BLOCKS_DAMAGE, against=WITH_ABILITY)),
        attack("Demolish", damage(ignoring=WEAKNESS_AND_RESISTANCE | ANY_EFFECTS)),
    ),
    pokemon(379, "Cynthia's Gible", attack("Rock Hurl", damage(ignoring=Flag.IGNORE_RESISTANCE))),
    pokemon(380, "Cynthia's Gabite", ability("Champion's Call", search(owned_by("Cynthia")))),
    pokemon(
        381,
        "Cynthia's Garchomp ex",
        attack("Corkscrew Dive", you_may(draw_until(6).needing(count(HAND) < 6))),
        attack("Draconic Buster", move(THIS.energy(), Area.DISCARD)),
    ),
    pokemon(674, "Hariyama", on_evolving("Heave-Ho Catcher", gust()), attack("Wild Press", recoil(70))),
    pokemon(
        675,
        "Lunatone",
        ability(
            "Lunar Cycle",
            draw(3).needing(ALWAYS),
            cost=discard(1, HAND.of(_FIGHTING_ENERGY)),
            only_if=there_is(IN_PLAY.of(named("Solrock"))),
            one_of_its_name=True,
        ),
    ),
    pokemon(
        676,
        "Solrock",
        attack(
            "Cosmic Beam",
            when(there_is(BENCH.of(named("Lunatone"))), damage(ignoring=WEAKNESS_AND_RESISTANCE)),
        ),
    ),
    pokemon(677, "Riolu", attack("Accelerating Stab", NOT_AGAIN_NEXT_TURN)),
    pokemon(
        678,
        "Mega Lucario ex",
        attack("Aura Jab", attach_freely(DISCARD.of(_FIGHTING_ENERGY), BENCH, most=3, least=0)),
        attack("Mega Brave", NOT_AGAIN_NEXT_TURN),
    ),
)
