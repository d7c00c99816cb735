"""The instruction set that cards are compiled to. `cards/language.py` has the words that produce it."""

from enum import IntEnum, auto
from typing import Final

from valuebench.engine.jit import constants


@constants
class Code(IntEnum):
    """Every op first finds the cards of its `query` and works out its `amount`."""

    END = 0
    JUMP = auto()  # To `target`, unless `check` holds.
    SET = auto()  # The number := amount.
    SET_ROUNDS = auto()
    FLIP = auto()  # The number := 1 on heads, else 0. With amount 1, the number of heads before a tails.
    SELECT = auto()  # The list `into` := the cards found.
    NEXT = auto()  # EACH := the next card found, or else jump to `target`.
    CHOOSE = auto()  # Prompts for `least` to amount of the cards found.
    CHOOSE_EVOLUTION = auto()  # Prompts for a Stage 2 card among those found, and a Basic to put it on.
    CHOOSE_NUMBER = auto()  # Prompts for 1 to amount.
    ASK = auto()
    USE_UP = auto()  # No other Ability of this name may be used in this turn.
    CHECK_AILMENTS = auto()
    DRAW = auto()
    SHUFFLE = auto()
    MOVE = auto()  # To the area `detail`.
    ATTACH = auto()  # To the Pokémon in the area `detail`.
    EVOLVE = auto()  # Likewise.
    SWITCH = auto()  # The Benched Pokémon found becomes Active.
    HIT = auto()  # Damage from an attack.
    PLACE_COUNTERS = auto()
    HEAL = auto()
    AFFLICT = auto()  # With the ailment `detail`.
    LINGER = auto()  # The passive `target`, `detail` turns from now.


@constants
class Flag(IntEnum):
    THEIRS = 1  # The opponent draws, shuffles, flips or chooses.
    BACKWARD = 2  # Takes the cards found from last to first.
    REVEAL = 4  # Both players see the cards.
    FROM_TOP = 8  # Finds only the last `amount` cards of a pile.
    SHOWS_DECK = 16
    SHOWS_ENERGY_LEFT = 32  # The prompt shows the number.
    SHOWS_COUNTERS_LEFT = 64
    UNSIGNED = 128  # The prompt does not name the effect's card.
    IGNORE_WEAKNESS = 256
    IGNORE_RESISTANCE = 512
    IGNORE_EFFECTS = 1024  # Those on the Pokémon that is hit.
    ALWAYS_COUNTS = 2048  # Toward the turn's prompts, even with nothing to choose from.
    UNLESS_SHIELDED = 4096  # The op is an effect on the Defending Pokémon, not on the cards that it finds.


@constants
class Side(IntEnum):
    MINE = 1
    THEIRS = 2
    BOTH = 3


@constants
class Test(IntEnum):
    """What a query can ask of a card, beyond what is printed on it."""

    NOTHING = 0
    ACTIVE = auto()
    BENCHED = auto()
    DAMAGED = auto()
    HAS_ENERGY = auto()
    PROMOTED_THIS_TURN = auto()
    NOT_HOLDING_CHOSEN = auto()
    OTHER_TYPE_THAN_CHOSEN = auto()
    EVOLVES_FROM_THIS = auto()
    EVOLVES_FROM_ONE_IN_PLAY = auto()
    EVOLVES_INTO_CHOSEN = auto()
    CROWNS_A_BASIC = auto()  # A Stage 2 whose Basic is in play, and may evolve.


@constants
class Measure(IntEnum):
    LIST = 0  # Counts the cards, and writes them to `Effect.found`.
    CARDS = auto()
    COUNTERS = auto()
    UNITS = auto()  # Of Energy.
    ONE = auto()  # From here on, no query is run.
    NUMBER = auto()
    ROUNDS = auto()
    AFFECTED = auto()
    USED_UP = auto()  # 1 if an Ability of this name has been used in this turn.
    TURN = auto()
    BENCH_ROOM = auto()


@constants
class Aspect(IntEnum):
    """What a passive changes, by its amount; or, from ON_EVOLVE on, when its script runs."""

    MAX_HP = 0
    ENERGY_UNITS = auto()  # More units from each attached card that is `against`.
    TOOLS_MUTED = auto()
    RETREAT_COST = auto()
    ATTACK_COST = auto()
    CANNOT_RETREAT = auto()
    CANNOT_ATTACK = auto()
    CANNOT_PLAY = auto()
    EARLIER_ATTACKS = auto()  # May use the attacks of its earlier stages.
    ATTACKS_TWICE = auto()
    EVOLVES_AT_ONCE = auto()
    BENCH_SIZE = auto()
    BONUS_DAMAGE = auto()  # Done to the opponent's Active Pokémon, before Weakness.
    DAMAGE_DONE = auto()  # To any Pokémon, before Weakness.
    DAMAGE_TAKEN = auto()  # After Weakness and Resistance.
    WEAKNESS = auto()  # The amount is the new type.
    NO_WEAKNESS = auto()
    BLOCKS_DAMAGE = auto()
    BLOCKS_EFFECTS = auto()  # Of the opponent's attacks.
    BLOCKS_AILMENTS = auto()  # And ends those that it has.
    BLOCKS_COUNTERS = auto()  # From the opponent's attacks and Abilities.
    ON_EVOLVE = auto()  # From the hand.
    ON_PLAY_TO_BENCH = auto()  # From the hand.
    ON_BENCHED = auto()  # From anywhere, in its owner's turn.
    ON_ATTACH = auto()  # From the hand.
    ON_TURN_END = auto()
    ON_CHECKUP = auto()


@constants
class Gate(IntEnum):
    """The commonest things that playing a card takes. They are worked out once for the whole hand."""

    DECK = 1
    DECK_OR_HAND = 2
    BENCH_ROOM = 4
    BENCH = 8
    THEIR_BENCH = 16
    TWO_OTHER_CARDS = 32
    ENERGY_UNUSED = 64
    SUPPORTER_UNUSED = 128
    STADIUM_UNUSED = 256
    PAST_TURN_ONE = 512
    PAST_FIRST_TURNS = 1024
    LOST_A_POKEMON = 2048
    NEVER = 4096


@constants
class Procedure(IntEnum):
    """The rules' own scripts."""

    RETREAT = 0
    TAKE_PRIZES = auto()
    PROMOTE = auto()
    TRIM_BENCH = auto()


PROCEDURES: Final = Procedure.TRIM_BENCH + 1

# Where a chain of checks ends. So check 0 is the one that always holds.
TRUE: Final = 0
FALSE: Final = -1
