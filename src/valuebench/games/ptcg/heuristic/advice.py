"""The records that the `rules` policy reads and writes. The rules of the game read none of them."""

from enum import IntEnum, auto
from typing import Annotated, Final

from valuebench.engine.jit import constants
from valuebench.engine.layout import I8, I16, I32, Array, Record
from valuebench.games.ptcg.rules.terms import DECK_SIZE, LINE

MAX_PROSPECTS: Final = 7168


@constants
class Gain(IntEnum):
    END = 0
    STRIKE = auto()  # Damage to the Defending Pokémon.
    SNIPE = auto()  # Damage to one of the query's Pokémon.
    SPREAD = auto()  # Damage counters, in any way.
    RECOIL = auto()
    AFFLICT = auto()
    HINDER = auto()  # Some lingering effect on the opponent.
    PROTECT = auto()
    TIRE = auto()  # The attacker cannot attack again.
    BOOST = auto()  # More damage in this turn.
    BURN_ENERGY = auto()
    STRIP = auto()  # The opponent loses attached cards.
    DRAW = auto()
    GIVE_CARDS = auto()  # The opponent's hand grows by the amount.
    SHUFFLE_HAND = auto()
    DISCARD_HAND = auto()
    DISCARD = auto()
    FETCH = auto()  # To the hand.
    RECYCLE = auto()  # From the discard pile to the deck.
    RECRUIT = auto()  # To the Bench.
    ACCELERATE = auto()
    SHIFT_ENERGY = auto()
    EVOLVE = auto()
    GUST = auto()
    SWITCH = auto()
    HEAL = auto()
    LEAVE = auto()  # The Pokémon itself leaves play.


class Prospect(Record):
    """One thing that a script will likely do. A run of them ends with Gain.END."""

    flags_set: I32  # Those of the op.
    query: I16
    target: I16  # A second query: who may receive Energy.
    amount: I16
    check: I16
    percent: I8
    gain: I8
    as_counters: I8


@constants
class Habit(IntEnum):
    LIKES_ENERGY = 1  # Its damage grows with the Energy in play.
    LIKES_CARDS = 2  # Its damage grows with its owner's hand.
    LIKES_DISCARDED_ENERGY = 4
    WORKS_ON_ARRIVAL = 8  # When it is played to the Bench.
    FLEETING = 16  # An Energy that lasts one turn.
    WORKS_WHEN_ACTIVE = 32
    REFILLS = 64  # A Supporter that draws a new hand.


class Profile(Record):
    """A rough estimate of a card's strength."""

    powers: Annotated[Array[I16], 2]  # Each attack's usual damage.
    power: I16  # The better of the two, given its cost.
    promise: I16  # How much more power the best card that it may evolve into has, in any deck.
    support: I16  # What its Ability is worth.
    habits: I8
    fuel: I8  # The type of Energy that its Ability needs attached, or 0.


class Notes(Record):
    """The policy's working memory, for the length of one decision."""

    wants: Annotated[Array[I16], DECK_SIZE]  # For each of its cards; 0 until worked out.
    heirs: Annotated[Array[I16], LINE]  # For each place, the ID of the best card that its Pokémon may become.
    attacks: Annotated[Array[I16], LINE]  # What its best attack would be worth now, were it Active.
    stances: Annotated[Array[I16], LINE]  # How good it would be to have it Active.
    danger: I16  # The damage that the Active Pokémon should expect.
    habits: I8  # The habits of the Pokémon in play, and of their heirs.
