"""The fields of an encoded position and of an encoded move. HP and damage are in damage counters."""

from enum import IntEnum, auto
from typing import Annotated, Final

from valuebench.engine.contract import Option
from valuebench.engine.encoding import Flag, OneOf, UpTo
from valuebench.engine.jit import compiled, constants
from valuebench.engine.layout import I16, Array, Record
from valuebench.games.ptcg.encoding.attributes import attack_attributes, card_attributes
from valuebench.games.ptcg.interpreter.opcodes import Aspect
from valuebench.games.ptcg.interpreter.tables import ATTACK_IDS, FORMS
from valuebench.games.ptcg.rules.terms import AILMENTS, LINE, PRIZES, SEATS, Context

CONTEXTS: Final = Context.RECOVER_SPECIAL_CONDITION + 1
MOST_LACKING: Final = 3
MOST_ALIKE: Final = 3

CardId = Annotated[I16, OneOf(FORMS, card_attributes)]
Counters = Annotated[I16, UpTo(36)]
Few = Annotated[I16, UpTo(6)]
Several = Annotated[I16, UpTo(16)]
Lacking = Annotated[I16, OneOf(MOST_LACKING + 2)]  # One more than the Energy that is lacking.
Lingers = Annotated[I16, OneOf(Aspect.ON_CHECKUP + 2)]  # One more than what a lingering effect changes.


@constants
class Peril(IntEnum):
    """How soon the other side's Active Pokémon could Knock Out this one, were it Active too."""

    SAFE = 0
    TWO_HITS = auto()
    AFTER_AN_ENERGY = auto()
    NOW = auto()


@constants
class Retreat(IntEnum):
    FREE = 1
    PAID = auto()
    UNPAID = auto()


@constants
class Intent(IntEnum):
    """What a move of the main prompt does. From PICK on, there is one for each context and side."""

    PLAY = 1
    ATTACH = auto()
    EVOLVE = auto()
    ABILITY = auto()
    ATTACK = auto()
    RETREAT = auto()
    END_TURN = auto()
    PICK = auto()


@constants
class Role(IntEnum):
    """What a move does with a card."""

    PLAYED = 0
    GAINED = auto()
    LOST = auto()


@constants
class Use(IntEnum):
    """What could be done with a card in the hand."""

    EVOLVES_NOW = 0
    EVOLVES_LATER = auto()
    SKIPS_A_STAGE = auto()
    PARENT_IN_HAND = auto()
    NO_PARENT = auto()
    BENCH_HAS_ROOM = auto()
    BENCH_IS_FULL = auto()
    CHARGES_NOW = auto()
    CHARGES_LATER = auto()
    CHARGES_NOBODY = auto()
    SUPPORTS_NOW = auto()
    SUPPORTS_LATER = auto()
    OTHER = auto()


@constants
class Charge(IntEnum):
    """What an Energy does for the Pokémon that gets it, or did for the one that loses it."""

    NOTHING = 0
    PAYS_RETREAT = auto()
    NEARS_WEAKER = auto()
    PAYS_WEAKER = auto()
    FUELS_ABILITY = auto()
    NEARS_STRONGEST = auto()
    ALMOST_PAYS_STRONGEST = auto()
    PAYS_STRONGEST = auto()
    PAYS_KNOCK_OUT = auto()


@constants
class Blow(IntEnum):
    """What damage does to a Pokémon."""

    BLOCKED = 1
    CHIPS = auto()
    HALVES = auto()
    TAKES_ONE_PRIZE = auto()
    TAKES_MORE_PRIZES = auto()
    WINS = auto()


@constants
class Payoff(IntEnum):
    """What a card or a retreat would change about this turn's attack."""

    NO_BETTER_ATTACKER = 1
    READY_ATTACKER = auto()
    LETHAL_ATTACKER = auto()
    NO_PREY = auto()
    NO_BETTER_PREY = auto()
    BETTER_PREY = auto()
    WASTED_BOOST = auto()
    BOOST = auto()
    LETHAL_BOOST = auto()


ROLES: Final = Role.LOST + 1
CHARGES: Final = Charge.PAYS_KNOCK_OUT + 1
Alike = Annotated[I16, OneOf(1 + ROLES * (MOST_ALIKE + 1))]  # A count, crossed with the card's role.
Blows = Annotated[I16, OneOf(Blow.WINS + 1)]
Payoffs = Annotated[I16, OneOf(Payoff.LETHAL_BOOST + 1)]
NOTHING_FOUND: Final = Use.OTHER + 1


class Pokemon(Record):
    card: CardId
    place: Annotated[I16, OneOf(5)]  # Active or Benched, and whose.
    attached: Annotated[Array[CardId], 2]  # A Tool, and a Special Energy.
    hp_left: Counters
    damage: Counters
    energy: Few
    fuel: Annotated[I16, OneOf(3)]  # 1 if its Ability lacks a type of Energy, and 2 if it has it.
    strongest_lacks: Lacking
    cheapest_lacks: Lacking
    knock_out_lacks: Lacking  # For an attack that would Knock Out the other side's Active Pokémon.
    strike: Counters  # The most damage to that Pokémon, with one more Energy.
    peril: Annotated[I16, OneOf(Peril.NOW + 1)]
    is_decisive: Flag
    retreat: Annotated[I16, OneOf(Retreat.UNPAID + 1)]
    heir: Annotated[I16, OneOf(3)]  # 1 if its evolution is in the hand, and 2 if that may be played now.
    is_new: Flag
    ability_used: Flag
    is_affected: Flag  # By a Special Condition, or by a lingering effect.
    ailments: Annotated[I16, OneOf(1 << AILMENTS)]
    lingers: Lingers
    is_barred: Flag  # From its strongest attack.
    last_stage: CardId  # The strongest card of the player's own list that it may evolve into.
    last_stage_lacks: Lacking
    stage_in_hand: CardId  # The strongest card of the hand that it may evolve into, if need be by Rare Candy.
    later_peril: Annotated[I16, OneOf(Peril.NOW + 1)]  # From the other side's Benched Pokémon.
    sniped: Blows  # What the other side's Active Pokémon could do to it where it is, on the Bench.
    # The position's own fields again. Their rows are the part of a token that is one archetype's alone.
    archetype: CardId
    rival: CardId


