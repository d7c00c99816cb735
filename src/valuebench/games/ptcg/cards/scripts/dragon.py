"""Dragon Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, pokemon
from valuebench.games.ptcg.cards.expressions import BENCH, CHOSEN, IN_PLAY, LOOKING, UNLIMITED, count, their
from valuebench.games.ptcg.cards.kinds import BASIC_ENERGY
from valuebench.games.ptcg.cards.language import discard_hand, draw, look_at_top, move, spread_counters, take
from valuebench.games.ptcg.cards.scripts.common import discard_for_damage
from valuebench.games.ptcg.terms import Area

CARDS = (
    pokemon(
        63,
        "Raging Bolt ex",
        attack("Burst Roar", discard_hand(), draw(6)),
        attack(
            "Bellowing Thunder",
            discard_for_damage(IN_PLAY.energy(BASIC_ENERGY), UNLIMITED, 70 * count(CHOSEN)),
        ),
    ),
    pokemon(
        120,
        "Drakloak",
        ability(
            "Recon Directive",
            look_at_top(2),
            take(LOOKING, Area.HAND, flags=0),
            move(LOOKING, Area.DECK_BOTTOM),
        ),
    ),
    pokemon(121, "Dragapult ex", attack("Phantom Dive", spread_counters(6, their(BENCH)))),
)
