"""Marks the cases that each op has met, while the journal is on. Coverage and steering read the marks."""

from valuebench.engine.jit import compiled, inlined
from valuebench.games.ptcg.interpreter.opcodes import Code
from valuebench.games.ptcg.interpreter.tables import Op, Ran, Tables, facts_of
from valuebench.games.ptcg.interpreter.verbs import is_shielded
from valuebench.games.ptcg.rules.state import Origin, Ptcg
from valuebench.games.ptcg.rules.terms import NONE, Area


@inlined
def mark_outcome(tables: Tables, pc: int, outcome: bool) -> None:
    if tables.journal.is_on:
        tables.journal.marks[pc] |= Ran.YES if outcome else Ran.NO


@compiled
def mark_corners(state: Ptcg, tables: Tables, op: Op, amount: int) -> None:
    """Mark the corner cases of the op that is about to act, since that is where engines differ."""
    effect, found = state.effect, state.effect.found
    marks = Ran.NOTHING_FOUND if op.query and found.count == 0 else 0
    marks |= Ran.ZERO if op.amount and amount <= 0 else 0
    if op.code == Code.CHOOSE:
        marks |= Ran.TOO_FEW if 0 < found.count < max(amount, effect.number) else 0
    if op.code in (Code.DRAW, Code.SHUFFLE) and state.players[effect.seat].piles[Area.DECK].count == 0:
        marks |= Ran.NOTHING_FOUND
    if op.code != Code.HIT or op.flags_set:  # The rest is the same for every plain hit.
        marks |= Ran.AMID_TRIGGERS if state.trigger_count else 0
        if effect.origin == Origin.ATTACK:
            own = facts_of(state, tables, effect.source).attacks
            marks |= 0 if effect.attack in (own[0], own[1]) else Ran.COPIED
        slot = state.cards[found.cards[0]].holder if found.count else NONE
        if slot != NONE:
            marks |= Ran.SHIELDED if is_shielded(state, tables, slot, op.code) else 0
            marks |= Ran.NO_HP_LEFT if state.slots[slot].damage >= state.slots[slot].max_hp else 0
    tables.journal.marks[effect.pc - 1] |= marks


@inlined
def mark_skipped(state: Ptcg, tables: Tables, is_by_shield: bool) -> None:
    """Note a choice with no options. Whether it counts as a prompt shows only at a later one that turn."""
    journal = tables.journal
    if journal.is_on:
        journal.skipped_op, journal.skipped_in = state.effect.pc - 1, state.turn
        journal.skipped_mark = Ran.SKIPPED_BY_SHIELD if is_by_shield else Ran.SKIPPED


@inlined
def mark_if_skip_shows(state: Ptcg, tables: Tables) -> None:
    """Mark the skipped choice, if the prompt that has just opened is in the same turn."""
    journal = tables.journal
    if journal.is_on:
        journal.marks[journal.skipped_op] |= journal.skipped_mark * (journal.skipped_in == state.turn)
        journal.skipped_mark = 0
