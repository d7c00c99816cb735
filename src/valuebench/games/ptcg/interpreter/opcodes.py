"""The instruction set that cards are compiled to. `cards/language/` has the verbs that produce it."""

from enum import IntEnum, auto
from typing import Final

from valuebench.engine.jit import constants


@constants
class Code(IntEnum):
    """The opcodes. Every op first works out its `amount` and finds the cards of its `query`."""

    END = 0
    JUMP = auto()  # To `target`, unless `check` holds.
    SET = auto()  # The number := amount.
    SET_ROUNDS = auto()
    SET_MEMO = auto()
    SET_RETREAT = auto()  # The number := the Retreat Cost of the Pokémon found.
    FLIP = auto()  # Flips that many coins, and counts the heads.
    SELECT = auto()  # The list `into` := so many of the cards found.
    PICK = auto()  # The list `into` := so many of them, at random.
    NEXT = auto()  # EACH := the next card found, or else jump to `target`.
    CHOOSE = auto()  # Prompts for `least` to amount of the cards found.
    CHOOSE_EVOLUTION = auto()  # Prompts for a Stage 2 card among those found, and a Basic to put it on.
    CHOOSE_ATTACK = auto()  # Prompts for an attack of the cards found.
    CHOOSE_NUMBER = auto()  # Prompts for `least` to amount.
    CHOOSE_AILMENT = auto()  # Prompts for one among the bits of amount.
    ASK = auto()
    USE_UP = auto()  # The Ability may not be used again in this turn, nor any that shares its use.
    REFRESH = auto()  # Brings HP and the like up to date, as otherwise only the end of the effect does.
    CHECK_AILMENTS = auto()
    DRAW = auto()
    SHUFFLE = auto()
    USE_ATTACK = auto()  # Goes on with the script of the attack chosen.
    USE_CARD = auto()  # Goes on with the script of the card found.
    END_TURN = auto()
    WIN = auto()
    MOVE = auto()  # To the area `detail`. From here on, an op acts on each card found.
    PEEK = auto()  # Shows a hidden card, which stays where it is.
    ATTACH = auto()  # To the Pokémon in the area `detail`.
    EVOLVE = auto()  # Onto the Pokémon in the area `detail`.
    REPLACE = auto()  # The card found and the one in the area `detail` trade places.
    DEVOLVE = auto()  # The top card goes to the area `detail`.
    SWITCH = auto()  # The Benched Pokémon found becomes Active.
    HIT = auto()  # Damage from an attack.
    PLACE_COUNTERS = auto()
    HEAL = auto()
    KNOCK_OUT = auto()
    LEAVE_TEN_HP = auto()
    ADD_PRIZES = auto()  # To those that its Knock Out gives.
    AFFLICT = auto()  # With the ailment `detail`, or under NONE the number's. Poison does amount more.
    RECOVER = auto()  # Likewise; under AILMENTS, from all.
    LINGER = auto()  # The passive `target`, `detail` turns from now.


@constants
class Flag(IntEnum):
    THEIRS = 1  # The opponent draws, shuffles, flips or chooses.
    REVEAL = 1 << 1  # Both players see the cards.
    FROM_TOP = 1 << 2  # Finds only `amount` cards, from the top of the deck.
    FROM_BOTTOM = 1 << 3
    SHOWS_DECK = 1 << 4
    SHOWS_ENERGY_LEFT = 1 << 5  # The prompt shows the number.
    SHOWS_COUNTERS_LEFT = 1 << 6
    UNSIGNED = 1 << 7  # The prompt does not name the effect's card.
    IGNORE_WEAKNESS = 1 << 8
    IGNORE_RESISTANCE = 1 << 9
    IGNORE_EFFECTS = 1 << 10  # Those on the Pokémon that is hit.
    ALWAYS_COUNTS = 1 << 11  # It counts among the turn's prompts even with nothing to choose from.
    UNLESS_SHIELDED = 1 << 12  # The op is an effect on the Defending Pokémon, not on the cards that it finds.
    ADDS = 1 << 13  # The picks join those already in the list.
    NEW_ONLY = 1 << 14  # Those in the list are not offered again.
    UNTIL_TAILS = 1 << 15
    AGAIN = 1 << 16  # The flip is made only if the player has asked to flip anew.
    MOVES_COUNTERS = 1 << 17  # Moving counters is not healing, and can be forbidden.
    THIS_ATTACK = 1 << 18  # What lingers concerns only the attack being used, or the one chosen.
    DISCARDS_ATTACHED = 1 << 19  # When a Pokémon leaves play.
    FACE_UP = 1 << 20  # For the rest of the game.
    UNSEEN = 1 << 21  # Neither player sees the cards.
    ASIDE = 1 << 22  # It is not the hit on the Defending Pokémon.
    KEEPS_DECK_OPEN = 1 << 23  # After a shuffle, the next prompt shows the deck, unless it is the main one.
    LOGS_IF_GONE = 1 << 24  # Counters are logged even on a Pokémon that has left play.
    NAMED_IF_SKIPPED = 1 << 25  # With nothing to choose from it does not count, but a last frame names it.
    KEEPS_LEAST = 1 << 26  # `least` holds even in an attack, where "up to" otherwise allows none.


