"""The game's vocabulary. Energy, CardType, Context and Event have the official engine's numbers."""

from enum import IntEnum, auto
from typing import Final

from valuebench.engine.jit import constants

SEATS: Final = 2
DECK_SIZE: Final = 60
CARDS: Final = SEATS * DECK_SIZE  # A card is its place in the two deck lists, seat 0's first.
MOST_COPIES: Final = 4
OPENING_HAND: Final = 7
PRIZES: Final = 6
USUAL_BENCH: Final = 5
LINE: Final = 9  # The Active Spot and the largest Bench.
COUNTER: Final = 10  # The damage of one damage counter.
NONE: Final = -1
EVERYONE: Final = 0b11  # An audience has a bit for each seat.


@constants
class Area(IntEnum):
    """The places where a card can be. Those from IN_PLAY on are only ways to look for one."""

    DECK = 0  # Up to LOOKING, an index into `Player.piles`.
    HAND = auto()
    PRIZE = auto()
    DISCARD = auto()
    LOOKING = auto()
    ACTIVE = auto()
    BENCH = auto()
    STADIUM = auto()
    ENERGY = auto()
    TOOL = auto()
    PRE_EVOLUTION = auto()
    RESOLVING = auto()  # An Item or Supporter, between the hand and the discard pile.
    DECK_BOTTOM = auto()  # Only as a destination.
    IN_PLAY = auto()
    THIS = auto()  # The Pokémon that the effect's card is, or is attached to.
    SOURCE = auto()  # The effect's card itself.
    ATTACKER = auto()  # The Pokémon that has attacked in this turn, while it stays in play.
    LAST_ATTACKER = auto()  # The card that attacked in the player's last turn.
    EACH = auto()  # The card that a loop has reached, or that a trigger is about.
    CHOSEN = auto()  # An effect has two lists to keep cards in.
    TARGETS = auto()
    PLAYED = auto()  # From the hand, in this turn.
    FALLEN = auto()  # Knocked Out in the turn before this one.
    PLAYER = auto()  # For a passive that acts on a player, not on Pokémon.
    ATTACHED = auto()  # As a query's part: Energy and Tools.


PILES: Final = Area.LOOKING + 1
HIDDEN_PILES: Final = Area.PRIZE + 1


@constants
class Energy(IntEnum):
    COLORLESS = 0
    GRASS = auto()
    FIRE = auto()
    WATER = auto()
    LIGHTNING = auto()
    PSYCHIC = auto()
    FIGHTING = auto()
    DARKNESS = auto()
    METAL = auto()
    DRAGON = auto()
    RAINBOW = auto()  # Any type.
    TEAM_ROCKET = auto()  # Psychic or Darkness.


ENERGY_TYPES: Final = Energy.TEAM_ROCKET + 1


@constants
class CardType(IntEnum):
    POKEMON = 0
    ITEM = auto()
    TOOL = auto()
    SUPPORTER = auto()
    STADIUM = auto()
    BASIC_ENERGY = auto()
    SPECIAL_ENERGY = auto()


@constants
class Ailment(IntEnum):
    """A Special Condition, as a bit number in `Player.ailments`."""

    POISONED = 0
    BURNED = auto()
    ASLEEP = auto()
    PARALYZED = auto()
    CONFUSED = auto()


AILMENTS: Final = Ailment.CONFUSED + 1
EVERY_AILMENT: Final = (1 << AILMENTS) - 1


