"""Darkness and Metal Pokémon."""

from valuebench.games.ptcg.cards.definitions import ability, attack, on_evolving, pokemon
from valuebench.games.ptcg.cards.expressions import BENCH, DECK, DISCARD, IN_PLAY, THIS, counters_on, their
from valuebench.games.ptcg.cards.kinds import basic_energy, owned_by, typed
from valuebench.games.ptcg.cards.language import (
    THEIR_NEXT_TURN,
    Passive,
    attach_freely,
    damage,
    draw,
    during,
    shuffle,
    snipe,
)
from valuebench.games.ptcg.cards.scripts.common import LOST_A_POKEMON
from valuebench.games.ptcg.opcodes import Aspect, Flag
from valuebench.games.ptcg.terms import Energy

CARDS = (
    pokemon(
        140,
        "Fezandipiti ex",
        ability("Flip the Script", draw(3), only_if=LOST_A_POKEMON, one_of_its_name=True),
        attack("Cruel Arrow", snipe(100, their(IN_PLAY))),
    ),
    pokemon(169, "Duraludon", attack("Raging Hammer", damage(80 + 10 * counters_on(THIS)))),
    pokemon(
        190,
        "Archaludon ex",
        on_evolving(
            "Assemble Alloy",
            attach_freely(DISCARD.of(basic_energy(Energy.METAL)), IN_PLAY.of(typed(Energy.METAL)), most=2),
        ),
        attack("Metal Defender", during(THEIR_NEXT_TURN, Passive(Aspect.NO_WEAKNESS), on=THIS)),
    ),
    pokemon(
        387,
        "Cynthia's Spiritomb",
        attack(
            "Raging Curse",
            damage(10 * counters_on(BENCH.of(owned_by("Cynthia"))), ignoring=Flag.IGNORE_WEAKNESS),
        ),
    ),
    pokemon(646, "Marnie's Impidimp", attack("Filch", draw(1))),
    pokemon(
        648,
        "Marnie's Grimmsnarl ex",
        on_evolving(
            "Punk Up",
            attach_freely(DECK.of(basic_energy(Energy.DARKNESS)), IN_PLAY.of(owned_by("Marnie")), most=5),
            shuffle(),
        ),
        attack("Shadow Bullet", snipe(30, their(BENCH))),
    ),
)
