"""Pokémon Tools."""

from valuebench.games.ptcg.cards.definitions import attack, permanent
from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    ATTACKER,
    BENCH,
    DISCARD,
    NUMBER,
    PLAYER,
    SOURCE,
    THIS,
    both,
    count,
    equal,
    their,
    there_is,
)
from valuebench.games.ptcg.cards.idioms.conditions import (
    ACTIVE_THIS,
    BEHIND_ON_PRIZES,
    IS_ACTIVE,
    with_hp_up_to,
)
from valuebench.games.ptcg.cards.idioms.energy import DISCARD_ALL_ENERGY, move_energy
from valuebench.games.ptcg.cards.idioms.passives import (
    ONE_PRIZE_FEWER,
    berry,
    if_this_is,
    retreats_freely,
    strikes_back,
    when_felled,
    when_felled_in_front,
)
from valuebench.games.ptcg.cards.idioms.piles import search_for_any
from valuebench.games.ptcg.cards.kinds import (
    BASIC_ENERGY,
    EX,
    MEGA,
    ROCKET,
    RULE_BOX,
    TERA,
    WITH_ABILITY,
    named,
    owned_by,
    typed,
)
from valuebench.games.ptcg.cards.language.choices import choose
from valuebench.games.ptcg.cards.language.control import if_you_do, steps, when
from valuebench.games.ptcg.cards.language.effects import Passive
from valuebench.games.ptcg.cards.language.energy import attach_each_chosen, attach_to_one
from valuebench.games.ptcg.cards.language.piles import draw, move
from valuebench.games.ptcg.cards.language.pokemon import afflict, place_counters
from valuebench.games.ptcg.interpreter.opcodes import Aspect, Measure, Test
from valuebench.games.ptcg.rules.terms import Ailment, Area, Context, Energy

CARDS = (
    permanent(
        1154, "Team Rocket's Hypnotizer", strikes_back(if_this_is(ROCKET, afflict(Ailment.ASLEEP, ATTACKER)))
    ),
    permanent(1155, "Survival Brace", Passive(Aspect.ENDURES, once=True)),
    permanent(1156, "Lucky Helmet", strikes_back(draw(2))),
    permanent(
        1157,
        "Rescue Board",
        Passive(Aspect.RETREAT_COST, amount=-1),
        retreats_freely(with_hp_up_to(30, THIS)),
    ),
    permanent(1158, "Maximum Belt", Passive(Aspect.BONUS_DAMAGE, amount=50, against=EX)),
    permanent(1159, "Hero's Cape", Passive(Aspect.MAX_HP, amount=100)),
    permanent(
        1160,
        "Heavy Baton",
        when_felled_in_front(
            when(
                there_is(BENCH.but_not(Test.IS_THIS)),
                choose(THIS.energy(BASIC_ENERGY), Context.SWITCH_ENERGY_CARD, 3),
                attach_each_chosen(BENCH.but_not(Test.IS_THIS)),
            ),
            when=equal(NUMBER, 4),
        ),
    ),
    permanent(
        1161,
        "Handheld Fan",
        strikes_back(
            when(
                count(their(BENCH)) > count(ATTACKER.that(Test.BENCHED)),
                move_energy(1, ATTACKER.energy(), their(BENCH).but_not(Test.HOLDS_CHOSEN), names_it=True),
            )
        ),
    ),
    permanent(1162, "Binding Mochi", Passive(Aspect.BONUS_DAMAGE, THIS.that(Test.POISONED), 40)),
    permanent(
        1163,
        "Powerglass",
        Passive(
            Aspect.ON_TURN_END,
            PLAYER,
            effect=when(IS_ACTIVE, attach_to_one(DISCARD.of(BASIC_ENERGY), THIS, least=0)),
        ),
    ),
    permanent(1164, "Payapa Berry", *berry(Energy.PSYCHIC)),
    permanent(1165, "Sparkling Crystal", Passive(Aspect.ATTACK_DISCOUNT, THIS.of(TERA))),
    permanent(1166, "Gravity Gemstone", Passive(Aspect.RETREAT_COST, both(ACTIVE), when=IS_ACTIVE)),
    permanent(
        1167,
        "Deluxe Bomb",
        strikes_back(steps(place_counters(12, ATTACKER), if_you_do(move(SOURCE, Area.DISCARD)))),
    ),
    permanent(1168, "Counter Gain", Passive(Aspect.ATTACK_COST, amount=-1, when=BEHIND_ON_PRIZES)),
    permanent(1169, "Amulet of Hope", when_felled(search_for_any(3))),
    permanent(1170, "Haban Berry", *berry(Energy.DRAGON)),
    permanent(
        1171,
        "Hop's Choice Band",
        Passive(Aspect.ATTACK_COST, THIS.of(owned_by("Hop")), -1),
        Passive(Aspect.BONUS_DAMAGE, THIS.of(owned_by("Hop")), 30),
    ),
    permanent(1172, "Lillie's Pearl", when_felled(if_this_is(owned_by("Lillie"), ONE_PRIZE_FEWER))),
    permanent(1173, "Cynthia's Power Weight", Passive(Aspect.MAX_HP, THIS.of(owned_by("Cynthia")), 70)),
    permanent(1174, "Air Balloon", Passive(Aspect.RETREAT_COST, amount=-2)),
    permanent(1175, "Brave Bangle", Passive(Aspect.BONUS_DAMAGE, THIS.of(~RULE_BOX), 30, against=EX)),
    permanent(
        1176, "Punk Helmet", strikes_back(place_counters(4, ATTACKER), ACTIVE_THIS.of(typed(Energy.DARKNESS)))
    ),
    permanent(1177, "Sacred Charm", Passive(Aspect.DAMAGE_TAKEN, amount=-30, against=WITH_ABILITY)),
    permanent(1178, "Light Ball", Passive(Aspect.BONUS_DAMAGE, THIS.of(named("Pikachu ex")), 50, against=EX)),
    permanent(
        1179,
        "Thick Scale",
        Passive(
            Aspect.DAMAGE_TAKEN,
            THIS.of(typed(Energy.DRAGON)),
            -50,
            against=typed(Energy.GRASS, Energy.FIRE, Energy.WATER, Energy.LIGHTNING),
        ),
    ),
    permanent(
        1180,
        "Core Memory",
        Passive(Aspect.TOOL_ATTACKS, THIS.of(named("Mega Zygarde ex")), against=None),
        attacks=(attack("Geobuster", DISCARD_ALL_ENERGY),),
    ),
    permanent(
        1419,
        "Tremendous Bomb",
        Passive(
            Aspect.ON_DAMAGED,
            ACTIVE_THIS.of(~MEGA).where(Measure.TENS_HIT, 24),
            against=MEGA,
            is_late=True,
            effect=steps(place_counters(12, ATTACKER), if_you_do(move(SOURCE, Area.DISCARD))),
        ),
    ),
    permanent(
        1420, "Backtrack Badge", Passive(Aspect.FLIPS_ANEW, THIS.of(typed(Energy.COLORLESS)), against=None)
    ),
)