class Hand(Record):
    cards: Annotated[Array[CardId], 16]
    held: Several
    supporters: Few
    energy: Few
    basics: Few


class Piles(Record):
    """What is known of the other cards. The first two arrays name each card once."""

    deck: Annotated[Array[CardId], 24]  # Those that may still be drawn.
    their_discards: Annotated[Array[CardId], 16]
    their_hand: Annotated[Array[CardId], 8]
    energy_in_deck: Several
    discarded_energy: Several
    their_discarded_energy: Several


class Position(Record):
    context: Annotated[I16, OneOf(CONTEXTS + 1)]
    in_force: Annotated[Array[CardId], 2]  # The card whose effect asks, and the Stadium.
    picked: Few
    picks_left: Few
    counters_left: Several
    order: Annotated[I16, OneOf(5)]  # Whether the seat went first, and whether this is its turn.
    turn: Annotated[I16, UpTo(24)]
    opening_turn: Annotated[I16, OneOf(5)]
    prompts: Several  # In this turn, in fours.
    has_supported: Flag
    has_attached: Flag
    has_retreated: Flag
    owns_stadium: Flag
    lost_a_pokemon: Flag
    is_restricted: Flag  # A lingering effect of the opponent's acts on the player.
    is_boosted: Flag  # One of its own does.
    race: Annotated[I16, OneOf((PRIZES + 1) ** 2)]  # Both players' Prize cards.
    prizes: Few
    their_prizes: Few
    benched: Few
    their_benched: Few
    deck_left: Several
    their_deck_left: Several
    their_held: Several
    restriction: Lingers
    archetype: CardId  # The largest Pokémon of the player's own list.
    rival: CardId  # The largest that the opponent has in play, or is known to have discarded.
    # These sum up the main prompt's moves, so that ending the turn is weighed against what it would leave.
    plays: Few
    supports: Few
    evolutions: Few
    abilities: Few
    may_retreat: Flag
    best_charge: Annotated[I16, OneOf(1 + CHARGES)]
    best_blow: Blows
    best_payoff: Payoffs
    hand: Hand
    piles: Piles
    active: Pokemon
    bench: Annotated[Array[Pokemon], LINE - 1]
    their_active: Pokemon
    their_bench: Annotated[Array[Pokemon], LINE - 1]


_FIRST_POKEMON: Final = 3  # The tokens before it are the position's own, the hand and the piles.


@compiled
def token_of(side: int, place: int) -> int:
    return _FIRST_POKEMON + side * LINE + place


@compiled
def pokemon_at(position: Position, side: int, place: int) -> Pokemon:
    if side:
        return position.their_bench[place - 1] if place else position.their_active
    return position.bench[place - 1] if place else position.active


class Move(Option):
    token: I16
    intent: Annotated[I16, OneOf(Intent.PICK + SEATS * CONTEXTS)]
    declines: Annotated[I16, OneOf(CONTEXTS)]  # The context in which it stops picking, or says no.
    number: Several  # The one picked, a Retreat Cost, or the cards drawn.
    hand_lost: Several
    # A card has a field for each purpose, since what makes it good to fetch makes it bad to discard.
    played: CardId
    gained: CardId
    lost: CardId
    used: CardId
    fed: CardId  # The Pokémon that gets a card, or is healed.
    promoted: CardId
    harmed: CardId
    attack: Annotated[I16, OneOf(ATTACK_IDS, attack_attributes)]
    use: Annotated[I16, OneOf(1 + ROLES * (Use.OTHER + 1))]
    copies: Alike  # In the hand.
    kin: Alike  # Its line's Pokémon in play, or the hand's cards of its type.
    charge: Annotated[I16, OneOf(1 + 2 * CHARGES)]  # Crossed with whether the Pokémon is Active.
    drain: Annotated[I16, OneOf(1 + SEATS * CHARGES)]  # Crossed with whose Energy it takes.
    readiness: Annotated[I16, OneOf(1 + 4 * (Peril.NOW + 1))]  # Of the Pokémon that becomes Active.
    damage: Counters
    blow: Blows
    hp_left: Counters  # Of the Pokémon that is harmed.
    payoff: Payoffs
    aside: Blows  # The best that its damage to other Pokémon does.
    backfire: Blows  # What it does to the player's own.
    finds: Annotated[Array[Annotated[I16, OneOf(NOTHING_FOUND + 2)]], 4]  # The uses of what it searches for.
    deck_danger: Few  # How near to its end it draws the deck.
    undrawn: Alike  # The card's copies that may be in the deck.
    evolved_lacks: Lacking  # For the strongest attack of what the Pokémon evolves into, now or later.
    evolved_blow: Blows  # What that attack would do to the Defending Pokémon, with its usual damage.
    archetype: CardId
    rival: CardId
