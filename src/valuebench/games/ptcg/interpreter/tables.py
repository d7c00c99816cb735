"""The layout of the tables that hold the cards' facts and scripts. `cards/assembler.py` fills them."""

from enum import IntEnum, auto
from typing import Annotated, Final

from valuebench.engine.jit import compiled, constants
from valuebench.engine.layout import I8, I16, I32, I64, Array, Record
from valuebench.games.ptcg.heuristic.advice import MAX_PROSPECTS, Profile, Prospect
from valuebench.games.ptcg.heuristic.weights import Weights
from valuebench.games.ptcg.interpreter.opcodes import PROCEDURES
from valuebench.games.ptcg.rules.state import Pile, Ptcg
from valuebench.games.ptcg.rules.terms import SEATS

FORMS: Final = 1792
ATTACK_IDS: Final = 1792
MAX_KINDS: Final = 384
MAX_OPS: Final = 10_240
MAX_PASSIVES: Final = 1024
MARKS: Final = MAX_OPS + MAX_PASSIVES
MAX_EVENTS: Final = 16_384  # Between two decisions. Each mulligan takes 16.
MAX_TAPE: Final = 1024
ANY_KIND: Final = 0
ITSELF: Final = -1  # As `Passive.against`: the other card is the passive's own.


class Op(Record):
    flags_set: I32
    query: I16  # 0 for none, like the next three.
    amount: I16
    least: I16
    check: I16
    target: I16
    code: I8
    detail: I8
    into: I8
    about: I8  # The area of a prompt's context card, or NONE.


class Query(Record):
    """A query for cards in an area or, with `part`, for what is attached to the Pokémon that match."""

    kind: I16  # A set of rows of facts.
    part_kind: I16
    low: I16  # The range for its gauge.
    high: I16
    gauge: I8  # A measure, or 0.
    negated: I8  # 1 inverts the test.
    area: I8
    side: I8
    test: I8
    part: I8  # The area of attached cards, or NONE.
    provides: I8  # Only Energy that counts as this type, unless NONE.


class Term(Record):
    """One link of an amount: scale * min(measure, cap), plus the term `plus`."""

    query: I16
    scale: I16
    cap: I16
    plus: I16
    measure: I8


class Check(Record):
    """A test of whether an amount reaches `least`, with the check that follows either way."""

    amount: I16
    least: I16
    if_true: I16
    if_false: I16


class Passive(Record):
    """A continuous effect or a trigger."""

    exclusive: I64  # A bit of its own, if it does not stack.
    whom: I16  # A query.
    against: I16  # The kind of the other card concerned, such as the attacker.
    check: I16
    amount: I16
    attack: I16  # The only attack that it concerns, or 0.
    script: I16
    aspect: I8
    origin: I8
    foes_only: I8  # The other card must be the opponent's.
    # Such a trigger is listed last, and then the player whose turn it is orders them. Such an effect that
    # mutes is applied after the others that do.
    is_late: I8
    outlasts_switch: I8  # It still clings to a Pokémon that has gone to the Bench.
    reaches_newcomers: I8  # While it lingers on a player, it clings to each opposing Pokémon that arrives.
    once: I8  # It marks its card as used.


@constants
class Trait(IntEnum):
    STARTS_ACTIVE = 1  # May be the first Active Pokémon, though it is no Basic.
    ON_FIRST_TURN = 2  # A Supporter that the first player may play at once.
    ONCE_A_TURN = 4  # Its Ability may be used once a turn.
    COPIES = 8  # One of its attacks copies others.
    GOES_TO_BENCH = 16  # From the hand, though it is no Basic Pokémon.
    MUTED = 32  # This is its form without Abilities.
    STAYS_DISCARDED = 64


