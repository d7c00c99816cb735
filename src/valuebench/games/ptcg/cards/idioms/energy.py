"""Shared ways to attach, move and discard Energy."""

from dataclasses import replace

from valuebench.games.ptcg.cards.expressions import (
    ACTIVE,
    BENCH,
    CHOSEN,
    DECK,
    DEFENDER,
    EACH,
    HEADS,
    IN_PLAY,
    IT_WORKED,
    TARGETS,
    THIS,
    UNLIMITED,
    Amount,
    Cards,
    Number,
    there_is,
)
from valuebench.games.ptcg.cards.kinds import BASIC_ENERGY, Kind
from valuebench.games.ptcg.cards.language.choices import choose, select
from valuebench.games.ptcg.cards.language.control import repeat, steps, stop_repeating, when
from valuebench.games.ptcg.cards.language.effects import Effect
from valuebench.games.ptcg.cards.language.energy import (
    PAYING_CONTEXTS,
    attach,
    attach_each_chosen,
    attach_freely,
    attach_to_one,
    gather_energy,
    pay_energy,
)
from valuebench.games.ptcg.cards.language.piles import move, shuffle
from valuebench.games.ptcg.cards.language.pokemon import damage
from valuebench.games.ptcg.interpreter.opcodes import Flag, Side, Test
from valuebench.games.ptcg.rules.terms import NONE, Area, Context

DISCARD_ALL_ENERGY = move(THIS.energy(), Area.DISCARD)


def discard_energy(amount: int, provides: int = NONE) -> Effect:
    return pay_energy(amount, THIS.energy(provides=provides))


def discard_energy_for(amount: int, *effects: Effect, provides: int = NONE, to: int = Area.DISCARD) -> Effect:
    """Choose Energy cards, run the effects, and then discard the cards."""
    gathered = gather_energy(amount, THIS.energy(provides=provides), context=PAYING_CONTEXTS[to])
    return steps(gathered, select(CHOSEN, into=TARGETS), *effects, move(TARGETS, to))


def strip(energy: Cards | None = None, *, amount: Number = 1) -> Effect:
    """Discard Energy from the Defending Pokémon."""
    return pay_energy(amount, energy or DEFENDER.energy())


def strip_for_each_heads() -> Effect:
    return strip(amount=HEADS)


def discard_attached(energy: Cards) -> Effect:
    return steps(choose(energy, Context.DISCARD_ENERGY_CARD), move(CHOSEN, Area.DISCARD))


def discard_for_damage(energy: Cards, most: int, amount: Amount) -> Effect:
    """Choose Energy cards, do the damage that counts them, and then discard them."""
    chosen = choose(energy, Context.DISCARD_ENERGY_CARD, most, least=0)
    return steps(chosen, damage(amount), move(CHOSEN, Area.DISCARD))


def attach_to_each(energy: Cards) -> Effect:
    """Attach one card to the Pokémon that a loop has reached."""
    return steps(
        choose(energy, Context.ATTACH_TO, about=EACH, flags=Flag.ALWAYS_COUNTS), attach(CHOSEN, EACH)
    )


def attach_all_chosen(pokemon: Cards) -> Effect:
    """Attach all the CHOSEN cards to one of the Pokémon."""
    if pokemon in (THIS, ACTIVE):
        return steps(select(pokemon, into=TARGETS), attach(CHOSEN, TARGETS))
    return when(
        there_is(CHOSEN),
        choose(pokemon, Context.ATTACH_FROM, into=TARGETS),
        attach(CHOSEN, TARGETS),
    )


def search_and_attach(
    kind: Kind, pokemon: Cards, most: Number = 1, *, flags: int = Flag.SHOWS_DECK
) -> Effect:
    return steps(attach_freely(DECK.of(kind), pokemon, most=most, flags=flags), shuffle())


def search_and_attach_to_one(kind: Kind, pokemon: Cards, most: Number = 1) -> Effect:
    return steps(attach_to_one(DECK.of(kind), pokemon, most=most), shuffle())


def choose_different_energy(most: int, context: int) -> Effect:
    others = DECK.of(BASIC_ENERGY).but_not(Test.TYPE_OF_CHOSEN)
    another = when(
        IT_WORKED & there_is(others), choose(others, context, flags=Flag.ADDS), otherwise=stop_repeating()
    )
    return steps(
        when(there_is(others), choose(others, context)).needing(there_is(DECK)), repeat(most - 1, another)
    )


def move_energy(amount: Number, energy: Cards, pokemon: Cards, *, names_it: bool = False) -> Effect:
    gathered = gather_energy(amount, energy)
    is_to_any_other = pokemon.test == Test.HOLDS_CHOSEN
    others = replace(pokemon, area=Area.BENCH) if is_to_any_other else pokemon
    needs = gathered.needs & there_is(replace(others, test=Test.NOTHING))
    about = CHOSEN if names_it or (amount == 1 and not is_to_any_other) else None
    target = choose(pokemon, Context.ATTACH_FROM, into=TARGETS, about=about, flags=Flag.ALWAYS_COUNTS)
    moved = steps(target, attach(CHOSEN, TARGETS))
    moved = when(there_is(CHOSEN), moved) if energy.side == Side.THEIRS else moved  # It may be shielded.
    return when(gathered.needs if is_to_any_other else needs, gathered, moved).needing(needs)


def switch_energy(energy: Cards) -> Effect:
    """Move one Energy card to any other of the player's Pokémon."""
    chosen = choose(energy, Context.SWITCH_ENERGY_CARD)
    target = choose(IN_PLAY.but_not(Test.HOLDS_CHOSEN), Context.ATTACH_FROM, into=TARGETS, about=CHOSEN)
    return steps(chosen, target, attach(CHOSEN, TARGETS)).needing(there_is(BENCH) & chosen.needs)


def move_any_energy(energy: Cards, pokemon: Cards, *, least: int = 0) -> Effect:
    return steps(
        choose(energy, Context.SWITCH_ENERGY_CARD, UNLIMITED, least=least), attach_all_chosen(pokemon)
    )


def draw_energy_to(pokemon: Cards, energy: Cards) -> Effect:
    """Move one Energy card to `pokemon`, which must be THIS or ACTIVE."""
    return steps(choose(energy, Context.SWITCH_ENERGY_CARD), attach_all_chosen(pokemon))


def move_energy_freely(energy: Cards) -> Effect:
    return steps(choose(energy, Context.SWITCH_ENERGY_CARD, UNLIMITED, least=0), attach_each_chosen(IN_PLAY))
