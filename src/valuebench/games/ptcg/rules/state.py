"""The state of a game as one record, including any effect that is half resolved."""

from enum import IntEnum, auto
from typing import Annotated, Final

from valuebench.engine.contract import State
from valuebench.engine.jit import compiled, constants
from valuebench.engine.layout import I8, I16, I64, Array, Record
from valuebench.games.ptcg.heuristic.advice import Notes
from valuebench.games.ptcg.rules.terms import CARDS, DECK_SIZE, HIDDEN_PILES, LINE, MAX_OPTIONS, PILES, SEATS

MAX_LINGERING: Final = 20
MAX_TRIGGERS: Final = 28
EVERY_TURN: Final = 32_767


class Pile(Record):
    """An ordered list of cards. A deck's top card is its last."""

    count: I8
    cards: Annotated[Array[I8], MAX_OPTIONS]


@constants
class Mark(IntEnum):
    FELLED = 1  # The opponent's attack did the damage that Knocks it Out.
    USED = 2  # Its passive, which works once, has been used.
    FACE_UP = 4  # It is a Prize card that lies face up.
    WAS_FELLED = 8  # At its last Knock Out. It stays if the card is played again.
    OVERCOME = 16  # As FELLED, but by either player's attack.
    WAS_WHOLE = 32  # It had no damage before the last attack that hit it.
    FELLED_IN_FRONT = 64  # It was Active then.


class Card(Record):
    id: I16  # Its row of facts. That is its ID, unless it is in play in another form.
    since: I16  # How many attachments came before it in the game; for the Stadium, how many Pokémon.
    area: I8
    holder: I8  # The slot of the Pokémon that it is, or is attached to; else NONE.
    next: I8  # The next card attached there.
    provides: I8  # While attached: its type of Energy, and how much.
    units: I8
    marks: I8


@constants
class Fate(IntEnum):
    STANDING = 0
    DOOMED = auto()  # By an effect, whatever its HP.
    FALLING = auto()  # Its Knock Out's triggers have been set off.


@constants
class Precedence(IntEnum):
    """The rank that the official engine gives a continuous Ability among others of its sort."""

    USUAL = 0
    REGAINED = auto()
    MUTED = auto()


class Pokemon(Record):
    """A Pokémon in play, which keeps one slot for as long as it stays there."""

    own_passives: I64  # A bit for each kind of passive that it has on itself alone.
    wide_passives: I64  # The same for its passives on others.
    supply: I64  # Its Energy, as `energy.py` packs it.
    damage: I16
    max_hp: I16
    arrived: I16  # The turn in which it was put into play or evolved.
    promoted: I16  # The last turn in which it moved from the Bench to the Active Spot.
    healed: I16  # The last turn in which it was healed.
    hit_turn: I16  # When an attack last damaged it, and by how much.
    hit: I16
    more_prizes: I8
    fate: I8  # A `Fate`.
    card: I8  # The top one; NONE in a free slot.
    attached: I8  # The first of its Energy, Tools and earlier stages, which are linked in order of arrival.
    tools: I8
    tools_muted: I8
    entered: I16  # How many Pokémon were put into play before it in the game.
    precedence: I8  # A `Precedence`.
    regained_first: I8  # Its Ability was the game's first to come back.


class Belief(Record):
    """What one player knows of one deck's cards, a bit a card."""

    may_be_in: Annotated[Array[I64], HIDDEN_PILES]  # A card in plain view is in none of them.
    placed: I64  # The cards whose exact place in the deck is known.


@constants
class Once(IntEnum):
    """The things that a turn allows once, as bits of `Ptcg.done`."""

    SUPPORTER = 1
    STADIUM = 2
    ENERGY = 4
    RETREAT = 8
    FLIP_ANEW = 16


class Player(Record):
    beliefs: Annotated[Array[Belief], SEATS]  # About this player's cards, by viewer.
    played: I64  # These four have a bit for each of the player's cards.
    spent: I64  # Its once-a-turn Ability has been used.
    falling: I64  # Knocked Out in this turn,
    fallen: I64  # and in the one before.
    piles: Annotated[Array[Pile], PILES]
    line: Annotated[Array[I8], LINE]  # Slots: the Active Pokémon's or NONE, then the Bench in order.
    drawn: I16  # The cards drawn in this turn, under common random numbers.
    last_attack: I16  # In the player's last turn, and the card that used it.
    last_attacker: I8
    prizes_taken: I8  # In the player's present turn, or else the last.
    poison: I8  # Counters beyond the usual one.
    benched: I8
    bench_size: I8
    ailments: I8
    has_searched: I8  # Has seen the whole deck, and so knows what is prized.
    mulligans: I8
    opening: I8  # An `Opening`.


@constants
class Opening(IntEnum):
    UNCHECKED = 0
    NO_BASIC = auto()
    KEPT = auto()
    ACTIVE_CHOSEN = auto()
    READY = auto()


class Lingering(Record):
    """A passive that an attack or a Trainer has left behind for one turn."""

    passive: I16
    turn: I16
    attack: I16  # The only one that it concerns, or 0.
    slot: I8  # The Pokémon that it clings to, or NONE. Its queries are read from that side,
    source: I8  # or else from this card's.


class Trigger(Record):
    passive: I16
    source: I8
    subject: I8
    seat: I8


@constants
class Origin(IntEnum):
    RULE = 0
    ATTACK = auto()
    ABILITY = auto()
    CARD = auto()  # A Trainer or an Energy.