@constants
class Context(IntEnum):
    """The question that a prompt asks."""

    MAIN = 0
    SETUP_ACTIVE_POKEMON = auto()
    SETUP_BENCH_POKEMON = auto()
    SWITCH = auto()
    TO_ACTIVE = auto()
    TO_BENCH = auto()
    TO_FIELD = auto()
    TO_HAND = auto()
    DISCARD = auto()
    TO_DECK = auto()
    TO_DECK_BOTTOM = auto()
    TO_PRIZE = auto()
    NOT_MOVE = auto()
    DAMAGE_COUNTER = auto()
    DAMAGE_COUNTER_ANY = auto()
    DAMAGE = auto()
    REMOVE_DAMAGE_COUNTER = auto()
    HEAL = auto()
    EVOLVES_FROM = auto()
    EVOLVES_TO = auto()
    DEVOLVE = auto()
    ATTACH_FROM = auto()  # Picks the Pokémon that receives.
    ATTACH_TO = auto()  # Picks the card that is attached.
    DETACH_FROM = auto()
    LOOK = auto()
    EFFECT_TARGET = auto()
    DISCARD_ENERGY_CARD = auto()
    DISCARD_TOOL_CARD = auto()
    SWITCH_ENERGY_CARD = auto()
    DISCARD_CARD_OR_ATTACHED_CARD = auto()
    DISCARD_ENERGY = auto()
    TO_HAND_ENERGY = auto()
    TO_DECK_ENERGY = auto()
    SWITCH_ENERGY = auto()
    SKILL_ORDER = auto()
    ATTACK = auto()
    DISABLE_ATTACK = auto()
    EVOLVE = auto()
    DRAW_COUNT = auto()  # From here on, options are numbers; from IS_FIRST on, 1 for yes and 0 for no.
    DAMAGE_COUNTER_COUNT = auto()
    REMOVE_DAMAGE_COUNTER_COUNT = auto()
    IS_FIRST = auto()
    MULLIGAN = auto()
    ACTIVATE = auto()
    FIRST_EFFECT = auto()
    MORE_DEVOLVE = auto()
    COIN_HEAD = auto()
    AFFECT_SPECIAL_CONDITION = auto()
    RECOVER_SPECIAL_CONDITION = auto()


@constants
class Event(IntEnum):
    SHUFFLE = 0
    HAS_BASIC_POKEMON = auto()
    TURN_START = auto()
    TURN_END = auto()
    DRAW = auto()
    DRAW_REVERSE = auto()
    MOVE_CARD = auto()
    MOVE_CARD_REVERSE = auto()
    SWITCH = auto()
    CHANGE = auto()
    PLAY = auto()
    ATTACH = auto()
    EVOLVE = auto()
    DEVOLVE = auto()
    MOVE_ATTACHED = auto()
    ATTACK = auto()
    HP_CHANGE = auto()
    POISONED = auto()  # In the order of Ailment.
    BURNED = auto()
    ASLEEP = auto()
    PARALYZED = auto()
    CONFUSED = auto()
    COIN = auto()
    RESULT = auto()


@constants
class Ending(IntEnum):
    PRIZES = 1
    DECK_OUT = auto()
    NO_POKEMON = auto()
    EFFECT = auto()


DRAWN_GAME: Final = 2  # In place of the winning seat.


@constants
class Fault(IntEnum):
    """The state's error codes."""

    OVERFLOW = 1  # A list of fixed size is full.
    TAPE_ENDED = auto()
    TAPE_WRONG_KIND = auto()
    TAPE_WRONG_CARD = auto()


# Actions. Those of the main prompt ascend in the official order of its options.
HAND_STRIDE: Final = 1 + LINE  # Hand card i: 10 i plays it, and 10 i + 1 + p puts it on the Pokémon at p.
ABILITY: Final = DECK_SIZE * HAND_STRIDE  # Plus the Pokémon's place: 0 is Active.
STADIUM_ABILITY: Final = ABILITY + LINE
ATTACK: Final = STADIUM_ABILITY + 1  # Plus a number that `attacks.attack_at` explains.
MAX_ATTACKS: Final = 24
RETREAT: Final = ATTACK + MAX_ATTACKS
END_TURN: Final = RETREAT + 1
PICK: Final = END_TURN + 1  # Plus an option's index, at any other prompt.
MAX_OPTIONS: Final = 63
STOP: Final = PICK + MAX_OPTIONS  # Ends a prompt short of its most picks.
ACTIONS: Final = STOP + 1