@constants
class Side(IntEnum):
    MINE = 1
    THEIRS = 2
    BOTH = 3


@constants
class Test(IntEnum):
    """What a query can ask of a card, beyond what is printed on it."""

    NOTHING = 0
    IN_RANGE = auto()  # Only the query's gauge is tested.
    ACTIVE = auto()
    BENCHED = auto()
    DAMAGED = auto()
    HAS_ENERGY = auto()
    HAS_TYPE = auto()  # Energy that counts as the query's `provides`.
    PROMOTED_THIS_TURN = auto()
    ARRIVED_THIS_TURN = auto()
    HEALED_THIS_TURN = auto()
    WEAKEST = auto()  # No Pokémon but the effect's own has less HP left.
    POISONED = auto()  # In the order of Ailment.
    BURNED = auto()
    ASLEEP = auto()
    PARALYZED = auto()
    CONFUSED = auto()
    FELLED = auto()  # In the order of Mark.
    USED = auto()
    FACE_UP = auto()
    WAS_FELLED = auto()
    IS_THIS = auto()
    IS_EACH = auto()
    IS_CHOSEN = auto()
    HOLDS_CHOSEN = auto()
    TYPE_OF_CHOSEN = auto()  # Of any of them.
    ALL_COPIES_SHOWN = auto()  # Its opponent has four of that name on top in play, or discarded.
    TYPE_OF_A_FOE = auto()
    NAME_OF_A_FOE = auto()
    EVOLVES_FROM_THIS = auto()
    EVOLVES_FROM_EACH = auto()
    EVOLVES_INTO_CHOSEN = auto()
    EVOLVES_FROM_ONE_IN_PLAY = auto()
    EVOLVES_FROM_ONE_READY = auto()
    CROWNS_A_BASIC = auto()  # A Stage 2 whose Basic is in play, and may evolve.


@constants
class Measure(IntEnum):
    LIST = 0  # Counts the cards, and writes them to `Effect.found`.
    CARDS = auto()
    COUNTERS = auto()
    UNITS = auto()  # The Energy that a card provides.
    ENERGY = auto()  # The Energy that a Pokémon has.
    SPECIAL_ENERGY = auto()
    TOOLS = auto()
    TOOLS_AND_SPECIAL_ENERGY = auto()
    READY = auto()  # 1 if it may evolve.
    STAGES = auto()  # The cards under the top one.
    TENS_OF_HP = auto()  # The HP left, in tens.
    AILMENTS = auto()
    TENS_HIT = auto()  # The damage of the last attack on it, in this turn or the one before.
    ONE = auto()  # From here on, no query is run.
    NUMBER = auto()
    HEADS = auto()
    ROUNDS = auto()
    MEMO = auto()
    AFFECTED = auto()
    COST = auto()  # The cost of the attack being used.
    IN_ATTACK = auto()  # 1 while an attack runs, be it with the script of a Supporter.
    IS_COPY = auto()  # 1 if that attack is copied, or is printed on another of the Pokémon's cards.
    USED_UP = auto()  # 1 after USE_UP.
    TURN = auto()
    GOES_FIRST = auto()
    SEAT = auto()
    BENCH_ROOM = auto()
    THEIR_BENCH_ROOM = auto()
    THEIR_LAST_PRIZES = auto()  # The Prize cards taken in the opponent's last turn.
    LAST_ATTACK = auto()  # The ID of the attack used in the player's last turn.