class Effect(Record):
    """The script that is running, if `pc` is not 0."""

    pc: I16
    attack: I16
    number: I16  # A count or an answer.
    heads: I16
    memo: I16
    rounds: I16  # The rounds that a loop has left.
    affected: I16  # How much the last verb did: cards moved, damage healed.
    seat: I8
    source: I8
    origin: I8
    each: I8
    loop: I8
    cost: I8  # The attack's cost.
    lists: Annotated[Array[Pile], 2]  # CHOSEN and TARGETS.
    found: Pile  # What the current op's query matched.


class HeldFlip(Record):
    """Coins whose outcome waits for the answer to a prompt."""

    heads: I8
    is_pending: I8
    is_redone: I8  # The answer, if it was asked whether to flip anew.
    hits_done: I8  # So many of the cards found were hit before it.


class Prompt(Record):
    """The question that the acting seat must answer, and its picks so far."""

    picked: I64  # A bit an option.
    options: Pile  # Cards or numbers. The main prompt's are not stored.
    partners: Pile  # Under EVOLVE, the Pokémon that each option would go on; for attacks, 0 or 1.
    picks: Pile  # Indices of options.
    is_open: I8
    asked: I8  # Unlike `seat`, it outlasts the game.
    context: I8
    least: I8
    most: I8
    into: I8  # The effect's list that gets the picks.
    adds: I8  # They join those already there.
    counters_left: I8
    energy_left: I8
    shows_deck: I8
    keeps_deck: I8
    context_card: I8
    effect_card: I8
    # One more than the card that prompts go on naming as their effect, or 0. It is negated if they do so only
    # until the running script ends.
    left_over: I8


@constants
class Phase(IntEnum):
    """The step of the game that comes next, once every effect has settled."""

    DEAL = 0
    OPENING = auto()
    EXTRA_CARDS = auto()
    FIRST_BENCH = auto()
    SECOND_BENCH = auto()
    REVEAL = auto()
    START_TURN = auto()
    MAIN = auto()
    SECOND_ATTACK = auto()
    END_TURN = auto()
    AFTER_TURN = auto()
    CHECKUP = auto()


@constants
class Regained(IntEnum):
    """When a muted Pokémon first had a continuous Ability back, in this game."""

    NEVER = 0
    JUST_NOW = auto()  # At the last refresh.
    EARLIER = auto()


class Ptcg(State):
    wide_passives: I64  # A bit for each kind of passive that reaches beyond its own Pokémon.
    stale: I64  # A bit for each slot whose derived fields are out of date, and STALE_BOARD.
    shared_spent: I64  # A bit for each Ability that all its copies may use once a turn.
    players: Annotated[Array[Player], SEATS]
    slots: Annotated[Array[Pokemon], SEATS * LINE]
    cards: Annotated[Array[Card], CARDS]
    prompt: Prompt
    effect: Effect
    held_flip: HeldFlip
    notes: Notes
    # For each Knock Out in order: SEATS times its Prize cards, plus the seat that takes them.
    prizes_owed: Pile
    lingering: Annotated[Array[Lingering], MAX_LINGERING]
    triggers: Annotated[Array[Trigger], MAX_TRIGGERS]
    turn: I16  # 0 in the setup, then one more for each player's turn.
    prompts_this_turn: I16
    attachments: I16
    attack: I16  # In this turn, and the card that used it.
    attacker: I8
    lingering_count: I8
    trigger_count: I8
    ordered_triggers: I8  # So many of the last triggers already have their order.
    phase: I8
    first: I8  # Who goes first; NONE until that is chosen.
    mover: I8  # Whose turn it is.
    done: I8
    stadium: I8
    stadium_used: I8
    resolving: I8  # With a second card, if any, as its `next`.
    looker: I8  # Who sees the cards being looked at.
    unsettled: I8  # A Pokémon may be Knocked Out, or a Bench too full.
    has_knocked_out: I8  # Since the board last settled.
    are_falling: I8
    first_to_trim: I8
    passives_lapse: I8  # One more than the slot of the Pokémon that makes them, or 0. See `muting.mute`.
    result: I8  # NONE, the winning seat, or DRAWN_GAME.
    entries: I16  # How many Pokémon have entered play.
    regained: I8  # A `Regained`.
    held_triggers: I8  # So many triggers of damage get their order only after the next trigger.


STALE_BOARD: Final = 1 << SEATS * LINE


@compiled
def owner_of(card: int) -> int:
    return 1 if card >= DECK_SIZE else 0


@compiled
def bit_of(card: int) -> int:
    """Return the card's bit in a set of its owner's cards."""
    return 1 << (card - DECK_SIZE * owner_of(card))


@compiled
def seat_of(slot: int) -> int:
    return 1 if slot >= LINE else 0


@compiled
def comes_before(state: Ptcg, slot: int, other: int) -> bool:
    """Return whether the official engine applies one Pokémon's continuous Ability before another's."""
    mine, theirs = state.slots[slot], state.slots[other]
    if mine.precedence != theirs.precedence:
        return mine.precedence < theirs.precedence
    return mine.entered < theirs.entered


@compiled
def has_card(pile: Pile, card: int) -> bool:
    found = False
    for place in range(pile.count):
        found |= pile.cards[place] == card
    return found


@compiled
def place_in(pile: Pile, card: int) -> int:
    place = 0
    while pile.cards[place] != card:
        place += 1
    return place


@compiled
def push(pile: Pile, card: int) -> None:
    pile.cards[pile.count] = card
    pile.count += 1


@compiled
def remove(pile: Pile, card: int) -> None:
    """Remove a card from the pile. The search starts at the top, where most cards leave."""
    place, carried = pile.count - 1, 0
    while True:
        here = pile.cards[place]
        pile.cards[place] = carried
        if here == card:
            break
        place, carried = place - 1, here
    pile.count -= 1


@compiled
def copy_pile(source: Pile, target: Pile) -> None:
    target.count = source.count
    for place in range(source.count):
        target.cards[place] = source.cards[place]
