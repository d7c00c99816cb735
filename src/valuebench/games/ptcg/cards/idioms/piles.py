"""Shared effects on decks, hands, discard piles and Prize cards."""

from valuebench.games.ptcg.cards.expressions import (
    ALWAYS,
    BENCH_ROOM,
    CHOSEN,
    DECK,
    DISCARD,
    HAND,
    IN_PLAY,
    LOOKING,
    PRIZE_CARDS,
    STADIUM,
    TARGETS,
    THIS,
    UNLIMITED,
    Amount,
    Cards,
    Condition,
    Number,
    both,
    count,
    their,
    there_is,
)
from valuebench.games.ptcg.cards.kinds import EVOLUTION, SUMMONED, Kind
from valuebench.games.ptcg.cards.language.choices import choose, pick
from valuebench.games.ptcg.cards.language.control import if_able, if_you_do, refresh, steps, when, you_may
from valuebench.games.ptcg.cards.language.effects import Effect, whose
from valuebench.games.ptcg.cards.language.piles import (
    draw,
    draw_until,
    look_at_top,
    move,
    shuffle,
    shuffle_back_the_rest,
    shuffle_hand_in,
    take,
)
from valuebench.games.ptcg.cards.language.pokemon import evolve, exchange
from valuebench.games.ptcg.interpreter.opcodes import Flag, Measure, Test
from valuebench.games.ptcg.rules.terms import Area, Context

DISCARD_STADIUM = move(STADIUM, Area.DISCARD)
MAY_DISCARD_TOP_CARD = steps(look_at_top(1), take(LOOKING, Area.DISCARD, least=0), move(LOOKING, Area.DECK))


def everyone_shuffles_hand_in() -> Effect:
    own, theirs = shuffle_hand_in(), shuffle_hand_in(their(HAND))
    return steps(own, theirs).needing(own.needs | theirs.needs)


def each_draws(own: int, theirs: int) -> Effect:
    return steps(draw(own), draw(theirs, into=their(HAND))).needing(there_is(both(DECK)))


def may_draw_until(size: int) -> Effect:
    return you_may(draw_until(size).needing(count(HAND) < size))


def dig(depth: int, kind: Kind, most: int, flags: int = 0) -> Effect:
    return steps(
        look_at_top(depth, flags=flags),
        take(LOOKING.of(kind), Area.HAND, most, least=0),
        shuffle_back_the_rest(),
    )


def search_for_any(most: Number, *, least: int = 1) -> Effect:
    return steps(take(DECK, Area.HAND, most, least=least, flags=0), shuffle())


def put_back_in_any_order(looking: Cards) -> Effect:
    return take(looking, Area.DECK, UNLIMITED, least=UNLIMITED, flags=0)


def search_to_top(amount: int) -> Effect:
    chosen = choose(DECK, Context.TO_DECK, amount, least=amount)
    return steps(chosen, move(CHOSEN, Area.LOOKING), shuffle(), move(CHOSEN, Area.DECK))


def shuffle_in(cards: Cards) -> Effect:
    moved = steps(move(cards, Area.DECK), shuffle())
    return moved.needing(ALWAYS) if cards == THIS else if_able(moved)


def revive(kind: Kind, most: int, *, least: int = 0) -> Effect:
    found = take(DISCARD.of(kind), Area.BENCH, BENCH_ROOM.up_to(most), least=least, flags=Flag.ALWAYS_COUNTS)
    return found.needing((BENCH_ROOM > 0) & found.needs)


def take_prize(prizes: Cards = PRIZE_CARDS) -> Effect:
    return take(prizes, Area.HAND, flags=0 if prizes == PRIZE_CARDS else Flag.THEIRS)


def discard_from_hand(kind: Kind, most: int) -> Effect:
    return take(HAND.of(kind), Area.DISCARD, most, least=0, flags=Flag.ALWAYS_COUNTS)


def they_discard(amount: int) -> Effect:
    return take(their(HAND), Area.DISCARD, amount, least=amount, flags=Flag.THEIRS | Flag.ALWAYS_COUNTS)


def discard_at_random(amount: Number) -> Effect:
    return steps(pick(their(HAND), amount), move(CHOSEN, Area.DISCARD))


def shuffle_in_at_random(amount: Number) -> Effect:
    return steps(
        pick(their(HAND), amount), move(CHOSEN, Area.DECK, Flag.REVEAL), if_you_do(shuffle(their(DECK)))
    )


def see_their_hand(*effects: Effect) -> Effect:
    """Reveal the opponent's hand, which the effects find as `their(LOOKING)`."""
    return steps(move(their(HAND), Area.LOOKING), *effects, move(their(LOOKING), Area.HAND, Flag.REVEAL))


def evolve_from_deck(pokemon: Cards, flags: int = 0) -> Effect:
    """Evolve THIS or EACH with a card from the deck, which is left unshuffled."""
    test = Test.EVOLVES_FROM_THIS if pokemon == THIS else Test.EVOLVES_FROM_EACH
    flags |= 0 if pokemon == THIS else Flag.ALWAYS_COUNTS
    fitting = DECK.of(EVOLUTION & ~SUMMONED).that(test)
    return steps(choose(fitting, Context.EVOLVES_TO, about=pokemon, flags=flags), evolve(CHOSEN, pokemon))


def evolve_one_from_deck(kind: Kind, *, ready: bool = False, then: Effect | None = None) -> Effect:
    """Evolve a Pokémon from the deck. With `ready`, it must be one that may evolve by the rules."""
    found = choose(
        DECK.of(kind & ~SUMMONED).that(
            Test.EVOLVES_FROM_ONE_READY if ready else Test.EVOLVES_FROM_ONE_IN_PLAY
        ),
        Context.EVOLVES_TO,
    )
    bases = IN_PLAY.that(Test.EVOLVES_INTO_CHOSEN)
    target = choose(
        bases.where(Measure.READY, 1) if ready else bases, Context.EVOLVES_FROM, into=TARGETS, about=CHOSEN
    )
    return steps(found, if_you_do(target, evolve(CHOSEN, TARGETS), then or Effect()), shuffle())


def trim_bench(bench: Cards, room: Amount) -> Effect:
    """Discard from a Bench that has shrunk after a devolution, before the effect goes on."""
    chosen = choose(bench, Context.DISCARD, 0 - room, least=0 - room, flags=Flag.UNSIGNED | whose(bench))
    return steps(refresh(), when(room < 0, chosen, move(CHOSEN, Area.DISCARD, Flag.UNLESS_SHIELDED)))


def in_order(own_first: Condition, own: Effect, theirs: Effect) -> Effect:
    return when(own_first, own, theirs, otherwise=steps(theirs, own))


def transform(kind: Kind) -> Effect:
    """Replace a Pokémon in play with one from the discard pile, both of that kind."""
    new = choose(DISCARD.of(kind), Context.TO_FIELD)
    old = choose(IN_PLAY.of(kind), Context.DISCARD, into=TARGETS)
    return steps(new, old, exchange(CHOSEN, TARGETS)).needing(new.needs & old.needs)