class Facts(Record):
    """What is printed on a card, and where its scripts are. `cards/forms.py` has the rows past the IDs."""

    kinds: Annotated[Array[I64], MAX_KINDS // 64]  # A bit for each kind that it is of.
    own_passives: I64  # A bit an aspect.
    wide_passives: I64
    shared_use: I64  # Its bit in `Ptcg.shared_spent`, or 0.
    id: I16
    in_play: I16  # The rows of its other forms.
    muted: I16
    hp: I16
    types: I16  # A bit for each.
    species: I16  # A number for its name.
    parent: I16  # The species that it evolves from, or 0.
    grandparent: I16
    alias: I16  # A second species, for the evolutions that fit it.
    attacks: Annotated[Array[I16], 2]
    script: I16  # When it is played, for an Item or Supporter; of its Ability, for any other card.
    needs: I16  # The check that allows it.
    play_gates: I16  # What playing it from the hand takes: these gates, and then this check.
    play_check: I16
    use_gates: I16  # Likewise for its Ability.
    use_check: I16
    fits: I16  # The kind of Pokémon that it may be attached to, or that may evolve from its alias.
    first_passive: I16
    passives: I8
    type: I8
    stage: I8  # 1 for a Basic, 0 for what is no Pokémon.
    energy: I8
    units: I8
    weakness: I8
    resistance: I8
    retreat: I8
    prizes: I8
    traits: I8
    stands_alone: I8  # It may be playable with nothing to evolve from.


class Attack(Record):
    cost: I64  # As `rules/energy.py` packs it.
    script: I16
    needs: I16
    copies: I16  # A query for the Pokémon whose attacks stand in its place, or 0.
    bare_script: I16  # What it does if it loses its text. See `cards/bare_attacks.py`.


class Entry(Record):
    """One event. `kaggle/formats/events.py` says what the values are for each kind."""

    kind: I8
    seat: I8
    audience: I8  # Who sees which card it is.
    card: I8
    first: I16
    second: I16


@constants
class Chance(IntEnum):
    COIN = 1
    PICK = auto()
    SHUFFLE = auto()


class Outcome(Record):
    kind: I8
    seat: I8
    value: I8  # 1 for heads, or the card picked.
    top: Pile  # As much of a shuffled deck as is known, with its top last.


@constants
class Ran(IntEnum):
    """The cases that an op has met, as bits of its mark."""

    AT_ALL = 1
    YES = 2  # It acted on a card, its condition held, or a coin came up heads.
    NO = 4
    NOTHING_FOUND = 8  # The rest are corners that it has met.
    TOO_FEW = 16
    ZERO = 32
    SHIELDED = 64
    NO_HP_LEFT = 128
    AMID_TRIGGERS = 256
    COPIED = 512
    WITHHELD = 1024  # Of an attack's first op: it was paid for, but could do nothing.
    SKIPPED = 2048  # See `marks.mark_skipped`.
    SKIPPED_BY_SHIELD = 4096


class Journal(Record):
    """One game's events and chance tape. It is off in the shared tables, which are never written to."""

    is_on: I32
    is_taped: I32  # Chance comes from the tape.
    guide_end: I32  # Unless it is 0, `events` holds those to come up to there, and chance follows them.
    event_count: I32
    tape_length: I32
    tape_read: I32
    last_op: I32
    skipped_op: I16
    skipped_in: I16  # The turn of that op.
    skipped_mark: I16
    events: Annotated[Array[Entry], MAX_EVENTS]
    tape: Annotated[Array[Outcome], MAX_TAPE]
    marks: Annotated[Array[I16], MARKS]  # As bits of `Ran`, for each op and then for each passive.


class Tables(Record):
    facts: Annotated[Array[Facts], FORMS]
    attacks: Annotated[Array[Attack], ATTACK_IDS]
    ops: Annotated[Array[Op], MAX_OPS]
    queries: Annotated[Array[Query], 2048]
    terms: Annotated[Array[Term], 2048]
    checks: Annotated[Array[Check], 2048]
    passives: Annotated[Array[Passive], MAX_PASSIVES]
    procedures: Annotated[Array[I16], PROCEDURES]
    ailment_trigger: I16  # A passive.
    prospects: Annotated[Array[Prospect], MAX_PROSPECTS]
    outlooks: Annotated[Array[I16], MAX_OPS]  # The first prospect, where a script starts or has asked.
    profiles: Annotated[Array[Profile], FORMS]
    weights: Annotated[Array[Weights], SEATS]  # The same for both, except while they are tuned.
    journal: Journal


@compiled
def facts_of(state: Ptcg, tables: Tables, card: int) -> Facts:
    return tables.facts[state.cards[card].id]


@compiled
def is_of_kind(facts: Facts, kind: int) -> bool:
    return (facts.kinds[kind >> 6] >> (kind & 63)) & 1 == 1