@constants
class Aspect(IntEnum):
    """What a passive changes, by its amount; or, from ON_EVOLVE on, when its script runs."""

    MAX_HP = 0
    ENERGY_UNITS = auto()  # More units from each attached card that is `against`.
    ANY_ENERGY_TYPE = auto()  # Each attached card that is `against` provides any type.
    TOOLS_MUTED = auto()
    ABILITIES_MUTED = auto()
    MORE_TOOLS = auto()
    RETREAT_COST = auto()
    RETREAT_FLIPS = auto()  # It stays on tails.
    ATTACK_COST = auto()  # In Colorless Energy.
    ATTACK_DISCOUNT = auto()  # In Energy of any type.
    ATTACK_PRICE = auto()  # The cost is one Energy, of the type one less than the amount.
    ATTACK_FLIPS = auto()  # It fails unless so many coins are heads.
    CANNOT_RETREAT = auto()
    CANNOT_ATTACK = auto()
    CANNOT_PLAY = auto()
    CANNOT_RECEIVE = auto()  # A card from the hand.
    EARLIER_ATTACKS = auto()  # May use the attacks of its earlier stages.
    TOOL_ATTACKS = auto()
    ATTACKS_TWICE = auto()
    ATTACKS_AT_ONCE = auto()  # In the game's first turn.
    EVOLVES_AT_ONCE = auto()
    FLIPS_ANEW = auto()  # May do so once, for its attack.
    BENCH_SIZE = auto()
    BONUS_DAMAGE = auto()  # Done to the opponent's Active Pokémon, before Weakness.
    DAMAGE_DONE = auto()  # To any Pokémon, before Weakness.
    DAMAGE_TAKEN = auto()  # After Weakness and Resistance.
    WEAKNESS = auto()  # The amount is the new type.
    NO_WEAKNESS = auto()
    BLOCKS_DAMAGE = auto()
    BLOCKS_FROM = auto()  # Damage of the amount or more.
    BLOCKS_UP_TO = auto()
    BLOCKS_ON_HEADS = auto()
    ENDURES = auto()  # Damage that would Knock it Out from full HP leaves it 10.
    SPENT_BY_HIT = auto()  # The Tool is discarded.
    BLOCKS_EFFECTS = auto()  # Of the opponent's attacks. These three are in the order of Origin.
    BLOCKS_ABILITIES = auto()
    BLOCKS_TRAINERS = auto()
    BLOCKS_AILMENTS = auto()  # And ends those that it has.
    BLOCKS_SLEEP = auto()
    BLOCKS_COUNTERS = auto()  # From the opponent's attacks and Abilities.
    KEEPS_COUNTERS = auto()  # They cannot be moved.
    KEEPS_CONFUSION = auto()  # When it evolves or devolves.
    STAYS_OUT_OF_HAND = auto()
    POISON = auto()  # More counters at Pokémon Checkup.
    BURN = auto()
    PRIZES = auto()  # The Prize cards that its Knock Out gives.
    FALLS_TO_HAND = auto()  # When it is Knocked Out.
    ON_EVOLVE = auto()  # From the hand.
    ON_PLAY_TO_BENCH = auto()  # From the hand.
    ON_BENCHED = auto()  # From anywhere, in its owner's turn.
    ON_ATTACH = auto()  # From the hand.
    ON_STEP_BACK = auto()  # From the Active Spot to the Bench, in its owner's turn.
    ON_STEP_UP = auto()  # The other way.
    ON_DAMAGED = auto()  # By the opponent's attack.
    ON_LAST_HP_LOST = auto()  # To either player's attack. It may yet be saved.
    ON_KNOCK_OUT = auto()  # Before it leaves play.
    ON_ACTIVE_KNOCK_OUT = auto()
    ON_SPENT = auto()  # An Energy card is discarded by its Pokémon's attack.
    ON_MILLED = auto()  # The card itself is discarded from the deck by the opponent.
    ON_TURN_END = auto()
    AFTER_TURN = auto()  # Then, in an order that nobody chooses.
    ON_CHECKUP = auto()


@constants
class Gate(IntEnum):
    """The commonest conditions for playing a card. They are tested once for the whole hand."""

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
    LOST_A_POKEMON = 1024
    NEVER = 2048


@constants
class Procedure(IntEnum):
    """The scripts that belong to the rules, and to no card."""

    RETREAT = 0
    TAKE_PRIZES = auto()
    PROMOTE = auto()
    TRIM_BENCH = auto()
    TRIM_TOOLS = auto()


PROCEDURES: Final = Procedure.TRIM_TOOLS + 1

FOR_GOOD: Final = 127  # In place of the turns from now for which a passive lingers.

# Where a chain of checks ends. So check 0 is the one that always holds.
TRUE: Final = 0
FALSE: Final = -1
